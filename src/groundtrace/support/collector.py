"""The cycle collector's pace."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

# A check makes thousands of linked objects that die together at its end. At the default of 700, the collector walks
# them several times while they are alive.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
# What outlives a young collection would otherwise lie for millions of allocations.
_COLLECTIONS_BETWEEN_OLDER_ONES = 2
_LARGE_TEXT = 20_000


def collect_seldom() -> None:
    """For the processes that are groundtrace's own."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_OLDER_ONES, _COLLECTIONS_BETWEEN_OLDER_ONES)


def collector_paused_for(text: str) -> AbstractContextManager[None]:
    """A large text makes very many objects that live on, which the collector would visit again and again."""
    return _paused() if len(text) > _LARGE_TEXT else nullcontext()


@contextmanager
def _paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
