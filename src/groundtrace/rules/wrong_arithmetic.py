"""A total, difference, count or time that does not follow."""

import re
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from groundtrace.claims import Reply, Stance
from groundtrace.claims.calendar import lengths_between
from groundtrace.claims.equations import Equation, equations
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.values import Kind, Value
from groundtrace.values.dates import WEEKDAYS, as_date
from groundtrace.values.numbers import show

_SUM = re.compile(
    r"\b(?:(?:sub)?total\w*|sum|altogether|combined|in all|comes? to|adds? up|suma|gesamt\w*|insgesamt|summe)\b", re.I
)
_DIFFERENCE = re.compile(
    r"\b(?:differen\w+|diferencia|remaining|left|leaves|sav(?:e|es|ings?)|more|less|cheaper|refund|balance)\b", re.I
)
_MEAN = re.compile(r"\b(?:averag\w+|mean|promedio|durchschnitt\w*)\b", re.I)
_WEEKDAY_BEFORE = re.compile(rf"\b({'|'.join(WEEKDAYS)}),? +(?:the )?$", re.I)
_OPERANDS = 12
# A wrong figure this close to the natural result is a slip in the sum, and no other quantity.
_NEAR = 0.12

Candidate = tuple[float, str]


class WrongArithmetic(Rule):
    """A total, difference, count or time that does not follow. The finding gives the right one.

    It redoes the working that a reply shows. Where none is shown, it reports a figure that is called a total, a
    difference or an average, follows from nothing, and is close to the real one. It also checks a weekday against its
    date, and a length of time against its two ends.

    Bad:
        user: What do I owe?
        call: get_bill {}
        result: {"lines": [{"item": "Water", "amount": 38.20}, {"item": "Power", "amount": 104.75}]}
        assistant: Water is $38.20 and power is $104.75, for a total of $143.95.

    Good:
        user: What do I owe?
        call: get_bill {}
        result: {"lines": [{"item": "Water", "amount": 38.20}, {"item": "Power", "amount": 104.75}]}
        assistant: Water is $38.20 and power is $104.75, for a total of $142.95.
    """

    name = "wrong_arithmetic"
    severity = "error"
    needs_text = True

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        if not reply.mentions:
            return
        shown = [one for one in equations(reply) if not _holds(one) and not _is_rejected(one, reply)]
        for equation in shown:
            yield self._report(turn, equation.stated, (abs(equation.results[0]), equation.working))
        wrong = {equation.stated.numbers for equation in shown}
        turn.explained += [one.value.span for one in reply.unsupported if one.value.numbers in wrong]
        for value in (one.value for one in reply.unsupported[:20] if one.value.numbers):
            if value.numbers in wrong:
                turn.explained.append(value.span)
            elif right := _natural_result(value, reply):
                wrong.add(value.numbers)
                yield turn.unless_blind(self._report(turn, value, right))
        yield from self._weekdays(turn)

    def _report(self, turn: Turn, value: Value, right: Candidate) -> Finding:
        expected = f"{right[0]:.2f}" if value.step == 0.01 else show(right[0])
        summary = f"This does not follow: {right[1]} is {expected}."
        return self.finding(turn, value.span, summary, expected=expected, working=right[1])

    def _weekdays(self, turn: Turn) -> Iterator[Finding]:
        reply = turn.reply
        for mention in reply.mentions:
            value = mention.value
            named = (
                _WEEKDAY_BEFORE.search(reply.prose, max(0, value.start - 16), value.start)
                if value.kind is Kind.DATE
                else None
            )
            if not named:
                continue
            known = [
                key
                for field in mention.fields
                for one in field.reading.values
                for key in one.keys
                if one.kind is Kind.DATE
            ]
            keys = [key for key in (*value.keys, *known) if any(key[4:] == own[4:] for own in value.keys)]
            days = [day for key in (value.keys if value.keys[0][0] != "?" else keys) if (day := as_date(key))]
            is_copied = any(named[1].lower() in field.text.lower() for field in mention.fields)
            if days and not is_copied and all(WEEKDAYS[day.weekday()] != named[1].lower() for day in days):
                right = WEEKDAYS[days[0].weekday()].title()
                yield self.finding(turn, (named.start(), value.end), f"{days[0]} is a {right}.", expected=right)


def _holds(equation: Equation) -> bool:
    stated = equation.stated
    # Operands that were rounded for show move the result a little.
    is_product = any(sign in equation.working for sign in "×÷")
    drift = sum(
        one.step / 2 / one.numbers[0]
        for one in equation.operands
        if one.step < 1 and one.numbers[0] and one.kind is not Kind.AMOUNT
    )
    scales = (1, 100) if stated.kind is Kind.PERCENT else (1,)
    for result in (abs(result) * scale for result in equation.results for scale in scales):
        slack = stated.step + 1e-9 if is_product or stated.step < 1 else stated.step / 2 + 1e-9
        slack += result * drift if is_product else 0
        if any(abs(result - number) < slack for number in stated.numbers):
            return True
        if is_product and stated.numbers[0] % 10 == 0 and abs(result - stated.numbers[0]) <= result * 0.02:
            return True
    units = {one.unit for one in equation.operands if one.unit}
    return stated.kind in (Kind.QUANTITY, Kind.DURATION) and bool(units) and stated.unit not in units


def _is_rejected(equation: Equation, reply: Reply) -> bool:
    """A wrong sum may be quoted in order to correct it."""
    clause = reply.clause_of(equation.stated)
    return bool(clause.own_stance & Stance.QUOTING or re.search(r"wrong|incorrect|mistake|error", clause.sentence.text))


def _natural_result(value: Value, reply: Reply) -> Candidate | None:
    if value.kind is Kind.ID:
        return None
    sentence = reply.layout.sentence_at(value.start)
    if value.kind is Kind.DURATION:
        ends = [one.value for one in reply.mentions_in(sentence.start, sentence.end) if one.is_supported]
        if not reply.clause_of(value).stance and (
            length := lengths_between(value, ends, reply.evidence, sentence.text)
        ):
            return length
    cue = reply.prose[max(sentence.start, value.start - 60) : min(sentence.end, value.end + 20)]
    earlier = [one.value for one in reply.mentions_in(max(0, value.start - 1500), value.start) if one.is_supported]
    numbers = [one.numbers[0] for one in earlier if one.numbers and one.kind is value.kind and one.unit == value.unit][
        -_OPERANDS:
    ]
    candidates: list[Candidate] = []
    if _SUM.search(cue):
        candidates += [
            (sum(numbers[first:]), " + ".join(map(show, numbers[first:]))) for first in range(len(numbers) - 1)
        ]
        candidates += [(sum(column), f"the sum of {name}") for name, column in reply.tracer.latest_columns()]
        counts = [one.numbers[0] for one in earlier if one.kind in (Kind.NUMBER, Kind.QUANTITY)][-3:]
        candidates += [
            (count * price, f"{show(count)} × {show(price)}") for count in counts for price in numbers[-2:] if count > 1
        ]
    if _DIFFERENCE.search(cue):
        candidates += [
            (a - b, f"{show(a)} − {show(b)}") for a, b in combinations(sorted(numbers[-4:], reverse=True), 2)
        ]
    if _MEAN.search(cue):
        candidates += [(fmean(column), f"the mean of {name}") for name, column in reply.tracer.latest_columns()]
    near = [one for one in candidates if one[0] > 0 and _is_slip(value, one[0], is_only=len(candidates) <= 2)]
    return min(near, key=lambda one: abs(one[0] - value.numbers[0]), default=None)


def _is_slip(value: Value, right: float, *, is_only: bool) -> bool:
    stated = value.numbers[0]
    if abs(stated - right) <= right * (_NEAR * 2 if is_only else _NEAR / 2):
        return True
    return value.step < 1 and Levenshtein.distance(f"{stated:.2f}", f"{right:.2f}") == 1
