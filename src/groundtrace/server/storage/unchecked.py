"""The conversations in which something could not be checked. All are listed; the newest keep their messages."""

import json
import sqlite3
from typing import Any

from msgspec.structs import replace

from groundtrace.config.server import ServerSettings
from groundtrace.findings import Report
from groundtrace.reporting.html.rows import reasons_of, unchecked_words
from groundtrace.reporting.html.view import conversation_view
from groundtrace.server.storage.database import digest, dimensions_text, insert, pack, scalar, storable, unpack
from groundtrace.server.storage.filters import Listing

LISTING = Listing("unchecked", facets=("reason", "model"), filters=("conversation", "q", "since", "until"))


def add(
    db: sqlite3.Connection,
    subject: str,
    position: int,
    report: Report,
    conversation: int | None,
    settings: ServerSettings,
    now: float,
) -> None:
    """`conversation` is its row, if it was kept."""
    without_text = tuple(replace(item, text="") for item in report.unchecked)
    columns = {
        "id": digest(subject, position)[:16],
        "subject": subject,
        "position": position,
        "conversation": conversation,
        "time": now,
        "verdict": report.verdict,
        "reason": storable(json.dumps(reasons_of(report), ensure_ascii=False)),
        "model": storable(report.model),
        "dimensions": dimensions_text(report.dimensions),
        "name": storable(report.id),
        "words": storable(unchecked_words(report)),
        "packed": pack(Report(report.id, unchecked=without_text, model=report.model, dimensions=report.dimensions)),
    }
    number = insert(db, "unchecked", columns)
    if conversation is None and report.conversation and settings.keep_unchecked:
        db.execute("INSERT INTO transcripts VALUES (?, ?)", (number, pack(report)))


def forget(db: sqlite3.Connection, subject: str, position: int | None = None) -> None:
    db.execute("DELETE FROM unchecked WHERE subject = ?1 AND (?2 IS NULL OR position = ?2)", (subject, position))


def view(db: sqlite3.Connection, id: str) -> dict[str, Any] | None:
    row = db.execute("SELECT * FROM unchecked WHERE id = ?", (storable(id),)).fetchone()
    if row is None:
        return None
    whole = scalar(db, "SELECT packed FROM conversations WHERE id = ?", row["conversation"])
    whole = whole or scalar(db, "SELECT packed FROM transcripts WHERE unchecked = ?", row["number"])
    return conversation_view(unpack(whole or row["packed"], Report), {})


def counted_only(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """The reasons that a database of format 1 counted without listing their conversations."""
    query = "SELECT reason, count, example FROM reasons WHERE count > 0 ORDER BY count DESC"
    return list(map(dict, db.execute(query)))
