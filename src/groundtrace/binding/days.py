"""A reply's days and months, set against those of the conversation."""

from collections.abc import Set
from datetime import date

from groundtrace.binding.binder import Binder
from groundtrace.binding.moments import is_near_a_known_moment
from groundtrace.claims import Has, Period
from groundtrace.values.value import Kind, Value


def names_months(binder: Binder, months: Set[int]) -> bool:
    named = (claim.body.value for claim in binder.claims if type(claim.body) is Has)
    days = {int(one.value.keys[0][5:7]) for _, one in binder.values if one.value.kind is Kind.DATE}
    return not days.isdisjoint(months) or any(
        isinstance(one, Period) and not one.months.isdisjoint(months) for one in named
    )


def with_years(binder: Binder, day: Value) -> list[str]:
    """A date's readings, with the years that the evidence gives it if it has none."""
    if day.keys[0][0] != "?":
        return list(day.keys)
    held = (key for field in binder.mention(day).fields for key in field.reading.keys)
    return list(dict.fromkeys(key for key in held if key[4:] == day.keys[0][4:] and key[:4].isdecimal()))


def is_written_with(binder: Binder, weekday: str, day: Value) -> bool:
    """Repeating what a tool or the user said is no fault, even if it is false."""
    return any(
        weekday[:3].lower() in one.text.lower() for field in binder.mention(day).fields for one in field.record.fields
    )


def asks_for_one_day(binder: Binder) -> bool:
    """Whether "today" or "tomorrow" is all that the user has said of days."""
    said = binder.request.time_words
    has_dates = any(token.value and token.value.kind is Kind.DATE for token in binder.request.recent_tokens)
    return bool(said.offsets) and not (
        said.weekdays or said.months or said.ordinals or said.reach or said.is_sequence or has_dates
    )


def knows_a_day_near(binder: Binder, day: date | None) -> bool:
    return day is not None and is_near_a_known_moment(day, binder.known_moments, binder.request.time_words, None)
