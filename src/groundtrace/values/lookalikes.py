"""Near-duplicate keys, by plain Levenshtein distance."""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from groundtrace.values.lazy import lazy

T = TypeVar("T")

# With fewer keys or searches, comparing with each key is quicker than building an index.
_INDEX_FROM_KEYS, _INDEX_FROM_SEARCHES = 500, 50


def edit_limit(key: str) -> int:
    """How many edits away another key still looks like this one."""
    return 0 if len(key) < 4 else 1 if len(key) <= 6 else 2 if len(key) < 20 else 3


def differences(asked: str, used: str) -> list[dict[str, Any]]:
    """The characters that differ, with their place in `asked`."""
    return [
        {
            "at": edit.src_start,
            "asked": asked[edit.src_start : edit.src_end],
            "used": used[edit.dest_start : edit.dest_end],
        }
        for edit in Levenshtein.opcodes(asked, used)
        if edit.tag != "equal"
    ]


class NearIndex(Generic[T]):
    """Things by their keys. Trigrams find the candidates, and are indexed once there have been enough searches."""

    def __init__(self, things: Mapping[str, T]) -> None:
        self._things, self._keys, self._searches = things, list(things), 0

    def near(self, key: str) -> list[tuple[T, int]]:
        """The things with another key within the edit limit, closest first."""
        limit = edit_limit(key)
        if not limit:
            return []
        self._searches += 1
        is_worth_an_index = len(self._keys) >= _INDEX_FROM_KEYS and self._searches >= _INDEX_FROM_SEARCHES
        candidates = self._candidates(key, limit) if is_worth_an_index else self._keys
        found = process.extract(key, candidates, scorer=Levenshtein.distance, score_cutoff=limit, limit=None)
        return [(self._things[other], int(distance)) for other, distance, _ in found if distance]

    @lazy
    def _by_trigram(self) -> dict[str, "array[int]"]:
        table: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for place, key in enumerate(self._keys):
            for trigram in set(_trigrams(key)):
                table[trigram].append(place)
        return table

    def _candidates(self, key: str, limit: int) -> list[str]:
        # An edit spoils at most three trigrams, so a look-alike keeps one of any 3 × limit + 1. Take the rarest.
        lists = sorted((self._by_trigram.get(trigram, ()) for trigram in _trigrams(key)), key=len)
        return [self._keys[place] for place in sorted(set().union(*lists[: 3 * limit + 1]))]


def _trigrams(key: str) -> list[str]:
    padded = f"\0\0{key}\0\0"
    return [padded[index : index + 3] for index in range(len(key) + 2)]
