"""Decoded data to records and fields."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from groundtrace.decoding import NOT_DECODED, Row, decode, decode_literal
from groundtrace.evidence.model import Document, Field, Record
from groundtrace.evidence.readings import names_key, names_label, read_field, read_short_field
from groundtrace.values.identifiers import read_key
from groundtrace.values.value import Kind

_MAX_DEPTH = 60
_SCALARS = frozenset({int, float, bool, type(None)})


def build_records(document: Document, data: Any, arguments: Collection[str] = ()) -> None:
    """Fill `document.records`. `arguments` are the call's own texts: a result may use them as keys of a map."""
    builder = _Builder(document, arguments)
    if isinstance(data, list | tuple):
        builder.add_items(None, "", "", data, 0)
    else:
        builder.add_record(None, "", "", data, 0)


def add_own_keys(document: Document, patterns: Sequence[re.Pattern[str]]) -> None:
    """Make whatever fits one of the user's key patterns a key of its record."""
    for record in document.records:
        for field in record.fields:
            text = field.text
            for match in (match for pattern in patterns for match in pattern.finditer(text) if match[0]):
                key, reading = read_key(Kind.ID, text, *match.span()), field.reading
                if all(key.keys != one.keys for one in reading.identities):
                    others = [one for one in reading.values if one.end <= key.start or key.end <= one.start]
                    identities, keys = (*reading.identities, key), (*reading.keys, *key.keys)
                    field.reading = replace(reading, keys=keys, values=(*others, key), identities=identities)
                    record.keys.setdefault(key.keys[0], key.text)


@lru_cache(maxsize=10_000)
def _is_identifier(name: str) -> bool:
    """Whether a map's key is a value (an id, a date, a path) and not the name of a field."""
    reading = read_field("", name)
    if reading.is_number:
        return True
    whole = reading.values[0] if reading.values and reading.values[0].text == name else None
    if whole and whole.kind is Kind.ID:
        return sum(map(str.isdigit, name)) >= 3
    return whole is not None and whole.kind in (Kind.EMAIL, Kind.PATH, Kind.URL, Kind.DATE)


@lru_cache(maxsize=10_000)
def _is_plain_name(name: str) -> bool:
    reading = read_field("", name)
    return not _is_identifier(name) and (name.isidentifier() or not reading.numbers)


@lru_cache(maxsize=4096)
def _has_identity(names: tuple[str, ...]) -> bool:
    return any(names_key(name) or names_label(name) for name in names)


def _is_map(data: dict[str, Any]) -> bool:
    """Several dicts of one form, each under its own name."""
    first = next(iter(data.values()), None)
    if type(first) is not dict or len(data) < 2 or len(first) < 2:
        return False
    return all(type(item) is dict and item.keys() == first.keys() for item in data.values())


def _as_pairs(items: Sequence[Any]) -> dict[str, Any] | None:
    """`[{"name": "Colour", "value": "red"}, …]` is one record's fields, and no list of records."""
    first = items[0]
    if type(first) is not dict or len(first) != 2:
        return None
    label, content = sorted(first, key=lambda name: str(name).lower() == "value")
    if str(content).lower() != "value" or str(label).lower() not in ("name", "key", "label", "field", "attribute"):
        return None
    if not all(type(item) is dict and item.keys() == first.keys() and type(item[label]) is str for item in items):
        return None
    pairs = {item[label]: item[content] for item in items}
    return pairs if len(pairs) == len(items) else None


class _Builder:
    def __init__(self, document: Document, arguments: Collection[str]) -> None:
        self._document, self._arguments = document, arguments
        self._spoken = document.role == "user"

    def add_record(
        self, parent: Record | None, path: str, shape: str, data: Any, depth: int, line: int | None = None
    ) -> Record:
        record = Record(self._document, parent, path, shape, line)
        self._document.records.append(record)
        if parent:
            parent.children.append(record)
        if type(data) is tuple:
            # A database row that begins with a text goes by it.
            first = "name" if data and type(data[0]) is str and not read_field("", data[0]).values else "column 1"
            data = {first if position == 1 else f"column {position}": cell for position, cell in enumerate(data, 1)}
        if type(data) is dict and depth < _MAX_DEPTH:
            self._add_dict(record, "", data, depth)
        else:
            self._add_value(record, "", "", data, depth)
        return record

    def add_items(self, parent: Record | None, path: str, shape: str, items: Any, depth: int) -> None:
        for position, item in enumerate(items):
            if type(item) is Row:
                place = f"{path}, line {item.line}" if path else f"line {item.line}"
                self.add_record(parent, place, f"{shape}[]", item.data, depth + 1, item.line)
            else:
                self.add_record(parent, f"{path}[{position}]", f"{shape}[]", item, depth + 1)

    def _add_dict(self, record: Record, group: str, data: dict[str, Any], depth: int) -> None:
        is_map = _is_map(data)
        for name, value in data.items():
            kind = type(value)
            # Most of a result is short scalars under plain names, so they take the shortest way.
            is_scalar = kind in _SCALARS or (
                kind is str and len(value) < 80 and "\n" not in value and value[:1] not in "{["
            )
            if is_scalar and _is_plain_name(name) and name not in self._arguments and not self._spoken:
                reading = read_short_field(name, value, False)
                record.fields.append(Field(record, name, group, value, reading))
                for identity in reading.identities:
                    record.keys.setdefault(identity.keys[0], identity.text)
                continue
            if is_map or name in self._arguments or _is_identifier(name):
                path, shape = _below(record, group + name, group + "*")
                child = self.add_record(record, path, shape, value, depth + 1)
                self._add_field(child, "id" if _is_identifier(name) else "name", "*", name)
                continue
            if not name.isidentifier():
                self._add_digits_of(record, name)
            self._add_value(record, name, group, value, depth)

    def _add_digits_of(self, record: Record, name: str) -> None:
        if read_field("", name).numbers:
            self._add_field(record, "*", "*", name)

    def _add_value(self, record: Record, name: str, group: str, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is str:
            if len(value) < 8 or depth >= _MAX_DEPTH or (inner := _inner(value)) is NOT_DECODED:
                self._add_field(record, name, group, value)
            else:
                self._add_value(record, name, group, inner, depth + 1)
        elif kind is not dict and kind is not list and kind is not tuple:
            self._add_field(record, name, group, value)
        elif depth >= _MAX_DEPTH:
            return
        elif not value:
            self._add_field(record, name, group, "")
        elif kind is dict:
            if _has_identity(tuple(value)):
                self.add_record(record, *_below(record, group + name, group + name), value, depth + 1)
            else:
                self._add_dict(record, f"{group}{name}." if name else group, value, depth + 1)
        elif pairs := _as_pairs(value):
            self._add_dict(record, f"{group}{name}." if name else group, pairs, depth + 1)
        elif any(isinstance(item, dict | list | tuple | Row) for item in value):
            self.add_items(record, *_below(record, group + name, group + name), value, depth)
        else:
            for item in value:
                self._add_value(record, name, group, item, depth + 1)

    def _add_field(self, record: Record, name: str, group: str, value: Any) -> None:
        reading = read_field(name, value, spoken=self._spoken)
        record.fields.append(Field(record, name, group, value, reading))
        for identity in reading.identities:
            record.keys.setdefault(identity.keys[0], identity.text)


def _below(record: Record, path: str, shape: str) -> tuple[str, str]:
    return f"{record.path}.{path}".strip("."), f"{record.shape}.{shape}".strip(".")


def _inner(text: str) -> Any:
    """Structure inside a string: JSON, or several lines."""
    if text[0] in "{[" and (data := decode_literal(text)) is not NOT_DECODED:
        return data
    return decode(text) if "\n" in text and "\n" in text.strip() else NOT_DECODED
