"""Which keys of a column have a near-duplicate, as text or JSON Lines."""

import heapq
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from groundtrace.harness.keys.search import NONE, nearest_keys
from groundtrace.reporting.terminal import Style, counted, printable, table
from groundtrace.support.intervals import percent

KEYS_SCHEMA = 1
# Where most keys have a neighbour, the scheme is at fault and not the keys.
DENSE = 0.5


class Pair(NamedTuple):
    key: str
    nearest: str
    distance: int
    """0 for keys that differ only in case."""


class ColumnReport(NamedTuple):
    path: str
    column: str
    values: int
    keys: int
    pairs: list[Pair]


def examine(
    path: str, column: str, values: Sequence[str], max_edits: int | None, progress: Callable[[int, int], None]
) -> ColumnReport:
    keys = dict.fromkeys(values)
    spelt: dict[str, str] = {}
    twins: dict[str, str] = {}
    for key in keys:
        if (first := spelt.setdefault(key.lower(), key)) != key:
            twins[key] = first
            twins.setdefault(first, key)
    firsts = list(spelt.values())
    nearest, distances = nearest_keys(list(spelt), max_edits, progress)
    pairs = [Pair(key, twin, 0) for key, twin in twins.items()] + [
        Pair(key, firsts[other], distance)
        for key, other, distance in zip(firsts, nearest, distances, strict=True)
        if other != NONE and key not in twins
    ]
    return ColumnReport(path, column, len(values), len(keys), pairs)


def as_lines(report: ColumnReport) -> Iterator[str]:
    place = {"schema": KEYS_SCHEMA, "path": report.path, "column": report.column}
    return (json.dumps(place | pair._asdict()) + "\n" for pair in report.pairs)


def as_text(report: ColumnReport, shown: int, style: Style) -> str:
    found, share = len(report.pairs), len(report.pairs) / report.keys
    headline = f"{found:,} of {counted(report.keys, 'key')} ({percent(share)}) have a near-duplicate"
    lines = [f"{style.paint(printable(f'{report.path} › {report.column}'), 'strong')}: {headline}"]
    for distance, count in sorted(Counter(pair.distance for pair in report.pairs).items()):
        how = f"{counted(distance, 'edit')} away" if distance else "the same but for case"
        lines.append(f"  {how}: {counted(count, 'key')}")
    if repeats := report.values - report.keys:
        lines.append(f"  not counted: {counted(repeats, 'exact repeat')}")
    if rows := _closest(report.pairs, shown):
        lines += ["", *(f"  {line}" for line in table(("key", "nearest", "edits"), rows, style))]
        if found > len({key for row in rows for key in row[:2]}):
            lines.append("  --output jsonl lists them all.")
    if share > DENSE and found > shown:
        lines += ["", "  Most of these keys are a slip away from another. Look them up by exact match, return no"]
        lines += ["  near matches for a key that is missing, or give them longer random parts."]
    return "\n".join(lines) + "\n"


def _closest(pairs: list[Pair], shown: int) -> list[list[str]]:
    """Two keys that are each other's nearest make one row."""
    rows: dict[frozenset[str], list[str]] = {}
    for pair in heapq.nsmallest(2 * shown, pairs, key=lambda pair: pair.distance):
        rows.setdefault(frozenset((pair.key, pair.nearest)), [pair.key, pair.nearest, str(pair.distance)])
    return list(rows.values())[:shown]
