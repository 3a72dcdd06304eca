"""Chooses rows, counts them by each value that they could be chosen by, and cuts them into pages."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from groundtrace.reporting.html.rows import DIMENSION
from groundtrace.server.storage.database import scalar, storable

CONDITIONS = {name: f"{name} = ?" for name in ("severity", "rule", "tool", "model", "label")} | {
    "conversation": "name = ?",
    "reason": "? IN (SELECT value FROM json_each(reason))",
    "q": "NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(words, value))",
    "min_lookalikes": "lookalikes >= ?",
    "max_distance": "distance <= ?",
    "since": "time >= ?",
    "until": "time < ?",
}
HAS_DIMENSION = "coalesce(json_extract(dimensions, ?), '') = ?"


@dataclass(frozen=True)
class Filter:
    values: dict[str, Any]
    """By the names in `CONDITIONS`."""
    dimensions: dict[str, str] = field(default_factory=dict)
    """An empty value asks for rows that lack the dimension."""

    def where(self, names: Collection[str]) -> tuple[str, list[Any]]:
        """The condition for a table that has the columns behind `names`. The other values do not apply to it."""
        given = [name for name in CONDITIONS if name in self.values and name in names]
        conditions = [*(CONDITIONS[name] for name in given), *[HAS_DIMENSION] * len(self.dimensions)]
        pairs = [part for name, value in self.dimensions.items() for part in (f'$."{name}"', storable(value))]
        return " AND ".join(conditions) or "1", [*map(self._value, given), *pairs]

    def seconds(self, name: str) -> float | None:
        time: datetime | None = self.values.get(name)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None

    def _value(self, name: str) -> Any:
        value = self.values[name]
        if isinstance(value, datetime):
            return self.seconds(name)
        if name == "q":
            return json.dumps(storable(value).casefold().split())
        return storable(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Listing:
    """The rows of a table that are `listed`, with what they can be counted and filtered by besides dimensions."""

    table: str
    facets: Sequence[str]
    filters: Sequence[str]
    listed: str = "1"
    weight: str = "count(*)"

    def rows(self, filter: Filter) -> tuple[str, list[Any]]:
        where, parameters = filter.where([*self.facets, *self.filters])
        return f"{self.listed} AND {where}", parameters

    def counts(self, db: sqlite3.Connection, filter: Filter) -> dict[str, Any]:
        """Each facet is counted under every filter but its own, so that its other values stay on offer."""
        where, parameters = Filter(filter.values).where(self.filters)
        columns = ", ".join((*self.facets, "dimensions"))
        query = f"SELECT {columns}, {self.weight} AS n FROM {self.table} WHERE {self.listed} AND {where}"
        groups = [(self._values(row), row["n"]) for row in db.execute(f"{query} GROUP BY {columns}", parameters)]
        wanted = {name: filter.values[name] for name in self.facets if name in filter.values}
        wanted |= {DIMENSION + name: value for name, value in filter.dimensions.items()}
        names = [
            *self.facets,
            *sorted({name for values, _ in groups for name in values}.union(wanted) - {*self.facets}),
        ]
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        total = 0
        for values, count in groups:
            missed = {name for name, value in wanted.items() if value not in values.get(name, [""])}
            total += 0 if missed else count
            for name in names:
                if missed <= {name}:
                    counts[name].update(dict.fromkeys(values.get(name, [""]), count))
        shown = {name: [{"value": value, "count": n} for value, n in counts[name].most_common()] for name in names}
        return {"total": total, "counts": shown}

    def _values(self, row: sqlite3.Row) -> dict[str, list[str]]:
        own = {name: json.loads(row[name]) if name == "reason" else [row[name]] for name in self.facets}
        return own | {DIMENSION + name: [value] for name, value in json.loads(row["dimensions"]).items()}

    def page(
        self, db: sqlite3.Connection, filter: Filter, limit: int, cursor: int | None
    ) -> tuple[list[sqlite3.Row], int | None]:
        """Newest first, and the next page's cursor. That is a row's number, so new rows never shift a page."""
        where, parameters = self.rows(filter)
        if cursor is not None:
            where, parameters = f"{where} AND number < ?", [*parameters, cursor]
        # Walking back from the newest stops at a page's worth; the counts' index would sort every match first.
        query = f"SELECT * FROM {self.table} NOT INDEXED WHERE {where} ORDER BY number DESC LIMIT ?"
        rows = db.execute(query, (*parameters, limit + 1)).fetchall()
        return rows[:limit], rows[limit - 1]["number"] if len(rows) > limit else None

    def place(
        self, db: sqlite3.Connection, filter: Filter, limit: int, cursor: int | None, around: str | None
    ) -> dict[str, Any]:
        """Where the page at `cursor` stands, or else the page that holds the row whose id is `around`."""
        where, parameters = self.rows(filter)
        newer = f"FROM {self.table} NOT INDEXED WHERE {where} AND number >= ?"

        def rank(number: int | None) -> int:
            return 0 if number is None else int(scalar(db, f"SELECT count(*) {newer}", *parameters, number))

        def back(number: int | None, steps: int) -> int | None:
            query = f"SELECT number {newer} ORDER BY number LIMIT 1 OFFSET ?"
            found: int | None = scalar(db, query, *parameters, number, steps)
            return found

        if around is not None:
            number = scalar(db, f"SELECT number FROM {self.table} WHERE id = ? AND {where}", around, *parameters)
            cursor = number and back(number, (rank(number) - 1) % limit + 1)
        return {"cursor": cursor, "before": rank(cursor), "previous": cursor and back(cursor, limit)}
