"""The cycle collector's pace, in the processes that are groundtrace's own."""

import gc

# A check makes thousands of linked objects that die together at its end. At the default of 700, the collector walks
# them several times while they are alive.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
# What outlives a young collection would otherwise lie for millions of allocations.
_COLLECTIONS_BETWEEN_OLDER_ONES = 2


def collect_seldom() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_OLDER_ONES, _COLLECTIONS_BETWEEN_OLDER_ONES)
