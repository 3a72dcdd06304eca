"""Reads gzip a bounded piece at a time, so that a small input cannot fill the memory."""

import gzip
import zlib
from collections.abc import Iterable, Iterator

from groundtrace.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"

_PIECE_BYTES = 2**16


def gunzip(data: bytes, limit: int) -> bytes:
    """At most `limit + 1` bytes, so a result longer than `limit` says that there was more. Raises `InputError`."""
    plain = bytearray()
    for piece in gunzip_stream([data]):
        plain += piece
        if len(plain) > limit:
            del plain[limit + 1 :]
            break
    return bytes(plain)


def gunzip_stream(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each piece as soon as its input is in. Raises `InputError`."""
    with gzip.GzipFile(fileobj=_ChunkFile(chunks), mode="rb") as file:
        try:
            while piece := file.read1(_PIECE_BYTES):
                yield piece
        except EOFError:
            raise InputError("the gzip data is cut short; copy the file again") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the gzip data is damaged ({error})") from None


class _ChunkFile:
    """The chunks as a file that does not wait for more than it has."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = iter(chunks), memoryview(b"")

    def read(self, size: int) -> bytes:
        # `gzip` takes a short read of a member's first bytes for damage.
        while len(self._rest) < min(size, len(GZIP_MAGIC)) and (chunk := next(self._chunks, None)) is not None:
            self._rest = memoryview(bytes(self._rest) + chunk)
        taken, self._rest = self._rest[:size], self._rest[size:]
        return bytes(taken)

    def seek(self, offset: int) -> int:
        raise OSError("a stream cannot seek")
