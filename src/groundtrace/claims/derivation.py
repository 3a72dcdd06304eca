"""How a number follows from other numbers.

Among 200 numbers nearly any amount is the sum of some two. So operands come from the reply and the latest records,
and a search is only as wide as the number's precision can bear: $1,252.16 can face many candidates, and 12 only a few.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from statistics import fmean, median

from groundtrace.evidence import Document, Record
from groundtrace.values.numbers import show
from groundtrace.values.units import MONEY, PERCENT
from groundtrace.values.value import Value

Operand = tuple[float, str]
"""A number and its unit."""

_MAX_COLUMN = 2000


class Search:
    """A search for one number. Each method returns the working, or None."""

    def __init__(self, value: Value) -> None:
        self.value, self.target = value, value.numbers[0]
        self.slack = value.step / 2 + 1e-6
        self.precision = self.target / value.step
        """How many other numbers could have been written in its place."""

    def hits(self, number: float) -> bool:
        return abs(abs(number) - self.target) <= self.slack

    def addends(self, operands: Sequence[Operand]) -> list[float]:
        return (
            [number for number, unit in operands if number and unit in (self.value.unit, "")]
            if self.value.unit
            else [number for number, _ in operands if number]
        )

    def run(self, operands: Sequence[Operand]) -> str | None:
        """The sum or mean of numbers that stand one after another."""
        numbers = [number for number, unit in operands if unit == self.value.unit] or self.addends(operands)
        for first in range(len(numbers) - 1):
            for count, total in enumerate(accumulate(numbers[first:]), 1):
                if count > 1 and self.hits(total):
                    return " + ".join(map(show, numbers[first : first + count]))
        # Where each line gives several amounts, the total is of those in one place.
        for stride in (2, 3, 4) if self.precision >= 200 else ():
            for count, total in enumerate(accumulate(terms := numbers[::-stride]), 1):
                if count > 1 and self.hits(total):
                    return " + ".join(map(show, terms[:count][::-1]))
        if len(numbers) > 1 and self.hits(fmean(numbers)):
            return f"the mean of {', '.join(map(show, numbers))}"
        return None

    def pair(self, operands: Sequence[Operand]) -> str | None:
        """One step from two operands."""
        unit, hits = self.value.unit, self.hits
        for (a, a_unit), (b, b_unit) in combinations(sorted(operands, reverse=True), 2):
            if not b:
                continue
            alike = a_unit == b_unit or not a_unit or not b_unit
            if alike and (not unit or (a_unit or b_unit) in (unit, "")):
                if hits(a + b):
                    return f"{show(a)} + {show(b)}"
                if hits(a - b):
                    return f"{show(a)} − {show(b)}"
            if unit == PERCENT:
                for part, whole in ((b, a), (a, b), (a - b, a), (a - b, b), (a, a + b), (b, a + b)) if alike else ():
                    if hits(100 * part / whole):
                        return f"{show(part)} ÷ {show(whole)}"
            elif PERCENT in (a_unit, b_unit):
                base, rate = (a, b) if b_unit == PERCENT else (b, a)
                for share in (rate, 100 + rate, 100 - rate):
                    if hits(base * share / 100):
                        return f"{show(share)}% of {show(base)}"
            elif not (a_unit == b_unit == MONEY and unit):
                if hits(a * b):
                    return f"{show(a)} × {show(b)}"
                if hits(a / b) or (self.value.step == 1 and a // b == self.target):
                    return f"{show(a)} ÷ {show(b)}"
                if self.precision >= 50 and hits(b / a):
                    return f"{show(b)} ÷ {show(a)}"
        return None

    def multiple(self, operands: Sequence[Operand]) -> str | None:
        """A price times a quantity that was only implied."""
        for number in self.addends(operands):
            count = round(self.target / number)
            if 2 <= count <= (12 if self.precision >= 1000 else 2) and self.hits(count * number):
                return f"{count} × {show(number)}"
        return None

    def combination(self, numbers: Sequence[float], *, signed: bool) -> str | None:
        """Some of the numbers added up, or with `signed`, added and subtracted. The last numbers are tried first."""
        budget = min(self.precision / 8, 3000)
        sums: dict[float, tuple[float, ...]] = {0.0: ()}
        for number in reversed(numbers):
            for total, terms in list(sums.items()):
                for term in (number, -number) if signed else (number,):
                    if terms and self.hits(total + term):
                        return _written((*terms, term), total + term)
                    sums.setdefault(round(total + term, 6), (*terms, term))
            if len(sums) > budget:
                break
        return None

    def products(self, operands: Sequence[Operand]) -> str | None:
        """Two steps: a price times two counts, or a product plus another amount."""
        prices = [number for number, unit in operands if unit == self.value.unit or not unit][-10:]
        counts = list({number for number, unit in operands if unit != MONEY and 1 < number <= 400})[:6]
        terms = [(price * count, f"{show(price)} × {show(count)}") for price in prices for count in counts]
        for product, written in terms:
            for count in counts:
                if self.hits(product * count):
                    return f"{written} × {show(count)}"
            for price in prices:
                if self.hits(product + price) or self.hits(product - price):
                    return f"{written} {'+' if self.hits(product + price) else '−'} {show(price)}"
        if self.precision >= 500:
            for (first, first_written), (second, second_written) in combinations(terms, 2):
                if self.hits(first + second):
                    return f"{first_written} + {second_written}"
        return None

    def aggregate(self, columns: dict[str, list[float]]) -> str | None:
        """A column's sum, mean, median or range."""
        for name, numbers in columns.items():
            if len(numbers) > 1:
                results = {"sum": sum(numbers), "mean": fmean(numbers), "median": median(numbers)}
                results["range"] = max(numbers) - min(numbers)
                for operation, result in results.items():
                    if self.hits(result) or (self.value.unit == MONEY and self.hits(result / 100)):
                        return f"the {operation} of {len(numbers)} values of {name}"
        return None

    def difference(self, first: Sequence[float], second: Sequence[float]) -> str | None:
        """The gap between a number of one set and a number of the other."""
        if len(first) * len(second) > min(self.precision * 2, 5000):
            return None
        for a in first:
            for b in second:
                if self.hits(a - b):
                    return f"{show(max(a, b))} − {show(min(a, b))}"
        return None


def _written(terms: tuple[float, ...], total: float) -> str:
    ordered = sorted((term if total >= 0 else -term for term in terms), reverse=True)
    return " ".join(f"{'+' if term > 0 else '−'} {show(abs(term))}" for term in ordered).removeprefix("+ ")


def columns_of(document: Document) -> dict[str, list[float]]:
    """The numbers of each field over a result's records; also times their counts, and split by each short text."""
    columns: dict[str, list[float]] = {}
    for record in document.records[:_MAX_COLUMN]:
        numbers = list(_numbers(record))
        groups = [field.text for field in record.fields if field.reading.phrase and not field.reading.identities][:4]
        for name, number in numbers:
            columns.setdefault(name, []).append(number)
            for group in groups:
                columns.setdefault(f"{name} where {group}", []).append(number)
            for other_name, count in numbers if len(numbers) <= 5 else ():
                if other_name != name and count.is_integer() and 0 < count <= 1000:
                    columns.setdefault(f"{name} × {other_name}", []).append(number * count)
    return columns


def _numbers(record: Record) -> Iterator[tuple[str, float]]:
    for field in record.fields:
        reading = field.reading
        if reading.is_number and not reading.identities:
            yield field.name or "the result", float(field.value)
        elif len(measures := [value for value in reading.values[:6] if value.unit or value.step < 1]) == 1:
            yield field.name or "the lines", measures[0].numbers[0]
