"""The columns of a CSV, JSON or JSON Lines file, and which of them hold keys."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from groundtrace.config import unknown_name
from groundtrace.errors import InputError
from groundtrace.formats.files import DELIMITERS, HEADER_WITHIN_ROWS, column_name, read_json_values, read_table
from groundtrace.formats.inputs import STDIN
from groundtrace.formats.limits import TOO_DEEP
from groundtrace.harness.files import JSON_SUFFIXES, opened, read_text, suffix_of

Columns = dict[str, list[str]]

KEY_NAME = re.compile(
    r"(?:^|[_.])(?:u?u?ids?|guid|keys?|sku|code|ref|reference|number|no|e_?mail|username|login|slug|isbn|iban|serial)$"
)
CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
# A code has a digit or an @ and no space. Amounts, dates and times have digits too, and are not keys.
CODE = re.compile(r"(?=\S*[\d@])\S+")
MEASURE = re.compile(r"[-+$€£]?(?:\d{1,4}|[\d,]*\.\d+|[\d.]*,\d+)%?|\d{1,4}([-/.])\d\d?\1\d{1,4}(?:T.*)?|[\d:]+:\d\d")
MEASURE_NAME = re.compile(r"(?:^|_)(?:date|day|time|timestamp|at|total|amount|price|cost|balance|count|size)$")
CODE_FENCE = re.compile(r"\A\s*```\w*$|^```\s*\Z", re.MULTILINE)
LONE_COLUMN = "key"
SAMPLE, MOSTLY = 1000, 0.9


def read_keys(path: str, wanted: Sequence[str] = ()) -> tuple[Columns, list[InputError]]:
    """The key columns, and the rows that could not be read. Raises `InputError` if there is no such column."""
    columns, problems = _read(path, wanted)
    if not columns:
        raise problems[0] if problems else InputError("it holds no records", path)
    if wanted:
        return {name: columns[name] for one in wanted for name in _named(one, columns, path)}, problems
    if chosen := {name: values for name, values in columns.items() if len(columns) == 1 or _is_key(name, values)}:
        return chosen, problems
    raise InputError(f"no column looks like a key; choose with --column from {', '.join(list(columns)[:40])}", path)


def _named(wanted: str, columns: Columns, path: str) -> list[str]:
    whole = [name for name in columns if column_name(name) == column_name(wanted)]
    if names := whole or [name for name in columns if column_name(name.rpartition(".")[2]) == column_name(wanted)]:
        return names
    raise InputError(unknown_name("column", wanted, list(columns)[:40]), path)


def _is_key(name: str, values: list[str]) -> bool:
    sample = values[:: max(len(values) // SAMPLE, 1)]
    codes = sum(bool(CODE.fullmatch(value)) and not MEASURE.fullmatch(value) for value in sample)
    is_distinct = len(set(sample)) >= MOSTLY * len(sample)
    is_measure = MEASURE_NAME.search(column_name(CAMEL_HUMP.sub("_", name)))
    return _has_key_name(name) or (not is_measure and is_distinct and codes >= MOSTLY * len(sample))


def _has_key_name(name: str) -> bool:
    return bool(KEY_NAME.search(column_name(CAMEL_HUMP.sub("_", name))))


def _read(path: str, wanted: Sequence[str]) -> tuple[Columns, list[InputError]]:
    columns: Columns = defaultdict(list)
    if path != STDIN and suffix_of(path) in JSON_SUFFIXES:
        with opened(path) as file:
            return columns, _read_json(read_json_values(file, path), columns, path)
    text = read_text(path)
    text = CODE_FENCE.sub("", text) if "```" in text[:200] else text
    if text[:200].lstrip().startswith(("{", "[")):
        return columns, _read_json(read_json_values(io.BytesIO(text.encode()), path), columns, path)
    return columns, _read_csv(text, columns, path, wanted) if text.strip() else []


def _read_json(values: Iterable[tuple[int, Any] | InputError], columns: Columns, path: str) -> list[InputError]:
    problems = []
    for item in values:
        if isinstance(item, InputError):
            problems.append(item)
            continue
        try:
            _collect(item[1], "", columns)
        except RecursionError:
            problems.append(InputError(TOO_DEEP, path, item[0]))
    return problems


def _collect(value: Any, name: str, columns: Columns) -> None:
    if isinstance(value, list):
        for item in value:
            _collect(item, name, columns)
    elif isinstance(value, dict):
        prefix = f"{name}." if name else ""
        is_index = _is_index(value)
        if is_index:
            columns[prefix + LONE_COLUMN] += value
        for key, item in value.items():
            if isinstance(item, dict | list) or not is_index:
                _collect(item, name if is_index else prefix + key, columns)
    elif value is not None and not isinstance(value, bool) and (text := str(value).strip()):
        columns[name or LONE_COLUMN].append(text)


def _is_index(mapping: dict[str, Any]) -> bool:
    """Whether the names are data, as in {"A-17": {...}, "A-18": {...}}, and not the fields of one record."""
    if len(mapping) < 2:
        return False
    first = next(iter(mapping.values()))
    may_be_alike = isinstance(first, dict) and len(mapping) > 2
    are_alike = may_be_alike and all(
        isinstance(item, dict) and item.keys() == first.keys() for item in mapping.values()
    )
    return are_alike or all(map(CODE.fullmatch, mapping))


def _read_csv(text: str, columns: Columns, path: str, wanted: Sequence[str]) -> list[InputError]:
    top = [line for line in text[: 2**16].split("\n")[:HEADER_WITHIN_ROWS] if line.strip(DELIMITERS + " ")]
    width = max(_usual_width(top, delimiter) for delimiter in DELIMITERS)
    if width == 1:
        cells = [cell for line in text.split("\n") if (cell := line.strip().rstrip(DELIMITERS).strip('" '))]
        header = next((at for at, cell in enumerate(cells[:3]) if not CODE.fullmatch(cell) and _has_key_name(cell)), -1)
        if header < 0 and (column_name(cells[0]) in map(column_name, wanted) or _heads_codes(cells)):
            header = 0
        name = cells[header] if header >= 0 else None
        if values := [cell for cell in cells[header + 1 :] if cell != name]:
            columns[column_name(name or "") or LONE_COLUMN] = values
        return []

    def is_header(names: list[str]) -> bool:
        named = sum(bool(re.search(r"[^\W\d_]", name)) and not re.search(r"\d{3}", name) for name in names)
        return len(names) >= width and 2 * named > width and not any(re.search(r"\d{5}", name) for name in names)

    if (rows := read_table(text, is_header, path)) is None:
        raise InputError("found no header row; name the columns on the first line", path)
    for row in rows:
        for name, cell in () if isinstance(row, InputError) else row[1].items():
            if name and (cell := cell.strip()):
                columns[name].append(cell)
    return [row for row in rows if isinstance(row, InputError)]


def _heads_codes(cells: list[str]) -> bool:
    return len(cells) > 1 and not CODE.fullmatch(cells[0]) and bool(CODE.fullmatch(cells[1]))


def _usual_width(lines: list[str], delimiter: str) -> int:
    """The commonest number of cells in a row, without the empty ones that a spreadsheet leaves at its end."""
    rows = csv.reader((line.rstrip(delimiter + " ").replace("\r", "") for line in lines), delimiter=delimiter)
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=1)
