"""A value found in text, in normal form."""

from enum import StrEnum

from msgspec import Struct


class Kind(StrEnum):
    ID = "id"
    EMAIL = "email"
    URL = "URL"
    PATH = "path"
    PHONE = "phone number"
    ADDRESS = "address"
    NAME = "name"
    QUOTE = "quotation"
    DATE = "date"
    TIME = "time"
    NUMBER = "number"
    AMOUNT = "amount"
    PERCENT = "percentage"
    QUANTITY = "quantity"
    DURATION = "duration"


KEY_KINDS = frozenset({Kind.ID, Kind.EMAIL, Kind.URL, Kind.PATH, Kind.PHONE, Kind.NAME})
NUMERIC_KINDS = frozenset({Kind.NUMBER, Kind.AMOUNT, Kind.PERCENT, Kind.QUANTITY, Kind.DURATION})


class Value(Struct, frozen=True, gc=False):
    """An ambiguous spelling has several readings in `keys` or `numbers`, the likeliest first."""

    kind: Kind
    start: int
    end: int
    text: str
    keys: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()
    """Without their sign: a refund of 30 is often stored as -30."""
    unit: str = ""
    step: float = 1.0
    """What the last written digit is worth, which says how far the writer may have rounded."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end
