"""The figures that can be worked out from some others. Each comes as its value, a form, and the form's operands."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, combinations, permutations
from statistics import median

from groundtrace.values.numbers import show
from groundtrace.values.units import DIMENSION, MONEY, PERCENT, convert

Operand = tuple[float, str]
"""A number and its unit."""
Candidate = tuple[float, str, Sequence[float]]

_UNSTATED = {
    "speed": ("m/s", "km/h"),
    "length": ("meter", "kilometer"),
    "time": ("millisecond", "second"),
    "energy": ("wh",),
    "temperature": ("°c",),
    "data": ("byte", "kib", "mib"),
}
LARGEST = 1e18
_TERMS = "terms"
_SHOWN_TERMS = 12
_SHORT_TABLE = 12


def written(candidate: Candidate) -> str:
    _, form, operands = candidate
    if form != _TERMS:
        return form.format(*map(show, operands))
    terms = sorted(operands, key=lambda term: (term < 0) == (sum(operands) >= 0))
    signs = (f"{'+' if (term < 0) == (terms[0] < 0) else '−'} {show(abs(term))}" for term in terms[:_SHOWN_TERMS])
    return " ".join(signs).removeprefix("+ ") + " + …" * (len(terms) > _SHOWN_TERMS)


def endings(numbers: Sequence[float]) -> Iterator[Candidate]:
    """The sums of the last two, the last three, and so on."""
    for count, total in enumerate(accumulate(reversed(numbers)), 1):
        if count > 1:
            yield total, _TERMS, numbers[-count:]


def runs(numbers: Sequence[float]) -> Iterator[Candidate]:
    """The sums of numbers that stand one after another, and of those in one place on each line."""
    for end in range(2, len(numbers) + 1):
        yield from endings(numbers[:end])
    for stride in (2, 3, 4):
        yield from endings(numbers[::-stride][::-1])


def means(numbers: Sequence[float]) -> Iterator[Candidate]:
    for total, _, terms in endings(numbers):
        yield total / len(terms), f"the mean of the last {len(terms)} figures", ()


def pairs(operands: Sequence[Operand], unit: str) -> Iterator[Candidate]:
    """One step from two operands, with a result in `unit`."""
    for (a, a_unit), (b, b_unit) in combinations(operands, 2):
        if not a or not b:
            continue
        is_alike = a_unit == b_unit or not a_unit or not b_unit
        has_a_count = (not a_unit and is_a_count(a, unit)) or (not b_unit and is_a_count(b, unit))
        if (
            is_alike
            and not has_a_count
            and (not unit or (a_unit or b_unit) in (unit, ""))
            and not (unit == PERCENT and not a_unit + b_unit)
        ):
            yield a + b, "{} + {}", (a, b)
            yield abs(a - b), "{} − {}", (max(a, b), min(a, b))
        if unit == PERCENT:
            if is_alike and PERCENT not in (a_unit, b_unit):
                yield from ratios(a, b)
        elif PERCENT in (a_unit, b_unit):
            base, rate = (a, b) if b_unit == PERCENT else (b, a)
            if a_unit != b_unit:
                for share in (rate, 100 + rate, abs(100 - rate)):
                    yield base * share / 100, "{}% of {}", (share, base)
                yield base / (1 + rate / 100), "{} less its {}%", (base, rate)
                yield base - base / (1 + rate / 100), "the {}% in {}", (rate, base)
        elif not (a_unit == b_unit == MONEY and unit):
            yield a * b, "{} × {}", (a, b)
            for top, bottom, bottom_unit in ((a, b, b_unit), (b, a, a_unit)):
                if bottom_unit != MONEY or unit != MONEY:
                    yield top / bottom, "{} ÷ {}", (top, bottom)


def is_a_count(number: float, unit: str) -> bool:
    """A small whole number without a unit multiplies an amount, and is not added to it."""
    return unit == MONEY and number <= 12 and number.is_integer()


def ratios(a: float, b: float) -> Iterator[Candidate]:
    """In per cent."""
    for part, whole in ((a, b), (b, a)):
        yield 100 * part / whole, "{} ÷ {}", (part, whole)
        yield 100 * abs(part - whole) / whole, "({} − {}) ÷ {}", (part, whole, whole)
        yield 100 * part / (a + b), "{} ÷ ({} + {})", (part, a, b)


def conversions(numbers: Sequence[float], unit: str) -> Iterator[Candidate]:
    """A field that names no unit mostly has the metric one."""
    for other in _UNSTATED.get(DIMENSION[unit], ()):
        for number in numbers if other != unit else ():
            yield from ((one, "{} " + other, (number,)) for one in convert(abs(number), other, unit))


def shares(operands: Sequence[Operand]) -> Iterator[Candidate]:
    """A field such as a probability may be a percentage without saying so."""
    for (base, _), (rate, unit) in permutations(operands, 2):
        if not unit and 0 < rate < 100 < base:
            yield base * rate / 100, "{}% of {}", (rate, base)


def multiples(numbers: Sequence[float], counts: Sequence[float]) -> Iterator[Candidate]:
    for number in numbers:
        for count in counts:
            yield number * count, "{} × {}", (count, number)
            yield number / count, "{} ÷ {}", (number, count)


def scaled_sums(numbers: Sequence[float], counts: Sequence[float]) -> Iterator[Candidate]:
    """Two steps: some of a thing and one of another, or some of both."""
    for a, b in combinations(numbers, 2):
        for count in counts:
            yield (a + b) * count, "({} + {}) × {}", (a, b, count)
            yield abs(a - b) * count, "({} − {}) × {}", (max(a, b), min(a, b), count)
            yield abs(a - b) / count, "({} − {}) ÷ {}", (max(a, b), min(a, b), count)
            for many, one in ((a, b), (b, a)):
                yield many * count + one, "{} × {} + {}", (count, many, one)
                yield abs(many * count - one), "{} × {} − {}", (count, many, one)
    for first, second in combinations(counts, 2):
        for number in numbers:
            yield number * first * second, "{} × {} × {}", (first, second, number)


def at_a_rate(numbers: Sequence[float]) -> Iterator[Candidate]:
    """A quantity times a rate, with a fee before or after."""
    for a, b, fee in permutations(numbers, 3):
        yield abs(a - fee) * b, "({} − {}) × {}", (a, fee, b)
        if a < b:
            yield a * b + fee, "{} × {} + {}", (a, b, fee)
            yield abs(a * b - fee), "{} × {} − {}", (a, b, fee)


def products(operands: Sequence[Operand], counts: Sequence[float]) -> Iterator[Candidate]:
    """A holding at a price in another currency, a share of a salary for each period, a gain on each of some shares."""
    months = [12.0 for _, unit in operands if unit == "year"]
    factors = list(
        dict.fromkeys([*(one / 100 if unit == PERCENT else one for one, unit in operands), *counts, *months])
    )
    for a, b in combinations(factors, 2):
        for c in factors:
            if c not in (a, b):
                yield a * b / c, "{} × {} ÷ {}", (a, b, c)
                yield abs(a - b) * c, "({} − {}) × {}", (max(a, b), min(a, b), c)
    for a, b, c in combinations(factors, 3):
        yield a * b * c, "{} × {} × {}", (a, b, c)


def row_ratios(columns: Mapping[str, Sequence[float]]) -> Iterator[Candidate]:
    """A cost for each sale: one column over another, in a short table."""
    short = [numbers for numbers in columns.values() if len(numbers) <= _SHORT_TABLE][:_SHORT_TABLE]
    for tops, bottoms in permutations(short, 2):
        if len(tops) == len(bottoms):
            yield from ((a / b, "{} ÷ {}", (a, b)) for a, b in zip(tops, bottoms, strict=True) if b)


def by_factors(numbers: Sequence[float], factors: Sequence[float]) -> Iterator[Candidate]:
    for factor in filter(None, factors):
        yield from multiples(numbers, [factor])
        for a, b in combinations(numbers[:4], 2):
            yield abs(a - b) / factor, "({} − {}) ÷ {}", (max(a, b), min(a, b), factor)


def loose_pairs(operands: Sequence[Operand], unit: str) -> Iterator[Candidate]:
    """The gap between two readings, the whole of which a figure is a share, and a price in hundredths."""
    for (a, a_unit), (b, b_unit) in permutations(operands, 2):
        if b_unit == PERCENT != a_unit:
            yield 100 * a / b, "{} ÷ {}%", (a, b)
        elif a > b > a * 0.9 and a_unit == b_unit:
            yield a - b, "{} − {}", (a, b)
        if unit == MONEY and not b_unit and b < 100 and a_unit not in (MONEY, PERCENT, ""):
            yield a * b / 100, "{} × {} ÷ 100", (a, b)


def from_minor_units(numbers: Sequence[float]) -> Iterator[Candidate]:
    """Whole numbers with no unit may be hundredths or thousandths, and a small fraction may be given in those."""
    yield from ((one * 1000, "{} × 1000", (one,)) for one in numbers if one < 1)
    whole = [one for one in dict.fromkeys(numbers) if one >= 1000 and float(one).is_integer()]
    for scale in (100, 1000):
        yield from ((one / scale, "{} ÷ {}", (one, scale)) for one in whole)
        for a, b in combinations(whole, 2):
            yield abs(a - b) / scale, "({} − {}) ÷ {}", (max(a, b), min(a, b), scale)


def weighted_sums(numbers: Sequence[float], counts: Sequence[float]) -> Iterator[Candidate]:
    for a, b in combinations(numbers, 2):
        for first in counts:
            for second in counts:
                yield a * first + b * second, "{} × {} + {} × {}", (first, a, second, b)
    for a, b, c in combinations(numbers, 3):
        for count in counts:
            yield (a + b + c) * count, "({} + {} + {}) × {}", (a, b, c, count)
            for many, one, other in ((a, b, c), (b, a, c), (c, a, b)):
                yield many * count + one + other, "{} × {} + {} + {}", (count, many, one, other)
                yield (one + other) * count + many, "({} + {}) × {} + {}", (one, other, count, many)


def subsets(numbers: Sequence[float], *, signed: bool) -> Iterator[Candidate]:
    """Some of the numbers added up or, with `signed`, added and subtracted."""
    sums: dict[int, tuple[float, ...]] = {0: ()}
    for number in (one for one in numbers if abs(one) < LARGEST):
        # Whole millionths add up exactly, so that equal sums are met once.
        size = round(number * 1e6)
        both = ((size, number), (-size, -number))
        for total, terms in list(sums.items()):
            for step, term in both if signed and terms else both[:1]:
                if (key := total + step) not in sums:
                    sums[key] = chosen = (*terms, term)
                    if terms:
                        yield abs(key) / 1e6, _TERMS, chosen


def gaps(first: Sequence[float], second: Sequence[float]) -> Iterator[Candidate]:
    for a in first:
        for b in second:
            yield abs(a - b), "{} − {}", (max(a, b), min(a, b))


def aggregates(name: str, numbers: Sequence[float]) -> Iterator[Candidate]:
    if len(numbers) > 1:
        of = f" of {len(numbers)} values of {name}".replace("{", "(").replace("}", ")")
        total = sum(numbers)
        yield abs(total), "the sum" + of, ()
        yield abs(total / len(numbers)), "the mean" + of, ()
        yield abs(median(numbers)), "the median" + of, ()
        yield max(numbers) - min(numbers), "the range" + of, ()
        if min(numbers) < 0 < max(numbers):
            yield sum(number for number in numbers if number > 0), "the sum of the positive ones" + of, ()
            yield -sum(number for number in numbers if number < 0), "the sum of the negative ones" + of, ()
