"""How a date, a time or a length of time follows from the evidence: "next Friday", an end time, another time zone."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, pairwise

from groundtrace.binding.candidates import Candidate
from groundtrace.binding.model import Working
from groundtrace.evidence import Document, Evidence
from groundtrace.text.times import TimeWords
from groundtrace.values.dates import as_date, from_epoch
from groundtrace.values.times import minutes_of, seconds_of, time_key
from groundtrace.values.units import convert
from groundtrace.values.value import Kind, Value

_DAY = 1440
_ENDS_OF_A_DAY = ("00:00", "23:59")
_STAMPS = 40
_LEAP_YEAR = 2000


def values_of(documents: Iterable[Document]) -> list[Value]:
    """With epochs as dates and times, and figures whose field names a unit of time as lengths."""
    found: list[Value] = []
    for field in (field for document in documents for record in document.records for field in record.fields):
        reading = field.reading
        found += reading.values
        for number, unit in reading.numbers[:1] if reading.is_number else ():
            if moment := not reading.identities and number > 6e8 and from_epoch(number):
                found += [
                    Value(Kind.DATE, 0, 0, "", (f"{moment:%Y-%m-%d}",)),
                    Value(Kind.TIME, 0, 0, "", (f"{moment:%H:%M}",)),
                ]
            elif unit in ("second", "minute", "hour", "day", "week", "month") or "duration" in field.name.lower():
                found.append(Value(Kind.DURATION, 0, 0, "", (), (number,), unit if unit and unit != "#" else "minute"))
    return found


def days_in(values: Iterable[Value], year: int) -> list[date]:
    dates = (as_date(value.keys[0], year) for value in values if value.kind is Kind.DATE)
    return list(dict.fromkeys(filter(None, dates)))


def derive_date(value: Value, context: Sequence[Value], said: TimeWords, evidence: Evidence) -> Working | None:
    """`context` holds the values nearby, and `said` the user's words and the sentence's own."""
    today = evidence.clock.today
    for key in value.keys:
        year = int(key[:4]) if key[0] != "?" else today.year if today else _LEAP_YEAR
        known = days_in(context, year)
        if key[0] == "?":
            known = [day.replace(year=year) for day in known if (day.month, day.day) != (2, 29)]
        if key.endswith("??"):
            if (
                int(key[5:7]) in said.months
                or (today and said.reach)
                or any(day.month == int(key[5:7]) for day in known)
            ):
                return Working("the month meant", is_telling=False)
        elif (day := as_date(key, year)) and (found := _day_from(day, known, context, said, today)):
            return found
    return None


def _day_from(
    day: date, known: list[date], context: Sequence[Value], said: TimeWords, today: date | None
) -> Working | None:
    if today and (found := _from_today(day, today, said)):
        return found
    is_vague = not said.ordinals and not said.names_a_months_end
    if said.names_a_months_end and (day + timedelta(1)).day == 1:
        return Working("the last day of the month", is_telling=day.month in said.months)
    if day.month in said.months and (
        day.day in said.ordinals or (is_vague and not any(one.month == day.month for one in known))
    ):
        return Working("the date as the user put it", is_telling=day.day in said.ordinals)
    if day.day in said.ordinals and any(one.month == day.month for one in known):
        return Working("the date as the user put it")
    lengths = {convert(one.numbers[0], one.unit, "day")[0] for one in context if one.kind is Kind.DURATION}
    lengths |= {1.0} if said.is_sequence else set()
    for start in [*known, *filter(None, [today])]:
        if any(_is_so_far(start, day, length) for length in lengths if 0.3 <= length <= 4000):
            return Working(f"{start} {'+' if day >= start else '−'} {abs((day - start).days)} days", len(known) < 5)
        if 0 < abs((day - start).days) <= 7 and (day.weekday() in said.weekdays or said.is_sequence):
            return Working(f"a day near {start}", is_telling=False)
    return Working("a named day", is_telling=False) if said.names_a_holiday else None


def _from_today(day: date, today: date, said: TimeWords) -> Working | None:
    ahead = (day - today).days
    if ahead == 0 or ahead in said.offsets:
        return Working(f"{ahead:+} days from {today}")
    if abs(ahead) <= 14 and day.weekday() in said.weekdays:
        return Working(f"{day:%A}, from {today}")
    if abs(ahead) <= 62 and day.day in said.ordinals:
        return Working(f"day {day.day} of the month, from {today}")
    return Working(f"within the period meant, from {today}", is_telling=False) if abs(ahead) <= said.reach else None


def _is_so_far(start: date, end: date, length: float) -> bool:
    days, first = abs((end - start).days), min(start, end)
    # Stays count nights or days, and months differ in length.
    if abs(length - days) <= 1 or (length >= 28 and abs(days - length) <= length / 30 + 1):
        return days > 0
    return length < days <= 1.5 * length + 2 and length == sum(
        (first + timedelta(n + 1)).weekday() < 5 for n in range(days)
    )


def derive_time(value: Value, context: Sequence[Value], said: TimeWords) -> Working | None:
    if value.keys[0] in _ENDS_OF_A_DAY:
        return Working("the start or the end of a day", is_telling=False)
    known = sorted({minutes_of(key) for one in context if one.kind is Kind.TIME for key in one.keys})
    lengths = {round(convert(one.numbers[0], one.unit, "minute")[0]) for one in context if one.kind is Kind.DURATION}
    for minutes in map(minutes_of, value.keys):
        for start in known:
            gap = (minutes - start) % _DAY
            if gap in lengths or _DAY - gap in lengths:
                sign = "+" if gap in lengths else "−"
                return Working(
                    f"{time_key(start)} {sign} {min(gap, _DAY - gap)} minutes", len(known) * len(lengths) < 10
                )
            if gap % 30 == 0 and said.names_a_zone:
                return Working(f"{time_key(start)} in another time zone", is_telling=False)
            # A length of time may be written as a clock reads.
            if value.text.startswith("0") and start + minutes in known:
                return Working("the time between two times", is_telling=False)
    return None


def lengths_between(
    values: Sequence[Value], unit: str, today: date | None, *, only_neighbours: bool
) -> Iterator[Candidate]:
    """The times from one moment to another, in `unit`."""
    couples = pairwise if only_neighbours else lambda some: combinations(some, 2)
    if unit in ("hour", "minute", "second"):
        times = [one for one in values if one.kind is Kind.TIME]
        spans = [
            (a, b, (minutes_of(b) - minutes_of(a)) % _DAY) for x, y in couples(times) for a in x.keys for b in y.keys
        ]
        for a, b, minutes in spans:
            for gap in (minutes, minutes + _DAY)[: 1 + (unit == "hour")]:
                yield convert(gap, "minute", unit)[0], f"from {a} to {b}", ()
            if unit == "hour":
                yield minutes // 60, f"from {a} to {b}", ()
        stamps = [(one.text, at) for one in times[:_STAMPS] if (at := seconds_of(one)) is not None]
        for (a, start), (b, end) in combinations(stamps, 2) if unit == "second" else ():
            yield abs(end - start), f"from {a} to {b}", ()
        if only_neighbours and len(times) > 3:
            ends = [minutes_of(one.keys[0]) for one in times]
            total = sum((end - start) % (_DAY // 2) for start, end in zip(ends[::2], ends[1::2], strict=False))
            yield convert(total, "minute", unit)[0], "the sum of the lengths", ()
    days = days_in(values, today.year if today else _LEAP_YEAR)
    whole = [(days[0], days[-1])] if only_neighbours and len(days) > 2 else []
    for first, last in (*couples(days), *whole, *((day, today) for day in days if today)):
        between = abs((last - first).days)
        length = convert(between, "day", unit)[0]
        working_days = (
            sum((min(first, last) + timedelta(n)).weekday() < 5 for n in range(between + 1)) if between < 60 else length
        )
        for one in {length, length // 1, *((between + 1, working_days) if unit == "day" else ())}:
            yield one, f"from {first} to {last}", ()


def is_near_a_known_moment(moment: date, context: Sequence[Value], said: TimeWords, today: date | None) -> bool:
    """Whether an epoch can have been worked out from a date that the conversation gives with its year."""
    lengths = [convert(one.numbers[0], one.unit, "day")[0] for one in context if one.kind is Kind.DURATION]
    reach = 31 + max([said.reach, *lengths])
    known = days_in((one for one in context if one.kind is Kind.DATE and one.keys[0][0] != "?"), _LEAP_YEAR)
    known += [*filter(None, [today]), *(days_in(context, today.year) if today else ())]
    return any(abs((moment - day).days) <= reach for day in known) or moment.year in said.years
