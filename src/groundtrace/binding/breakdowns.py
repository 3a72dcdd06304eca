"""A figure that is given first, and broken into its parts afterwards."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from groundtrace.binding import candidates as make
from groundtrace.binding.model import Mention, Working
from groundtrace.claims import Claim
from groundtrace.values.value import Value

_PARTS = 12


def from_its_parts(
    total: Value,
    later: Sequence[tuple[Claim[Any], Mention]],
    stands_without_it: Callable[[Claim[Any], Value], bool],
) -> Working | None:
    """Each part must follow from something other than the total, or a wrong total would vouch for itself."""
    target = total.numbers[0]
    parts = [pair for pair in later if pair[1].value.unit == total.unit and 0 < pair[1].value.numbers[0] < target]
    numbers = [mention.value.numbers[0] for _, mention in parts[:_PARTS]]
    for found in chain(make.runs(numbers), make.subsets(numbers[:6], signed=False)):
        if abs(found[0] - target) <= total.step / 2:
            used = (parts[numbers.index(term)] for term in found[2])
            is_sound = all(mention.fields or stands_without_it(claim, mention.value) for claim, mention in used)
            return Working(make.written(found), is_telling=False) if is_sound else None
    return None
