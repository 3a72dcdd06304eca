"""Computes: a rise or a fall, a threshold over a series, the cheapest or the latest."""

from collections.abc import Iterator

from groundtrace.claims.model import Claim, Computes, Operation
from groundtrace.claims.operations import FALLING, RISING, is_a_year
from groundtrace.text import Clause, Word
from groundtrace.text.tokens import stems_of, words_at
from groundtrace.values.value import Kind
from groundtrace.values.words import stems, word_set

_PRICE = stems("price cost fare fee rate usd eur money")
_TIME = stems("duration minutes hours days time transit")
_DATE = stems("date created sent timestamp datetime")
_DEGREES = {
    word: (sign, measure)
    for sign, measure, forms in (
        (-1, _PRICE, "cheapest cheaper"),
        (1, _PRICE, "priciest pricier expensive"),
        (-1, _TIME, "fastest faster shortest quickest"),
        (1, _TIME, "slowest slower longest"),
        (1, _DATE, "latest newest recent"),
        (-1, _DATE, "earliest oldest"),
        (1, stems("size"), "largest biggest"),
        (-1, stems("size"), "smallest"),
        (1, frozenset(), "highest"),
        (-1, frozenset(), "lowest"),
    )
    for word in forms.split()
}
_ABOVE = word_set("more greater higher above over exceed exceeds exceeded exceeding")
_BELOW = word_set("less fewer lower below under")
_RANKED = word_set("second third next one among two three")


def read_comparisons(clause: Clause) -> Iterator[Claim[Computes]]:
    tokens = clause.tokens
    for at, token in enumerate(tokens):
        found = None
        if token.word in _DEGREES:
            found = _degree(clause, at)
        elif token.flags & Word.COMPARING:
            found = _threshold(clause, at)
        elif token.word == "from":
            found = _direction(clause, at)
        if found:
            yield Claim(found, clause.span, clause, at)


def _degree(clause: Clause, at: int) -> Computes | None:
    tokens = clause.tokens
    word, before = tokens[at].word, words_at(tokens, at - 2, at)
    sign, measure = _DEGREES[word]
    is_comparative = words_at(tokens, at + 1, at + 2) == ["than"]
    if word in ("expensive", "recent"):
        if before[-1:] not in (["most"], ["least"], ["more"], ["less"]):
            return None
        sign = -sign if before[-1] in ("least", "less") else sign
    elif word.endswith("er") and not is_comparative:
        return None
    if clause.is_negated or not _RANKED.isdisjoint(before) or "of" in before:
        return None
    measure = measure or stems_of(tokens[at + 1 : at + 3])
    return Computes(Operation.EXTREME, (), None, sign=sign, measure=measure, working=word, is_laid_out=is_comparative)


def _threshold(clause: Clause, at: int) -> Computes | None:
    tokens = clause.tokens
    word = tokens[at - 1].word if tokens[at].word == "than" and at else tokens[at].word
    limit = tokens[at + 1].value if at + 1 < len(tokens) else None
    if word not in _ABOVE | _BELOW or not limit or not limit.numbers or limit.kind is Kind.PERCENT or is_a_year(limit):
        return None
    if clause.flags & Word.SELF or tokens[0].word.endswith("ing"):
        return None
    days = tuple(one.value for one in clause.sentence.tokens if one.value and one.value.kind is Kind.DATE)
    ranges = {"since", "from", "between", "after", "before", "until", "through"} & {
        one.word for one in clause.sentence.tokens
    }
    quantifier = "mean" if not stems("average mean").isdisjoint(clause.stems) and not days else "some"
    if not clause.stems.isdisjoint(stems("always consistently stayed remained")) or any(
        one.word in ("all", "every") for one in tokens
    ):
        quantifier = "every"
    sign = 1 if word in _ABOVE else -1
    return Computes(
        Operation.BOUND, days, limit, (), quantifier, sign, clause.stems, is_laid_out=bool(days) and not ranges
    )


def _direction(clause: Clause, at: int) -> Computes | None:
    """ "Rose from 12 to 9"."""
    tokens = clause.tokens
    verbs = [token.stem for token in tokens[max(0, at - 4) : at] if token.stem in RISING | FALLING]
    figures = [(place, one.value) for place, one in enumerate(tokens) if place > at and one.value and one.value.numbers]
    figures = [pair for pair in figures if not is_a_year(pair[1])][:2]
    if len(verbs) != 1 or len(figures) != 2 or figures[0][0] != at + 1 or clause.is_negated:
        return None
    (_, first), (place, last) = figures
    if tokens[place - 1].word != "to" or first.unit != last.unit or "rank" in clause.stems or "posit" in clause.stems:
        return None
    if "-" in words_at(tokens, at, place + 1) or (
        tokens[at - 1].word in ("up", "down") and tokens[at - 2].flags & Word.ACTION
    ):
        return None
    return Computes(Operation.DIRECTION, (first, last), None, sign=1 if verbs[0] in RISING else -1, is_laid_out=True)
