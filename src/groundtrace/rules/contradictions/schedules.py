"""Weekdays and hour ranges, against a record's weekly schedule."""

import re
from collections.abc import Iterator
from itertools import pairwise

from groundtrace.claims import UNREAL, Reply
from groundtrace.claims.field_scope import fields_in_scope, latest
from groundtrace.claims.layout import Sentence
from groundtrace.evidence import Field
from groundtrace.findings import Span
from groundtrace.rules.contradictions.base import Contradiction
from groundtrace.values import Kind, Value
from groundtrace.values.dates import WEEKDAYS
from groundtrace.values.weekdays import WHOLE_WEEK, find_weekdays, weekday_number

_OPEN = re.compile(r"\b(?:open|opens|operat\w+|hours|clos\w+)\b", re.IGNORECASE)
_CLOSED = re.compile(r"\b(?:closed|not open|except(?: for)?|excluding)\W+(?:on |every |all day )?$", re.IGNORECASE)
_CLOSED_AFTER = re.compile(r"[^\w.]{0,4}(?:when )?(?:(?:it|they|the \w+) )?(?:is |are )?closed", re.IGNORECASE)
_RANGE_JOINT = re.compile(r" *(?:[-–—]|to|until|till|and|and clos\w+ at) *")
_HEDGE = re.compile(
    r"\b(?:var(?:y|ies|ying)|most|extended|longer|shorter|different|earl\w+|later?|except\w*|generally|typically)\b",
    re.IGNORECASE,
)


def contradicted_schedules(reply: Reply) -> Iterator[Contradiction]:
    index = reply.evidence.index
    if not any(hint in reply.folded for hint in ("day", "daily", "weekend")):
        return
    names = [
        name
        for day in WEEKDAYS
        for one in (day, day[:3])
        for name in index.names_by_stem.get(one, ())
        if weekday_number(name) is not None
    ]
    for line in reply.layout.lines if names or "open" in reply.vocabulary else ():
        for sentence in line.sentences:
            days = [
                ((start + sentence.start, end + sentence.start), found)
                for (start, end), found in find_weekdays(sentence.text)
            ]
            if not days or all(clause.stance & UNREAL for clause in sentence.clauses):
                continue
            if names:
                yield from _against_fields(reply, sentence, days, names)
            else:
                yield from _against_text(reply, sentence, days)


def _against_fields(
    reply: Reply, sentence: Sentence, days: list[tuple[Span, frozenset[int]]], names: list[str]
) -> Iterator[Contradiction]:
    fields = latest(fields_in_scope(reply, sentence.start, names)[0])
    schedule = {weekday_number(field.name) or 0: field for field in fields}
    if len({field.record for field in fields}) != 1 or not any(_hours(field) for field in fields):
        return
    ranges = _ranges(reply, sentence)
    excepted = {day for span, found in days if _is_closed(reply, span) for day in found}
    stated = [(span, found) for span, found in days if not _is_closed(reply, span)]
    for span, found in days:
        opened = [schedule[day] for day in sorted(found) if day in schedule and _hours(schedule[day])]
        if opened and _is_closed(reply, span) and "except" not in reply.prose[max(0, span[0] - 16) : span[0]]:
            field = opened[0]
            yield Contradiction(span, field, f"The record has hours for {field.name}: {field.text}.", field.text)
    line = sentence.line
    if not _OPEN.search(sentence.text) and not (ranges and line.is_item):
        return
    for position, (span, found) in enumerate(stated):
        # "Every day from 9 to 5, and until 8 on Fridays": the narrower statement wins.
        narrower = {day for _, other in stated if other < found for day in other}
        hours = _hours_for(position, stated, ranges)
        for day in sorted(found - excepted - narrower):
            if not hours and _HEDGE.search(sentence.text) and len(found) == 2 and not found.isdisjoint(schedule):
                break
            if day not in schedule or "closed" in schedule[day].text.lower():
                summary = f"The record has no hours for {WEEKDAYS[day].title()}."
                yield Contradiction(_joined(span, hours), schedule.get(day, fields[0]), summary)
                break
            own = _hours(schedule[day])
            if (
                hours
                and own
                and not _HEDGE.search(sentence.text)
                and not all(set(a.keys) & set(b.keys) for a, b in zip(hours, own, strict=True))
            ):
                field = schedule[day]
                yield Contradiction(
                    _joined(span, hours), field, f"The record's hours for {field.name} are {field.text}.", field.text
                )
                break


def _hours(field: Field) -> tuple[Value, Value] | None:
    times = [value for value in field.reading.values if value.kind is Kind.TIME]
    # Midnight to midnight stands for "closed" in some data, and for "always" in other.
    return (times[0], times[1]) if len(times) == 2 and times[0].keys != times[1].keys else None


def _ranges(reply: Reply, sentence: Sentence) -> list[tuple[Value, Value]]:
    times = [one.value for one in reply.mentions_in(sentence.start, sentence.end) if one.value.kind is Kind.TIME]
    found: list[tuple[Value, Value]] = []
    for first, last in pairwise(times):
        if _RANGE_JOINT.fullmatch(reply.prose, first.end, last.start) and not (found and found[-1][1] is first):
            found.append((first, last))
    return found


def _hours_for(
    position: int, stated: list[tuple[Span, frozenset[int]]], ranges: list[tuple[Value, Value]]
) -> tuple[Value, Value] | None:
    """Days and ranges pair off in order, when there are as many of each."""
    if len(stated) > 1 and stated[0][1] == WHOLE_WEEK and len(stated) == len(ranges) + 1:
        return ranges[position - 1] if position else None
    if len(ranges) == 1 and len(stated) > 1:
        nearest = min(range(len(stated)), key=lambda one: abs(stated[one][0][0] - ranges[0][0].start))
        return ranges[0] if position == nearest else None
    return ranges[position] if len(ranges) == len(stated) else None


def _joined(span: Span, hours: tuple[Value, Value] | None) -> Span:
    return (min(span[0], hours[0].start), max(span[1], hours[1].end)) if hours else span


def _is_closed(reply: Reply, span: Span) -> bool:
    return bool(_CLOSED.search(reply.prose, max(0, span[0] - 30), span[0]) or _CLOSED_AFTER.match(reply.prose, span[1]))


def _against_text(reply: Reply, sentence: Sentence, days: list[tuple[Span, frozenset[int]]]) -> Iterator[Contradiction]:
    """A schedule written as a line: "open on Tuesdays and Fridays"."""
    claimed = [
        (span, found)
        for span, found in days
        if re.search(r"\bopen (?:on |every )?$", reply.prose[max(0, span[0] - 12) : span[0]])
    ]
    if not claimed or reply.layout.clause_at(claimed[0][0][0]).stance:
        return
    anchors = reply.anchors_in(sentence.start, sentence.end) or reply.anchors_in(0, sentence.start)[-1:]
    fields = [
        field
        for anchor in anchors
        for record in anchor.records
        for field in record.fields
        if "day" in field.text and _OPEN.search(field.text + " " + field.name.replace("_", " "))
    ]
    open_days = {day for field in fields for day in _open_days(field.text)}
    span, found = claimed[0]
    if open_days and not found <= open_days:
        day = WEEKDAYS[min(found - open_days)].title()
        yield Contradiction(
            reply.layout.clause_at(span[0]).span, fields[-1], f"The record's opening days do not include {day}."
        )


def _open_days(text: str) -> set[int]:
    listed = list(find_weekdays(text))
    closed = {
        day
        for (start, end), found in listed
        if _CLOSED.search(text[:start]) or _CLOSED_AFTER.match(text, end)
        for day in found
    }
    named = {day for _, found in listed for day in found} - closed
    return named or (set(WHOLE_WEEK) - closed if closed else set())
