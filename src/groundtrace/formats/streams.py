"""Files and pipes to conversations, as they are read."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats.agents import inspect_ai
from groundtrace.formats.base import Item
from groundtrace.formats.detection import Reader, require_known, unknown_format
from groundtrace.formats.encodings import CHUNK_BYTES, as_text, join_within_limit, utf8_chunks
from groundtrace.formats.inputs import STDIN, Notify, list_inputs
from groundtrace.formats.json_values import json_values
from groundtrace.formats.otlp import is_protobuf, read_protobuf
from groundtrace.formats.registry import TEXT_FORMATS
from groundtrace.formats.shapes import describe
from groundtrace.formats.tables import unknown_header
from groundtrace.formats.traces.logs import NO_AGENT_SPANS

STDIN_NAME = "<stdin>"

_JSON_START = re.compile(rb'[\s\x1e]*+(?:\{|\[\s*+(?:[\[\]{"]|$))')
_JSON_LINE = re.compile(rb'^(?:\{\s*+"|\[\s*+\{)', re.MULTILINE)


def read_paths(paths: Iterable[str], format: str | None = None, notify: Notify | None = None) -> Iterator[Item]:
    """Stream the conversations in files, folders and `-`. What cannot be read comes as an error in its place."""
    require_known(format)
    for path in list_inputs(paths, notify):
        if isinstance(path, InputError):
            yield path
        elif path == STDIN:
            yield from read_stream(sys.stdin.buffer, STDIN_NAME, format)
        else:
            try:
                with open(path, "rb") as file:
                    yield from read_stream(file, path, format)
            except OSError as error:
                yield InputError(f"cannot read the file: {error.strerror}", path)


def read_bytes(data: bytes, name: str | None = None, format: str | None = None) -> list[Item]:
    """The conversations in a file's content. It opens nothing, whatever the content says."""
    return list(read_stream(io.BytesIO(data), name, format))


def read_stream(file: BinaryIO, name: str | None = None, format: str | None = None) -> Iterator[Item]:
    """Never seeks, and gives a line's conversation as soon as the line is in. Gives at least one item."""
    require_known(format)
    item = None
    try:
        for item in _read(utf8_chunks(file), name, format):
            yield item
    except InputError as error:
        yield InputError(error.cause, name, error.line)
    else:
        if item is None:
            yield InputError("holds no conversation, so nothing was checked", name)


def read_lines(file: BinaryIO, name: str | None, format: str | None = None, first_line: int = 1) -> Iterator[Item]:
    """Whole lines from anywhere in a file for which `is_line_by_line` holds."""
    chunks = iter(lambda: file.read(CHUNK_BYTES), b"")
    return _read_json(chunks, name, Reader(format, has_documents=True), first_line)


def is_line_by_line(head: bytes, format: str | None = None) -> bool:
    """Whether a file that starts so is plain UTF-8 with whole conversations on each line, and may be read in parts."""
    line, ending, _ = head.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")
    if not ending or b"\r" in line[:-1] or not _JSON_START.match(line):
        return False
    reader, found = Reader(format), False
    for decoded in json_values([line], None):
        if isinstance(decoded, InputError):
            return False
        found = any([isinstance(item, Conversation) for item in reader.add(*decoded)])  # noqa: C419
    return found and not reader.is_gathering


def _read(chunks: Iterator[bytes], name: str | None, format: str | None) -> Iterator[Item]:
    head = b""
    while len(head) < CHUNK_BYTES and len(head.strip()) < 2 and (chunk := next(chunks, None)) is not None:
        head += chunk
    chunks = chain([head], chunks)
    if format in (None, "otlp") and is_protobuf(head):
        if not (conversations := read_protobuf(join_within_limit(chunks), name)):
            raise InputError(NO_AGENT_SPANS)
        yield from conversations
        return
    if format in (None, "inspect") and inspect_ai.is_archive(head):
        yield from inspect_ai.read_archive(join_within_limit(chunks), name)
        return
    if _JSON_START.match(head) or head.isspace():
        yield from _read_json(chunks, name, Reader(format))
        return
    if not head:
        raise InputError("the file is empty, so nothing was checked")
    data = join_within_limit(chunks)
    text = as_text(data)
    for candidate in TEXT_FORMATS:
        if format in (None, candidate.name) and (found := candidate.read(text, name)) is not None:
            yield from found
            return
    if not _JSON_LINE.search(data):
        seen = describe(text.strip().partition("\n")[0])
        raise InputError((format in (None, "table") and unknown_header(text)) or unknown_format(seen, format))
    yield from _read_json(iter([data]), name, Reader(format))


def _read_json(chunks: Iterator[bytes], name: str | None, reader: Reader, first_line: int = 1) -> Iterator[Item]:
    try:
        for decoded in json_values(chunks, name, first_line):
            if isinstance(decoded, InputError):
                yield decoded
            else:
                yield from reader.add(*decoded)
    except InputError as error:
        yield InputError(error.cause, name, error.line)
    yield from reader.finish()
