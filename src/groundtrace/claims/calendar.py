"""How a date or a time follows from the evidence: "next Friday", an end time, another time zone."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from groundtrace.evidence import Evidence
from groundtrace.values.dates import MONTHS, WEEKDAYS, as_date
from groundtrace.values.times import minutes_of, time_key
from groundtrace.values.units import convert
from groundtrace.values.value import Kind, Value

_DAYS_FROM_TODAY = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "after tomorrow": 2, "a week": 7}
_ZONE = re.compile(r"\b(?:UTC|GMT|[A-Z]{1,2}[SD]?T|local time|your time|Pacific|Eastern|Central)\b")
_PERIOD = re.compile(r"\b(?:next|last|this|past|coming|end of(?: the)?) (week|month|quarter|year)")
_SPANS = re.compile(r"\b(?:total|lasts?|lasting|takes?|taking|duration|stay|long|that is|that.s|which is|so)\b|\(\d")
_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
    "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth",
    "twentieth",
)  # fmt: skip
_PERIOD_DAYS = {"week": 14, "month": 62, "quarter": 184, "year": 731}


def derive_date(value: Value, evidence: Evidence, context: Sequence[Value], said: str) -> str | None:
    """`context` holds the values nearby, and `said` the user's latest words and the sentence itself."""
    known = [day for one in context if one.kind is Kind.DATE and (day := _day(one, evidence))]
    today = evidence.today
    year = today.year if today else known[-1].year if known else 2000
    for key in value.keys:
        if key.endswith("??"):
            if any(f"{day:%m}" == key[5:7] for day in [*known, *filter(None, [today])]) and _PERIOD.search(said):
                return "the month meant"
            continue
        day = as_date(key, year)
        if day and (_is_spelled_out(day, said) or _was_worked_out(key, day, evidence)):
            return "the date as the user put it"
        if day and today and (working := _relative(day, today, context, said)):
            return working
        for start in [*known, *filter(None, [today])] if day else ():
            for length in _lengths(context, "day"):
                if day and 1 <= length <= 4000 and (working := _counted(start, day, length)):
                    return working
    return None


def _was_worked_out(key: str, day: date, evidence: Evidence) -> bool:
    """The user said "the last day of October", and the agent has asked a tool about the 31st."""
    asked = evidence.question.text[-2000:].lower() if evidence.question else ""
    is_hinted = _month_name(day) in asked or f"{day.month}/{day.day}" in asked
    return is_hinted and any(key in attempt.keys for attempt in evidence.this_turn)


def _is_spelled_out(day: date, said: str) -> bool:
    """ "The 6th day of October", "November, on the fifteenth"."""
    tens, ones = divmod(day.day, 10)
    word = (
        _ORDINALS[day.day - 1]
        if day.day <= 20
        else "thirtieth"
        if day.day == 30
        else f"{('twenty', 'thirty')[tens - 2]}[ -]{_ORDINALS[ones - 1]}"
    )
    return _month_name(day) in said and bool(re.search(rf"\b(?:{day.day}(?:st|nd|rd|th)|{word})\b", said))


def _month_name(day: date) -> str:
    return next(name for name, number in MONTHS.items() if number == day.month)


def _day(value: Value, evidence: Evidence) -> date | None:
    return as_date(value.keys[0], evidence.today.year if evidence.today else 2000)


def _relative(day: date, today: date, context: Sequence[Value], said: str) -> str | None:
    ahead = (day - today).days
    for words, days in _DAYS_FROM_TODAY.items():
        if ahead == days and (words in said or days == 0):
            return f"{words}, from {today}"
    if abs(ahead) <= 14 and WEEKDAYS[day.weekday()] in said:
        return f"{WEEKDAYS[day.weekday()].title()}, from {today}"
    if abs(ahead) <= 62 and any(one.kind is Kind.NUMBER and one.numbers[0] == day.day for one in context):
        return f"day {day.day} of the month, from {today}"
    period = _PERIOD.search(said)
    return f"{period[0]}, from {today}" if period and abs(ahead) <= _PERIOD_DAYS[period[1]] else None


def _counted(start: date, end: date, length: float) -> str | None:
    days = abs((end - start).days)
    first = min(start, end)
    working_days = sum((first + timedelta(n)).weekday() < 5 for n in range(1, min(days, 90) + 1))
    # Stays count nights or days, and months differ in length.
    if 0 <= length - days <= 1 or working_days == length or (length >= 28 and abs(days - length) <= length / 30 + 1):
        return f"{start} {'+' if end >= start else '−'} {days} days"
    return None


def _lengths(context: Iterable[Value], unit: str) -> list[float]:
    return [convert(one.numbers[0], one.unit, unit)[0] for one in context if one.kind is Kind.DURATION]


def derive_time(value: Value, context: Sequence[Value], sentence: str) -> str | None:
    known = {minutes_of(key) for one in context if one.kind is Kind.TIME for key in one.keys}
    lengths = {round(length) for length in _lengths(context, "minute") if length < 1440}
    # A length of time may be written as a clock reads.
    if value.text.startswith("0") and any(start + minutes_of(value.keys[0]) in known for start in known):
        return "the time between two times"
    for key in value.keys:
        for start in sorted(known):
            gap = (minutes_of(key) - start) % 1440
            if gap in lengths or 1440 - gap in lengths:
                return f"{time_key(start)} {'+' if gap in lengths else '−'} {min(gap, 1440 - gap)} minutes"
            if gap % 30 == 0 and _ZONE.search(sentence):
                return f"{time_key(start)} in another time zone"
    return None


def derive_duration(value: Value, context: Sequence[Value], evidence: Evidence) -> str | None:
    """The time between two dates or two times of day."""
    half = value.step / 2 + 1e-6
    low, high = (convert(value.numbers[0] + side, value.unit, "minute")[0] for side in (-half, half))
    days = sorted({day for one in context if one.kind is Kind.DATE and (day := _day(one, evidence))})[-12:]
    days = sorted({*days, *filter(None, [evidence.today])})
    for position, first in enumerate(days):
        for last in days[position + 1 :]:
            between = (last - first).days
            whole = between if value.unit == "day" else convert(between, "day", value.unit)[0] // 1
            if low <= between * 1440 <= high or value.numbers[0] in (whole, whole + (value.unit == "day")):
                return f"from {first} to {last}"
    # Times are kept to the minute, so a fraction of one cannot be held against them.
    if value.unit == "minute" and value.step < 1:
        low, high = low - 1, high + 1
    times = sorted({minutes_of(key) for one in context if one.kind is Kind.TIME for key in one.keys})[:16]
    for start in times:
        for end in times:
            gap = (end - start) % 1440
            if gap and (low <= gap <= high or (value.unit == "minute" and gap > 60 and gap % 60 == value.numbers[0])):
                return f"from {time_key(start)} to {time_key(end)}"
            if value.unit == "hour" and gap // 60 == value.numbers[0] and gap:
                return f"from {time_key(start)} to {time_key(end)}"
    return None


def lengths_between(value: Value, ends: Sequence[Value], evidence: Evidence, sentence: str) -> tuple[float, str] | None:
    """The time from one end to the other in the unit of `value`, if a sentence has just two ends and one length."""
    kind = Kind.TIME if value.unit in ("hour", "minute") else Kind.DATE
    pair = [one for one in ends if one.kind is kind]
    if len(pair) != 2 or not _SPANS.search(sentence) or _ZONE.search(sentence) or len(_lengths(ends, "day")) > 0:
        return None
    if kind is Kind.TIME:
        first, last = (minutes_of(one.keys[0]) for one in pair)
        is_clear = all(len(one.keys) == 1 for one in pair)
        return (
            (convert((last - first) % 1440, "minute", value.unit)[0], f"{pair[0].text} to {pair[1].text}")
            if is_clear
            else None
        )
    start, end = (_day(one, evidence) for one in pair)
    if value.unit != "day" or not start or not end or "business" in value.text or "working" in value.text:
        return None
    return abs((end - start).days), f"{pair[0].text} to {pair[1].text}"


def time_since(value: Value, context: Sequence[Value], sentence: str, evidence: Evidence) -> str | None:
    """ "18 hours ago", to within the day: times of day are not kept with their dates."""
    if (
        value.unit != "hour"
        or not evidence.today
        or not re.search(r"\b(?:ago|since|left|remaining|from now)\b", sentence)
    ):
        return None
    days = (day for one in context if one.kind is Kind.DATE and (day := _day(one, evidence)))
    near = next((day for day in days if abs(abs((day - evidence.today).days) * 24 - value.numbers[0]) < 24), None)
    return f"from {near} to {evidence.today}" if near else None
