"""Each key's nearest other key, by Levenshtein distance, without comparing every pair.

Two strings within k edits have one of any k + 1 segments in common, at nearly the same place (Li et al., "Pass-Join",
2011). Keys that share a segment are compared; where too many do, the segment is cut out and the same step repeats.
One edit is searched before two, and a key leaves the search at its first neighbour. So sparse keys are quick because
few share a segment, and dense ones, which have thousands of neighbours each, because they leave early.
Most of the pairs that remain are told apart by two machine words each, without reading the keys.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from groundtrace.values.lookalikes import edit_limit

Array = NDArray[Any]
NONE = -1
# Comparing a listed pair costs this many times as much as comparing a pair in a block.
LISTED_COST = 10
FEW_PAIRS = 400
BLOCK_PAIRS = 100_000
BLOCK_SIDE = 2000
LISTED_PAIRS = 500_000
ENTROPY_SAMPLE = 2000
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Group(NamedTuple):
    """Keys of one length: their numbers, and the characters that are still to be told apart."""

    ids: Array
    characters: Array

    @property
    def width(self) -> int:
        return int(self.characters.shape[1])

    def rows(self, chosen: Array) -> "Group":
        return Group(self.ids[chosen], self.characters[chosen])

    def without(self, start: int, end: int) -> "Group":
        return Group(self.ids, np.hstack([self.characters[:, :start], self.characters[:, end:]]))

    def hashes(self, start: int, end: int) -> Array:
        hashed = np.zeros(len(self.ids), np.uint64)
        for column in range(start, end):
            hashed = (hashed + self.characters[:, column]) * HASH_FACTOR
        return hashed

    def parities(self, run: int) -> Array:
        """A bit flipped for each `run` adjacent characters. An edit flips at most `2 * run` of them."""
        bits = np.zeros(len(self.ids), np.uint64)
        for start in range(self.width - run + 1):
            bits ^= np.uint64(1) << (self.hashes(start, start + run) >> np.uint64(58))
        return bits


def nearest_keys(
    keys: Sequence[str], max_edits: int | None = None, progress: Callable[[int, int], None] = lambda done, total: None
) -> tuple[list[int], list[int]]:
    """For each of the distinct `keys`: the number of a nearest key within its edit limit, or -1, and the distance."""
    groups = _by_length(keys)
    limits = {length: edit_limit("x" * length) if max_edits is None else max_edits for length in groups}
    steps = [
        (edits, length, other)
        for edits in range(1, max(limits.values(), default=0) + 1)
        for length in groups
        for other in sorted(range(length - edits, length + edits + 1), key=lambda other: abs(other - length))
        if edits <= limits[length] and other in groups
    ]
    search = _Search(keys, groups.values())
    done, total = 0, sum(edits**2 * len(groups[length].ids) for edits, length, _ in steps)
    for edits, length, other in steps:
        search.join(groups[length], groups[other], edits)
        done += edits**2 * len(groups[length].ids)
        progress(done, total)
    return search.nearest.tolist(), search.distance.tolist()


class _Search:
    def __init__(self, keys: Sequence[str], groups: Iterable[Group]) -> None:
        self._keys = np.array(keys, dtype=object)
        self.nearest = np.full(len(keys), NONE)
        self.distance = np.zeros(len(keys), np.int8)
        self._letters, self._digraphs = np.zeros((2, len(keys)), np.uint64)
        for group in groups:
            self._letters[group.ids], self._digraphs[group.ids] = group.parities(1), group.parities(2)

    def join(self, asked: Group, known: Group, edits: int) -> None:
        """Give each key of `asked` that has no neighbour yet one from `known`, if any is within `edits`."""
        asked = self._open(asked)
        if not len(asked.ids):
            return
        asked, known = _without_common_ends(asked, known)
        pairs, keys = len(asked.ids) * len(known.ids), len(asked.ids) + len(known.ids)
        if known.width <= edits or pairs <= edits * (FEW_PAIRS * 100 + FEW_PAIRS * keys):
            self._compare_blocks(asked.ids, known.ids, edits)
            return
        for segment, (start, end) in enumerate(_segments(known, edits + 1)):
            hashes = known.hashes(start, end)
            order = np.argsort(hashes)
            buckets, firsts, sizes = np.unique(hashes[order], return_index=True, return_counts=True)
            for shift in _shifts(segment, edits, asked.width - known.width):
                asked = self._open(asked)
                if not len(asked.ids) or start + shift < 0 or end + shift > asked.width:
                    continue
                wanted = asked.hashes(start + shift, end + shift)
                rows = np.argsort(wanted)
                bucket = np.minimum(np.searchsorted(buckets, wanted[rows]), len(buckets) - 1)
                shared = buckets[bucket] == wanted[rows]
                rows, bucket = rows[shared], bucket[shared]
                crowded = sizes[bucket] * np.bincount(bucket, minlength=len(buckets))[bucket] > FEW_PAIRS
                few = bucket[~crowded]
                self._compare_pairs(asked.ids[rows[~crowded]], known.ids[order], firsts[few], sizes[few], edits)
                for number, members in _runs(bucket[crowded], rows[crowded]):
                    others = order[firsts[number] : firsts[number] + sizes[number]]
                    if len(members) * len(others) <= FEW_PAIRS * 100 * edits:
                        self._compare_blocks(asked.ids[members], known.ids[others], edits)
                    else:
                        rest = asked.rows(members).without(start + shift, end + shift)
                        self.join(rest, known.rows(others).without(start, end), edits)

    def _open(self, group: Group) -> Group:
        unsettled = self.nearest[group.ids] == NONE
        return group if unsettled.all() else group.rows(unsettled)

    def _compare_blocks(self, asked: Array, known: Array, edits: int) -> None:
        for start in range(0, len(known), BLOCK_SIDE):
            others = known[start : start + BLOCK_SIDE]
            asked = asked[self.nearest[asked] == NONE]
            height = BLOCK_PAIRS // len(others)
            for top in range(0, len(asked), height):
                ids = asked[top : top + height]
                possible = np.bitwise_count(self._letters[ids, None] ^ self._letters[others]) <= 2 * edits
                possible &= np.bitwise_count(self._digraphs[ids, None] ^ self._digraphs[others]) <= 4 * edits
                if np.count_nonzero(possible) * LISTED_COST < possible.size:
                    rows, columns = np.divmod(np.flatnonzero(possible), len(others))
                    self._verify(ids[rows], others[columns], edits)
                    continue
                texts = self._keys[ids].tolist(), self._keys[others].tolist()
                close = cdist(*texts, scorer=Levenshtein.distance, score_cutoff=edits, dtype=np.uint8) == edits
                if close.any():
                    found = close.any(axis=1)
                    self._settle(ids[found], others[close[found].argmax(axis=1)], edits)

    def _compare_pairs(self, asked: Array, known: Array, firsts: Array, sizes: Array, edits: int) -> None:
        """Compare each of `asked` with its own run of `known`."""
        cuts = np.searchsorted(np.cumsum(sizes), np.arange(LISTED_PAIRS, sizes.sum(), LISTED_PAIRS))
        for ids, first, size in zip(*(np.split(array, cuts) for array in (asked, firsts, sizes)), strict=True):
            left = np.repeat(ids, size)
            right = known[np.repeat(first - np.cumsum(size) + size, size) + np.arange(len(left))]
            possible = np.bitwise_count(self._digraphs[left] ^ self._digraphs[right]) <= 4 * edits
            left, right = left[possible], right[possible]
            possible = np.bitwise_count(self._letters[left] ^ self._letters[right]) <= 2 * edits
            self._verify(left[possible], right[possible], edits)

    def _verify(self, left: Array, right: Array, edits: int) -> None:
        left, right = left[left != right], right[left != right]
        if len(left):
            texts = self._keys[left].tolist(), self._keys[right].tolist()
            close = cpdist(*texts, scorer=Levenshtein.distance, score_cutoff=edits, dtype=np.uint8) == edits
            self._settle(left[close], right[close], edits)

    def _settle(self, ids: Array, neighbours: Array, edits: int) -> None:
        self.nearest[ids], self.distance[ids] = neighbours, edits


def _by_length(keys: Sequence[str]) -> dict[int, Group]:
    numbers: defaultdict[int, list[int]] = defaultdict(list)
    for number, key in enumerate(keys):
        numbers[len(key)].append(number)
    groups = {}
    for length, ids in sorted(numbers.items()):
        text = "".join([keys[number] for number in ids])
        encoding, kind = ("ascii", np.uint8) if text.isascii() else ("utf-32-le", np.uint32)
        characters = np.frombuffer(text.encode(encoding, "surrogatepass"), kind).reshape(len(ids), length)
        groups[length] = Group(np.array(ids), characters)
    return groups


def _without_common_ends(asked: Group, known: Group) -> tuple[Group, Group]:
    """What every key starts or ends with adds nothing to a distance."""

    def is_common(column: int) -> bool:
        character = known.characters[0, column]
        return bool(
            (known.characters[:, column] == character).all() and (asked.characters[:, column] == character).all()
        )

    width, start, tail = min(asked.width, known.width), 0, 0
    while start < width and is_common(start):
        start += 1
    while start + tail < width and is_common(-1 - tail):
        tail += 1
    return (
        Group(asked.ids, asked.characters[:, start : asked.width - tail]),
        Group(known.ids, known.characters[:, start : known.width - tail]),
    )


def _segments(group: Group, count: int) -> list[tuple[int, int]]:
    """Cuts that share out the columns' variety, so that no segment is the same in most keys."""
    sample = group.characters[:: max(len(group.ids) // ENTROPY_SAMPLE, 1)]
    agreement = np.mean(
        [(sample == np.roll(sample, step, 0)).mean(0) for step in (len(sample) // 2, len(sample) // 3)], 0
    )
    variety = np.cumsum(0.01 - np.log(np.maximum(agreement, 0.02)))
    cuts = [0]
    for part in range(1, count):
        best = int(np.abs(variety - variety[-1] * part / count).argmin()) + 1
        cuts.append(min(max(best, cuts[-1] + 1), group.width - (count - part)))
    return list(zip(cuts, [*cuts[1:], group.width], strict=True))


def _shifts(segment: int, edits: int, longer_by: int) -> list[int]:
    """How far a segment may have moved: some segment n has at most n edits before it, and the others after it."""
    after = edits - segment
    return sorted(range(max(-segment, longer_by - after), min(segment, longer_by + after) + 1), key=abs)


def _runs(labels: Array, values: Array) -> Iterator[tuple[int, Array]]:
    """The values under each label. Equal labels are adjacent."""
    if len(labels):
        cuts = np.flatnonzero(np.diff(labels)) + 1
        yield from zip(labels[np.r_[0, cuts]].tolist(), np.split(values, cuts), strict=True)
