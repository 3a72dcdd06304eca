"""Alerts once when an agent's new version has more findings than the one before it."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from groundtrace.config.server import Route
from groundtrace.server.alerts.matching import covers, wants
from groundtrace.server.alerts.raising import EXAMPLES, enqueue_alert, shown
from groundtrace.server.alerts.wording import regression_alert
from groundtrace.server.storage import findings, releases, trend
from groundtrace.server.storage.database import Database, scalar
from groundtrace.server.storage.filters import Filter
from groundtrace.support.intervals import rose_beyond_noise, wilson

# The versions are compared again and again as conversations come, and each look is a chance of a false alarm.
# Counting a conversation as only this much of one makes up for that.
WEIGHT = 1 / 3


def is_worse(old: tuple[int, int], new: tuple[int, int]) -> bool:
    """Each is the conversations with a finding, and all of them."""
    return rose_beyond_noise(*(wilson(matched * WEIGHT, checked * WEIGHT) for matched, checked in (old, new)))


def watch_versions(database: Database, route: Route, base_url: str, now: float) -> None:
    # Counting a month's findings must not hold the write lock.
    with database.reading() as db:
        alerts = list(_alerts(db, route, base_url))
    for release, alert in alerts:
        with database.writing() as db:
            db.execute("INSERT INTO regressions VALUES (?, ?, ?, ?)", (route.name, release, now, alert["title"]))
            enqueue_alert(db, route, alert, now)


def _alerts(db: sqlite3.Connection, route: Route, base_url: str) -> Iterator[tuple[int, dict[str, Any]]]:
    assert route.regression
    for release in releases.current(db):
        if scalar(db, "SELECT 1 FROM regressions WHERE release = ? AND route = ?", release["number"], route.name):
            continue
        stream = {name: release[name] for name in ("agent", "environment")}
        (old, _), (new, ids) = (_count(db, route, stream, release[name]) for name in ("previous", "version"))
        has_enough = min(old["checked"], new["checked"]) >= route.regression.min_conversations
        if has_enough and is_worse(*((side["conversations"], side["checked"]) for side in (old, new))):
            examples = [shown(route, row, base_url) for id in ids[:EXAMPLES] if (row := findings.by_id(db, id))]
            yield release["number"], regression_alert(stream, old, new, examples, base_url)


def _count(
    db: sqlite3.Connection, route: Route, stream: dict[str, str], version: str
) -> tuple[dict[str, Any], list[str]]:
    """How the version has done, and a finding from each conversation with one. The route need not have seen them."""
    filter = Filter({}, stream | {"version": version})
    where, parameters = trend.LISTING.rows(filter)
    groups = db.execute(f"SELECT model, dimensions, sum(count) FROM tallies WHERE {where} GROUP BY 1, 2", parameters)
    checked = sum(count for model, dimensions, count in groups if covers(route, model, json.loads(dimensions)))
    where, parameters = findings.LISTING.rows(filter)
    query = f"""SELECT id, conversation, model, dimensions, rule, severity, tool, lookalikes, distance
                FROM findings WHERE {where} ORDER BY number DESC"""
    matched = {
        conversation: id
        for id, conversation, model, dimensions, *finding in db.execute(query, parameters)
        if wants(route, *finding) and covers(route, model, json.loads(dimensions))
    }
    return {"version": version, "conversations": min(len(matched), checked), "checked": checked}, [*matched.values()]
