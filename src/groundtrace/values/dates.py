"""Calendar dates. The normal form is `YYYY-MM-DD`, with `????` or `??` for a part that was not written."""

import re
from datetime import UTC, date, datetime

from groundtrace.values.value import Kind, Value
from groundtrace.values.words import fold

_MONTH_NAMES = (
    "january jan enero januar janvier",
    "february feb febrero februar fevrier",
    "march mar marzo marz mars",
    "april apr abril avril",
    "may mayo mai",
    "june jun junio juni juin",
    "july jul julio juli juillet",
    "august aug agosto aout",
    "september sep sept septiembre septembre",
    "october oct octubre oktober octobre",
    "november nov noviembre novembre",
    "december dec diciembre dezember decembre",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_MONTH = "(?i:{})\\b\\.?".format("|".join(sorted([*MONTHS, "märz", "février", "août", "décembre"], key=len)[::-1]))
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d(?!:?\d)"
_DAY_RANGE = rf"(?: ?[-–] ?{_DAY}(?![\w:]| ?[ap]m))?"

NUMERIC_FIRST = (
    rf"\d{{4}}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d\.\d\d)(?!\d|-\w*[A-Za-z])"
    rf"|(?:\d{{4}}[年년] ?)?\d\d?[月월] ?\d\d?[日号일]|\d{{4}}[年년] ?\d\d?[月월]"
    rf"|\d\d?(?:/\d\d?/(?:{_YEAR}|\d\d\b)|\.\d\d?\.{_YEAR}|-\d\d?-{_YEAR})"
    rf"|(?:19|20)\d\d-(?:0[1-9]|1[0-2])(?![\w-])|(?:0[1-9]|1[0-2])/{_YEAR}"
    rf"|{_DAY}(?:\.(?! May| [A-Z][a-z]+ \d\d?\b))?{_DAY_RANGE}(?: of | de |[ -]){{1}}(?!may\b(?! \d)){_MONTH}"
    rf"(?:(?:,? | de |-){_YEAR})?"
)
MONTH_FIRST = (
    rf"(?!may \d+ [a-z]){_MONTH},? {{1,3}}"
    rf"(?:(?:the )?{_DAY}(?![\w%]|[.,:]\d){_DAY_RANGE}(?:,? {{1,3}}{_YEAR})?|(?:de )?{_YEAR})"
)
_PART = re.compile(r"\d+|[^\W\d_]{3,}")
_DAY_AND_MONTH = re.compile(r"(?<![\d/.])(\d\d?)/(\d\d?)(?![\d/])|(?<![\w:.-])([01]\d)-([0-3]\d)(?![\w:.-])")


def read_date(text: str, start: int, end: int) -> list[Value]:
    """The date, or the two ends of a range of days, in `text[start:end]`. Empty if no reading is a real date."""
    written = text[start:end].rstrip(".")
    parts = _PART.findall(written)
    month = next((MONTHS[name] for name in map(fold, parts) if name in MONTHS), None)
    digits = [part for part in parts if part.isdecimal()]
    year = next((int(part) for part in digits if len(part) == 4), None)
    small = [int(part) for part in digits if len(part) < 4]
    options: list[list[tuple[int, int | None]]]
    if month:
        options = [[(month, day)] for day in small] or [[(month, None)]]
    elif len(small) == 1:
        options = [[(small[0], None)]]
    elif len(digits[0]) == 4 or len(digits) == 2:
        options = [[(small[0], small[1])]]
    else:
        year = year or (2000 if small[2] < 60 else 1900) + small[2]
        month_first: list[tuple[int, int | None]] = [(small[0], small[1]), (small[1], small[0])]
        options = [month_first if "/" in written else month_first[::-1]]
    found = (tuple(dict.fromkeys(filter(None, (_key(year, *option) for option in one)))) for one in options)
    return [Value(Kind.DATE, start, start + len(written), written, keys) for keys in found if keys]


def bare_days(text: str) -> list[Value]:
    """ "03/13" or "03-13" may be a score as well as a date, so it can support one and is never taken for one."""
    found = []
    for match in _DAY_AND_MONTH.finditer(text):
        first, second = int(match[1] or match[3]), int(match[2] or match[4])
        if keys := tuple(filter(None, (_key(None, first, second), _key(None, second, first)))):
            found.append(Value(Kind.DATE, *match.span(), match[0], keys))
    return found


def _key(year: int | None, month: int, day: int | None) -> str | None:
    try:
        date(year or 2000, month, 1 if day is None else day)
    except ValueError:
        return None
    return f"{year or '????':0>4}-{month:02}-{day or '??':0>2}"


def index_keys(key: str) -> tuple[str, ...]:
    """Under which keys a date in the evidence is found: itself, and the vaguer ways to say it."""
    return (key, f"*{key[4:]}", f"{key[:7]}-??")


def lookup_keys(key: str) -> tuple[str, ...]:
    """Which keys support a claimed date. Evidence that gives no year fits any."""
    return (f"*{key[4:]}",) if key[0] == "?" else (key, f"????{key[4:]}")


def as_date(key: str, default_year: int | None = None) -> date | None:
    try:
        return date(int(key[:4]) if key[0] != "?" else default_year or 0, int(key[5:7]), int(key[8:]))
    except ValueError:
        return None


def from_epoch(number: float) -> datetime | None:
    """The moment, if `number` can be a Unix time of recent decades in seconds or a thousandth-part of them."""
    for unit in (1, 1e3, 1e6, 1e9):
        if 6e8 < number / unit < 2.6e9:
            return datetime.fromtimestamp(number / unit, UTC)
    return None
