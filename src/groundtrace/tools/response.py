"""A tool's result of any type, as JSON text and as plain data."""

import json
from collections.abc import Mapping, Sequence, Set
from typing import Any

import msgspec

from groundtrace import decoding

_UNREAD = object()


def _unusual(value: Any) -> Any:
    """What msgspec cannot write by itself. Iterators are never consumed: they belong to the caller."""
    if isinstance(value, type):
        return repr(value)
    if callable(dump := getattr(value, "model_dump", None)):
        return dump()
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value)
    if isinstance(value, Mapping) or (isinstance(value, Sequence) and hasattr(value, "keys")):
        return dict(value)
    if isinstance(value, Sequence | Set):
        return list(value)
    for method in ("tolist", "to_dict", "_asdict"):
        if callable(convert := getattr(value, method, None)):
            return convert()
    public = {name: item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
    return public or str(value)


_encode = msgspec.json.Encoder(enc_hook=_unusual, decimal_format="number").encode


def _tamed(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """The slow way, for cycles, keys that are not text, named tuples and lone surrogates."""
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in parents or len(parents) > 50:
        return "..."
    parents = (*parents, id(value))
    if isinstance(value, dict):
        return {str(key): _tamed(item, parents) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _tamed(value._asdict(), parents)
    if isinstance(value, list | tuple):
        return [_tamed(item, parents) for item in value]
    try:
        return msgspec.json.decode(_encode(value))
    except (TypeError, ValueError, RecursionError):
        return _tamed(_unusual(value), parents)


def json_text(value: Any) -> str:
    """One line of JSON, spaced as `json.dumps` does it, with non-ASCII characters as they are."""
    first = value[0] if type(value) is list and value else value
    if not (isinstance(first, tuple) and hasattr(first, "_asdict")):
        try:
            return msgspec.json.format(_encode(value), indent=0).decode()
        except (TypeError, ValueError, RecursionError):
            pass
    return json.dumps(_tamed(value), ensure_ascii=False)


def _without_rows(data: Any) -> Any:
    if not (isinstance(data, list) and data and all(isinstance(item, decoding.Row) for item in data)):
        return data
    return data[0].data if len(data) == 1 else [row.data for row in data]


def read_text(text: str) -> Any:
    """Text as plain data: whatever structure it has, else its lines."""
    data = _without_rows(decoding.decode(text)) if text.strip() else text
    if isinstance(data, str) and data != text and data.startswith(("{", "[")):
        return read_text(data)
    return data


class Response:
    """One result. Text is parsed only when a signal needs its structure."""

    __slots__ = ("_data", "is_text", "text")

    def __init__(self, value: Any) -> None:
        if isinstance(value, bytes | bytearray):
            value = value.decode(errors="replace")
        self.is_text = isinstance(value, str)
        self.text: str = value if self.is_text else json_text(value)
        self._data = _UNREAD

    @property
    def data(self) -> Any:
        if self._data is _UNREAD:
            self._data = read_text(self.text) if self.is_text else decoding.decode_literal(self.text)
        return self._data

    def spellings(self) -> tuple[str, ...]:
        """What patterns are searched in: the JSON text, and a text result as it was written too."""
        return (json_text(self.data), self.text) if self.is_text else (self.text,)
