"""Estimates over strata, and agreement, with their 95% intervals."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import fsum, hypot, sqrt

from groundtrace.support.intervals import Interval, wilson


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
    agreed = wilson(sum(one == other for one, other in pairs), len(pairs))
    assert agreed
    return Interval(
        *(max((share - chance) / (1 - chance), -1.0) for share in (agreed.estimate, agreed.low, agreed.high))
    )
