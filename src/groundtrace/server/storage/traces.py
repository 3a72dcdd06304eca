"""Spans from their arrival until their trace has been checked, with the other traces of its conversation."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from groundtrace.config.server import ServerSettings
from groundtrace.server.storage import results
from groundtrace.server.storage.database import scalar

MEGABYTE = 2**20
# A trace that never falls quiet is still checked this often.
LONGEST_WAIT_SECONDS = 120
# Each new trace has all of them checked again, so a conversation that never ends is checked in parts.
TRACES_TOGETHER = 100


class PackedSpan(NamedTuple):
    trace: str
    id: str
    packed: bytes
    size: int
    """Before compression."""
    session: str | None = None
    redacted: bool = False


class Arrival(NamedTuple):
    new: int
    repeated: int
    too_large: int


class QuietTrace(NamedTuple):
    """A trace, with the later ones of its conversation."""

    id: str
    revisions: dict[str, int]
    lost_spans: bool
    """Whether spans were deleted or refused, so that the rest is not the whole story."""
    resumed: bool
    """Whether the conversation began in traces that are not among these."""
    spans: list[bytes]
    redacted: list[bytes]
    """More spans, of which this is not the original form."""


def subject_of(lead: str) -> str:
    return f"trace {lead}"


def add_spans(db: sqlite3.Connection, spans: Iterable[PackedSpan], settings: ServerSettings, now: float) -> Arrival:
    """Store the spans that are new, and put off their traces' checks."""
    by_trace: dict[str, list[PackedSpan]] = {}
    for span in spans:
        by_trace.setdefault(span.trace, []).append(span)
    new = repeated = too_large = 0
    for trace, arrived in by_trace.items():
        db.execute("INSERT OR IGNORE INTO traces (id, lead, updated) VALUES (?, ?, ?)", (trace, trace, now))
        before, session = db.execute("SELECT bytes, session FROM traces WHERE id = ?", (trace,)).fetchone()
        size = before
        for span in arrived:
            if scalar(db, "SELECT 1 FROM spans WHERE trace = ? AND id = ?", trace, span.id):
                repeated += 1
            elif size + span.size > settings.max_trace_mb * MEGABYTE:
                too_large += 1
                db.execute("UPDATE traces SET lost_spans = 1 WHERE id = ?", (trace,))
            else:
                db.execute("INSERT INTO spans VALUES (?, ?, ?, ?)", (*span[:3], span.redacted))
                new, size = new + 1, size + span.size
                if span.session and not session:
                    session = span.session
                    _join(db, trace, session, settings, now)
        if size > before:
            _put_off(db, trace, size, settings, now)
    return Arrival(new, repeated, too_large)


def _join(db: sqlite3.Connection, trace: str, session: str, settings: ServerSettings, now: float) -> None:
    """Add the trace to the earlier ones of its conversation, if they are still whole and have room."""
    query = "SELECT lead, resumed, turn FROM traces WHERE session = ? ORDER BY turn DESC LIMIT 1"
    lead, resumed, turn = db.execute(query, (session,)).fetchone() or (None, False, 0)
    count, size, lost, active = db.execute(
        """SELECT count(*), total(bytes), max(lost_spans), max(due IS NOT NULL OR updated > ?)
           FROM traces WHERE lead = ?""",
        (now - settings.session_seconds, lead),
    ).fetchone()
    if lead and active and not lost and count < TRACES_TOGETHER and size < settings.max_trace_mb * MEGABYTE:
        # The span that names the conversation can come after the trace was checked by itself.
        results.merge(db, subject_of(trace), subject_of(lead))
    else:
        lead, resumed = trace, lead is not None
    query = "UPDATE traces SET session = ?, turn = ?, lead = ?, resumed = ? WHERE id = ?"
    db.execute(query, (session, turn + 1, lead, resumed, trace))


def _put_off(db: sqlite3.Connection, trace: str, size: int, settings: ServerSettings, now: float) -> None:
    db.execute(
        """UPDATE traces SET revision = revision + 1, bytes = :size, updated = :now, state = 'open', due = :now,
           waiting_since = coalesce(waiting_since, :now) WHERE id = :id""",
        {"id": trace, "size": size, "now": now},
    )
    lead = scalar(db, "SELECT lead FROM traces WHERE id = ?", trace)
    since = scalar(db, "SELECT min(waiting_since) FROM traces WHERE lead = ?", lead)
    due = min(now + settings.quiet_seconds, since + max(settings.quiet_seconds, LONGEST_WAIT_SECONDS))
    db.execute("UPDATE traces INDEXED BY traces_lead SET due = ? WHERE lead = ? AND due IS NOT NULL", (due, lead))


def backlog(db: sqlite3.Connection) -> tuple[int, int]:
    """How many traces wait to be checked, and their bytes."""
    count, size = db.execute("SELECT count(*), total(bytes) FROM traces WHERE due IS NOT NULL").fetchone()
    return count, int(size)


def next_quiet(db: sqlite3.Connection, now: float, busy: Collection[str]) -> QuietTrace | None:
    query = "SELECT lead FROM traces WHERE due <= ? AND lead NOT IN (SELECT value FROM json_each(?)) ORDER BY due"
    if (lead := scalar(db, f"{query} LIMIT 1", now, json.dumps(list(busy)))) is None:
        return None
    rows = db.execute("SELECT * FROM traces WHERE lead = ?", (lead,)).fetchall()
    query = "SELECT packed, redacted FROM spans WHERE trace IN (SELECT id FROM traces WHERE lead = ?)"
    spans = db.execute(query, (lead,)).fetchall()
    return QuietTrace(
        lead,
        {row["id"]: row["revision"] for row in rows},
        any(row["lost_spans"] for row in rows),
        any(row["resumed"] for row in rows),
        [packed for packed, redacted in spans if not redacted],
        [packed for packed, redacted in spans if redacted],
    )


def has_joined_another(db: sqlite3.Connection, trace: QuietTrace) -> bool:
    return scalar(db, "SELECT lead FROM traces WHERE id = ?", trace.id) not in (None, trace.id)


def mark_checked(db: sqlite3.Connection, trace: QuietTrace, keep: bool, now: float) -> None:
    """A trace that grew while it was being checked stays due."""
    db.execute("UPDATE traces SET waiting_since = NULL WHERE lead = ?", (trace.id,))
    db.executemany(
        "UPDATE traces SET due = NULL, updated = ?, state = ? WHERE id = ? AND revision = ?",
        [(now, "kept" if keep else "open", id, revision) for id, revision in trace.revisions.items()],
    )
