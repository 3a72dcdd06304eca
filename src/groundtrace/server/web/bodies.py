"""Reads request bodies within limits of size, time and number."""

import asyncio
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from groundtrace.errors import InputError
from groundtrace.server.web.refusals import RETRY_AFTER, Refusal
from groundtrace.support.compression import GZIP_MAGIC, gunzip

UPLOAD_SECONDS = 60


class Gate:
    """Lets so many requests in at once and turns the rest away, which bounds memory. For the event loop's thread."""

    def __init__(self, places: int) -> None:
        self._free = places

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._free:
            raise Refusal(503, "too many requests at once; try again shortly", RETRY_AFTER)
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


async def read_body(request: Request, limit: int) -> bytes:
    """The body, decompressed. The limit holds both before and after."""
    encoding = request.headers.get("content-encoding", "").strip().lower() or "identity"
    if encoding not in ("identity", "gzip", "deflate"):
        raise Refusal(415, f"Content-Encoding {encoding!r} is not supported; use gzip")
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    received = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                received += chunk
                if len(received) > limit:
                    raise _too_large(limit)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"the body did not arrive within {UPLOAD_SECONDS} s") from None
    body = bytes(received)
    # A gzip file posted as it is has no header to say so, and the limit must hold for it too.
    if encoding != "identity" or body.startswith(GZIP_MAGIC):
        body = await run_in_threadpool(_decompress, body, encoding, limit)
    if body.startswith(GZIP_MAGIC):
        raise Refusal(400, "the body is compressed twice; compress it once")
    return body


def _decompress(body: bytes, encoding: str, limit: int) -> bytes:
    try:
        if encoding == "deflate":
            inflater = zlib.decompressobj()
            plain = inflater.decompress(body, limit + 1)
            if len(plain) <= limit and not inflater.eof:
                raise InputError("it is cut short")
        else:
            plain = gunzip(body, limit)
    except (InputError, zlib.error) as error:
        raise Refusal(400, f"the body cannot be decompressed: {error}") from None
    if len(plain) > limit:
        raise _too_large(limit)
    return plain


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"the body is over {limit:,} bytes; send less at a time, or raise server.max_body_mb")
