"""Deletes what is no longer needed, a little at a time so that receiving never waits long."""

import sqlite3

from groundtrace.config.server import DAY_SECONDS, ServerSettings

BATCH = 200
# How long an unflagged trace's id is remembered, so that a straggler is known not to be the whole trace.
REMEMBER_SECONDS = DAY_SECONDS


def sweep(db: sqlite3.Connection, settings: ServerSettings, now: float) -> int:
    """Delete one batch of each kind. Returns the number of rows: call again until it is 0."""
    expired = now - settings.retention_days * DAY_SECONDS
    windows = [route.rate.window_seconds for route in settings.routes if route.rate]
    intervals = [route.group_interval_seconds for route in settings.routes]
    settled = "SELECT id FROM traces WHERE due IS NULL AND state = ? AND updated <= ?"

    waits = {"session IS NULL": settings.late_seconds, "1": max(settings.late_seconds, settings.session_seconds)}
    late = [
        row
        for which, seconds in waits.items()
        for row in db.execute(f"{settled} AND {which} LIMIT {BATCH}", ("open", max(now - seconds, expired)))
    ]
    db.executemany("DELETE FROM spans WHERE trace = ?", late)
    db.executemany("UPDATE traces SET state = 'emptied', lost_spans = 1, bytes = 0 WHERE id = ?", late)

    def delete(table: str, key: str, chosen: str, *parameters: object) -> int:
        return db.execute(f"DELETE FROM {table} WHERE ({key}) IN ({chosen} LIMIT {BATCH})", parameters).rowcount

    def delete_before(table: str, key: str, time: float, which: str = "1") -> int:
        return delete(table, key, f"SELECT {key} FROM {table} WHERE time <= ? AND {which}", time)

    remembered = now - max([REMEMBER_SECONDS, *windows])
    beyond_newest = "SELECT unchecked FROM transcripts ORDER BY unchecked DESC LIMIT -1 OFFSET ?"
    return (
        len(late)
        + delete("traces", "id", settled, "emptied", max(now - REMEMBER_SECONDS, expired))
        + delete("traces", "id", settled, "kept", expired)
        + delete_before("conversations", "id", expired)
        + delete_before("checks", "subject, position", remembered, "NOT kept")
        + delete_before("checks", "subject, position", min(remembered, expired))
        + delete_before("tallies", "time, model, dimensions, verdict, dated", expired)
        + delete_before("releases", "number", expired)
        + delete_before("unchecked", "number", expired)
        + delete("transcripts", "unchecked", f"SELECT * FROM ({beyond_newest})", settings.keep_unchecked)
        + delete_before("judge_queue", "number", expired)
        + delete_before("judged", "digest", expired)
        + delete_before("judge_days", "time", now - DAY_SECONDS)
        + delete_before("reasons", "id", expired)
        + delete_before("alerted", "route, grouping", now - max(intervals, default=0))
        + delete_before("outbox", "number", expired)
    )
