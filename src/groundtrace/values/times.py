"""Times of day. The normal form is `HH:MM`; a time without AM or PM has both readings."""

import re
from collections.abc import Iterator

from groundtrace.values.numbers import NUMBER_WORDS
from groundtrace.values.value import Kind, Value

_MERIDIEM = r"(?:[aApP]\.[mM]\b\.?|[aApP][mM]\b)"
PATTERN = (
    rf"(?:2[0-4]|[01]?\d)(?::(?:[0-5]\d|0)(?::[0-5]\d(?:[.,]\d{{1,9}})?)?(?!\d)"
    rf"(?:[ \u202f\u00a0]{{0,3}}{_MERIDIEM}|Z\b)?"
    rf"|(?:\.[0-5]\d)?(?:[ \u202f\u00a0]?{_MERIDIEM}| Uhr\b)|(?= ?(?:[-–]|to) ?\d\d?(?::\d\d)? ?{_MERIDIEM}))"
)
_PARTS = re.compile(r"(\d+)(?:[:.](\d+))?[^aApP]*([aApP])?")


def read_time(text: str, start: int, end: int) -> Value:
    written = text[start:end]
    parts = _PARTS.match(written)
    assert parts
    hour, minute, meridiem = int(parts[1]), int(parts[2] or 0), (parts[3] or "").lower()
    if meridiem and hour <= 12:
        hours = [hour % 12 + (12 if meridiem == "p" else 0)]
    elif 1 <= hour <= 12 and written[0] != "0" and written.count(":") < 2 and "Uhr" not in written:
        hours = [hour, hour + 12]
    else:
        hours = [hour]
    return Value(Kind.TIME, start, end, written, tuple(time_key(hour * 60 + minute) for hour in hours))


def time_key(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def minutes_of(key: str) -> int:
    return int(key[:2]) * 60 + int(key[3:])


SPOKEN_WORDS = frozenset({"noon", "midday", "midnight", "clock", "past", "quarter", "morning", "afternoon", "evening"})
SPOKEN_WORDS |= {"night", "tonight", "at", "around", "by", "pm", "am"}
_HOUR = r"(?:1[0-2]|[1-9]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_SPOKEN = re.compile(
    rf"\b(?:(?P<named>noon|midday|midnight)|(?P<part>half past|quarter (?:past|after|to)) (?P<of>{_HOUR})"
    rf"|(?:(?:at|around|by|morning|afternoon|evening|night) (?={_HOUR}\b(?![:.,]\d))"
    rf"|(?={_HOUR} (?:o.clock|in the [mae]|at night|tonight|[ap]m\b|thirty)))(?P<hour>{_HOUR})(?P<half> thirty)?)\b",
    re.IGNORECASE,
)


def spoken_times(text: str) -> Iterator[Value]:
    """Times as people say them: "half past four", "eleven in the morning", "at 5"."""
    for match in _SPOKEN.finditer(text):
        if match["named"]:
            keys: tuple[str, ...] = ("00:00" if match["named"].lower() == "midnight" else "12:00",)
        else:
            word, part = (match["of"] or match["hour"]).lower(), (match["part"] or "").lower()
            offset = 30 if match["half"] or part.startswith("half") else -15 if part.endswith("to") else 15 * bool(part)
            minutes = (NUMBER_WORDS.get(word) or int(word)) * 60 + offset
            keys = (time_key(minutes), time_key(minutes + 720))
        yield Value(Kind.TIME, match.start(), match.end(), match[0], keys)


_SECONDS = re.compile(r"\d+:\d\d:(\d\d)")
_OFFSET = re.compile(r"T[\d:.]{5,15}[+-]\d\d:?\d\d")
_UTC = re.compile(r"\d(?:Z\b|\+00:?00| ?UTC)")


def is_in_utc(text: str) -> bool:
    return bool(_UTC.search(text))


def has_an_offset(text: str) -> bool:
    return bool(_OFFSET.search(text))


def seconds_of(time: Value) -> int | None:
    """Since midnight, for a time that is written to the second."""
    written = _SECONDS.match(time.text)
    return 60 * minutes_of(time.keys[0]) + int(written[1]) if written else None
