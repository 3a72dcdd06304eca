"""Spans from their arrival until their trace has been checked."""

import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from groundtrace.config.server import ServerSettings
from groundtrace.server.storage.database import scalar

MEGABYTE = 2**20
# A trace that never falls quiet is still checked this often.
LONGEST_WAIT_SECONDS = 120


class PackedSpan(NamedTuple):
    trace: str
    id: str
    packed: bytes
    size: int
    """Before compression."""


class Arrival(NamedTuple):
    new: int
    repeated: int
    too_large: int


class QuietTrace(NamedTuple):
    id: str
    revision: int
    lost_spans: bool
    """Whether spans were deleted or refused, so that the rest is not the whole story."""
    spans: list[bytes]


def add_spans(db: sqlite3.Connection, spans: Iterable[PackedSpan], settings: ServerSettings, now: float) -> Arrival:
    """Store the spans that are new, and put off their traces' checks."""
    by_trace: dict[str, list[PackedSpan]] = {}
    for span in spans:
        by_trace.setdefault(span.trace, []).append(span)
    new = repeated = too_large = 0
    for trace, arrived in by_trace.items():
        db.execute("INSERT OR IGNORE INTO traces (id, updated) VALUES (?, ?)", (trace, now))
        size = before = scalar(db, "SELECT bytes FROM traces WHERE id = ?", trace)
        for span in arrived:
            if scalar(db, "SELECT 1 FROM spans WHERE trace = ? AND id = ?", trace, span.id):
                repeated += 1
            elif size + span.size > settings.max_trace_mb * MEGABYTE:
                too_large += 1
                db.execute("UPDATE traces SET lost_spans = 1 WHERE id = ?", (trace,))
            else:
                db.execute("INSERT INTO spans VALUES (?, ?, ?)", span[:3])
                new, size = new + 1, size + span.size
        if size > before:
            db.execute(
                """UPDATE traces SET revision = revision + 1, bytes = :size, updated = :now, state = 'open',
                   waiting_since = coalesce(waiting_since, :now),
                   due = min(:now + :quiet, coalesce(waiting_since, :now) + max(:quiet, :longest)) WHERE id = :id""",
                {"id": trace, "size": size, "now": now, "quiet": settings.quiet_seconds}
                | {"longest": LONGEST_WAIT_SECONDS},
            )
    return Arrival(new, repeated, too_large)


def backlog(db: sqlite3.Connection) -> tuple[int, int]:
    """How many traces wait to be checked, and their bytes."""
    count, size = db.execute("SELECT count(*), total(bytes) FROM traces WHERE due IS NOT NULL").fetchone()
    return count, int(size)


def next_quiet(db: sqlite3.Connection, now: float, busy: Collection[str]) -> QuietTrace | None:
    query = "SELECT id, revision, lost_spans FROM traces WHERE due <= ? ORDER BY due LIMIT ?"
    for id, revision, lost_spans in db.execute(query, (now, len(busy) + 1)).fetchall():
        if id not in busy:
            spans = [packed for (packed,) in db.execute("SELECT packed FROM spans WHERE trace = ?", (id,))]
            return QuietTrace(id, revision, bool(lost_spans), spans)
    return None


def mark_checked(db: sqlite3.Connection, trace: QuietTrace, keep: bool, now: float) -> None:
    """A trace that grew while it was being checked stays due."""
    db.execute("UPDATE traces SET waiting_since = NULL WHERE id = ?", (trace.id,))
    db.execute(
        "UPDATE traces SET due = NULL, updated = ?, state = ? WHERE id = ? AND revision = ?",
        (now, "kept" if keep else "open", trace.id, trace.revision),
    )
