"""A span, whatever file or wire format it came in."""

import base64
import binascii
import re
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from groundtrace.conversation import Origin
from groundtrace.formats.shapes import count, label

TRACE_ID_BYTES, SPAN_ID_BYTES = 16, 8

_HEX = re.compile(r"(?:0x)?([0-9a-fA-F]+)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Span(Struct, frozen=True):
    trace_id: str
    span_id: str
    parent_id: str | None
    name: str
    start: int
    """Nanoseconds, as is `end`; 0 if unknown."""
    end: int
    attributes: dict[str, Any]
    events: list[tuple[str, dict[str, Any]]] = []
    error: str | None = None
    """The status message of a failed span, which may be empty."""
    dropped_attributes: bool = False
    place: Origin | None = None
    labels: dict[str, Any] = {}
    """The attributes of its resource, or what a platform notes about its trace."""

    @property
    def origin(self) -> Origin:
        place = self.place or Origin()
        return Origin(place.file, place.line, self.trace_id or None, self.span_id or None)


def hex_id(value: Any, size: int) -> str:
    """An id given in hex, in base64 or as an integer. Any other stays as it is."""
    if type(value) is int:
        return f"{value:0{2 * size}x}"
    text = label(value) or ""
    if written := _HEX.fullmatch(text):
        return written[1].lower()
    try:
        decoded = base64.b64decode(text, validate=True)
    except (binascii.Error, ValueError):
        return text
    return decoded.hex() if len(decoded) == size else text


def nanoseconds(value: Any) -> int:
    """A time given in ISO form, or since the epoch in seconds or any of their usual fractions."""
    if isinstance(value, str) and not value.isdecimal():
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return 0
    if isinstance(value, datetime):
        since = (value if value.tzinfo else value.replace(tzinfo=UTC)) - _EPOCH
        return (since.days * 86_400 + since.seconds) * 10**9 + since.microseconds * 1000
    whole = count(value) or 0
    scale = next((10**digits for digits in (9, 6, 3) if 10**18 <= whole * 10**digits < 10**19), 1)
    return int(value * scale) if isinstance(value, float) and whole else whole * scale
