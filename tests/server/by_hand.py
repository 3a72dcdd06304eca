"""The server's storage and alerts, driven by hand on a clock that the test sets."""

import itertools
import json

from groundtrace.config import load_settings
from groundtrace.server.alerts.raising import raise_alerts
from groundtrace.server.alerts.regressions import watch_versions
from groundtrace.server.storage import findings, results, retention, tallies
from groundtrace.server.storage.database import scalar
from groundtrace.server.storage.filters import Filter
from tests.page.reports import clean_report, lookalike_report

BASE_URL = "http://127.0.0.1:1"
NUMBERS = itertools.count()


class Store:
    def __init__(self, database, ignore=(), **settings):
        self.database, self.all_settings = database, load_settings({"server": settings, "ignore": ignore})
        self.settings = self.all_settings.server

    def record(self, *reports, subject=None, now=0):
        with self.database.writing() as db:
            return results.record(db, subject or reports[0].id, reports, self.all_settings, now)

    def bodies(self, now):
        """Raise what is due, and take it out of the outbox."""
        for route in filter(lambda route: route.regression, self.settings.routes):
            watch_versions(self.database, route, BASE_URL, now)
        with self.database.writing() as db:
            for route in filter(lambda route: not route.regression, self.settings.routes):
                raise_alerts(db, route, BASE_URL, now)
            return [body for (body,) in db.execute("DELETE FROM outbox RETURNING body").fetchall()]

    def alerts(self, now):
        return list(map(json.loads, self.bodies(now)))

    def findings(self, **filters):
        with self.database.reading() as db:
            return findings.page(db, Filter(filters), 1000, None, BASE_URL)["findings"]

    def totals(self, dimensions=None, **filters):
        with self.database.reading() as db:
            return tallies.totals(db, Filter(filters, dimensions or {}))

    def view(self, id):
        """One finding as the page gets it."""
        with self.database.reading() as db:
            return next(one for one in findings.view(db, findings.by_id(db, id))["findings"] if one["id"] == id)

    def label(self, id, answer, labeller=""):
        with self.database.writing() as db:
            findings.set_label(db, findings.by_id(db, id), answer, labeller, 0)

    def count(self, table):
        with self.database.reading() as db:
            return scalar(db, f"SELECT count(*) FROM {table}")

    def sweep(self, now):
        with self.database.writing() as db:
            while retention.sweep(db, self.settings, now):
                pass


def route(**settings):
    return {"name": "on-call", "url": f"{BASE_URL}/never-sent"} | settings


def traffic(store, flagged, of, now=0, **dimensions):
    """Record so many conversations, each under a new id."""
    with store.database.writing() as db:
        for place in range(of):
            id = f"c{next(NUMBERS)}"
            report = (lookalike_report if place < flagged else clean_report)(id, dimensions=dimensions)
            results.record(db, id, [report], store.all_settings, now)
