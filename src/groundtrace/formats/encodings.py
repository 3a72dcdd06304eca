"""A file's bytes, however it was saved, as a stream of UTF-8."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from groundtrace.errors import InputError
from groundtrace.formats.limits import FREE_EXPANSION_BYTES, MAX_BYTES, MAX_EXPANSION, TOO_LARGE
from groundtrace.support.compression import GZIP_MAGIC, gunzip_stream
from groundtrace.support.text_files import decoded, encoding_of

CHUNK_BYTES = 2**16

_HEAD_BYTES = 16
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
    # JSON is UTF-8, and streams as it is, unless it was saved with wide characters.
    if b"\0" in head[:_HEAD_BYTES] and (encoding := encoding_of(head)).lower().startswith(("utf-16", "utf-32")):
        chunks = _transcode(chunks, encoding)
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
    """With every line ending as `\\n`."""
    for magic, what in _OTHER_FILE_TYPES.items():
        if data.startswith(magic):
            raise InputError(f"this is {what}")
    try:
        return decoded(data)
    except UnicodeDecodeError:
        raise InputError("this is binary data, or damaged text; save it as UTF-8") from None


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < _HEAD_BYTES and (chunk := next(chunks, None)) is not None:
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
