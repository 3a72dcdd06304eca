"""Street addresses: a house number and a street, in either order."""

import re

from groundtrace.values.value import Kind, Value
from groundtrace.values.words import fold

_STREET_TYPES = (
    "Street St Road Rd Avenue Ave Lane Ln Drive Dr Boulevard Blvd Court Ct Place Pl Way Close Terrace Circle Parkway "
    "Pkwy Highway Hwy Square Sq Crescent Gardens Row Trail Plaza Alley Mews"
)
_TYPE_WORDS = frozenset(_STREET_TYPES.lower().split())
_COMPASS = frozenset({"n", "s", "e", "w", "ne", "nw", "se", "sw", "north", "south", "east", "west"})

PATTERN = (
    r"\d{1,6}[A-Za-z]? (?:(?:[A-Z][\w'’-]{0,24}\.?|\d{1,3}(?:st|nd|rd|th)) ){1,4}?"
    rf"(?:{_STREET_TYPES.replace(' ', '|')})\b"
)
_STREET_BEFORE_NUMBER = re.compile(
    r"\b(?:[A-ZÄÖÜ][\w-]{2,30}(?:straße|strasse|str\.|weg|platz|allee|gasse|straat)"
    r"|(?:Calle|Avenida|Paseo|Via|Rua) (?:(?:de|del|la) ){0,2}[A-ZÁÉ]\w{1,20}(?: [A-ZÁÉ]\w{1,20})?),? $"
)
_STREET_HINT = re.compile(r"stra|str\.|weg|platz|allee|gasse|Calle|Avenida|Paseo|Via|Rua")
_PART = re.compile(r"\w+")


def read_address(text: str, start: int, end: int) -> Value:
    written = text[start:end]
    number, street = address_parts(written)
    return Value(Kind.ADDRESS, start, end, written, (f"{number} {' '.join(street)}",))


def address_parts(written: str) -> tuple[str, list[str]]:
    """The house number, and the words that name the street. "St" and "Street" are spelt too freely to compare."""
    parts = _PART.findall(fold(written).replace("strasse", "str"))
    number = parts.pop(0 if parts[0][0].isdigit() else -1)
    return number, [part for part in parts if part not in _TYPE_WORDS and part not in _COMPASS] or parts


def address_ending_in(text: str, number: Value) -> Value | None:
    """ "Hauptstraße 5" or "Calle Mayor 5", given the number."""
    window = max(0, number.start - 50), number.start
    street = _STREET_HINT.search(text, *window) and _STREET_BEFORE_NUMBER.search(text, *window)
    return read_address(text, street.start(), number.end) if street else None
