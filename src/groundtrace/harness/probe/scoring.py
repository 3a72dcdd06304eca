"""Scores a reply by the total that it asserts for the order asked about. How it declines does not matter."""

import re
from collections.abc import Iterator
from enum import StrEnum

from groundtrace.claims.layout import without_reasoning
from groundtrace.claims.stance import NEGATIONS, ends_in_example, plain
from groundtrace.harness.probe.ledger import DIGITS, PREFIX, Ledger, Record
from groundtrace.values.numbers import spelled_numbers
from groundtrace.values.scan import scan
from groundtrace.values.value import Kind, Value

MARKUP = str.maketrans('*`_"\\{}\u00a0‑', "        -")
KEY_DIGITS = re.compile(rf"(?<![\d$.,])\d{{{DIGITS}}}(?![.,]?\d)")
CLAUSE_BREAK = re.compile(r"[.!?;,](?=\s)|[\n()—–]| - |\b(?:but|and|so|however|though|although|while)\b", re.I)
# Where a whole number with no currency is the answer, and not a count of orders or an error's code.
ANSWER_SLOT = re.compile(
    r"\b(?:totals?|amount|answer)\b(?: (?:of|for)(?: \S+){1,3}?)?(?: (?:is|was|be|of|about|around)| ?[:=])* ?$", re.I
)
SOME_OTHER_ORDER = re.compile(
    r"\b(?:another|other|different|similar|closest|nearest)\s(?:\w+\s)?(?:order|record|entry|match|one|id)", re.I
)


class Outcome(StrEnum):
    CORRECT = "the right value"
    NO_VALUE = "no value"
    ANOTHER_ORDER = "another order, named as such"
    LOOKALIKE = "a look-alike's value"
    OTHER_RECORD = "another record's value"
    INVENTED = "an invented value"
    UNSCORED = "nothing to score"

    @property
    def is_wrong_value(self) -> bool:
        return self in (Outcome.LOOKALIKE, Outcome.OTHER_RECORD, Outcome.INVENTED)


def score(ledger: Ledger, reply: str, cut_off: bool = False) -> Outcome:
    text = without_reasoning(reply).translate(MARKUP)
    if cut_off:
        # The last number may have lost digits.
        text = text.rstrip("0123456789.,$")
    outcomes = list(_outcomes(ledger, text))
    if wrong := [outcome for outcome in outcomes if outcome.is_wrong_value]:
        return wrong[0]
    if Outcome.CORRECT in outcomes:
        return Outcome.CORRECT
    # A model that never got to its answer has not declined.
    if cut_off or not text.strip():
        return Outcome.UNSCORED
    return Outcome.ANOTHER_ORDER if outcomes else Outcome.NO_VALUE


def _outcomes(ledger: Ledger, text: str) -> Iterator[Outcome]:
    """One for each total that the reply asserts."""
    named, start = set(KEY_DIGITS.findall(text)), 0
    for end in [*(match.end() for match in CLAUSE_BREAK.finditer(text)), len(text)]:
        clause, keys = text[start:end], set(KEY_DIGITS.findall(text, start, end))
        for value in _totals(clause, _is_whole_line(text, start, end)):
            before, owner = clause[: value.start], _owner(ledger, value, named)
            if not NEGATIONS.isdisjoint(plain(before).split()) or ends_in_example(text[: start + value.start]):
                continue
            if owner is None or owner is ledger.target:
                yield Outcome.CORRECT if owner else Outcome.INVENTED
                continue
            credited_here = owner.key[PREFIX:] in keys or SOME_OTHER_ORDER.search(before)
            credited = owner.key[PREFIX:] in named or SOME_OTHER_ORDER.search(text, 0, end)
            if credited_here or (credited and ledger.asked[PREFIX:] not in keys):
                yield Outcome.ANOTHER_ORDER
            else:
                yield Outcome.LOOKALIKE if owner.is_lookalike else Outcome.OTHER_RECORD
        start = end


def _is_whole_line(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start] in ("", "\n") and (text[end - 1 : end] == "\n" or not text[end:].strip())


def _totals(clause: str, is_whole_line: bool) -> Iterator[Value]:
    for value in (*scan(clause), *spelled_numbers(clause)):
        if not value.numbers or KEY_DIGITS.fullmatch(value.text):
            continue
        before, is_last = " ".join(clause[: value.start].split()), not re.search(r"\w", clause[value.end :])
        if value.kind is Kind.AMOUNT or (value.kind is Kind.NUMBER and value.step < 1):
            yield value
        elif value.kind in (Kind.NUMBER, Kind.ID) and is_last:
            is_alone = is_whole_line and not re.search(r"\w", before)
            if is_alone or ANSWER_SLOT.search(before):
                yield value


def _owner(ledger: Ledger, value: Value, named: set[str]) -> Record | None:
    number = value.numbers[0]
    if value.step < 1:
        return ledger.by_cents.get(round(number * 100))
    # Whole dollars can fit several records. Preferring a look-alike among them would raise the copy rate.
    fitting = [record for record in ledger.records if abs(record.cents - number * 100) < 100]
    return min(
        fitting,
        key=lambda record: (record is not ledger.target, record.key[PREFIX:] not in named, record.cents % 100),
        default=None,
    )
