"""Reads findings back, and stores labels."""

import json
import sqlite3
from datetime import UTC, datetime
from typing import Any

import msgspec

from groundtrace.audit.labels import Answer, Label, encode_label, judge_of
from groundtrace.findings import Finding, Report
from groundtrace.reporting.html.ignores import ignores_for, is_silenced
from groundtrace.reporting.html.view import conversation_view
from groundtrace.reporting.repeats import Fault, distinct_faults
from groundtrace.server.storage.database import scalar, storable, stored_report, unpack
from groundtrace.server.storage.filters import Filter, Listing

LISTING = Listing(
    "findings",
    facets=("severity", "rule", "tool", "model", "label"),
    filters=("conversation", "q", "min_lookalikes", "max_distance", "since", "until"),
    listed="withdrawn = 0",
)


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
        "dimensions": json.loads(row["dimensions"]),
        "tool": row["tool"] or None,
        "label": row["label"] or None,
        "withdrawn": bool(row["withdrawn"]),
        **json.loads(row["body"]),
    }


def by_id(db: sqlite3.Connection, id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute("SELECT * FROM findings WHERE id = ?", (storable(id),)).fetchone()
    return row


def page(db: sqlite3.Connection, filter: Filter, limit: int, cursor: int | None, base_url: str) -> dict[str, Any]:
    rows, following = LISTING.page(db, filter, limit, cursor)
    return {"findings": [described(row, base_url) for row in rows], "next": following}


def _fault(report: Report, row: sqlite3.Row) -> Fault:
    first = report.findings[row["position"]]
    return next((fault for fault in distinct_faults(report.findings) if fault[0] is first), (first, []))


def view(db: sqlite3.Connection, row: sqlite3.Row) -> dict[str, Any]:
    """The finding's conversation as the page draws it."""
    report = stored_report(db, row["conversation"])
    faults = {id(fault[0]): fault for fault in distinct_faults(report.findings)}
    rows = db.execute("SELECT * FROM findings WHERE conversation = ?", (row["conversation"],)).fetchall()
    firsts = [report.findings[other["position"]] for other in rows]
    chosen: dict[str, Fault] = {
        other["id"]: faults.get(id(first), (first, [])) for other, first in zip(rows, firsts, strict=True)
    }
    drawn = conversation_view(report, chosen)
    for finding, other in zip(drawn["findings"], rows, strict=True):
        finding |= {"answers": answers(db, other), "withdrawn": other["withdrawal"] if other["withdrawn"] else None}
    return drawn


def reach_of_ignore(db: sqlite3.Connection, row: sqlite3.Row) -> dict[str, int]:
    """How many listed findings the ignore on offer would silence, and how many of those someone marked correct."""
    report = stored_report(db, row["conversation"])
    ignores = ignores_for(_fault(report, row), report.dimensions)
    rules = json.dumps([ignore.rule for ignore in ignores])
    query = "SELECT * FROM findings WHERE NOT withdrawn AND rule IN (SELECT value FROM json_each(?))"
    silenced = [
        other["label"] and any(answer["label"] == "correct" for answer in answers(db, other))
        for other in db.execute(query, (rules,))
        if is_silenced(msgspec.convert(json.loads(other["body"]), Finding), ignores, json.loads(other["dimensions"]))
    ]
    return {"findings": len(silenced), "correct": sum(map(bool, silenced))}


def _labels_of(db: sqlite3.Connection, row: sqlite3.Row) -> list[dict[str, Any]]:
    query = "SELECT label FROM labels WHERE finding = ? ORDER BY rowid"
    return [json.loads(label) for (label,) in db.execute(query, (row["id"],))]


def answers(db: sqlite3.Connection, row: sqlite3.Row) -> list[dict[str, str]]:
    """Who answered what, oldest first."""
    return [{"labeller": label["labeller"], "label": label["answer"]} for label in _labels_of(db, row)]


def set_label(
    db: sqlite3.Connection, row: sqlite3.Row, answer: Answer | None, labeller: str, now: float
) -> Answer | None:
    """Give or take back one person's answer. Returns the finding's latest answer from anyone."""
    earlier = _labels_of(db, row)
    db.execute("DELETE FROM labels WHERE finding = ? AND labeller = ?", (row["id"], storable(labeller)))
    if answer:
        report = stored_report(db, row["conversation"])
        finding = report.findings[row["position"]]
        # A later check may have moved the finding, and the audit must still see these as answers to one.
        named = earlier[0] if earlier else json.loads(row["body"]) | {"conversation": report.id}
        label = Label(
            conversation=named["conversation"],
            message=named["message"],
            fingerprint=named["fingerprint"],
            rule=finding.rule,
            answer=answer,
            labeller=labeller,
            model=report.model,
            judge=judge_of(report, finding),
            time=now,
        )
        db.execute("INSERT INTO labels VALUES (?, ?, ?)", (row["id"], storable(labeller), encode_label(label)))
    last = scalar(db, "SELECT label FROM labels WHERE finding = ? ORDER BY rowid DESC LIMIT 1", row["id"])
    latest: Answer | None = json.loads(last)["answer"] if last else None
    db.execute("UPDATE findings SET label = ? WHERE id = ?", (latest or "", row["id"]))
    return latest


def labels(db: sqlite3.Connection) -> list[str]:
    return [label for (label,) in db.execute("SELECT label FROM labels ORDER BY rowid")]


def kept_reports(db: sqlite3.Connection, after: int, limit: int) -> list[tuple[int, Report]]:
    query = "SELECT id, packed FROM conversations WHERE id > ? AND current ORDER BY id LIMIT ?"
    return [(number, unpack(packed, Report)) for number, packed in db.execute(query, (after, limit))]
