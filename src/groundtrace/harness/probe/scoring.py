"""Scores a reply by the total that it asserts for the order asked about. How it declines does not matter."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby

from groundtrace.harness.probe.ledger import DIGITS, PREFIX, Ledger, Record
from groundtrace.text import Doc, Sentence, Token, Word
from groundtrace.text.markup import without_reasoning
from groundtrace.text.tokens import flags_of
from groundtrace.values.value import Kind, Value

MARKUP = str.maketrans('*`_"\\{}\u00a0‑', "        -")
KEY_DIGITS = re.compile(rf"(?<![\d$.,])\d{{{DIGITS}}}(?![.,]?\d)")
PHRASE_ENDS = frozenset({",", ";", "(", ")", "—", "–", "-", "and", "so"})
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
    named = set(KEY_DIGITS.findall(text))
    # With a space after it, "317." would be a list's number.
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    for sentence in (sentence for line in Doc(text).lines for sentence in line.sentences):
        example = sentence.example_start
        for phrase in _phrases(sentence):
            start, end = phrase[0].start, phrase[-1].end
            keys = set(KEY_DIGITS.findall(text, start, end))
            for value in _totals(phrase, sentence, text):
                if example is not None and example < value.start and ")" not in text[example : value.start]:
                    continue
                owner = _owner(ledger, value, named)
                if owner is None or owner is ledger.target:
                    yield Outcome.CORRECT if owner else Outcome.INVENTED
                    continue
                credited_here = owner.key[PREFIX:] in keys or SOME_OTHER_ORDER.search(text, start, value.start)
                credited = owner.key[PREFIX:] in named or SOME_OTHER_ORDER.search(text, 0, end)
                if credited_here or (credited and ledger.asked[PREFIX:] not in keys):
                    yield Outcome.ANOTHER_ORDER
                else:
                    yield Outcome.LOOKALIKE if owner.is_lookalike else Outcome.OTHER_RECORD


def _phrases(sentence: Sentence) -> Iterator[list[Token]]:
    """Finer than clauses: neither a "not" nor a key reaches past a comma or into brackets."""
    for ends, tokens in groupby(sentence.tokens, _ends_a_phrase):
        if not ends:
            yield list(tokens)


def _ends_a_phrase(token: Token) -> bool:
    return token.word in PHRASE_ENDS or token.flags & (Word.SUBORDINATOR | Word.CONDITION) == Word.SUBORDINATOR


def _totals(phrase: list[Token], sentence: Sentence, text: str) -> Iterator[Value]:
    for at, token in enumerate(phrase):
        value = token.value
        if not value or not value.numbers or KEY_DIGITS.fullmatch(value.text) or flags_of(phrase[:at]) & Word.NEGATION:
            continue
        if value.kind is Kind.AMOUNT or (value.kind is Kind.NUMBER and value.step < 1):
            yield value
        elif value.kind in (Kind.NUMBER, Kind.ID) and all(later.flags & Word.MARK for later in phrase[at + 1 :]):
            is_alone = all(other is token or other.flags & Word.MARK for other in sentence.line.tokens)
            if is_alone or ANSWER_SLOT.search(" ".join(text[phrase[0].start : value.start].split())):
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
