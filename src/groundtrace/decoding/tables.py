"""CSV, TSV, Markdown and database-shell tables inside a text."""

import csv
import re

from groundtrace.decoding.nodes import Row

_RULE = re.compile(r"[\s|+:=-]*-[\s|+:=-]*")
_COLUMN_NAME = re.compile(r"(?:[^\W\d]|[_#])[\w /()%$#.-]{0,40}|")
_WIDE_GAP = re.compile(r" {2,}")


def table_at(lines: list[str], first: int) -> tuple[list[Row], int]:
    """The rows of the table whose header is `lines[first]`, and the index of the line after it."""
    header = lines[first]
    for delimiter in ("|", "\t", ",", ";", "  "):
        if delimiter not in header.strip():
            continue
        names = _cells(header, delimiter)
        is_prose = delimiter in ",;" and (f"{delimiter} " in header and any(name.count(" ") > 1 for name in names))
        if len(names) < 2 or is_prose or not all(map(_COLUMN_NAME.fullmatch, names)) or len(set(names)) < len(names):
            continue
        rows, index = [], first + 1
        while index < len(lines) and lines[index].strip():
            if not _RULE.fullmatch(lines[index][:400]):
                cells = _cells(lines[index], delimiter)
                if delimiter == "  " and len(cells) < len(names):
                    # A long cell may leave a single space before the next.
                    cells = lines[index].split()
                if len(cells) != len(names):
                    break
                rows.append(Row(index + 1, dict(zip(names, cells, strict=True))))
            index += 1
        if rows or (index > first + 1):
            return rows, index
    return [], first


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [cell.strip(" *`") for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
    if delimiter == "  ":
        return _WIDE_GAP.split(line.strip())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []
