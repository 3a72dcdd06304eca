"""Sets of weekdays as people write them: "Monday to Friday", "weekends", "every day"."""

import re
from collections.abc import Iterator

from groundtrace.values.dates import WEEKDAYS

_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_FULL_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
_THROUGH = r" ?(?:[-–—]|to|through|thru|until) ?"
_PART = (
    rf"{_DAY}{_THROUGH}{_DAY}|{_FULL_DAY}|week(?:day|end)s?|every ?day(?: of the week)?|daily"
    r"|(?:seven|7) days (?:a|of the|per) week"
)
_DAYS = re.compile(rf"\b(?:{_PART})(?:(?:,? and |, ?| & |,? or )(?:on )?(?:{_PART}))*\b", re.IGNORECASE)
_ONE_PART = re.compile(rf"\b(?:{_PART})\b", re.IGNORECASE)
_ONE_DAY = re.compile(rf"\b{_DAY}\b", re.IGNORECASE)
_NUMBER_BY_PREFIX = {name[:3]: number for number, name in enumerate(WEEKDAYS)}

WHOLE_WEEK = frozenset(range(7))


def weekday_number(name: str) -> int | None:
    """Monday is 0."""
    return _NUMBER_BY_PREFIX[name[:3].lower()] if _ONE_DAY.fullmatch(name) else None


def find_weekdays(text: str) -> Iterator[tuple[tuple[int, int], frozenset[int]]]:
    for match in _DAYS.finditer(text):
        yield match.span(), frozenset(day for part in _ONE_PART.findall(match[0]) for day in _expand(part.lower()))


def _expand(part: str) -> list[int]:
    if part.startswith("week"):
        return [5, 6] if "end" in part else [0, 1, 2, 3, 4]
    ends = [_NUMBER_BY_PREFIX[name[:3]] for name in _ONE_DAY.findall(part)]
    if not ends:
        return list(WHOLE_WEEK)
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
