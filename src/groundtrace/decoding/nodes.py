"""What decoders return, besides plain dicts, lists and scalars."""

from typing import Any, Final

from msgspec import Struct

NOT_DECODED: Final = object()


class Row(Struct, frozen=True):
    """A record that starts on a line of text: a table's row, a block of `key: value` lines, or a plain line."""

    line: int
    data: Any
