"""The cycle collector's pace, in the processes that are groundtrace's own."""

import gc

# A check makes thousands of linked objects that die together at its end. At the default of 700, the collector walks
# them several times while they are alive.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
