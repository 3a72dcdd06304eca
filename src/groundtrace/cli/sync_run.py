"""One run of `groundtrace sync`: its progress, output and exit status."""

import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial

from groundtrace.batch.work import Job, Result, check_conversation
from groundtrace.cli.console import complain, tell
from groundtrace.cli.progress import ProgressBar
from groundtrace.errors import InputError
from groundtrace.formats.traces.logs import NO_AGENT_SPANS
from groundtrace.judges.cache import cache_home
from groundtrace.platforms.base import open_store
from groundtrace.platforms.retries import patiently
from groundtrace.platforms.state import Pull, SyncState
from groundtrace.platforms.sync import Sync, Tally
from groundtrace.platforms.window import start_of
from groundtrace.reporting.advice import IdleIgnores
from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.terminal import Style, counted
from groundtrace.reporting.text import ReportStream
from groundtrace.reporting.totals import TROUBLE, FailOn, Totals


class SyncRun:
    def __init__(self, job: Job, style: Style | None, progress: bool | None) -> None:
        """Without a `style`, the results are JSON Lines."""
        self._job, self._style, self._progress = job, style, progress
        self._render = ReportStream(style).render if style else report_line
        self._totals = Totals(judged=bool(job.judge))
        self._idle_ignores = IdleIgnores(job.settings, bool(job.judge))
        self._bar = ProgressBar(None, progress)

    def run(self, platform: str, project: str, since: str, write: bool, fail_on: FailOn) -> int:
        # A mistake in the options is found before the first request.
        start_of(since, datetime.now(UTC))
        self._job.checker()
        with ExitStack() as cleanup:
            cleanup.callback(lambda: self._bar.hide())
            store = cleanup.enter_context(closing(open_store(platform)))
            project_id = patiently(store, partial(store.find_project, project), self._tell, first=True)
            state = cleanup.enter_context(closing(SyncState(cache_home() / "sync", (platform, store.url, project_id))))
            sync = Sync(store, project_id, state, self._tell)
            pull = sync.pull(since, lambda pull: self._bar.show(0, f"pulled {counted(pull.records, 'span')}"))
            self._check(sync, pull, write)
        return self._close(sync.tally, pull, write, fail_on)

    def _check(self, sync: Sync, pull: Pull, write: bool) -> None:
        tally, totals = sync.tally, self._totals
        for error in sync.group(pull):
            self._report(error)
        self._bar.hide()
        self._bar = ProgressBar(tally.in_period - tally.running - tally.without_agent, self._progress)
        for result in sync.check(pull, partial(check_conversation, self._job), write):
            self._report(result)
            self._bar.update(tally.done, totals.conversations, totals.verdicts["flagged"])

    def _report(self, result: Result) -> None:
        self._totals.add(result)
        if isinstance(result, InputError):
            self._tell(f"error: {result}")
            return
        self._idle_ignores.add(result)
        if text := self._render(result):
            if sys.stdout.isatty():
                self._bar.hide()
            print(text, end="", flush=True)

    def _close(self, tally: Tally, pull: Pull, write: bool, fail_on: FailOn) -> int:
        totals = self._totals
        if totals.conversations:
            if self._style:
                print(totals.summary(self._style), flush=True)
            for line in [*([] if self._style else totals.recurring.advice()), *self._idle_ignores.advice()]:
                tell(line)
        tell(f"Found {counted(tally.in_period, 'trace')} since {pull.start:%Y-%m-%d %H:%M} UTC.")
        if tally.running:
            tell(f"Left for the next sync: {tally.running:,} still running.")
        if tally.without_agent and tally.without_agent == tally.in_period:
            complain(NO_AGENT_SPANS)
            return TROUBLE
        if tally.without_agent:
            tell(f"Passed over: {tally.without_agent:,} with no model call or tool call.")
        if write:
            tell(f"Wrote the scores of {counted(tally.written, 'trace')}; {tally.unchanged:,} already had theirs.")
        elif totals.conversations:
            tell("Nothing was written. --write puts the results on each trace as scores.")
        if tally.refused:
            complain(f"the scores of {counted(tally.refused, 'trace')} were refused; the next sync sends them again")
        return TROUBLE if tally.refused else totals.exit_status(fail_on)

    def _tell(self, text: str) -> None:
        self._bar.hide()
        tell(text)
