"""Opens the files that the harness is pointed at."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import BinaryIO

from groundtrace.errors import InputError
from groundtrace.formats.encodings import as_text, join_within_limit, utf8_chunks
from groundtrace.formats.inputs import STDIN

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def suffix_of(path: str) -> str:
    return PurePath(path.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """Whatever goes wrong inside is an `InputError` that names the file."""
    try:
        if path == STDIN:
            yield sys.stdin.buffer
        else:
            with open(path, "rb") as file:
                yield file
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}", path) from None
    except InputError as error:
        raise InputError(error.cause, error.file or path, error.line) from None


def read_text(path: str) -> str:
    with opened(path) as file:
        return as_text(join_within_limit(utf8_chunks(file)))
