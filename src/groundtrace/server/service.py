"""The server without its HTTP: takes spans and conversations in, and runs the loops that check, alert and tidy."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.config.dimensions import dimension_keys
from groundtrace.config.server import Route
from groundtrace.errors import GroundtraceError, InputError
from groundtrace.findings import Report, Unchecked
from groundtrace.server import jobs
from groundtrace.server.alerts.delivery import Courier
from groundtrace.server.alerts.matching import ready
from groundtrace.server.alerts.raising import raise_alerts
from groundtrace.server.alerts.regressions import watch_versions
from groundtrace.server.judging import Judging
from groundtrace.server.loops import Loops
from groundtrace.server.metrics import Metrics
from groundtrace.server.originals import Originals
from groundtrace.server.otlp import Export
from groundtrace.server.redaction import Redactor
from groundtrace.server.storage import results, retention, traces
from groundtrace.server.storage.database import Database
from groundtrace.server.workers import CheckFailed, ProcessEnded, Workers, WorkersUnavailable

IDLE_SECONDS = 0.2
SWEEP_SECONDS = 5
COMPARE_SECONDS = 2
BACKLOG_RECOUNT_SECONDS = 0.5
WAIT_FOR_WORKER_SECONDS = 5
# Raising alerts holds the write lock, and a rate over a long window is slow to count: rest this many times as long.
REST_FACTOR = 20

log = logging.getLogger(__name__)


class BacklogFull(GroundtraceError):
    """Spans arrive faster than they can be checked."""


class Service:
    def __init__(
        self, settings: Settings, path: Path, base_url: str, workers: int, context: Mapping[str, str] | None = None
    ) -> None:
        self.settings, self.base_url = settings.server, base_url
        self._all_settings, context = settings, dict(context or {})
        rules = [rule.name for rule in Checker(settings, context=context).rules]
        routes = [ready(route, rules, dimension_keys(settings.dimensions)) for route in self.settings.routes]
        self.redactor, self._originals = Redactor(self.settings.redact), Originals(self.settings)
        self._claiming = threading.Lock()
        self._being_checked: set[str] = set()
        self._backlog_bytes, self._backlog_counted = 0, -BACKLOG_RECOUNT_SECONDS
        self._log_holds_deleted_text = False
        with ExitStack() as stack:
            self.database = stack.enter_context(closing(Database(path)))
            self.metrics = Metrics(self.database, routes)
            self._resume_outbox()
            couriers = [stack.enter_context(closing(Courier(self.database, route))) for route in routes]
            self.loops = stack.enter_context(closing(Loops()))
            build, timeout = (
                partial(Checker, settings, context=context),
                self.settings.check_timeout_seconds,
            )
            self._pool = stack.enter_context(closing(Workers(workers, build, timeout, "server.check_timeout_seconds")))
            judging = stack.enter_context(closing(Judging(self.database, settings, context, self.metrics)))
            stack.callback(self.loops.stop)
            for _ in range(judging.jobs):
                self.loops.start("judging", judging.judge_next)
            for _ in range(workers):
                self.loops.start("checking", self._check_next)
            for route, courier in zip(routes, couriers, strict=True):
                watch = self._watch_versions if route.regression else self._raise_alerts
                self.loops.start(f"raising alerts for {route.name!r}", partial(watch, route))
                self.loops.start(f"delivering to {route.name!r}", partial(self._deliver, route, courier))
            self.loops.start("deleting old data", self._sweep)
            self.close: Callable[[], None] = stack.pop_all().close

    def receive(self, export: Export) -> traces.Arrival:
        """The spans are on disk when this returns. Raises `BacklogFull`, having stored none."""
        with self.database.writing() as db:
            if time.monotonic() - self._backlog_counted >= BACKLOG_RECOUNT_SECONDS:
                self._backlog_bytes, self._backlog_counted = traces.backlog(db)[1], time.monotonic()
            if self._backlog_bytes >= self.settings.max_backlog_mb * traces.MEGABYTE:
                raise BacklogFull("traces are arriving faster than they can be checked; try again shortly")
            self._originals.add(export.originals)
            arrival = traces.add_spans(db, export.spans, self.settings, time.time())
            self._backlog_bytes += sum(span.size for span in export.spans)
        return arrival

    def check(self, body: bytes, format: str | None) -> list[Report]:
        """Check posted conversations. Their findings are on disk when this returns."""
        with self.metrics.check_seconds.time():
            posted = self._pool.run(jobs.check_body, body, format, wait=WAIT_FOR_WORKER_SECONDS)
        with self.database.writing() as db:
            recorded = [
                results.record(db, one.subject, [one.stored], self._all_settings, time.time()) for one in posted
            ]
        reports = [one.report for one in posted]
        self._count(reports, recorded)
        return reports

    def _check_next(self) -> float:
        with self._claiming, self.database.reading() as db:
            trace = traces.next_quiet(db, time.time(), self._being_checked)
            if trace is None:
                return IDLE_SECONDS
            self._being_checked.add(trace.id)
        try:
            trace = self._originals.restored(trace)
            self._settle(trace, self._reports_on(trace), complete=not (trace.lost_spans or trace.redacted))
        except InputError as error:
            unreadable = Unchecked(self.redactor.masked(error.cause))
            self._settle(trace, [Report(trace.id, unchecked=(unreadable,))], complete=False)
        except (WorkersUnavailable, sqlite3.OperationalError):
            raise
        except Exception as error:
            # Left due, this one trace would stand in front of all the others for ever.
            reason = str(error) if isinstance(error, CheckFailed) else f"the result could not be stored: {error!r}"
            reason = self.redactor.masked(reason)
            log.error("could not check trace %s: %s", trace.id, reason)
            self._settle(trace, [Report(trace.id, unchecked=(Unchecked(reason, crashed=True),))], complete=False)
        finally:
            with self._claiming:
                self._being_checked.discard(trace.id)
        return 0

    def _reports_on(self, trace: traces.QuietTrace) -> list[Report]:
        with self.metrics.check_seconds.time():
            try:
                return self._pool.run(jobs.check_trace, trace)
            except ProcessEnded:
                # The system may have ended the process for reasons that are not this trace's.
                return self._pool.run(jobs.check_trace, trace)

    def _settle(self, trace: traces.QuietTrace, reports: list[Report], complete: bool) -> None:
        with self.database.writing() as db:
            if traces.has_joined_another(db, trace):
                return
            now, subject = time.time(), traces.subject_of(trace.id)
            recorded = results.record(db, subject, reports, self._all_settings, now, withdraw=complete)
            traces.mark_checked(db, trace, recorded.kept, now)
        if not reports:
            self.metrics.other_traces.inc()
        self._count(reports, [recorded])

    def _count(self, reports: Sequence[Report], recorded: Sequence[results.Recorded]) -> None:
        for report in reports:
            self.metrics.checks.labels(report.verdict).inc()
        self.metrics.count_new(finding for each in recorded for finding in each.new)

    def _resume_outbox(self) -> None:
        """A restart usually follows a fix to the settings, so every waiting alert gets a new try at once."""
        with self.database.writing() as db:
            db.execute("UPDATE outbox SET refused = 0, attempts = 0, due = 0")
            waiting = db.execute("SELECT route, count(*) FROM outbox GROUP BY route").fetchall()
        for name, count in waiting:
            if all(route.name != name for route in self.settings.routes):
                log.warning("route %r is gone from the settings; its undelivered alerts (%d) wait for it", name, count)

    def _raise_alerts(self, route: Route) -> float:
        with self.database.writing() as db:
            started = time.thread_time()
            raise_alerts(db, route, self.base_url, time.time())
            return max(IDLE_SECONDS, REST_FACTOR * (time.thread_time() - started))

    def _watch_versions(self, route: Route) -> float:
        started = time.thread_time()
        watch_versions(self.database, route, self.base_url, time.time())
        return max(COMPARE_SECONDS, REST_FACTOR * (time.thread_time() - started))

    def _deliver(self, route: Route, courier: Courier) -> float:
        outcome = courier.deliver_next(time.time())
        if outcome is None:
            return IDLE_SECONDS
        self.metrics.deliveries.labels(route.name, outcome).inc()
        return 0

    def _sweep(self) -> float:
        with self.database.writing() as db:
            deleted = retention.sweep(db, self.settings, time.time())
        if deleted:
            self._log_holds_deleted_text = True
            return IDLE_SECONDS / 10
        if self._log_holds_deleted_text:
            self._log_holds_deleted_text = not self.database.empty_log()
        return min(SWEEP_SECONDS, max(self.settings.late_seconds, IDLE_SECONDS))
