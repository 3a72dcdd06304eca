"""Ranges that do not fit the records: "fares range from $80 to $120", when one is $240.

Each end is usually a real value, so rules pass it. An entailment model cannot compare a column of numbers, so these
doubts are settled by arithmetic.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from groundtrace.findings import Span
from groundtrace.judges.local.doubts import Doubt
from groundtrace.judges.local.facts import Fact, Facts, facts_of
from groundtrace.judges.retrieval import terms
from groundtrace.text import Clause, Doc, Word
from groundtrace.values.words import word_set, words

_NEAR = r"(?:(?:a (?:low|high) of|around|about|approximately|roughly) )*"
_FIGURE = r"[$€£]?-?\d+(?:,\d{3})*(?:\.\d+)?(?![\d:])"
_UNIT = r"(?: ?(?!to\b|and\b)[^\s\d,.–-]{1,7})?"
_RANGE = re.compile(
    rf"\b(?:(?:rang|var[yi]|fluctuat)\w* (?:from|between|of)|between) {_NEAR}(?P<low>{_FIGURE}){_UNIT}"
    rf"(?: (?:up to|to|and) | ?[-–] ?){_NEAR}(?P<high>{_FIGURE})"
    rf"|\b(?:reach\w* up to|as high as|peak\w* at) {_NEAR}(?P<top>{_FIGURE})"
    rf"|\bas low as {_NEAR}(?P<bottom>{_FIGURE})",
    re.IGNORECASE,
)
_GOES_ON = ("rang", "var", "fluctuat", "stay")
# These confine a range to some of the records, or allow exceptions.
_NARROWING = word_set("in on at for during by among that which mostly generally typically usually most other remaining")
_WHOLE = re.compile(r"\b(?:for|during|in) (?:the )?(?:next|coming|whole|entire|all)\b|\bpeak\w* at\b", re.IGNORECASE)
_SHORTEST_ABBREVIATION = 4


@dataclass(frozen=True)
class _End:
    value: float
    step: float
    """What its last digit is worth."""

    def fits(self, actual: float, outwards: int) -> bool:
        """Rounding is honest, and so is a round number on the safe side."""
        is_safe = (self.value - actual) * outwards > 0 and self.value % 5 == 0
        return abs(self.value - actual) < self.step or is_safe


def ranges(doc: Doc, facts: Facts) -> Iterator[tuple[Span, Doubt]]:
    sentence = doc.prose
    for match in _RANGE.finditer(sentence):
        low, high = _end(match["low"] or match["bottom"]), _end(match["high"] or match["top"])
        clause = doc.clause_at(match.start())
        start, end = _phrase(clause, match.span())
        if clause.sentence.flags & Word.CONDITION or not _NARROWING.isdisjoint(
            words(_WHOLE.sub("", sentence[start:end]))
        ):
            continue
        columns = _named(sentence[start : match.start()], facts)
        if not columns or _is_qualified(sentence[start : match.start()], columns[0][0].name):
            continue
        if any(_fits(low, high, column) for column in columns):
            continue
        column = columns[0]
        least, most = min(column, key=_number), max(column, key=_number)
        # With no end among the values, the reply has probably converted the unit.
        if any(one and _number(least) - one.step < one.value < _number(most) + one.step for one in (low, high)):
            witness = least if low and not low.fits(_number(least), -1) else most
            reason = f"In {len(column)} records, {least.name} runs from {_number(least):g} to {_number(most):g}."
            yield (match.start(), end), Doubt("contradicted", reason, witness.source)


def _phrase(clause: Clause, around: Span) -> Span:
    """A clause may give several ranges: "mild, with highs from 9 to 12, and lows from 2 to 4"."""
    cuts = [
        token
        for token, following in pairwise(clause.tokens)
        if token.word == "with" or (token.word == "," and not following.word.startswith(_GOES_ON))
    ]
    start = max((cut.end for cut in cuts if cut.end <= around[0]), default=clause.start)
    return start, min((cut.start for cut in cuts if cut.start >= around[1]), default=max(clause.span[1], around[1]))


def _end(figure: str | None) -> _End | None:
    if figure is None:
        return None
    digits = figure.lstrip("$€£").replace(",", "")
    return _End(float(digits), 10.0 ** -len(digits.partition(".")[2]))


def _number(fact: Fact) -> float:
    assert fact.number is not None
    return fact.number


def _named(subject: str, facts: Facts) -> list[list[Fact]]:
    """The columns whose names share most with the subject, latest first."""

    def shared(column: list[Fact]) -> int:
        return sum(_is_in_name(word, column[0].name) for word in set(words(subject)))

    most = max(map(shared, facts.columns), default=0)
    return [column for column in reversed(facts.columns) if most and shared(column) == most]


def _is_in_name(word: str, name: str) -> bool:
    """`temp` names temperatures."""
    return any(
        term in terms(word) or (len(term) >= _SHORTEST_ABBREVIATION and word.startswith(term)) for term in terms(name)
    )


def _is_qualified(subject: str, name: str) -> bool:
    """Whether a word before the name picks out some records, as in "weekend fares"."""
    return any(
        terms(before) and not _is_in_name(before, name) and _is_in_name(word, name)
        for before, word in pairwise(words(subject))
    )


def _groups(column: list[Fact]) -> list[list[Fact]]:
    """Each set of a column's records that agree in a field: an earlier sentence may have meant those."""
    groups: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact in column:
        for other in facts_of(fact.passage):
            if other.number is None and other.state != "prose":
                groups[other.text].append(fact)
    return [group for group in groups.values() if len(group) > 1]


def _fits(low: _End | None, high: _End | None, column: list[Fact]) -> bool:
    def spans(group: list[Fact], leeway: int) -> bool:
        numbers = list(map(_number, group))
        return (not low or low.fits(min(numbers), -leeway)) and (not high or high.fits(max(numbers), leeway))

    # Among many groups, one would fit any round numbers.
    return spans(column, 1) or any(spans(group, 0) for group in _groups(column))
