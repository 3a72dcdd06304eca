"""Reads findings and their counts back, and stores labels."""

import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from groundtrace.audit.labels import Answer, Label, encode_label, judge_of
from groundtrace.findings import Report
from groundtrace.reporting.html.view import conversation_view
from groundtrace.reporting.repeats import Fault, distinct_faults
from groundtrace.server.storage.database import scalar, storable, unpack

FACETS = ("severity", "rule", "tool", "model", "label")
REASONS_SHOWN = 20
CONDITIONS = {name: f"{name} = ?" for name in FACETS} | {
    "conversation": "name = ?",
    "q": "instr(words, ?)",
    "min_lookalikes": "lookalikes >= ?",
    "max_distance": "distance <= ?",
    "since": "time >= ?",
    "until": "time < ?",
}


@dataclass(frozen=True)
class Filter:
    """Values by the names in `CONDITIONS`."""

    values: dict[str, Any]

    def where(self, without: tuple[str, ...] = ()) -> tuple[str, list[Any]]:
        names = [name for name in CONDITIONS if name in self.values and name not in without]
        return " AND ".join(["withdrawn = 0", *(CONDITIONS[name] for name in names)]), list(map(self._value, names))

    def _value(self, name: str) -> Any:
        value = self.values[name]
        if isinstance(value, datetime):
            return value.replace(tzinfo=value.tzinfo or UTC).timestamp()
        return storable(value.casefold() if name == "q" else value) if isinstance(value, str) else value


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def described(row: sqlite3.Row, base_url: str) -> dict[str, Any]:
    """The report's form of a finding, with what the server knows of it."""
    return {
        "id": row["id"],
        "url": f"{base_url}/findings/{row['id']}",
        "time": timestamp(row["time"]),
        "conversation": row["name"],
        "model": row["model"] or None,
        "tool": row["tool"] or None,
        "label": row["label"] or None,
        "withdrawn": bool(row["withdrawn"]),
        **json.loads(row["body"]),
    }


def by_id(db: sqlite3.Connection, id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM findings WHERE id = ?", (storable(id),)).fetchone()
    return row


def page(db: sqlite3.Connection, filter: Filter, limit: int, cursor: int | None, base_url: str) -> dict[str, Any]:
    """Newest first. The cursor is a row's number, so new findings never shift a page."""
    where, parameters = filter.where()
    if cursor is not None:
        where, parameters = f"{where} AND number < ?", [*parameters, cursor]
    # Walking back from the newest stops at a page's worth; the counts' index would sort every match first.
    query = f"SELECT * FROM findings NOT INDEXED WHERE {where} ORDER BY number DESC LIMIT ?"
    rows = db.execute(query, (*parameters, limit + 1)).fetchall()
    following = rows[limit - 1]["number"] if len(rows) > limit else None
    return {"findings": [described(row, base_url) for row in rows[:limit]], "next": following}


def summary(db: sqlite3.Connection, filter: Filter) -> dict[str, Any]:
    """Each facet is counted under every filter but its own, so that its other values stay on offer."""
    where, parameters = filter.where(without=FACETS)
    columns = ", ".join(FACETS)
    counts: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
    total = 0
    for row in db.execute(
        f"SELECT {columns}, count(*) AS n FROM findings WHERE {where} GROUP BY {columns}", parameters
    ):
        missed = {name for name in FACETS if filter.values.get(name, row[name]) != row[name]}
        total += 0 if missed else row["n"]
        for name in FACETS:
            if missed <= {name}:
                counts[name][row[name]] += row["n"]
    reasons = db.execute("SELECT * FROM reasons WHERE count > 0 ORDER BY count DESC LIMIT ?", (REASONS_SHOWN,))
    return {
        "verdicts": verdicts(db),
        "unchecked": [
            {"reason": row["reason"], "count": row["count"], "examples": [row["example"]]} for row in reasons
        ],
        "total": total,
        "counts": {name: [{"value": value, "count": n} for value, n in counts[name].most_common()] for name in FACETS},
    }


def verdicts(db: sqlite3.Connection) -> dict[str, int]:
    return {"flagged": 0, "unchecked": 0, "clean": 0} | dict(db.execute("SELECT * FROM verdicts").fetchall())


def _report(db: sqlite3.Connection, row: sqlite3.Row) -> Report:
    return unpack(scalar(db, "SELECT packed FROM conversations WHERE id = ?", row["conversation"]), Report)


def view(db: sqlite3.Connection, row: sqlite3.Row) -> dict[str, Any]:
    """The finding's conversation as the page draws it."""
    report = _report(db, row)
    faults = {id(fault[0]): fault for fault in distinct_faults(report.findings)}
    rows = db.execute("SELECT * FROM findings WHERE conversation = ?", (row["conversation"],)).fetchall()
    firsts = [report.findings[other["position"]] for other in rows]
    chosen: dict[str, Fault] = {
        other["id"]: faults.get(id(first), (first, [])) for other, first in zip(rows, firsts, strict=True)
    }
    drawn = conversation_view(report, chosen)
    for finding, other in zip(drawn["findings"], rows, strict=True):
        finding |= {"label": other["label"] or None, "withdrawn": bool(other["withdrawn"])}
    return drawn


def set_label(db: sqlite3.Connection, row: sqlite3.Row, answer: Answer | None, labeller: str, now: float) -> str | None:
    """Give or take back one person's answer. Returns the finding's latest answer from anyone."""
    db.execute("DELETE FROM labels WHERE finding = ? AND labeller = ?", (row["id"], storable(labeller)))
    if answer:
        report = _report(db, row)
        finding = report.findings[row["position"]]
        label = Label(
            conversation=report.id,
            message=finding.message,
            fingerprint=finding.fingerprint,
            rule=finding.rule,
            answer=answer,
            labeller=labeller,
            model=report.model,
            judge=judge_of(report, finding),
            time=now,
        )
        db.execute("INSERT INTO labels VALUES (?, ?, ?)", (row["id"], storable(labeller), encode_label(label)))
    last = scalar(db, "SELECT label FROM labels WHERE finding = ? ORDER BY rowid DESC LIMIT 1", row["id"])
    latest: str | None = json.loads(last)["answer"] if last else None
    db.execute("UPDATE findings SET label = ? WHERE id = ?", (latest or "", row["id"]))
    return latest


def labels(db: sqlite3.Connection) -> list[str]:
    return [label for (label,) in db.execute("SELECT label FROM labels ORDER BY rowid")]


def kept_reports(db: sqlite3.Connection, after: int, limit: int) -> list[tuple[int, Report]]:
    query = "SELECT id, packed FROM conversations WHERE id > ? AND current ORDER BY id LIMIT ?"
    return [(number, unpack(packed, Report)) for number, packed in db.execute(query, (after, limit))]
