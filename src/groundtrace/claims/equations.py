"""Computes: working that a reply shows. "3 × $40 = $120", "$120 ($100 + $20)", "$240 (3 nights at $80 each)"."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from groundtrace.claims.model import Claim, Computes, Operation
from groundtrace.evidence.readings import MONEY_WORDS
from groundtrace.text import Doc, Sentence, Token, Word
from groundtrace.values.arithmetic import evaluate
from groundtrace.values.numbers import show
from groundtrace.values.value import Kind, Value

_SIGNS = {"+": "+", "×": "*", "x": "*", "÷": "/", "/": "/", "−": "-", "-": "-", "–": "-"}
# "A total of 3 + 4" is that sum, where "half of" is not.
_RESULTS = MONEY_WORDS | {"total", "sum"}
_OTHER_SYSTEMS = frozenset({"binary", "octal", "hex", "hexadecimal", "mod", "modulo"})
_LONGEST_NOTE = 4

Side = list[Value | str]
"""Figures, signs and brackets."""


def read_equations(sentence: Sentence, doc: Doc) -> Iterator[Claim[Computes]]:
    tokens = sentence.tokens
    for at, token in enumerate(tokens):
        found = None
        if token.word in ("=", "≈") and _OTHER_SYSTEMS.isdisjoint(doc.words):
            stated = _figure_after(tokens, at)
            found = stated and _computed(_side_before(tokens, at), stated)
        elif token.word == "(" and at and (stated := tokens[at - 1].value) and stated.numbers:
            end = _closing(tokens, at)
            inner = tokens[at + 1 : end]
            if all(one.word != "=" for one in inner) and not _continues(tokens, end + 1):
                side = _side_before(inner, len(inner), must_be_whole=True)
                found = _computed(side, stated) or _priced(inner, stated)
        if found and found.result:
            clause = doc.clause_at(found.result.start)
            place = next(place for place, one in enumerate(clause.tokens) if one.value is found.result)
            yield Claim(found, found.result.span, clause, place)


def _closing(tokens: Sequence[Token], at: int) -> int:
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].word == "(") - (tokens[end].word == ")")
        if not depth:
            return end
    return len(tokens)


def _continues(tokens: Sequence[Token], at: int) -> bool:
    """Whether a sign and a further operand follow, perhaps after a unit's name or a note."""
    while (
        at < len(tokens)
        and tokens[at].word.isalpha()
        and tokens[at].word != "x"
        and not tokens[at].flags & Word.FUNCTION
    ):
        at += 1
    if at < len(tokens) and tokens[at].word == "(":
        at = _closing(tokens, at) + 1
    rest = tokens[at : at + 2]
    return (
        len(rest) == 2
        and rest[0].word in _SIGNS
        and (rest[1].value is not None or rest[1].word == "(" or rest[0].word in "+×")
    )


def _figure_after(tokens: Sequence[Token], at: int) -> Value | None:
    at += 1
    while at < len(tokens) and (tokens[at].word in ("-", "−", "–", "+") or tokens[at].flags & Word.ROUGHLY):
        at += 1
    value = tokens[at].value if at < len(tokens) else None
    return value if value and value.numbers and not _continues(tokens, at + 1) else None


def _side_before(tokens: Sequence[Token], end: int, *, must_be_whole: bool = False) -> Side:
    """The expression that ends at `end`, read backwards. Empty if it is only the tail of something else."""
    side: Side = []
    at, wants_operand = end - 1, True
    while at >= 0:
        token = tokens[at]
        if wants_operand:
            place = _operand_at(tokens, at)
            if place is None:
                if token.word != ")":
                    return []
                side.append(")")
            else:
                at, wants_operand = place, False
                side.append(tokens[at].value or "")
        elif token.word == "(":
            side.append("(")
        elif token.word in _SIGNS and (token.word not in "-–" or _is_spaced(tokens, at)):
            is_bullet = (
                token.word in "-–" and (at == 0 or _operand_at(tokens, at - 1) is None) and tokens[at - 1].word != ")"
            )
            if is_bullet:
                break
            side.append(_SIGNS[token.word])
            wants_operand = True
        elif (
            token.word in ("-", "^", "√")
            or (token.word == "of" and tokens[at - 1].word not in _RESULTS)
            or token.value
            or (side[-1] == "(" and token.end == tokens[at + 1].start and token.word.isalpha())
        ):
            return []
        else:
            break
        at -= 1
    if wants_operand or (must_be_whole and at >= 0):
        return []
    while side[-1] == "(" and side.count("(") > side.count(")"):
        side.pop()
    return side[::-1]


def _is_spaced(tokens: Sequence[Token], at: int) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1].start > tokens[at].end


def _operand_at(tokens: Sequence[Token], at: int) -> int | None:
    """The place of the figure that ends at `at`, with its note: "$40/night", "3 nights", "$12 (tax)"."""
    if tokens[at].word == ")":
        opening = next((one for one in range(at, max(-1, at - 9), -1) if tokens[one].word == "("), None)
        if not opening or any(one.value for one in tokens[opening:at]):
            return None
        at = opening - 1
    for place in range(at, max(-1, at - _LONGEST_NOTE), -1):
        token = tokens[place]
        if token.value:
            return place if token.value.numbers else None
        is_rate = token.word == "/" and place < at
        if not is_rate and (not token.word.isalpha() or token.word == "x" or token.flags & Word.AUXILIARY):
            return None
    return None


def _computed(side: Side, stated: Value) -> Computes | None:
    operands = [one for one in side if isinstance(one, Value)]
    if len(operands) < 2:
        return None
    is_additive = "+" in side or "-" in side
    measures = {one.unit for one in (*operands, stated) if one.kind in (Kind.QUANTITY, Kind.DURATION)}
    has_percent = [one.kind is Kind.PERCENT for one in operands]
    # Mixed units, and "$80 + 10%", follow conventions of their own.
    if (len(measures) > 1 and (is_additive or stated.unit in measures)) or (
        is_additive and any(has_percent) and not all(has_percent) and "*" not in side
    ):
        return None
    template = " ".join("{}" if isinstance(one, Value) else one for one in side)
    readings = (
        [one.numbers[choice] / (100 if one.kind is Kind.PERCENT and scaled else 1) for one in operands]
        for choice in (0, -1)
        for scaled in (True, False)
    )
    results = [evaluate(template.format(*numbers)) for numbers in readings]
    if None in results:
        return None
    working = template.format(*(show(one.numbers[0]) + "%" * (one.kind is Kind.PERCENT) for one in operands))
    working = working.replace("*", "×").replace("/", "÷").replace(" - ", " − ").replace("( ", "(").replace(" )", ")")
    expected = tuple(result for result in results if result is not None)
    return Computes(Operation.SHOWN, tuple(operands), stated, expected, working, is_laid_out=True)


def _priced(inner: Sequence[Token], stated: Value) -> Computes | None:
    factors = [token.value for token in inner if token.value and token.value.numbers]
    prices = [one for one in factors if one.kind is Kind.AMOUNT]
    counts = [one.numbers[0] for one in factors if one.kind in (Kind.NUMBER, Kind.DURATION)]
    said = {token.word for token in inner}
    is_priced = (
        "at" in said and not said.isdisjoint(("each", "per")) and said.isdisjoint(("plus", "+", "and", "including"))
    )
    if not (is_priced and stated.kind is Kind.AMOUNT and len(prices) == 1 and 0 < len(counts) == len(factors) - 1 < 4):
        return None
    # The working may name a count that is no factor.
    chosen = (some for size in range(len(counts), -1, -1) for some in combinations(counts, size))
    expected = tuple(prices[0].numbers[0] * math.prod(some) for some in chosen)
    return Computes(
        Operation.SHOWN, tuple(factors), stated, expected, " × ".join(show(one.numbers[0]) for one in factors)
    )
