"""Near-duplicate keys, by plain Levenshtein distance."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

# Below this many keys, comparing with each is quicker than keeping an index.
_INDEX_FROM = 500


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


class NearIndex:
    """A growing set of keys. Trigrams find the candidates, and are indexed only once a search needs them."""

    def __init__(self) -> None:
        self._keys: dict[str, None] = {}
        self._waiting: list[str] = []
        self._by_trigram: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, key: str) -> None:
        if key not in self._keys:
            self._keys[key] = None
            self._waiting.append(key)

    def near(self, key: str) -> list[tuple[str, int]]:
        """The other keys within the edit limit, closest first."""
        limit = edit_limit(key)
        if not limit or not self._keys:
            return []
        candidates = list(self._candidates(key, limit))
        found = process.extract(key, candidates, scorer=Levenshtein.distance, score_cutoff=limit, limit=None)
        return [(other, int(distance)) for other, distance, _ in found if distance]

    def _candidates(self, key: str, limit: int) -> Iterable[str]:
        if len(self._keys) < _INDEX_FROM:
            return self._keys
        for waiting in self._waiting:
            for trigram in set(_trigrams(waiting)):
                self._by_trigram[trigram].append(waiting)
        self._waiting.clear()
        # An edit spoils at most three trigrams, so a look-alike keeps one of any 3 × limit + 1. Take the rarest.
        lists = sorted((self._by_trigram.get(trigram, []) for trigram in _trigrams(key)), key=len)
        return dict.fromkeys(other for keys in lists[: 3 * limit + 1] for other in keys)


def _trigrams(key: str) -> list[str]:
    padded = f"\0\0{key}\0\0"
    return [padded[index : index + 3] for index in range(len(key) + 2)]
