"""Rates and their 95% intervals. With nothing to count, the answer is None, never 0 or NaN."""

from collections.abc import Iterable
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


def difference(old: Interval, new: Interval) -> Interval:
    """new - old, for independent estimates. From Wilson's intervals this is Newcombe's (1998, method 10)."""
    change = new.estimate - old.estimate
    below = hypot(new.estimate - new.low, old.high - old.estimate)
    above = hypot(new.high - new.estimate, old.estimate - old.low)
    return Interval(change, change - below, change + above)


def rose_beyond_noise(old: Interval | None, new: Interval | None) -> bool:
    """Whether the whole interval of the change is above 0. Between equal rates that happens about once in 40."""
    return old is not None and new is not None and difference(old, new).low > 0
