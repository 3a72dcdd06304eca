"""The yes/no fields and the weekly schedule that a claim is about."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from groundtrace.binding.fields import bind_fields
from groundtrace.binding.model import Binding, How
from groundtrace.claims import Claim, Truth
from groundtrace.evidence import Field
from groundtrace.text import Word
from groundtrace.values.dates import WEEKDAYS
from groundtrace.values.value import Kind, Value
from groundtrace.values.weekdays import WHOLE_WEEK, find_weekdays, weekday_number
from groundtrace.values.words import name_stems, squeeze, stem, word_set

if TYPE_CHECKING:
    from groundtrace.binding.binder import Binder

# These are said of everything, so they count only right beside the record's key.
_GENERIC = word_set(
    "available active enabled valid open new read public default online verified free complete in stock"
)
_LONG_TEXT = 40


class Day(Struct, frozen=True):
    field: Field
    times: tuple[Value, Value] | None


class Schedule(Struct, frozen=True):
    days: dict[int, Day]
    source: Field
    is_sure: bool


def bind_property(claim: Claim[Any], truth: Truth, binder: "Binder") -> Binding | None:
    binding = bind_fields(
        claim, truth.names, lambda field: field.group == truth.group, binder.subjects, binder.evidence
    )
    if binding and _GENERIC.issuperset(truth.words) and not (binding.how is How.KEY and _follows_a_key(claim)):
        return None
    return binder.unless_about_another(claim, binding)


def _follows_a_key(claim: Claim[Any]) -> bool:
    before = [
        one
        for one in (claim.clause.tokens[: claim.at] if claim.clause else ())
        if not one.flags & (Word.MARK | Word.ADVERB | Word.NEGATION)
    ]
    return len(before) > 1 and bool(before[-1].flags & Word.BE) and before[-2].value is not None


def is_an_open_question(field: Field) -> bool:
    """A null is an unanswered yes/no question only where its neighbours are such questions."""
    top = field.group.partition(".")[0]
    neighbours = [one for one in field.record.fields if one.group.partition(".")[0] == top]
    flags = sum(one.reading.is_flag for one in neighbours)
    return flags >= 3 and flags * 3 >= len(neighbours) * 2 and name_stems(field.name).isdisjoint(("date", "id", "end"))


def is_borne_out_in_words(truth: Truth, field: Field) -> bool:
    """Whether some free text in the record, such as a review, speaks of the property."""
    wanted = "".join(truth.words[:-1]) + stem(truth.words[-1]).rstrip("i")
    texts = (one.text for record in field.record.family() for one in record.fields if len(one.text) > _LONG_TEXT)
    return any(wanted in squeeze(text) for text in texts)


def bind_schedule(claim: Claim[Any], binder: "Binder") -> Schedule | None:
    by_stem = binder.evidence.index.names_by_stem
    names = [
        name
        for day in WEEKDAYS
        for one in (day, day[:3])
        for name in by_stem.get(one, ())
        if weekday_number(name) is not None
    ]
    binding = bind_fields(claim, names, lambda field: True, binder.subjects, binder.evidence) if names else None
    if not binding:
        return _written_out(claim, binder)
    fields = [field for field in binding.fields if "closed" not in field.text.lower()]
    days = {weekday_number(field.name) or 0: Day(field, _times(field)) for field in fields}
    is_schedule = len({field.record for field in fields}) == 1 and any(day.times for day in days.values())
    return Schedule(days, fields[0], binding.is_sure) if is_schedule else None


def _times(field: Field) -> tuple[Value, Value] | None:
    times = [value for value in field.reading.values if value.kind is Kind.TIME]
    # Midnight to midnight stands for "closed" in some data, and for "always" in other.
    return (times[0], times[1]) if len(times) == 2 and times[0].keys != times[1].keys else None


def _written_out(claim: Claim[Any], binder: "Binder") -> Schedule | None:
    """A schedule in a line of text: "open on Tuesdays and Fridays"."""
    named = binder.subjects.within(claim.clause.sentence.start if claim.clause else 0, claim.start + 200)[:1]
    records = [record for one in named or binder.subjects.within(0, claim.start)[-1:] for record in one.records]
    for field in (field for record in records for field in record.fields if "day" in field.text):
        text = f"{field.name} {field.text}".lower()
        if "open" in text:
            listed = list(find_weekdays(text))
            closed = {
                day for (start, end), days in listed if "closed" in text[max(0, start - 12) : end + 9] for day in days
            }
            days = {day for _, some in listed for day in some} - closed or WHOLE_WEEK - closed
            return Schedule({day: Day(field, None) for day in days}, field, is_sure=False) if listed else None
    return None
