"""What `/metrics` shows."""

import time
from collections.abc import Iterable, Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from groundtrace.config.server import Route
from groundtrace.findings import Finding
from groundtrace.server.storage import judge_queue, traces
from groundtrace.server.storage.database import Database, scalar


class Metrics:
    """No label takes its values from a request, so a client cannot make the series grow."""

    def __init__(self, database: Database, routes: Sequence[Route]) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.registry.register(_Stored(database, routes))
        self.spans = self._counter("spans", "Spans received: new, repeated or rejected.", "outcome")
        self.checks = self._counter("checks", "Conversations checked; one that grows is checked again.", "verdict")
        self.other_traces = self._counter("traces_without_conversation", "Traces with no model or tool call in them.")
        self.findings = self._counter("findings", "New findings.", "rule", "severity")
        self.refusals = self._counter("refused_requests", "Requests answered with an error.", "status")
        self.deliveries = self._counter("deliveries", "Tries to deliver an alert.", "route", "outcome")
        self.check_seconds = Histogram("groundtrace_check_seconds", "Time a check took.", registry=self.registry)

    def count_new(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.findings.labels(finding.rule, finding.severity).inc()

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"groundtrace_{name}", meaning, labels, registry=self.registry)


class _Stored(Collector):
    def __init__(self, database: Database, routes: Sequence[Route]) -> None:
        self._database, self._routes = database, routes

    def collect(self) -> Iterator[GaugeMetricFamily]:
        outbox = GaugeMetricFamily("groundtrace_outbox_alerts", "Alerts not yet delivered.", labels=["route"])
        firing = GaugeMetricFamily("groundtrace_rate_firing", "1 while a route's rate is too high.", labels=["route"])
        with self._database.reading() as db:
            count, size = traces.backlog(db)
            waiting, tokens = judge_queue.length(db), judge_queue.tokens_today(db, time.time())
            for route in self._routes:
                outbox.add_metric([route.name], scalar(db, "SELECT count(*) FROM outbox WHERE route = ?", route.name))
                if route.rate:
                    firing.add_metric(
                        [route.name], scalar(db, "SELECT count(*) FROM firing WHERE route = ?", route.name)
                    )
        yield GaugeMetricFamily("groundtrace_backlog_traces", "Traces waiting to be checked.", count)
        yield GaugeMetricFamily("groundtrace_backlog_bytes", "The size of those traces.", size)
        yield GaugeMetricFamily("groundtrace_judge_waiting", "Conversations waiting for the judge.", waiting)
        yield GaugeMetricFamily("groundtrace_judge_tokens_today", "Tokens used since midnight, UTC.", tokens)
        yield outbox
        yield firing
