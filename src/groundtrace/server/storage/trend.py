"""The flagged rate over time, as the page draws it."""

import json
import sqlite3
from collections import Counter, defaultdict
from typing import Any

from groundtrace.reporting.html.rows import DIMENSION
from groundtrace.server.storage import releases, tallies
from groundtrace.server.storage.database import scalar
from groundtrace.server.storage.filters import Filter, Listing
from groundtrace.support.intervals import wilson

STEPS_SECONDS = (60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 86400, 7 * 86400, 28 * 86400)
MOST_POINTS = 60
MOST_LINES = 6

LISTING = Listing(
    "tallies",
    facets=("model",),
    filters=("since", "until"),
    listed=f"dated AND count > 0 AND verdict != '{tallies.NO_CONVERSATION}'",
    weight="sum(count)",
)


def trend(db: sqlite3.Connection, filter: Filter, by: str | None, offset: int, now: float) -> dict[str, Any]:
    """A line for each of the commonest values of the facet `by`, and one, whose value is None, for all the rest.

    `offset` is the reader's time zone, in seconds ahead of UTC, so that a day starts at the reader's midnight.
    """
    where, parameters = LISTING.rows(filter)
    first = scalar(db, f"SELECT min(time) FROM tallies WHERE {where}", *parameters)
    if first is None:
        return {"lines": [], "changes": []}
    until = filter.seconds("until")
    end = max(first + 1, min(now, until) if until else now)
    step = next((step for step in STEPS_SECONDS if (end - first) / step <= MOST_POINTS), STEPS_SECONDS[-1])
    rows = db.execute(
        f"""SELECT (time + {offset}) / {step} * {step} - {offset} AS start, model, dimensions, verdict, sum(count) AS n
            FROM tallies WHERE {where} GROUP BY 1, 2, 3, 4""",
        parameters,
    ).fetchall()
    dimensions = {text: json.loads(text) for text in {row["dimensions"] for row in rows}}

    def value_of(row: sqlite3.Row) -> str:
        name = (by or "").removeprefix(DIMENSION)
        return str(row["model"] if by == "model" else dimensions[row["dimensions"]].get(name, ""))

    sizes: Counter[str] = Counter()
    for row in rows:
        sizes[value_of(row)] += row["n"]
    shown = sorted(value for value, _ in sizes.most_common(MOST_LINES - (len(sizes) > MOST_LINES)))
    lines: dict[str | None, defaultdict[int, Counter[str]]] = {one: defaultdict(Counter) for one in (*shown, None)}
    for row in rows:
        lines.get(value_of(row), lines[None])[row["start"]][row["verdict"]] += row["n"]
    start = min(row["start"] for row in rows)
    seen = {_stream(each) for each in dimensions.values()}
    return {
        "start": start,
        "end": max(end, max(row["start"] for row in rows) + step),
        "step": step,
        "others": len(sizes) - len(shown),
        "lines": [
            {"value": value, **_rate(sum(points.values(), Counter()))}
            | {"points": [{"time": time, **_rate(counts)} for time, counts in sorted(points.items())]}
            for value, points in lines.items()
            if points
        ],
        "changes": [
            {name: change[name] for name in ("started", "agent", "environment", "version", "previous")}
            for change in releases.changes(db, start, end)
            if _stream(dict(change)) in seen
        ],
    }


def _stream(dimensions: dict[str, str]) -> tuple[str, ...]:
    return tuple(dimensions.get(name, "") for name in ("agent", "environment", "version"))


def _rate(verdicts: Counter[str]) -> dict[str, Any]:
    rate = wilson(verdicts["flagged"], verdicts.total())
    assert rate
    counts = {"conversations": verdicts.total(), "flagged": verdicts["flagged"], "unchecked": verdicts["unchecked"]}
    return counts | {"rate": rate.estimate, "low": rate.low, "high": rate.high}
