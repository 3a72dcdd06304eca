"""Decoded data to records and fields."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from sys import intern
from typing import Any

from msgspec.structs import replace

from groundtrace.decoding import NOT_DECODED, Row, decode, decode_literal
from groundtrace.evidence.model import Content, Field, Record
from groundtrace.evidence.readings import day_key, names_key, names_label, read_field, read_short_field
from groundtrace.values.identifiers import read_key
from groundtrace.values.names import name_key
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import squeeze

_MAX_DEPTH = 60
_SCALARS = frozenset({int, float, bool, type(None)})


def build_records(content: Content, data: Any, arguments: Collection[str] = (), *, spoken: bool = False) -> None:
    """Fill `content.records`. `arguments` are the call's own texts: a result may use them as keys of a map."""
    builder = _Builder(content, arguments, spoken)
    if isinstance(data, list | tuple):
        builder.add_items(None, "", data, 0)
    else:
        builder.fill(builder.new_record(None, "", ""), data, 0)


def add_own_keys(content: Content, patterns: Sequence[re.Pattern[str]]) -> None:
    """Make whatever fits one of the user's key patterns a key of its record."""
    for record in content.records:
        for field in record.fields:
            text = field.text
            for match in (match for pattern in patterns for match in pattern.finditer(text) if match[0]):
                key, reading = read_key(Kind.ID, text, *match.span()), field.reading
                if all(key.keys != one.keys for one in reading.identities):
                    others = [one for one in reading.values if one.end <= key.start or key.end <= one.start]
                    identities, keys = (*reading.identities, key), (*reading.keys, *key.keys)
                    field.reading = replace(reading, keys=keys, values=(*others, key), identities=identities)
                    record.keys += (key,)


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


def _with_named_columns(data: dict[str, Any]) -> dict[str, Any]:
    """`{"columns": […], "rows": [[…], …]}` with each row as a dict."""
    columns = data.get("columns") or data.get("headers")
    if type(columns) is not list:
        return data
    names = [str(one.get("name") if type(one) is dict else one) for one in columns]
    for name, rows in data.items():
        if rows and type(rows) is list and all(type(row) in (list, tuple) and len(row) == len(names) for row in rows):
            return data | {name: [dict(zip(names, row, strict=True)) for row in rows]}
    return data


def _name_rows(rows: Sequence[Record]) -> None:
    """Rows without a key go by their first text or date, if that tells them apart."""
    column = next((at for at, one in enumerate(rows[0].fields[:3]) if one.reading.phrase and one.name), None)
    if column is None or any(row.keys or len(row.fields) <= max(column, 1) for row in rows):
        return
    keys = []
    for field in (row.fields[column] for row in rows):
        first = field.reading.values[0] if field.reading.values else None
        if first and first.kind is Kind.DATE:
            keys.append(day_key(first))
        elif field.reading.phrase and not field.reading.is_state and _may_be_a_name(field.text, first):
            kind = first.kind if first and first.text == field.text else Kind.NAME
            key = name_key(field.text) if kind is Kind.NAME else squeeze(field.text)
            keys.append(Value(kind, 0, len(field.text), field.text, (key,)))
    if len({key.keys[0] for key in keys}) == len(rows):
        for row, named in zip(rows, keys, strict=True):
            row.keys = (named,)


def _may_be_a_name(text: str, first: Value | None) -> bool:
    """ "Berth 12" is one, and "12 berths" is not."""
    is_numbered = first is not None and first.kind is Kind.NUMBER and text[0].isupper() and first.end == len(text)
    return first is None or first.kind in (Kind.NAME, Kind.ID) or is_numbered


class _Builder:
    def __init__(self, content: Content, arguments: Collection[str], spoken: bool) -> None:
        self._content, self._arguments, self._spoken = content, arguments, spoken
        self._texts: dict[str, str] = {}
        """One copy of each state or category, however many rows have it."""

    def new_record(self, parent: Record | None, name: str, shape: str, position: int | None = None) -> Record:
        record = Record(self._content, parent, shape, name, position)
        self._content.records.append(record)
        if parent and isinstance(parent.children, list):
            parent.children.append(record)
        elif parent:
            parent.children = [record]
        return record

    def fill(self, record: Record, data: Any, depth: int) -> None:
        if type(data) is tuple:
            # A database row that begins with a text goes by it.
            first = "name" if data and type(data[0]) is str and not read_field("", data[0]).values else "column 1"
            data = {first if position == 1 else f"column {position}": cell for position, cell in enumerate(data, 1)}
        if type(data) is dict and depth < _MAX_DEPTH:
            self._add_dict(record, "", data, depth)
        else:
            self._add_value(record, "", "", data, depth)

    def add_items(self, parent: Record | None, name: str, items: Any, depth: int) -> None:
        shape = f"{_below(parent, name)}[]"
        rows = []
        for position, item in enumerate(items):
            rows.append(record := self.new_record(parent, name, shape, position))
            if type(item) is Row:
                record.line, item = item.line, item.data
            self.fill(record, item, depth + 1)
        if len(rows) > 1 and not self._spoken:
            _name_rows([row for row in rows if row.fields and row.fields[0].name] or rows)

    def _add_dict(self, record: Record, group: str, data: dict[str, Any], depth: int) -> None:
        if "columns" in data or "headers" in data:
            data = _with_named_columns(data)
        if "nanos" in data and type(data["nanos"]) is int and type(data.get("units")) is int:
            # Protocol Buffers' Money.
            data = data | {"amount": round(data["units"] + data["nanos"] / 1e9, 2)}
        is_map, arguments, fields = _is_map(data), self._arguments, record.fields
        for name, value in data.items():
            kind = type(value)
            # Most of a result is short scalars under plain names, so they take the shortest way.
            is_scalar = kind in _SCALARS or (
                kind is str and len(value) < 80 and "\n" not in value and value[:1] not in "{["
            )
            if is_scalar and _is_plain_name(name) and name not in arguments and not self._spoken:
                reading = read_short_field(name, value, False)
                if reading.identities:
                    record.keys += reading.identities
                elif kind is str:
                    value = self._texts.setdefault(value, value)
                fields.append(Field(record, name, group, value, reading))
            elif is_map or name in arguments or _is_identifier(name):
                child = self.new_record(record, group + name, _below(record, group + "*"))
                self.fill(child, value, depth + 1)
                self._add_field(child, "id" if _is_identifier(name) else "name", "*", name)
            else:
                if not name.isidentifier() and read_field("", name).numbers:
                    self._add_field(record, "*", "*", name)
                self._add_value(record, name, group, value, depth)

    def _add_value(self, record: Record, name: str, group: str, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is str:
            if len(value) < 8 or depth >= _MAX_DEPTH or (inner := _inner(value)) is NOT_DECODED:
                self._add_field(record, name, group, value)
            else:
                self._add_value(record, name, group, inner, depth + 1)
        elif kind is not dict and kind is not list and kind is not tuple:
            self._add_field(record, name, group, value)
        elif depth >= _MAX_DEPTH or not value:
            self._add_field(record, name, group, "")
        elif kind is dict:
            if _has_identity(tuple(value)):
                self.fill(self.new_record(record, group + name, _below(record, group + name)), value, depth + 1)
            else:
                self._add_dict(record, f"{group}{name}." if name else group, value, depth + 1)
        elif pairs := _as_pairs(value):
            self._add_dict(record, f"{group}{name}." if name else group, pairs, depth + 1)
        elif any(isinstance(item, dict | list | tuple | Row) for item in value):
            self.add_items(record, group + name, value, depth)
        else:
            for item in value:
                self._add_value(record, name, group, item, depth + 1)

    def _add_field(self, record: Record, name: str, group: str, value: Any) -> None:
        reading = read_field(name, value, spoken=self._spoken)
        record.fields.append(Field(record, name, group, value, reading))
        if reading.identities:
            record.keys += reading.identities


def _below(record: Record | None, name: str) -> str:
    return intern(f"{record.shape if record else ''}.{name}".strip("."))


def _inner(text: str) -> Any:
    """Structure inside a string: JSON, or several lines."""
    if text[0] in "{[" and (data := decode_literal(text)) is not NOT_DECODED:
        return data
    return decode(text) if "\n" in text and "\n" in text.strip() else NOT_DECODED
