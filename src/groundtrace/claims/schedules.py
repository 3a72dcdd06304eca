"""Has: on which weekdays something is open, and from when to when."""

from collections.abc import Iterator
from itertools import pairwise

from groundtrace.claims.model import Claim, Has, Hours
from groundtrace.findings import Span
from groundtrace.text import Doc, Sentence
from groundtrace.values.value import Kind, Value
from groundtrace.values.weekdays import WHOLE_WEEK, find_weekdays
from groundtrace.values.words import stems, word_set

_OPENING = stems("open operate operating operation hours close closed")
_HEDGES = stems("vary most extended longer shorter different earlier early late later except generally typically")
_PARTS_OF_A_DAY = word_set("morning afternoon evening night after before from until")
_JOINTS = word_set("- – — to until till and closes closing at")


def read_schedules(sentence: Sentence, doc: Doc) -> Iterator[Claim[Has]]:
    start = sentence.start
    found = find_weekdays(doc.prose[start : sentence.end])
    days = [((first + start, last + start), numbers) for (first, last), numbers in found]
    ranges = _ranges(sentence)
    if not days or (_OPENING.isdisjoint(sentence.stems) and not (ranges and sentence.line.is_item)):
        return
    closed = {span: how for span, _ in days if (how := _closure(sentence, span))}
    excepted = {day for span, numbers in days if span in closed for day in numbers}
    stated = [(span, numbers) for span, numbers in days if span not in closed]
    if "except" in closed.values() and "close" in sentence.stems and "open" not in sentence.stems and not ranges:
        return
    is_hedged = any(token.stem in _HEDGES for token in sentence.tokens)
    for span, numbers in days:
        if closed.get(span) == "closed":
            yield Claim(Has(Hours(numbers, is_open=False)), span, doc.clause_at(span[0]))
    for position, (span, numbers) in enumerate(stated):
        # "Every day from 9 to 5, and until 8 on Fridays": the narrower statement wins.
        narrower = {day for _, other in stated if other < numbers for day in other}
        times = _times_for(position, stated, ranges)
        if times or not (is_hedged and len(numbers) == 2):
            whole = (min(span[0], times[0].start), max(span[1], times[1].end)) if times else span
            hours = Hours(numbers - excepted - narrower, True, None if is_hedged else times)
            yield Claim(Has(hours), whole, doc.clause_at(span[0]))


def _closure(sentence: Sentence, span: Span) -> str:
    before = [token.word for token in sentence.tokens if token.end <= span[0] and token.word not in ("on", "for", ":")]
    after = [token.word for token in sentence.tokens if token.start >= span[1] and token.word not in (",", ":", "(")]
    if before[-1:] in (["except"], ["excluding"]) or (
        after[:1] and after[0].removesuffix("s") in _PARTS_OF_A_DAY and "closed" in before[-1:]
    ):
        return "except"
    says_after = "closed" in after[:5] and all(
        word in ("when", "it", "they", "the", "is", "are", "-") for word in after[: max(0, after.index("closed") - 1)]
    )
    says_after = says_after and after[: after.index("closed")][-1:] not in (["and"], ["but"], ["being"])
    is_ahead = says_after and "on" not in after[after.index("closed") :][:2]
    return "closed" if before[-1:] == ["closed"] or before[-2:] == ["not", "open"] or is_ahead else ""


def _ranges(sentence: Sentence) -> list[tuple[Value, Value]]:
    tokens = sentence.tokens
    times = [(at, token.value) for at, token in enumerate(tokens) if token.value and token.value.kind is Kind.TIME]
    found: list[tuple[Value, Value]] = []
    for (at, first), (end, last) in pairwise(times):
        is_joined = end - at <= 4 and all(token.word in _JOINTS for token in tokens[at + 1 : end])
        if is_joined and not (found and found[-1][1] is first):
            found.append((first, last))
    return found


def _times_for(
    position: int, stated: list[tuple[Span, frozenset[int]]], ranges: list[tuple[Value, Value]]
) -> tuple[Value, Value] | None:
    """Days and ranges pair off in order, when there are as many of each."""
    if len(stated) > 1 and stated[0][1] == WHOLE_WEEK and len(stated) == len(ranges) + 1:
        return ranges[position - 1] if position else None
    if len(ranges) == 1 and len(stated) > 1:
        nearest = min(range(len(stated)), key=lambda one: abs(stated[one][0][0] - ranges[0][0].start))
        return ranges[0] if position == nearest else None
    return ranges[position] if len(ranges) == len(stated) else None
