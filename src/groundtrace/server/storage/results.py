"""Records what a check found, so that checking the same thing again adds only what is new."""

import hashlib
import json
import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from groundtrace.config.server import Route, ServerSettings
from groundtrace.conversation import Message
from groundtrace.findings import Finding, Report
from groundtrace.reporting.html.view import tool_of
from groundtrace.reporting.repeats import distinct_faults
from groundtrace.server.alerts.matching import grouping, matches
from groundtrace.server.storage.database import pack, scalar, storable, to_json

MAX_REASONS = 200
MAX_REASON_CHARACTERS = 300


class Recorded(NamedTuple):
    kept: bool
    new: list[Finding]


def digest(*parts: Any) -> str:
    return hashlib.blake2b(to_json(parts), digest_size=16).hexdigest()


def history_digests(report: Report) -> list[str]:
    """For each length of the conversation, from none of it to all, a digest of its id and its messages so far."""
    origin = report.conversation.origin if report.conversation else None
    # Where each turn is a trace of its own, a trace's id does not name the conversation.
    digests = [digest(None if origin and origin.trace_id and origin.trace_id in report.id else report.id)]
    for message in report.conversation.messages if report.conversation else ():
        digests.append(digest(digests[-1], _content(message)))
    return digests


def _content(message: Message) -> tuple[Any, ...]:
    return message.role, message.text, [(call.name, call.arguments) for call in message.calls]


def _faults(report: Report) -> Iterator[tuple[str, int, Finding]]:
    """Each distinct finding with its position in the report, under a name that late spans do not change.

    The fingerprint will not do: an earlier span that arrives late moves every message after it.
    """
    messages = report.conversation.messages if report.conversation else ()
    positions = {id(finding): position for position, finding in enumerate(report.findings)}
    seen: Counter[str] = Counter()
    for finding, _ in distinct_faults(report.findings):
        said = _content(messages[finding.message]) if 0 <= finding.message < len(messages) else None
        name = digest(finding.rule, finding.text, finding.span, said)
        seen[name] += 1
        yield f"{name}-{seen[name]}", positions[id(finding)], finding


def record(
    db: sqlite3.Connection,
    subject: str,
    reports: Sequence[Report],
    settings: ServerSettings,
    now: float,
    withdraw: bool = True,
) -> Recorded:
    """Replace what is known of `subject`, a trace or a posted conversation. Findings that are gone are withdrawn."""
    _count(db, subject, reports, now)
    own = "SELECT id FROM conversations WHERE subject = ?"
    known = dict(db.execute(f"SELECT fault, number FROM findings WHERE conversation IN ({own})", (subject,)).fetchall())
    if withdraw:
        db.execute(f"UPDATE findings SET withdrawn = 1 WHERE conversation IN ({own})", (subject,))
    db.execute("UPDATE conversations SET current = 0 WHERE subject = ?", (subject,))
    kept, new = False, []
    for report in reports:
        earlier = _faults_of_earlier_turns(db, subject, report) if report.findings else set()
        faults = [
            (name, position, finding, [route for route in settings.routes if matches(route, report, finding)])
            for name, position, finding in _faults(report)
            if name in known or name not in earlier
        ]
        # An alert links to its finding's page, so a routed note keeps its conversation too.
        wanted = any(finding.severity != "note" or routes for _, _, finding, routes in faults)
        if not (wanted or settings.keep == "all" or any(item.crashed for item in report.unchecked)):
            continue
        kept = True
        query = "INSERT INTO conversations (subject, digest, time, packed) VALUES (?, ?, ?, ?)"
        conversation = db.execute(query, (subject, history_digests(report)[-1], now, pack(report))).lastrowid
        for name, position, finding, routes in faults:
            columns = _columns(report, finding) | {"conversation": conversation, "position": position, "withdrawn": 0}
            if name in known:
                changes = ", ".join(f"{column} = ?" for column in columns)
                db.execute(f"UPDATE findings SET {changes} WHERE number = ?", (*columns.values(), known[name]))
            else:
                known[name] = _insert(db, columns | {"id": secrets.token_hex(8), "fault": name, "time": now})
                new.append(finding)
            _queue(db, known[name], routes, report, finding, now)
    db.execute(
        """DELETE FROM conversations WHERE subject = ? AND NOT current
           AND NOT EXISTS (SELECT 1 FROM findings WHERE conversation = conversations.id)""",
        (subject,),
    )
    return Recorded(kept, new)


def _faults_of_earlier_turns(db: sqlite3.Connection, subject: str, report: Report) -> set[str]:
    """A conversation that is sent again after each turn brings its old faults along."""
    query = """SELECT fault FROM findings JOIN conversations ON conversation = conversations.id
               WHERE digest IN (SELECT value FROM json_each(?)) AND subject != ? AND NOT withdrawn"""
    return {fault for (fault,) in db.execute(query, (json.dumps(history_digests(report)[:-1]), subject))}


def _columns(report: Report, finding: Finding) -> dict[str, Any]:
    def whole(name: str) -> int | None:
        value = finding.details.get(name)
        return value if isinstance(value, int) else None

    tool = tool_of(finding) or ""
    return {
        "rule": storable(finding.rule),
        "severity": finding.severity,
        "tool": storable(tool),
        "model": storable(report.model),
        "name": storable(report.id),
        "lookalikes": whole("lookalike_count"),
        "distance": whole("closest_distance"),
        "words": storable("\n".join((report.id, finding.rule, tool, finding.text, finding.summary)).casefold()),
        "body": to_json(finding).decode(),
    }


def _insert(db: sqlite3.Connection, columns: dict[str, Any]) -> int | None:
    query = f"INSERT INTO findings ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    return db.execute(query, tuple(columns.values())).lastrowid


def _queue(
    db: sqlite3.Connection, number: int, routes: list[Route], report: Report, finding: Finding, now: float
) -> None:
    # A match stays as long as its finding does, which is what keeps a route from hearing of it twice.
    rows = [(route.name, number, grouping(route, report, finding), now) for route in routes]
    db.executemany("INSERT OR IGNORE INTO matches (route, finding, grouping, time) VALUES (?, ?, ?, ?)", rows)


def _count(db: sqlite3.Connection, subject: str, reports: Sequence[Report], now: float) -> None:
    """Take back what an earlier check of the subject added to the totals, and add this one."""
    for verdict, reasons in db.execute("SELECT verdict, reasons FROM checks WHERE subject = ?", (subject,)).fetchall():
        db.execute("UPDATE verdicts SET count = count - 1 WHERE verdict = ?", (verdict,))
        db.executemany("UPDATE reasons SET count = count - 1 WHERE id = ?", [(id,) for id in reasons.split()])
    db.execute("DELETE FROM checks WHERE subject = ?", (subject,))
    for position, report in enumerate(reports):
        db.execute("INSERT INTO verdicts VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", (report.verdict,))
        reasons = dict.fromkeys(storable(item.reason[:MAX_REASON_CHARACTERS]) for item in report.unchecked)
        ids = " ".join(_count_reason(db, reason, report, now) for reason in reasons)
        row = (subject, position, now, storable(report.model), report.verdict, ids)
        db.execute("INSERT INTO checks VALUES (?, ?, ?, ?, ?, ?)", row)


def _count_reason(db: sqlite3.Connection, reason: str, report: Report, now: float) -> str:
    if scalar(db, "SELECT count(*) FROM reasons WHERE id != ?", digest(reason)) >= MAX_REASONS:
        reason = "another reason"
    db.execute(
        """INSERT INTO reasons VALUES (:id, :reason, 1, :example, :now)
           ON CONFLICT DO UPDATE SET count = count + 1, example = :example, time = :now""",
        {"id": digest(reason), "reason": reason, "example": storable(report.id), "now": now},
    )
    return digest(reason)
