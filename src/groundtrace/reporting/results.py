"""Reads results back: what `--output jsonl` printed, or `--out` kept."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from groundtrace.errors import InputError
from groundtrace.findings import REPORT_SCHEMA, Report
from groundtrace.formats.files import read_json_values
from groundtrace.reporting.baseline import NewFindings

RESULTS_FILE = "results.jsonl"
HOW_TO_MAKE_THEM = "make results with `groundtrace check PATH --out DIR` or `--output jsonl`"


class Entry(NamedTuple):
    """A JSON object that has a `schema`, and where it stands."""

    value: dict[str, Any]
    file: str
    line: int


def read_results(paths: Iterable[str]) -> Iterator[Report | InputError]:
    """The reports in files, `--out` folders and `-`. What cannot be read comes as an error in its place."""
    return (entry if isinstance(entry, InputError) else as_report(*entry) for entry in read_entries(paths))


def read_entries(paths: Iterable[str]) -> Iterator[Entry | InputError]:
    for path in paths:
        name = "<stdin>" if path == "-" else os.path.join(path, RESULTS_FILE) if os.path.isdir(path) else path
        try:
            with open(sys.stdin.fileno() if path == "-" else name, "rb", closefd=path != "-") as file:
                yield from _entries(read_json_values(file, name), name)
        except OSError as error:
            yield InputError(f"cannot read this ({error.strerror}); {HOW_TO_MAKE_THEM}", name)
        except InputError as error:
            yield error


def _entries(values: Iterable[tuple[int, Any] | InputError], name: str) -> Iterator[Entry | InputError]:
    seen_result = False
    for item in values:
        if isinstance(item, InputError):
            yield item
            continue
        line, value = item
        # `jq --slurp` and its like gather the lines in one list.
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, dict) and "schema" in entry:
                seen_result = True
                yield Entry(entry, name, line)
            elif seen_result:
                yield InputError("not a result, for it has no schema", name, line)
            else:
                raise InputError(f"these are not results; {HOW_TO_MAKE_THEM}", name, line)
    if not seen_result:
        yield InputError(f"holds no results; {HOW_TO_MAKE_THEM}", name)


def as_report(entry: dict[str, Any], name: str, line: int) -> Report | InputError:
    if entry["schema"] not in (REPORT_SCHEMA, str(REPORT_SCHEMA)):
        cause = f"result schema {entry['schema']!r} is unknown; this groundtrace reads {REPORT_SCHEMA}. Upgrade it"
        return InputError(cause, name, line)
    if "findings" not in entry:
        return InputError("not a whole result: it has no findings", name, line)
    try:
        return msgspec.convert(entry, NewFindings, strict=False)
    except ValueError as error:
        return InputError(f"not a whole result: {error}", name, line)
