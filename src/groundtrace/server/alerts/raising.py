"""Turns waiting matches into alerts in the outbox: a group at a time, or when a rate crosses its threshold."""

import json
import sqlite3
import uuid
from typing import Any

from groundtrace.config.server import Rate, Route
from groundtrace.server.alerts.events import evaluation_events
from groundtrace.server.alerts.matching import covers
from groundtrace.server.alerts.slack import slack_message
from groundtrace.server.alerts.wording import ALERT_SCHEMA, finding_alert, masked, rate_alert
from groundtrace.server.storage.database import scalar
from groundtrace.server.storage.findings import described, timestamp
from groundtrace.server.storage.tallies import NO_CONVERSATION

EXAMPLES = 3
EVENTS_PER_REQUEST = 200
GROUPS_PER_PASS = 100
DEFAULT_RECOVERY = 0.8

WAITING = """FROM matches JOIN findings ON finding = number
             WHERE route = ? AND NOT sent AND NOT withdrawn AND held IS NULL"""


def raise_alerts(db: sqlite3.Connection, route: Route, base_url: str, now: float) -> None:
    # A judge that has not spoken clears nothing.
    db.execute("UPDATE matches SET held = NULL WHERE route = ? AND NOT sent AND held <= ?", (route.name, now))
    if route.rate:
        _watch_rate(db, route, route.rate, base_url, now)
    elif route.format == "otlp":
        _send_events(db, route, base_url, now)
    else:
        _send_groups(db, route, base_url, now)


def _send_groups(db: sqlite3.Connection, route: Route, base_url: str, now: float) -> None:
    """A group's first alert waits a little for company; its next one waits out the interval."""
    due = db.execute(
        f"""SELECT grouping, count(*), count(DISTINCT conversation) {WAITING}
            AND grouping NOT IN (SELECT grouping FROM alerted WHERE route = ? AND time > ?)
            GROUP BY grouping HAVING min(matches.time) <= ? ORDER BY min(matches.time) LIMIT {GROUPS_PER_PASS}""",
        (route.name, route.name, now - route.group_interval_seconds, now - route.group_wait_seconds),
    ).fetchall()
    for grouping, count, conversations in due:
        examples = _examples(db, route, base_url, "grouping = ?", grouping)
        enqueue_alert(
            db, route, finding_alert(route, json.loads(grouping), count, conversations, examples, base_url), now
        )
        chosen = f"SELECT finding {WAITING} AND grouping = ?"
        db.execute(
            f"UPDATE matches SET sent = 1 WHERE route = ? AND finding IN ({chosen})", (route.name, route.name, grouping)
        )
        db.execute("INSERT OR REPLACE INTO alerted VALUES (?, ?, ?)", (route.name, grouping, now))


def _watch_rate(db: sqlite3.Connection, route: Route, rate: Rate, base_url: str, now: float) -> None:
    start = now - rate.window_seconds
    db.execute("UPDATE matches SET sent = 1 WHERE route = ? AND NOT sent AND time <= ?", (route.name, start))
    query = "SELECT model, dimensions, count(*) FROM checks WHERE time > ? AND verdict != ? GROUP BY model, dimensions"
    groups = db.execute(query, (start, NO_CONVERSATION))
    checked = sum(count for model, dimensions, count in groups if covers(route, model, json.loads(dimensions)))
    # Too little traffic says nothing either way: an agent that is down has not recovered.
    if checked < rate.min_conversations:
        return
    matched = min(scalar(db, f"SELECT count(DISTINCT conversation) {WAITING}", route.name), checked)
    since = scalar(db, "SELECT since FROM firing WHERE route = ?", route.name)
    recover_at = rate.above * DEFAULT_RECOVERY if rate.recover_at is None else rate.recover_at
    if since is None and matched / checked > rate.above:
        db.execute("INSERT INTO firing VALUES (?, ?)", (route.name, now))
        examples = _examples(db, route, base_url, "matches.time > ?", start)
        enqueue_alert(db, route, rate_alert(rate, "firing", matched, checked, examples, base_url), now)
    elif since is not None and matched / checked <= recover_at:
        db.execute("DELETE FROM firing WHERE route = ?", (route.name,))
        enqueue_alert(db, route, rate_alert(rate, "recovered", matched, checked, [], base_url), now)


def _send_events(db: sqlite3.Connection, route: Route, base_url: str, now: float) -> None:
    # An event cannot be taken back, so it too waits for the late span that might withdraw its finding.
    query = f"SELECT findings.* {WAITING} AND matches.time <= ? LIMIT {EVENTS_PER_REQUEST}"
    while rows := db.execute(query, (route.name, now - route.group_wait_seconds)).fetchall():
        body = evaluation_events([shown(route, row, base_url) for row in rows])
        _enqueue(db, route, str(uuid.uuid4()), "application/x-protobuf", body, now)
        sent = [(route.name, row["number"]) for row in rows]
        db.executemany("UPDATE matches SET sent = 1 WHERE route = ? AND finding = ?", sent)


def _examples(db: sqlite3.Connection, route: Route, base_url: str, condition: str, value: Any) -> list[dict[str, Any]]:
    query = f"SELECT findings.* {WAITING} AND {condition} ORDER BY severity != 'error', number LIMIT {EXAMPLES}"
    return [shown(route, row, base_url) for row in db.execute(query, (route.name, value))]


def shown(route: Route, row: sqlite3.Row, base_url: str) -> dict[str, Any]:
    finding = described(row, base_url)
    return masked(finding) if route.mask else finding


def enqueue_alert(db: sqlite3.Connection, route: Route, alert: dict[str, Any], now: float) -> None:
    id = str(uuid.uuid4())
    alert = {"schema": ALERT_SCHEMA, "id": id, "route": route.name, "time": timestamp(now)} | alert
    body = json.dumps(slack_message(alert) if route.format == "slack" else alert).encode()
    _enqueue(db, route, id, "application/json", body, now)


def _enqueue(db: sqlite3.Connection, route: Route, id: str, content_type: str, body: bytes, now: float) -> None:
    query = "INSERT INTO outbox (id, route, time, due, content_type, body) VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(query, (id, route.name, now, now, content_type, body))
