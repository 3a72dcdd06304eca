"""Forgiving access to decoded JSON and to live objects, which every reader shares."""

import dataclasses
import json
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache
from typing import Any

import msgspec

from groundtrace.decoding import NOT_DECODED, decode_literal
from groundtrace.errors import InputError
from groundtrace.formats.json_values import without_lone_surrogates
from groundtrace.formats.limits import MAX_DEPTH, TOO_DEEP, is_too_deep

Fields = dict[str, Any]
"""An object's fields that are not null, under folded names: `tool_call_id` and `toolCallId` are both `toolcallid`."""

_NO_FIELDS = (str, bytes, int, float, list, tuple, type(None), type, Enum)
_ENCODED_TIMES = 3


def fields(value: Any) -> Fields:
    """Empty for anything that is not an object."""
    attributes = value if type(value) is dict else _attributes(value)
    return {_folded(key): item for key, item in attributes.items() if item is not None}


@lru_cache(maxsize=4096)
def _folded(key: Any) -> str:
    # A leading underscore marks a private attribute, which must not hide the public one.
    name = str(key).strip().lower()
    return name[:1] + name[1:].replace("_", "").replace(" ", "")


def _attributes(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, _NO_FIELDS):
        return {}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    return {**getattr(value, "__dict__", {}), **(getattr(value, "__pydantic_extra__", None) or {})}


def first(source: Mapping[str, Any], *names: str) -> Any:
    """The value of the first of these names that has one."""
    for name in names:
        if (value := source.get(name)) is not None:
            return value
    return None


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = fields(value).get(name)
    return value


def items(value: Any) -> list[Any]:
    """A list as it is, nothing as an empty list, and anything else as a list of one."""
    if isinstance(value, list):
        return value
    return [] if value is None else list(value) if isinstance(value, tuple) else [value]


def label(value: Any) -> str | None:
    """A name or an id."""
    if isinstance(value, Enum):
        value = value.value
    return str(value) if type(value) is int or (isinstance(value, str) and value) else None


def keyword(value: Any) -> str:
    """A role, type or status, in lower case with underscores."""
    return (label(value) or "").strip().lower().replace("-", "_")


def count(value: Any) -> int | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    return int(value) if type(value) in (int, float) and 0 <= value < 2**63 else None


def is_true(value: Any) -> bool:
    return value is True or (isinstance(value, str) and value.lower() == "true")


def unpacked(value: Any) -> Any:
    """The object or list that a string holds as JSON or a Python repr, however often encoded; else the value itself."""
    inner = value
    for _ in range(_ENCODED_TIMES):
        if not isinstance(inner, str) or not (text := inner.strip()).startswith(("{", "[", '"')):
            break
        inner = decode_literal(without_lone_surrogates(text) if "\\u" in text else text)
        if inner is NOT_DECODED or (len(text) > MAX_DEPTH and _may_be_deep(text) and is_too_deep(inner)):
            return value
    return inner if isinstance(inner, dict | list) else value


def _may_be_deep(text: str) -> bool:
    return text.count("[") + text.count("{") > MAX_DEPTH


def to_text(value: Any) -> str:
    """A string as it is, and anything else as the JSON that a model would have been shown."""
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, default=_jsonable)
    except (RecursionError, ValueError):
        raise InputError(TOO_DEEP) from None
    except TypeError:
        return repr(value)


def _jsonable(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    has_fields = isinstance(value, Mapping | msgspec.Struct) or dataclasses.is_dataclass(value)
    return dict(_attributes(value)) if has_fields or hasattr(value, "model_dump") else str(value)


def describe(value: Any) -> str:
    """What a value is, for a message about something unexpected."""
    if isinstance(value, Mapping):
        keys = ", ".join(repr(str(key)[:30]) for key in list(value)[:8]) + (", …" if len(value) > 8 else "")
        return f"an object with the keys {keys}" if value else "an empty object"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    if isinstance(value, str):
        return f"the text {value[:40]!r}"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return "a number" if isinstance(value, int | float) else f"an object of type {type(value).__name__}"
