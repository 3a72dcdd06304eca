"""One pass over a text that finds every value with a digit or a tell-tale mark in it."""

import re
from functools import cache

from groundtrace.values import addresses, dates, identifiers, numbers, times
from groundtrace.values.value import Kind, Value

_KEY_KINDS = {
    "email": Kind.EMAIL,
    "url": Kind.URL,
    "path": Kind.PATH,
    "phone": Kind.PHONE,
    "grouped": Kind.ID,
    "version": Kind.ID,
}
# Digits this many in a row, with no separator or unit, are an id more often than a count.
_ID_DIGITS = 5
# A float keeps no more digits than this.
EXACT_DIGITS = 15
# These scripts put no space after a value. A sign that scales a number or marks a part of a date belongs to it.
_UNSPACED = re.compile(
    r"(?<!\d)[\u3000-\u9fff\uac00-\ud7af]|(?![千천万萬만亿億억年년月월日일号])[\u3000-\u9fff\uac00-\ud7af]"
)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Compiled on first use, to keep the import quick."""
    month_initials = "".join({name[0] for name in dates.MONTHS})
    start = re.compile(
        rf"(?<![0-9A-Za-zÀ-ÖØ-öø-ž])(?:\d|[#+(.]\d|#\w|[~.]{{0,2}}/[\w.]|[A-Za-z_][A-Za-z_%+-]{{0,64}}+(?:[\d@]|[./\\]\w"
        rf"|:[/\\])"
        rf"|[{month_initials}{month_initials.upper()}][a-zäéû]{{2,9}}\.?,? {{1,3}}(?:the |de )?\d)"
    )
    value = re.compile(
        rf"(?=[\w.+%-]{{1,64}}+@)(?P<email>{identifiers.EMAIL})"
        rf"|(?=[\d(+])(?:(?P<date>{dates.NUMERIC_FIRST})|(?P<phone>{identifiers.PHONE})|(?P<time>{times.PATTERN})"
        rf"|(?P<address>{addresses.PATTERN}))"
        rf"|(?P<grouped>{identifiers.GROUPED})"
        rf"|(?=[\w~@-]{{0,120}}+[./\\:](?!\d+\b(?![./]\w)))(?:(?P<url>{identifiers.URL})|(?P<path>{identifiers.PATH}))"
        rf"|(?P<month>{dates.MONTH_FIRST})"
        rf"|(?![1-9]\d{{0,2}}(?:\.\d{{3}}){{2,6}}(?!\.?\d))(?P<version>{identifiers.VERSION})"
        rf"|(?P<token>{identifiers.TOKEN})"
    )
    # In "3 May 13:00-15:00" the second time is no offset.
    clock = re.compile(rf"(?:T|(?! \d\d?:\d\d-) )({times.PATTERN})(?:[+-]\d\d:?\d\d)?")
    return start, value, re.compile(numbers.DIGITS), clock


def scan(text: str) -> list[Value]:
    """The values in `text`, in order. Names, quotations and spelled-out numbers have finders of their own."""
    start_pattern, value_pattern, digits_pattern, clock_pattern = _patterns()
    text = text if text.isascii() else _UNSPACED.sub(" ", text)
    found: list[Value] = []
    position = 0
    while candidate := start_pattern.search(text, position):
        start = candidate.start()
        match = value_pattern.match(text, start)
        group, end = (match.lastgroup, match.end()) if match else (None, start)
        if group in _KEY_KINDS:
            found.append(identifiers.read_key(_KEY_KINDS[group], text, start, end))
        elif group == "time":
            found.append(times.read_time(text, start, end))
        elif group == "address":
            found.append(addresses.read_address(text, start, end))
        elif group in ("date", "month") and (days := dates.read_date(text, start, end)):
            found += days
            if clock := clock_pattern.match(text, end):
                found.append(times.read_time(text, *clock.span(1)))
                end = clock.end()
        elif group == "token" and identifiers.reads_as_id(text[start:end]):
            found.append(identifiers.read_key(Kind.ID, text, start, end))
        elif digits := digits_pattern.match(text, start):
            found.append(_read_digits(text, start, digits.end()))
            end = found[-1].end
        else:
            end = start + (3 if text.startswith(("USD", "EUR", "GBP", "CHF"), start) else 0)
            if end > start and (digits := digits_pattern.match(text, end)):
                found.append(numbers.read_number(text, end, digits.end()))
                end = found[-1].end
        position = max(end, start + 1)
    return found


def _read_digits(text: str, start: int, end: int) -> Value:
    number = numbers.read_number(text, start, end)
    if not number.keys:
        return number
    if end - start >= _ID_DIGITS:
        return Value(
            Kind.ID, start, number.end, number.text, number.keys, number.numbers * (end - start <= EXACT_DIGITS)
        )
    return addresses.address_ending_in(text, number) or number
