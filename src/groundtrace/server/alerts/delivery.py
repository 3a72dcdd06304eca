"""Empties one route's outbox in order. An alert leaves it only when the webhook has taken it."""

import logging
import random
import sqlite3
import time
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx

from groundtrace.config.server import Route
from groundtrace.server.storage.database import Database, storable

TIMEOUT_SECONDS = 10
FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 300
LONGEST_RETRY_AFTER_SECONDS = 3600
# These fault the alert itself, so trying again would only hold up the alerts behind it.
REFUSALS = (400, 413, 422)

Outcome = Literal["delivered", "failed", "refused"]

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, database: Database, route: Route) -> None:
        self._database, self._route = database, route
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS, headers={"User-Agent": "groundtrace"} | route.headers)

    def deliver_next(self, now: float) -> Outcome | None:
        """Try the oldest alert, if it is due."""
        with self._database.reading() as db:
            query = "SELECT * FROM outbox WHERE route = ? AND refused = 0 ORDER BY number LIMIT 1"
            alert = db.execute(query, (self._route.name,)).fetchone()
        if alert is None or alert["due"] > now:
            return None
        started = time.monotonic()
        outcome, problem, asked_wait = self._post(alert)
        backoff = min(FIRST_RETRY_SECONDS * 2 ** min(alert["attempts"], 20), LONGEST_RETRY_SECONDS)
        wait = max(backoff * random.uniform(0.75, 1), asked_wait)
        with self._database.writing() as db:
            if outcome == "delivered":
                db.execute("DELETE FROM outbox WHERE number = ?", (alert["number"],))
                return outcome
            db.execute(
                "UPDATE outbox SET attempts = attempts + 1, due = ?, refused = ?, problem = ? WHERE number = ?",
                (now + time.monotonic() - started + wait, outcome == "refused", storable(problem), alert["number"]),
            )
        plan = "it will be tried again after a restart" if outcome == "refused" else f"next try in {wait:.0f} s"
        log.warning("route %r could not deliver an alert: %s; %s", self._route.name, problem, plan)
        return outcome

    def _post(self, alert: sqlite3.Row) -> tuple[Outcome, str, float]:
        headers = {"Content-Type": alert["content_type"], "Idempotency-Key": alert["id"]}
        try:
            with self._client.stream("POST", self._route.url, content=alert["body"], headers=headers) as response:
                status = response.status_code
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # A webhook's address is a secret, and some errors quote it.
            return "failed", f"{type(error).__name__} ({str(error).replace(self._route.url, 'its url')})", 0
        outcome: Outcome = "delivered" if response.is_success else "refused" if status in REFUSALS else "failed"
        return outcome, f"the webhook answered {status}", _asked_wait(response.headers.get("Retry-After", ""))

    def close(self) -> None:
        self._client.close()


def _asked_wait(header: str) -> float:
    try:
        seconds = int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return min(seconds, LONGEST_RETRY_AFTER_SECONDS)
