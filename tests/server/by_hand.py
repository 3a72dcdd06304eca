"""The server's storage and alerts, driven by hand on a clock that the test sets."""

import json

from groundtrace.config import load_settings
from groundtrace.server.alerts.raising import raise_alerts
from groundtrace.server.storage import findings, results, retention
from groundtrace.server.storage.database import scalar

BASE_URL = "http://127.0.0.1:1"


class Store:
    def __init__(self, database, **settings):
        self.database, self.settings = database, load_settings({"server": settings}).server

    def record(self, *reports, subject=None, now=0):
        with self.database.writing() as db:
            return results.record(db, subject or reports[0].id, reports, self.settings, now)

    def bodies(self, now):
        """Raise what is due, and take it out of the outbox."""
        with self.database.writing() as db:
            for route in self.settings.routes:
                raise_alerts(db, route, BASE_URL, now)
            return [body for (body,) in db.execute("DELETE FROM outbox RETURNING body").fetchall()]

    def alerts(self, now):
        return list(map(json.loads, self.bodies(now)))

    def findings(self, **filters):
        with self.database.reading() as db:
            return findings.page(db, findings.Filter(filters), 1000, None, BASE_URL)["findings"]

    def count(self, table):
        with self.database.reading() as db:
            return scalar(db, f"SELECT count(*) FROM {table}")

    def sweep(self, now):
        with self.database.writing() as db:
            while retention.sweep(db, self.settings, now):
                pass


def route(**settings):
    return {"name": "on-call", "url": f"{BASE_URL}/never-sent"} | settings
