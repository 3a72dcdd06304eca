"""Has the judge read what waits for it, in processes of its own, and records its word."""

import logging
import sqlite3
import threading
import time
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.config.server import JudgeSettings
from groundtrace.errors import GroundtraceError, SettingsError
from groundtrace.findings import JUDGES_RULE, Finding, Report
from groundtrace.judges import load_judge
from groundtrace.judges.loading import is_local
from groundtrace.server.metrics import Metrics
from groundtrace.server.redaction import MASK, Redactor
from groundtrace.server.storage import judge_queue, results
from groundtrace.server.storage.database import Database
from groundtrace.server.storage.judge_queue import Waiting
from groundtrace.server.workers import Workers, WorkersUnavailable

IDLE_SECONDS = 0.2
RETRY_SECONDS = (30, 300)
TURNED_OFF = "the judge did not read this: it was taken out of the settings"

log = logging.getLogger(__name__)


class Judging:
    def __init__(self, database: Database, settings: Settings, context: Mapping[str, str], metrics: Metrics) -> None:
        self._database, self._settings, self._metrics = database, settings, metrics
        self._claiming = threading.Lock()
        self._being_read: set[int] = set()
        self._workers: Workers[Checker] | None = None
        if judge := settings.server.judge:
            redactor = Redactor(settings.server.redact)
            build = partial(_checker, settings, judge, {name: redactor.masked(text) for name, text in context.items()})
            # Here too, so that a judge which cannot work stops the server from starting.
            build()
            self._workers = Workers(judge.jobs, build, judge.timeout_seconds, "server.judge.timeout_seconds")
        # Without a judge, one still empties a queue that an earlier run left.
        self.jobs = judge.jobs if judge else 1

    def judge_next(self) -> float:
        """Returns how long to rest."""
        with self._claiming, self._database.reading() as db:
            waiting = judge_queue.next_due(db, self._settings, time.time(), self._being_read)
            if waiting is None:
                return IDLE_SECONDS
            self._being_read.add(waiting.number)
            judge = self._settings.server.judge
            is_over_budget = judge and judge_queue.is_over_budget(db, judge, time.time())
        try:
            if not judge_queue.has_news(waiting.report, waiting.start):
                self._record(waiting, waiting.report)
            elif self._workers is None or is_over_budget:
                reason = judge_queue.OVER_BUDGET if is_over_budget else TURNED_OFF
                self._record(waiting, judge_queue.unread(waiting.report, reason))
            else:
                self._read(waiting, self._workers)
        finally:
            with self._claiming:
                self._being_read.discard(waiting.number)
        return 0

    def _read(self, waiting: Waiting, workers: Workers[Checker]) -> None:
        unsigned = replace(waiting.report, judge=None)
        try:
            judged = workers.run(_judge, unsigned, waiting.start)
        except WorkersUnavailable:
            raise
        except GroundtraceError as error:
            judged = judge_queue.unread(unsigned, f"the judge did not read this: {error}")
        about, now = judged.judge or {}, time.time()
        with self._database.writing() as db:
            judge_queue.spend(db, about.get("input_tokens", 0) + about.get("output_tokens", 0), now)
            if about.get("read"):
                judge_queue.remember(db, judged, now)
            elif waiting.attempts < len(RETRY_SECONDS):
                cause = judged.unchecked[-1].reason if judged.unchecked else "no answer"
                log.warning("%s; next try in %d s", cause, RETRY_SECONDS[waiting.attempts])
                judge_queue.put_off(db, waiting, now + RETRY_SECONDS[waiting.attempts])
                return
            self._amend(db, waiting, judged)

    def _record(self, waiting: Waiting, report: Report) -> None:
        with self._database.writing() as db:
            self._amend(db, waiting, report)

    def _amend(self, db: sqlite3.Connection, waiting: Waiting, report: Report) -> None:
        if judge_queue.finish(db, waiting):
            recorded = results.amend(db, waiting.subject, waiting.position, report, self._settings, time.time())
            self._metrics.count_new(recorded.new)

    def close(self) -> None:
        if self._workers:
            self._workers.close()


def _checker(settings: Settings, judge: JudgeSettings, context: Mapping[str, str]) -> Checker:
    if is_local(judge.model):
        raise SettingsError("server.judge needs an LLM, which reads whole turns; the local judge runs only in `check`")
    if settings.rules.get(JUDGES_RULE) == "off":
        raise SettingsError(f"the rule {JUDGES_RULE} is off, and the judge with it; remove that or [server.judge]")
    # A cache on disk would hold the conversations' words past their retention.
    return Checker(settings, context=context, judge=load_judge(judge.model, url=judge.url, cache=False))


def _judge(checker: Checker, report: Report, start: int) -> Report:
    """The judge sees only the redacted conversation, so it has no say on a masked value."""
    blind = [finding for finding in report.findings if _is_masked(finding)]
    seen = tuple(finding for finding in report.findings if not _is_masked(finding))
    judged = checker.judge(replace(report, findings=seen), start=start)
    findings = [finding for finding in judged.findings if MASK not in finding.text] + blind
    return replace(judged, findings=tuple(sorted(findings, key=lambda finding: finding.message)))


def _is_masked(finding: Finding) -> bool:
    return MASK in finding.text or MASK in finding.summary
