"""Working that a reply shows: "3 × $40 = $120", "$120 ($100 + $20)"."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from msgspec import Struct

from groundtrace.claims.reply import Reply
from groundtrace.values import NUMERIC_KINDS, Kind, Value
from groundtrace.values.numbers import show

_LABEL = r"(?:/[a-z]+|(?: [A-Za-z]+){0,3})(?: ?\([A-Za-z][A-Za-z '-]{0,40}\))?"
_OPERATOR = re.compile(rf"{_LABEL}(?P<close> *\)?) *(?P<sign>[+×*÷−]|(?<= )[-–/x](?= )|\\times) *(?P<open>\(?) *\\?")
_EQUALS = re.compile(rf"{_LABEL}(?P<close> *\)?) *[=≈] *[-−–+]? *\\?")
_SHOWN_AFTER = re.compile(r" *\( *\\?")
_AT_A_PRICE = re.compile(r"\d +\((\d[\w ]{0,40} at \D[\d.,]{1,12} (?:each|per \w+)(?: for \d+ \w+)?)\)")
_SIGNS = {"×": "*", "x": "*", "\\times": "*", "÷": "/", "−": "-", "–": "-"}
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
}  # fmt: skip
_LONGEST = 30


class Equation(Struct):
    operands: list[Value]
    stated: Value
    results: list[float]
    """What the operands come to, in each reading."""
    working: str


def equations(reply: Reply) -> Iterator[Equation]:
    yield from _worded_products(reply)
    if len(reply.mentions) < 3 or not any(sign in reply.text for sign in "=≈("):
        return
    values = [one.value for one in reply.mentions if one.value.kind in NUMERIC_KINDS or one.value.numbers]
    if not any(sign in reply.text for sign in ("=", "≈", "+", "×", "−", " - ", " x ", " * ", " / ")):
        return
    # Emphasis is blanked in the prose, and the star of a product with it.
    gaps = [
        reply.text[a.end : b.start].replace("**", "").replace("`", "") if b.start - a.end < 90 else "\n"
        for a, b in pairwise(values)
    ]
    first = 0
    while first < len(values):
        last = first
        while last < len(gaps) and _OPERATOR.fullmatch(gaps[last]):
            last += 1
        if 0 < last - first <= _LONGEST and (found := _read(reply, values, gaps, first, last)):
            yield found
        first = last + 1


def _read(reply: Reply, values: list[Value], gaps: list[str], first: int, last: int) -> Equation | None:
    operands = values[first : last + 1]
    before = reply.prose[max(0, operands[0].start - 12) : operands[0].start].rstrip(" \\")
    equals = _EQUALS.fullmatch(gaps[last]) if last < len(gaps) else None
    if equals and not (last + 1 < len(gaps) and _OPERATOR.fullmatch(gaps[last + 1])):
        stated = values[last + 1]
    elif (
        first
        and _SHOWN_AFTER.fullmatch(gaps[first - 1])
        and re.match(rf"{_LABEL} *\)", reply.prose[operands[-1].end :])
    ):
        stated = values[first - 1]
    else:
        return None
    # The tail of a longer expression, such as one with a function or a variable in it, proves nothing.
    if re.search(r"(?:[\w)] ?[+×÷/^−]|[\d)] ?[-*]|\w\(|[-−]$(?<! -))$", before) or any(
        one.kind is Kind.PERCENT for one in operands[1:] if "+" in gaps[first] or "-" in gaps[first]
    ):
        return None
    joints = [match for gap in gaps[first:last] if (match := _OPERATOR.fullmatch(gap))]
    parts = [f"{match['close'].strip()} {_SIGNS.get(match['sign'], match['sign'])} {match['open']}" for match in joints]
    ending = equals["close"].strip() if equals else ""
    template = "{}" + "{}".join(parts) + "{}" + ending
    template = "(" * (template.count(")") - template.count("(")) + template
    readings = [
        [one.numbers[choice] / (100 if one.kind is Kind.PERCENT and scale else 1) for one in operands]
        for choice in (0, -1)
        for scale in (True, False)
    ]
    try:
        results = [_evaluate(ast.parse(template.format(*numbers), mode="eval").body) for numbers in readings]
    except (SyntaxError, ZeroDivisionError, ValueError):
        return None
    if len(
        {one.unit for one in [*operands, stated] if one.unit and one.kind in (Kind.QUANTITY, Kind.DURATION)}
    ) > 1 and any(sign in template for sign in "+-"):
        return None
    working = template.format(*(show(one.numbers[0]) + "%" * (one.kind is Kind.PERCENT) for one in operands))
    return Equation(operands, stated, results, working.replace("*", "×").replace("/", "÷").replace("-", "−"))


def _evaluate(node: ast.expr) -> float:
    if isinstance(node, ast.Constant) and isinstance(node.value, float):
        return node.value
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        return _OPERATIONS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    raise ValueError("not arithmetic")


def _worded_products(reply: Reply) -> Iterator[Equation]:
    """ "$240 (3 nights at $80 per night)"."""
    for match in _AT_A_PRICE.finditer(reply.prose) if " at " in reply.prose else ():
        stated = [
            one.value
            for one in reply.mentions_in(max(0, match.start() - 24), match.start())
            if one.value.end > match.start()
        ]
        factors = [one.value for one in reply.mentions_in(*match.span(1))]
        prices = [one for one in factors if one.kind is Kind.AMOUNT]
        counts = [one.numbers[0] for one in factors if one.kind is not Kind.AMOUNT and one.numbers]
        if len(prices) == 1 and 0 < len(counts) == len(factors) - 1 < 4 and stated and stated[0].kind is Kind.AMOUNT:
            # The working may name a count that is no factor.
            chosen = (some for size in range(len(counts), -1, -1) for some in combinations(counts, size))
            results = [prices[0].numbers[0] * math.prod(some) for some in chosen]
            yield Equation(factors, stated[0], results, " × ".join(show(one.numbers[0]) for one in factors))
