"""A file's bytes, however it was saved, as a stream of UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from groundtrace.errors import InputError
from groundtrace.formats.limits import FREE_EXPANSION_BYTES, MAX_BYTES, MAX_EXPANSION, TOO_LARGE
from groundtrace.support.compression import GZIP_MAGIC, gunzip_stream

CHUNK_BYTES = 2**16

_WIDE_ENCODINGS = (
    (re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"), "utf-32"),
    (re.compile(rb"\xff\xfe|\xfe\xff"), "utf-16"),
    (re.compile(rb"[\t-~]\0[\t-\xff]\0"), "utf-16-le"),
    (re.compile(rb"\0[\t-~]\0[\t-\xff]"), "utf-16-be"),
)
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))
_LEAST_TEXT_SHARE = 0.95
_OTHER_FILE_TYPES = {
    b"PK\x03\x04": "a ZIP archive or an Excel workbook; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"PAR1": "a Parquet file; save it as JSON Lines",
    b"SQLite format 3": "a SQLite database; export the conversations as JSON Lines",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2; unpack it, or use gzip",
}


def utf8_chunks(file: BinaryIO) -> Iterator[bytes]:
    """Unpacked and transcoded, each as soon as it can be read. Bytes of any other encoding pass unchanged."""
    read = getattr(file, "read1", file.read)
    head, chunks = _peek(iter(lambda: read(CHUNK_BYTES), b""))
    if head.startswith(GZIP_MAGIC):
        head, chunks = _peek(_gunzip(chunks))
    for mark, encoding in _WIDE_ENCODINGS:
        if mark.match(head):
            chunks = _transcode(chunks, encoding)
            break
    yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    yield from chunks


def join_within_limit(chunks: Iterable[bytes]) -> bytes:
    kept, size = [], 0
    for chunk in chunks:
        kept.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise InputError(f"the file {TOO_LARGE}")
    return b"".join(kept)


def as_text(data: bytes) -> str:
    """UTF-8, or the Windows-1252 that Excel saves, with every line ending as `\\n`."""
    for magic, what in _OTHER_FILE_TYPES.items():
        if data.startswith(magic):
            raise InputError(f"this is {what}")
    head = data[:CHUNK_BYTES]
    if len(head.translate(None, _CONTROL_BYTES)) < len(head) * _LEAST_TEXT_SHARE:
        raise InputError("this is binary data, not text")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        if _UTF8_SEQUENCE.search(data):
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError("the text mixes UTF-8 with another encoding; save it as UTF-8", line=line) from None
        text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < 4 and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head, chain([head], chunks)


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    packed = unpacked = 0

    def counted() -> Iterator[bytes]:
        nonlocal packed
        for chunk in chunks:
            packed += len(chunk)
            yield chunk

    for piece in gunzip_stream(counted()):
        if (unpacked := unpacked + len(piece)) > max(FREE_EXPANSION_BYTES, packed * MAX_EXPANSION):
            raise InputError(f"the gzip data expands over {MAX_EXPANSION} times, which is the limit; unpack it first")
        yield piece


def _transcode(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
    except UnicodeError:
        raise InputError(f"the file starts as {encoding.upper()} but does not go on so; save it as UTF-8") from None
