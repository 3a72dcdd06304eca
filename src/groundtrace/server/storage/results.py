"""Records what a check found, so that checking the same thing again adds only what is new."""

import json
import secrets
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from groundtrace.config import Settings
from groundtrace.config.server import Route
from groundtrace.findings import Finding, Report
from groundtrace.reporting.html.rows import finding_words, tool_of
from groundtrace.rules.ignores import is_ignored
from groundtrace.server.alerts.matching import grouping, matches
from groundtrace.server.storage import judge_queue, releases, tallies, unchecked
from groundtrace.server.storage.database import dimensions_text, insert, pack, storable, to_json
from groundtrace.server.storage.identity import history_digests, named_faults, of_earlier_turns, recognise


class Recorded(NamedTuple):
    kept: bool
    new: list[Finding]


def record(
    db: sqlite3.Connection,
    subject: str,
    reports: Sequence[Report],
    settings: Settings,
    now: float,
    withdraw: bool = True,
) -> Recorded:
    """Replace what is known of `subject`, a trace or a posted conversation. Findings that are gone are withdrawn."""
    if not tallies.take_back(db, subject):
        for report in reports:
            releases.note(db, report.dimensions, now)
    judge_queue.forget(db, subject)
    if not reports:
        tallies.add(db, subject, 0, None, False, now)
    recording = _Recording(db, subject, None, settings, now)
    for position, report in enumerate(reports):
        recording.add(position, *judge_queue.offer(db, subject, position, report, settings, now))
    return recording.finish(withdraw)


def amend(
    db: sqlite3.Connection, subject: str, position: int, judged: Report, settings: Settings, now: float
) -> Recorded:
    """Replace one of the subject's reports by its judged form."""
    tallies.take_back(db, subject, position)
    recording = _Recording(db, subject, position, settings, now)
    recording.add(position, judged, awaits_judge=False)
    return recording.finish(withdraw=False)


def merge(db: sqlite3.Connection, subject: str, into: str) -> None:
    """Hand over a subject's findings to another, whose next check keeps or withdraws them."""
    tallies.take_back(db, subject)
    unchecked.forget(db, subject)
    judge_queue.forget(db, subject)
    db.execute("UPDATE conversations SET subject = ?, place = NULL WHERE subject = ?", (into, subject))


class _Recording:
    def __init__(self, db: sqlite3.Connection, subject: str, only: int | None, settings: Settings, now: float) -> None:
        """`only` is the position of the one report that is replaced."""
        self._db, self._subject, self._settings, self._now = db, subject, settings, now
        query = """SELECT findings.*, digest FROM conversations CROSS JOIN findings ON conversation = conversations.id
                   WHERE subject = ? ORDER BY withdrawn DESC, number DESC"""
        self._unclaimed = {row["number"]: row for row in db.execute(query, (subject,))}
        self._digests: set[str] = set()
        self._kept = False
        self._new: list[Finding] = []
        unchecked.forget(db, subject, only)
        query = "UPDATE conversations SET current = 0 WHERE subject = ?1 AND (?2 IS NULL OR place = ?2)"
        db.execute(query, (subject, only))

    def add(self, place: int, report: Report, awaits_judge: bool) -> None:
        conversation = self._keep(place, report, awaits_judge)
        self._kept = self._kept or conversation is not None
        tallies.add(self._db, self._subject, place, report, conversation is not None, self._now)
        if report.unchecked:
            unchecked.add(self._db, self._subject, place, report, conversation, self._settings.server, self._now)

    def _keep(self, place: int, report: Report, awaits_judge: bool) -> int | None:
        """Store the conversation and its findings, if it is wanted."""
        db, settings = self._db, self._settings.server
        always = settings.keep == "all" or any(item.crashed for item in report.unchecked)
        if not (always or report.findings or self._unclaimed):
            return None
        digests, faults = history_digests(report), named_faults(report)
        self._digests.add(digests[-1])
        known = recognise(db, report, faults, list(self._unclaimed.values()))
        earlier = recognise(db, report, faults, of_earlier_turns(db, self._subject, digests))
        faults = [fault for fault in faults if fault.name in known or fault.name not in earlier]
        routed = [route for route in settings.routes if not route.regression]
        routes = {name: [one for one in routed if matches(one, report, found)] for name, _, found in faults}
        # An alert links to its finding's page, so a routed note keeps its conversation too.
        if not (always or known or any(found.severity != "note" or routes[name] for name, _, found in faults)):
            return None
        row = {"subject": self._subject, "place": place, "digest": digests[-1], "time": self._now}
        conversation = insert(db, "conversations", row | {"packed": pack(report)})
        for name, position, finding in faults:
            columns = {"conversation": conversation, "position": position, "fault": name, "withdrawn": 0}
            number = self._store(report, finding, columns, known.get(name))
            self._queue(number, routes[name], report, finding, awaits_judge)
        return conversation

    def _store(self, report: Report, finding: Finding, columns: dict[str, Any], stored: sqlite3.Row | None) -> int:
        if stored is None:
            self._new.append(finding)
            identity = {"id": secrets.token_hex(8), "time": self._now}
            return insert(self._db, "findings", _columns(report, finding) | columns | identity)
        if stored["label"]:
            # Its labels name it by this.
            finding = replace(finding, fingerprint=json.loads(stored["body"])["fingerprint"])
        columns = _columns(report, finding) | columns
        changes, number = ", ".join(f"{column} = ?" for column in columns), int(stored["number"])
        self._db.execute(f"UPDATE findings SET {changes} WHERE number = ?", (*columns.values(), number))
        del self._unclaimed[number]
        return number

    def _queue(self, number: int, routes: list[Route], report: Report, finding: Finding, awaits_judge: bool) -> None:
        db, judge = self._db, self._settings.server.judge
        others = "route NOT IN (SELECT value FROM json_each(?))"
        names = json.dumps([route.name for route in routes])
        db.execute(f"DELETE FROM matches WHERE finding = ? AND NOT sent AND {others}", (number, names))
        for route in routes:
            waits = route.wait_for_judge and awaits_judge and not judge_queue.has_verdict(finding)
            held = self._now + judge.hold_seconds if waits and judge else None
            # A match stays as long as its finding does, which is what keeps a route from hearing of it twice.
            db.execute(
                """INSERT INTO matches (route, finding, grouping, time, held) VALUES (?, ?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET held = min(held, excluded.held)""",
                (route.name, number, grouping(route, report, finding), self._now, held),
            )

    def finish(self, withdraw: bool) -> Recorded:
        gone = [row for row in self._unclaimed.values() if withdraw and not row["withdrawn"]]
        query = "UPDATE findings SET withdrawn = 1, withdrawal = ? WHERE number = ?"
        self._db.executemany(query, [(storable(self._why_gone(row)), row["number"]) for row in gone])
        self._db.execute(
            """DELETE FROM conversations WHERE subject = ? AND NOT current
               AND NOT EXISTS (SELECT 1 FROM findings WHERE conversation = conversations.id)""",
            (self._subject,),
        )
        return Recorded(self._kept, self._new)

    def _why_gone(self, row: sqlite3.Row) -> str:
        finding, dimensions = msgspec.convert(json.loads(row["body"]), Finding), json.loads(row["dimensions"])
        if self._settings.rules.get(finding.rule) == "off":
            return "its rule is now off in the settings"
        if ignore := next((one for one in self._settings.ignore if is_ignored(finding, one, dimensions)), None):
            return f"an ignore in the settings now matches it ({ignore.reason})"
        if row["digest"] in self._digests:
            return "the same messages were checked again, and it was not found. The settings or the rules have changed"
        return "more of this conversation arrived, and the next check did not find it"


def _columns(report: Report, finding: Finding) -> dict[str, Any]:
    def whole(name: str) -> int | None:
        value = finding.details.get(name)
        return value if isinstance(value, int) else None

    return {
        "rule": storable(finding.rule),
        "severity": finding.severity,
        "tool": storable(tool_of(finding)),
        "model": storable(report.model),
        "dimensions": dimensions_text(report.dimensions),
        "name": storable(report.id),
        "lookalikes": whole("lookalike_count"),
        "distance": whole("closest_distance"),
        "words": storable(finding_words(report, finding)),
        "body": to_json(finding).decode(),
    }
