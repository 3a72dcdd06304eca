"""How many conversations got each verdict, by the minute, with none of their text."""

import json
import sqlite3
from typing import Any

from msgspec.structs import astuple

from groundtrace.findings import ClaimCounts, Report
from groundtrace.server.storage.database import dimensions_text, insert, storable
from groundtrace.server.storage.filters import Filter

MINUTE_SECONDS = 60
VERDICTS = ("flagged", "unchecked", "clean")
NO_CONVERSATION = "none"
CLAIMS = ClaimCounts.__struct_fields__
# Of a finding's filters, those that say something of a whole conversation.
FILTERS = ("model", "since", "until")


def add(db: sqlite3.Connection, subject: str, position: int, report: Report | None, kept: bool, now: float) -> None:
    """None stands for a trace with no conversation in it."""
    about = report or Report("")
    check = {
        "time": now,
        "model": storable(about.model),
        "dimensions": dimensions_text(about.dimensions),
        "verdict": report.verdict if report else NO_CONVERSATION,
        "claims": json.dumps(astuple(about.claims or ClaimCounts())),
    }
    insert(db, "checks", check | {"subject": subject, "position": position, "kept": kept, "reasons": ""})
    _count(db, check, 1)


def take_back(db: sqlite3.Connection, subject: str, position: int | None = None) -> bool:
    """Undo what an earlier check of the subject added. Returns whether that had found a conversation."""
    query = "DELETE FROM checks WHERE subject = ?1 AND (?2 IS NULL OR position = ?2) RETURNING *"
    checks = db.execute(query, (subject, position)).fetchall()
    for check in checks:
        _count(db, check, -1)
        db.executemany("UPDATE reasons SET count = count - 1 WHERE id = ?", [(id,) for id in check["reasons"].split()])
    return any(check["verdict"] != NO_CONVERSATION for check in checks)


def _count(db: sqlite3.Connection, check: sqlite3.Row | dict[str, Any], sign: int) -> None:
    sums = ("count", *CLAIMS)
    minute = int(check["time"] // MINUTE_SECONDS) * MINUTE_SECONDS
    amounts = [sign * amount for amount in (1, *json.loads(check["claims"]))]
    db.execute(
        f"""INSERT INTO tallies (time, model, dimensions, verdict, {", ".join(sums)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET {", ".join(f"{name} = {name} + excluded.{name}" for name in sums)}""",
        (minute, check["model"], check["dimensions"], check["verdict"], *amounts),
    )


def totals(db: sqlite3.Connection, filter: Filter) -> dict[str, Any]:
    where, parameters = filter.where(FILTERS)
    sums = ", ".join(f"sum({name}) AS {name}" for name in ("count", *CLAIMS))
    # Nothing is known of the undated but their verdicts, so no filter can take them.
    query = f"SELECT verdict, dated, {sums} FROM tallies WHERE {where} AND (dated OR ?) GROUP BY verdict, dated"
    rows = db.execute(query, (*parameters, not parameters)).fetchall()
    counts = {name: sum(row["count"] for row in rows if row["verdict"] == name) for name in VERDICTS}
    return {
        "verdicts": counts,
        "claims": {name: sum(row[name] for row in rows) for name in CLAIMS},
        "undated": sum(row["count"] for row in rows if not row["dated"]),
        "other_traces": sum(row["count"] for row in rows if row["verdict"] == NO_CONVERSATION),
    }
