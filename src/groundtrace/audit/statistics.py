"""Rates, agreement and their 95% intervals. With nothing to count, the answer is None, never 0 or NaN."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import fsum, hypot, sqrt

from msgspec import Struct

Z_95 = 1.959963984540054


class Interval(Struct, frozen=True):
    estimate: float
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def as_percent(self) -> str:
        """Such as `40% (17%–69%)`."""
        return f"{percent(self.estimate)} ({percent(self.low)}–{percent(self.high)})"

    def as_decimal(self) -> str:
        """Such as `0.40 (0.17–0.69)`."""
        return f"{self.estimate:.2f} ({self.low:.2f}{' to ' if self.low < 0 else '–'}{self.high:.2f})"


def percent(share: float) -> str:
    """A share with enough digits that only none shows as 0%, and only all as 100%."""
    if share in (0, 1) or 0.0995 <= share < 0.99:
        return f"{share:.0%}"
    if share < 0.001:
        return "<0.1%"
    return ">99.9%" if share > 0.999 else f"{share:.1%}"


def wilson(successes: float, total: float) -> Interval | None:
    """A proportion with Wilson's interval, which stays honest at 0 of n and n of n."""
    if not 0 <= successes <= total:
        raise ValueError(f"{successes} successes cannot come from {total} trials")
    return _wilson(successes / total, total) if total else None


def _wilson(share: float, total: float) -> Interval:
    pull = Z_95**2 / total
    centre = (share + pull / 2) / (1 + pull)
    reach = Z_95 * sqrt((share * (1 - share) + pull / 4) / total) / (1 + pull)
    return Interval(share, centre - reach if share > 0 else 0.0, centre + reach if share < 1 else 1.0)


def weighted_mean(observations: Iterable[tuple[float, float]]) -> Interval | None:
    """The mean of (value from 0 to 1, weight) pairs, with Wilson's interval at Kish's effective sample size.

    Values between 0 and 1 vary less than a coin with the same mean, so for those the interval errs on the wide side.
    """
    pairs = list(observations)
    if not pairs:
        return None
    total = fsum(weight for _, weight in pairs)
    share = fsum(value * weight for value, weight in pairs) / total
    return _wilson(share, total**2 / fsum(weight**2 for _, weight in pairs))


def weighted_sum(terms: Iterable[tuple[Interval, float]]) -> Interval:
    """The sum of independent estimates, each times its weight. The limits combine by MOVER (Zou and Donner, 2008)."""
    pairs = list(terms)
    total = fsum(term.estimate * weight for term, weight in pairs)
    below = hypot(*((term.estimate - term.low) * weight for term, weight in pairs))
    above = hypot(*((term.high - term.estimate) * weight for term, weight in pairs))
    return Interval(total, max(total - below, 0.0), total + above)


def share_of_both(part: Interval, rest: Interval) -> Interval | None:
    """part / (part + rest), for two independent estimates, by MOVER for a ratio (Donner and Zou, 2012)."""
    if part.estimate + rest.estimate == 0:
        return None
    return Interval(
        part.estimate / (part.estimate + rest.estimate), _lowest_share(part, rest), 1 - _lowest_share(rest, part)
    )


def _lowest_share(part: Interval, rest: Interval) -> float:
    product = part.estimate * rest.estimate
    least = part.low * (2 * part.estimate - part.low)
    most = rest.high * (2 * rest.estimate - rest.high)
    return least / (least + product + sqrt(max(product**2 - least * most, 0))) if least > 0 else 0.0


def cohen_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> Interval | None:
    """Two labellers' agreement beyond chance. None when both gave one label throughout, for chance explains that.

    The interval is that of the observed agreement, with the agreement by chance taken as known.
    """
    first, second = Counter(label for label, _ in pairs), Counter(label for _, label in pairs)
    if len(first | second) < 2:
        return None
    chance = sum(count * second[label] for label, count in first.items()) / len(pairs) ** 2
    agreed = _wilson(sum(one == other for one, other in pairs) / len(pairs), len(pairs))
    return Interval(
        *(max((share - chance) / (1 - chance), -1.0) for share in (agreed.estimate, agreed.low, agreed.high))
    )
