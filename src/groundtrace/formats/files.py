"""Text, JSON and tables from files as people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from groundtrace.errors import InputError
from groundtrace.formats.encodings import as_text, join_within_limit, utf8_chunks
from groundtrace.formats.json_values import json_values
from groundtrace.formats.limits import MAX_BYTES

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 30

_NOT_A_WORD = re.compile(r"[\W_]+")


def decode_text(data: bytes, name: str | None = None) -> str:
    """Takes gzip and any common encoding; every line ends in `\\n`. Raises `InputError`."""
    try:
        return as_text(join_within_limit(utf8_chunks(io.BytesIO(data))))
    except InputError as error:
        raise InputError(error.cause, name, error.line) from None


def read_json_values(file: BinaryIO, name: str | None = None) -> Iterator[tuple[int, Any] | InputError]:
    """Each JSON value with the line it starts on. What cannot be read comes as an error in its place."""
    try:
        for item in json_values(utf8_chunks(file), name):
            yield item if isinstance(item, InputError) else (item[1].line or 1, item[0])
    except InputError as error:
        yield InputError(error.cause, name, error.line)


def column_name(header: str) -> str:
    """`Retrieved Contexts ` as `retrieved_contexts`."""
    return _NOT_A_WORD.sub("_", header.lower()).strip("_")


def read_table(
    text: str, is_header: Callable[[list[str]], bool], name: str | None = None
) -> list[tuple[int, dict[str, str]] | InputError] | None:
    """The rows of a CSV or TSV text, each with its line, keyed by `column_name`. None if it has no such header.

    The header is the first row that `is_header` accepts, under any delimiter; a title above it is passed over.
    """
    if csv.field_size_limit() < MAX_BYTES:
        csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text)
    for number in range(1, HEADER_WITHIN_ROWS + 1):
        line = lines.readline()[: 2**14].replace("\r", "")
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            names = [column_name(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if names and is_header(names):
                return list(_rows(lines, names, delimiter, number, name))
    return None


def _rows(
    lines: io.StringIO, names: list[str], delimiter: str, header_line: int, name: str | None
) -> Iterator[tuple[int, dict[str, str]] | InputError]:
    if repeated := next((column for column in names if column and names.count(column) > 1), None):
        yield InputError(f"two columns are named {repeated!r}; rename or remove one", name, header_line)
        return
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        line = header_line + rows.line_num + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            yield InputError(f'a quote is left open or stands alone ({error}); write " in a cell as ""', name, line)
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            cause = f"the row has {len(cells)} cells and the header {len(names)}; quote cells that hold {delimiter!r}"
            yield InputError(cause, name, line)
        elif len(cells) == 1 and len(names) > 2 and cells[0].strip():
            if not cells[0].startswith("```"):
                yield InputError(
                    f"the row has 1 cell and the header {len(names)}; remove it if it is a note", name, line
                )
        elif any(cell.strip() for cell in cells) and [column_name(cell[:80]) for cell in cells] != names:
            yield line, dict(zip(names, cells + [""] * len(names), strict=False))
