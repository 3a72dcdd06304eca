"""Computes: a figure whose words name the operation that gives it. "In total", "on average", "up 8%", "so 3 hours"."""

from collections.abc import Sequence
from itertools import pairwise

from groundtrace.claims.model import Computes, Operation
from groundtrace.text import Clause, Line, Token, Word
from groundtrace.text.times import DAYS_FROM_TODAY
from groundtrace.text.tokens import words_at
from groundtrace.values.dates import WEEKDAYS
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import stems

_CUES = {
    root: operation
    for operation, cues in (
        (Operation.SUM, "total totalling subtotal sum altogether combined together overall"),
        (Operation.MEAN, "average mean avg"),
        (Operation.DIFFERENCE, "difference"),
    )
    for root in stems(cues)
}
RISING = stems("rose rise risen up increase grew grow growth gain climb jump higher")
FALLING = stems("fell fall fallen down decrease decline drop shrank lower")
_CHANGING = RISING | FALLING | stems("change")
OPERATION_WORDS = _CHANGING | frozenset(_CUES)
_WITH_UP = stems("make take add use sum")
_LASTING = stems("total last take duration stay long so layover")
_BETWEEN = (",", "(", "is", "s", "date", "the", ":", "on", "was", "-", "–")
_OFFSETTING = frozenset({"after", "before", "from", "ago", "week", "fortnight"})
_REACH = 9


def operation_at(clause: Clause, at: int, value: Value) -> Computes | None:
    """The operation that the words give for the value at `clause.tokens[at]`."""
    tokens = clause.tokens
    if value.kind is Kind.DATE:
        return _named_day(clause, at, value)
    if not value.numbers:
        return None
    if value.kind is Kind.DURATION and (found := _between_two(clause, value)):
        return found
    if value.kind is Kind.PERCENT:
        return _change(clause, at, value)
    operation = None
    for place in range(at - 1, max(-1, at - _REACH), -1):
        token = tokens[place]
        if token.value and token.value.unit == value.unit and token.value.numbers:
            break
        operation = _CUES.get(token.stem) or (Operation.SUM if token.stem == "come" and place == at - 2 else None)
        if operation:
            break
    after = words_at(tokens, at + 1, at + 3)
    if not operation and (
        after[:1] in (["total"], ["altogether"], ["together"]) or after in (["in", "all"], ["in", "total"])
    ):
        operation = Operation.SUM
    if not operation and clause.column > 0:
        operation = next(filter(None, (_CUES.get(token.stem) for token in clause.line.columns[0])), None)
    return _with_operands(operation, clause, value) if operation else None


def _alike(tokens: Sequence[Token], value: Value) -> list[Value]:
    values = (token.value for token in tokens if token.value and token.value is not value)
    return [one for one in values if one.kind is value.kind and one.unit == value.unit and one.numbers]


def _with_operands(operation: Operation, clause: Clause, value: Value) -> Computes:
    line = clause.line
    if clause.column > 0:
        if not _is_a_sum(line):
            return Computes(operation, (), value)
        rows = line.table[1 : line.table.index(line)]
        cells = [_alike(row.columns[clause.column], value) for row in rows if clause.column < len(row.columns)]
        is_whole = all(len(cell) == 1 for cell in cells) and not any(_is_a_sum(row) for row in rows)
        return Computes(operation, tuple(cell[0] for cell in cells if is_whole), value, is_laid_out=True)
    own = [one for one in _alike(clause.sentence.tokens, value) if one.start < value.start]
    if len(own) > 1 and not any(
        one.value in own and token.word in ("each", "per", "/") for one, token in pairwise(clause.sentence.tokens)
    ):
        return Computes(operation, tuple(own), value, is_laid_out=True)
    return Computes(operation, () if own else tuple(_listed_above(line, value)), value)


def _is_a_sum(line: Line) -> bool:
    return any(token.stem in _CUES for token in (line.columns[0] if line.columns else line.label))


def _listed_above(line: Line, value: Value) -> list[Value]:
    """One figure from each item of the list that a total closes."""
    found: list[Value] = []
    above = line.previous
    while above and above.is_item and not _is_a_sum(above):
        # An item that shows its working comes to what follows the equals sign.
        shown = max((at for at, token in enumerate(above.tokens) if token.word == "="), default=0)
        figures = _alike(above.tokens[shown:], value)
        if len(figures) > 1:
            return []
        found += figures
        above = above.previous
    return found[::-1] if len(found) > 1 else []


def _change(clause: Clause, at: int, value: Value) -> Computes | None:
    near = [*clause.tokens[max(0, at - 4) : at + 3], *clause.header]
    # To "make up" or "take up" a share is no rise.
    particles = [one for verb, one in pairwise(clause.tokens) if one.word == "up" and verb.stem in _WITH_UP]
    if not any(token.stem in _CHANGING and token not in particles for token in near):
        return None
    figures = [token.value for token in clause.sentence.tokens if token.value and token.value.kind is not Kind.PERCENT]
    figures = [one for one in figures if one.numbers and not is_a_year(one)]
    # In "from 3413 to 1905" neither is a year.
    ends = [(word.word, token.value) for word, token in pairwise(clause.sentence.tokens) if word.word in ("from", "to")]
    if len(figures) == 1 and [word for word, _ in ends] == ["from", "to"]:
        both = [one for _, one in ends if one and one.kind is Kind.NUMBER]
        figures = both if len(both) == 2 and figures[0] in both and figures[0].numbers[0] > 999 else figures
    is_pair = len(figures) == 2 and figures[0].unit == figures[1].unit
    return Computes(Operation.CHANGE, tuple(figures) if is_pair else (), value, is_laid_out=is_pair)


def is_a_year(value: Value) -> bool:
    return (
        value.kind is Kind.NUMBER
        and len(value.text) == 4
        and value.text.isdecimal()
        and 1800 <= value.numbers[0] <= 2099
    )


def _between_two(clause: Clause, value: Value) -> Computes | None:
    """A length of time in a sentence that has just two ends and no other length."""
    sentence = clause.sentence
    values = [token.value for token in sentence.tokens if token.value and token.value is not value]
    kind = Kind.TIME if value.unit in ("hour", "minute") else Kind.DATE
    ends = [one for one in values if one.kind is kind]
    is_alone = not any(one.kind is Kind.DURATION for one in values)
    is_bracketed = any(one.word == "(" and 0 <= value.start - one.end < 3 for one in clause.tokens)
    if len(ends) != 2 or not is_alone or not (is_bracketed or any(one.stem in _LASTING for one in sentence.tokens)):
        return None
    joint = [token for token in sentence.tokens if ends[0].end <= token.start < ends[1].start]
    # Capitals between or after the two may name time zones, or places that lie in different ones.
    if len(joint) > 2 or any(token.flags & Word.UPPER for token in sentence.tokens) or value.start < ends[1].start:
        return None
    return Computes(Operation.DURATION, tuple(ends), value, is_laid_out=True)


def _is_that_day(tokens: Sequence[Token], place: int, at: int) -> bool:
    """Not in "a week tomorrow, 14 March", nor in "as of today, 12 March is the earliest"."""
    is_offset = not _OFFSETTING.isdisjoint(words_at(tokens, place - 1, place)) or any(
        one.value and one.value.kind is Kind.DURATION for one in tokens[max(0, place - 1) : place]
    )
    opens_a_clause = tokens[place + 1].word == "," and any(
        one.flags & Word.AUXILIARY for one in tokens[at + 1 : at + 2]
    )
    return not is_offset and not opens_a_clause


def _named_day(clause: Clause, at: int, value: Value) -> Computes | None:
    """ "Monday, April 6", "tomorrow (7 April)", "today is 6 April"."""
    tokens = clause.tokens
    place, weekday = at - 1, None
    while place >= 0 and at - place <= 6:
        token = tokens[place]
        if token.word in WEEKDAYS and weekday is None and at - place <= 3:
            weekday = token
        elif token.word in DAYS_FROM_TODAY and _is_that_day(tokens, place, at):
            days = (float(DAYS_FROM_TODAY[token.word]),)
            return Computes(Operation.DAY, (), value, days, token.word, is_laid_out=True)
        elif token.word not in _BETWEEN:
            break
        place -= 1
    if weekday is None:
        return None
    return Computes(Operation.WEEKDAY, (), value, (float(WEEKDAYS.index(weekday.word)),), weekday.word.title())
