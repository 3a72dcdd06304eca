"""How a figure follows from others.

Among 200 numbers nearly any amount is the sum of some two. So the search widens step by step, from the figure's own
sentence outwards, and counts how many of its candidates lie near the figure. That gives the chance of a match by
accident: $1,252.16 can face many candidates, and 12 only a few.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from msgspec import Struct

from groundtrace.binding import candidates as make
from groundtrace.binding.candidates import Candidate, Operand
from groundtrace.binding.columns import Columns, TimedColumns
from groundtrace.binding.model import Working
from groundtrace.values.units import DIMENSION, MONEY, PERCENT
from groundtrace.values.value import Value

TELLING, TOLERABLE = 0.05, 0.25
"""Up to the first chance a match is support. Beyond the second the search does not go."""
_SLIGHT = 0.1
_MOST_CANDIDATES = 4000
# Even a rough figure can be told from this many others.
_FEW = 6
_MANY = 12


class Operands(Struct, frozen=True):
    """What a figure may follow from, nearest first."""

    sentence: list[Operand]
    before: list[Operand]
    """The reply's figures up to this one, in order."""
    after: list[Operand]
    counts: list[float]
    """Quantities that the reply, the user or a record gives."""
    named: list[Operand]
    """The figures of the records in scope, and of the fields that the sentence names."""
    given: list[Operand]
    """The user's figures, those of the agent's last replies, and the latest results'."""
    columns: Sequence[Columns | TimedColumns]
    """Those of the records in scope, then of each recent result."""
    bare: list[float]
    """The nearest figures whose fields name no unit."""
    factors: list[float]
    """Those that the prompt or the sentence's words give."""


class Search(Struct):
    working: Working | None = None
    is_cut_short: bool = False
    """Whether there were more ways to get the figure than could be told from chance."""
    is_within_reach: bool = False
    """Whether one of those, of a single step, does give it. That is no support, but it rules out an accusation."""


def derive(value: Value, operands: Operands, *, is_rough: bool = False) -> Search:
    target = value.numbers[0]
    if not 0 < target < make.LARGEST:
        return Search()
    step = max(value.step, target / 25) if is_rough else value.step
    low, high = target - step / 2 - 1e-6, target + (step if step < 1 else step / 2) + 1e-6
    search, seen, room = Search(), set[int](), target / step
    least, most, crowded = target / 2, target * 1.5, max(TOLERABLE * room, _FEW)
    for number, (steps, tier) in enumerate(_tiers(value.unit, operands)):
        widened, hits, candidates = set(seen), [], islice(tier, _MOST_CANDIDATES)
        for one in candidates:
            if least <= one[0] <= most:
                widened.add(round(one[0] / step))
                if low <= one[0] <= high:
                    hits.append(one)
                if number and len(widened) > crowded:
                    search.is_cut_short = True
                    if steps == 1 and not search.is_within_reach:
                        search.is_within_reach = any(
                            abs(other[0] - target) < step / 4 for other in chain(hits, candidates)
                        )
                    break
        else:
            seen = widened
            if hits:
                best = min(hits, key=lambda one: round(abs(one[0] - target) / step, 1))
                is_telling = len(seen) <= TELLING * room or not number
                return Search(Working(make.written(best), is_telling, is_far_fetched=steps > 1 and not is_telling))
    if working := _by_longer_ways(value, operands, (low, high), step):
        return Search(working)
    # Other ways of three steps are not searched. With many figures to hand, they could give any of so few digits.
    pool = {*operands.before[-24:], *operands.named, *operands.given}
    search.is_cut_short = search.is_cut_short or (room < 10_000 and len(pool) > _MANY)
    return search


def _by_longer_ways(value: Value, operands: Operands, bounds: tuple[float, float], step: float) -> Working | None:
    """A match here is no support. It only keeps a figure from being accused, and only if few others come near."""
    if value.unit == PERCENT or DIMENSION.get(value.unit) == "time":
        return None
    target = value.numbers[0]
    pool = dict.fromkeys([*operands.sentence[:3], *operands.before[-2:], *operands.named[:6], *operands.given])
    nearest = [one for one in pool if one[0]]
    ways = [
        (one for group in operands.columns[:3] for one in make.row_ratios(group.whole)),
        make.by_factors([number for number, _ in nearest[:_FEW]], operands.factors),
        make.loose_pairs(nearest[: 2 * _MANY], value.unit),
        make.products(nearest[:_MANY], operands.counts[:2]),
    ]
    if value.unit in ("", MONEY):
        sums = [abs(sum(numbers)) for one in operands.columns[:2] for numbers in one.whole.values()]
        ways.insert(0, make.from_minor_units([*operands.bare[:_MANY], *sums[:_FEW]]))
    for way in ways:
        near = [one for one in way if target / 2 <= one[0] <= target * 1.5]
        hit = next((one for one in near if bounds[0] <= one[0] <= bounds[1]), None)
        if hit and len({round(one[0] / step) for one in near}) <= _SLIGHT * target / step:
            return Working(make.written(hit), is_telling=False, is_far_fetched=True)
    return None


def _tiers(unit: str, operands: Operands) -> Iterator[tuple[int, Iterable[Candidate]]]:
    """Ways to get a figure, the likeliest first, each with 1 for one plain step on near figures, else 2."""

    def alike(some: Iterable[Operand]) -> list[float]:
        return [
            number
            for number, own in some
            if number and (own == unit or not unit or (not own and not make.is_a_count(number, unit)))
        ]

    def same(some: list[Operand]) -> list[float]:
        return [number for number, own in some if own == unit] or alike(some)

    before, after, counts = same(operands.before), same(operands.after), operands.counts
    own = list(dict.fromkeys([*operands.sentence[:6], *operands.before[-2:]]))
    yield 1, chain(make.endings(before), make.pairs(own, unit), make.endings(after[::-1]), _complements(own, unit))
    if unit == PERCENT:
        yield from ((1 if at < 2 else 2, tier) for at, tier in enumerate(_percent_tiers(operands, own)))
        return
    columns = [column for one in operands.columns for column in one.whole.items()]
    yield 1, (one for name, numbers in columns for one in make.aggregates(name, numbers))
    if unit not in ("", MONEY):
        # A column need not say its unit: bytes for gigabytes, seconds for hours.
        sums = [one for name, numbers in columns for one in islice(make.aggregates(name, numbers), 2)]
        scales = (60, 3600, 1000) if DIMENSION[unit] == "time" else (1e3, 1e6, 1e9, 2**10, 2**20, 2**30)
        yield 2, ((total / scale, f"{form}, in {unit}", ()) for total, form, _ in sums for scale in scales)
        yield 1, make.conversions([*operands.bare, *(total for total, _, _ in sums[::2])], unit)
    close = list(dict.fromkeys([*own, *operands.before[-8:], *operands.after[:4]]))
    yield 1, chain(make.pairs(close, unit), make.multiples(alike(close), counts), make.means(before[-12:]))
    yield 2, chain(make.runs(before[-24:]), make.runs(after[:12]))
    parts = (column for group in operands.columns for column in group.parts.items())
    yield 1, (one for name, numbers in parts for one in make.aggregates(name, numbers))
    named = list(dict.fromkeys([*own, *operands.named]))
    yield 1, ((a + b, "{} + {}", (a, b)) for a, b in pairwise(alike(operands.named[:8])))
    yield (
        2,
        chain(make.pairs(named, unit), make.multiples(alike(operands.named), counts), make.shares(operands.named[:6])),
    )
    pool = list(dict.fromkeys([*close, *operands.named[:8], *operands.given]))
    nearest = list(dict.fromkeys([*same(own), *before[::-1], *after, *alike(operands.named), *alike(operands.given)]))
    # In "$65, with four barriers" the sentence gives the count.
    told = [number for number, own in operands.sentence if not own and number in counts]
    yield 1, make.scaled_sums(nearest[:4], told[:1])
    yield 2, make.scaled_sums(nearest[:4], counts[:3])
    yield 1 if not unit else 2, make.subsets(nearest[:5], signed=True)
    yield 2, chain(make.pairs(pool, unit), make.multiples(alike(pool), [*counts, 2, 3]))
    yield 1, make.gaps(nearest[:12], nearest[:12])
    yield 2, make.weighted_sums(nearest[:4], counts[:3])
    yield 2, make.at_a_rate([number for number, _ in pool if number][:6])
    short = (list(map(abs, numbers)) for _, numbers in columns if len(numbers) <= 10)
    yield 2, (one for numbers in short for one in make.subsets(numbers, signed=False))
    yield 2, (one for _, numbers in columns if len(numbers) <= 200 for one in make.gaps(nearest[:4], numbers))
    yield 2, (one for _, numbers in columns if len(numbers) <= 60 for one in make.gaps(numbers, numbers))
    yield 2, chain(make.scaled_sums(nearest[:8], counts[:4]), make.weighted_sums(nearest[:7], counts[:3]))
    yield 2, make.subsets(nearest[:12], signed=False)
    yield 2, make.subsets(nearest[:8], signed=True)


def _complements(operands: list[Operand], unit: str) -> Iterator[Candidate]:
    return ((100 - number, "100 − {}", (number,)) for number, own in operands if own == unit == PERCENT)


def _percent_tiers(operands: Operands, own: list[Operand]) -> Iterator[Iterable[Candidate]]:
    """A share or a growth rate: of figures in the sentence or row first, then within a column."""
    parts = [number for number, unit in (*operands.sentence, *operands.named) if unit != PERCENT]
    columns = [
        (name, numbers) for one in operands.columns[:3] for name, numbers in one.whole.items() if len(numbers) > 1
    ]
    totals = [(numbers, sum(numbers)) for _, numbers in columns]
    yield (
        (100 * part / total, "{} ÷ {}", (part, total))
        for numbers, total in totals
        if total
        for part in parts
        if part in numbers
    )
    yield make.pairs(list(dict.fromkeys([*own, *operands.named[:8]])), PERCENT)
    yield make.pairs(list(dict.fromkeys([*own, *operands.before[-8:], *operands.after[:4]])), PERCENT)
    yield (
        (100 * abs(part / total), "{} ÷ {}", (part, total)) for numbers, total in totals if total for part in numbers
    )
    ends = [(numbers[0], numbers[-1]) for _, numbers in columns] + [(a[1], b[1]) for a, b in pairwise(totals)]
    yield (one for a, b in ends if a > 0 and b > 0 for one in make.ratios(a, b))
    yield (
        (100 * some / len(numbers), "{} ÷ {}", (some, len(numbers)))
        for numbers, _ in totals
        for some in range(1, len(numbers) + 1)
    )
    yield make.pairs(list(dict.fromkeys([*own, *operands.before[-16:], *operands.given])), PERCENT)
    steps = (pair for _, numbers in columns for pair in pairwise(numbers))
    yield (one for a, b in steps if a > 0 and b > 0 for one in make.ratios(a, b))
