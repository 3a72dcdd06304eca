"""One run of `groundtrace check`: from its options to its output and exit status."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from groundtrace.batch.executors import Executor, Processes
from groundtrace.batch.inputs import find_inputs
from groundtrace.batch.scan import Scan
from groundtrace.batch.work import Job, Result
from groundtrace.cli.check_options import CheckOptions, Output
from groundtrace.cli.console import complain, stdout_style, tell
from groundtrace.cli.dimensions import read_dimensions
from groundtrace.cli.progress import ProgressBar
from groundtrace.config import load_settings, unknown_name
from groundtrace.errors import GroundtraceError, InputError
from groundtrace.findings import Report
from groundtrace.formats import FORMATS
from groundtrace.formats.files import decode_text
from groundtrace.reporting.advice import IdleIgnores
from groundtrace.reporting.baseline import BaselineWriter, needs_conversations, read_baseline, without_known
from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.terminal import counted
from groundtrace.reporting.text import ReportStream
from groundtrace.reporting.totals import TROUBLE, Totals
from groundtrace.reporting.unmeasured import UnmeasuredModels

if TYPE_CHECKING:
    from groundtrace.batch.results_folder import ResultsFolder


def run_check(options: CheckOptions) -> int:
    if options.judge_dry_run:
        from groundtrace.cli.judge_plan import dry_run

        return dry_run(_job(options), options.paths, _own_files(options))
    with ExitStack() as cleanup:
        return CheckRun(options, cleanup).run()


class CheckRun:
    def __init__(self, options: CheckOptions, cleanup: ExitStack) -> None:
        """Everything that can be wrong with the options is found here, before the first result."""
        self._options, self._totals, self._style = (
            options,
            Totals(judged=bool(options.judge)),
            stdout_style(options.colour),
        )
        self._known = read_baseline(options.baseline) if options.baseline else frozenset()
        self._new_baseline = BaselineWriter(options.write_baseline) if options.write_baseline else None
        job = _job(options)
        self._job = job = replace(job, keep_conversations=job.keep_conversations or needs_conversations(self._known))
        self._unmeasured = UnmeasuredModels(job.settings)
        self._unreadable: list[InputError] = []
        self._idle_ignores = IdleIgnores(job.settings, bool(options.judge))
        executor = cleanup.enter_context(closing(_executor(options, job)))
        self._folder: ResultsFolder | None = None
        if options.out:
            from groundtrace.batch import digests, results_folder

            folder = results_folder.ResultsFolder(options.out, digests.run_digests(job, options.paths, self._known))
            self._folder = cleanup.enter_context(closing(folder))
        inputs = find_inputs(options.paths, executor, _own_files(options), tell)
        self._scan = Scan(job, inputs, executor, self._folder.marks if self._folder else {})
        self._bar = ProgressBar(self._scan.total_bytes, options.progress)
        cleanup.callback(self._bar.hide)

    def run(self) -> int:
        options, totals = self._options, self._totals
        self._write(self._reports())
        if not totals.conversations:
            if not totals.unreadable:
                complain(f"found no conversation in {', '.join(options.paths)}")
            return TROUBLE
        if options.output is Output.TEXT:
            print(totals.summary(self._style), *self._unmeasured.advice(), sep="\n", flush=True)
        elif totals.crashes:
            complain(f"{counted(totals.crashes, 'check')} crashed; the results give the cause under `unchecked`")
        self._advise()
        if self._folder:
            tell(f"The results are in {self._folder.results_path}. To summarise them: groundtrace stats {options.out}")
        if self._new_baseline:
            if totals.exit_status("never") == TROUBLE:
                complain(f"{self._new_baseline.path} was not written, for part of the input went unchecked")
            else:
                tell(f"Wrote {counted(self._new_baseline.write(), 'finding')} to {self._new_baseline.path}.")
            return totals.exit_status("never")
        return totals.exit_status(options.fail_on.value)

    def _advise(self) -> None:
        lines = [] if self._options.output is Output.TEXT else self._totals.recurring.advice()
        if not (self._folder and self._folder.version == 1):
            lines += self._idle_ignores.advice()
        for line in lines:
            tell(line)

    def _write(self, reports: Iterable[Report]) -> None:
        output = self._options.output
        if output is Output.HTML:
            from groundtrace.reporting.html import write_page

            write_page(reports, sys.stdout, self._unreadable)
            return
        if output is Output.JUNIT:
            from groundtrace.reporting.junit import conversation_cases, junit_xml

            cases = conversation_cases(reports, self._totals, self._options.fail_on.value)
            sys.stdout.write(junit_xml("groundtrace", {"conversations": cases}))
            return
        if output is Output.SARIF:
            from groundtrace.reporting.sarif import sarif_log

            log, warning = sarif_log(reports, self._job.settings, self._totals)
            sys.stdout.write(log)
            if warning:
                tell(f"warning: {warning}")
            return
        render = report_line if output is Output.JSONL else ReportStream(self._style, self._options.explain).render
        silent, shares_terminal = output is Output.TEXT and self._folder, sys.stdout.isatty()
        for report in reports:
            if not silent and (text := render(report)):
                if shares_terminal:
                    self._bar.hide()
                sys.stdout.write(text)

    def _reports(self) -> Iterator[Report]:
        totals, folder = self._totals, self._folder
        if folder and folder.marks:
            yield from self._count(folder.earlier_results())
            tell(f"Resuming after {counted(totals.conversations, 'conversation')}.")
        for checked in self._scan:
            if self._known:
                checked = replace(checked, results=list(map(self._without_known, checked.results)))
            if folder:
                folder.add(checked)
            yield from self._count(checked.results)
            sys.stdout.flush()
            self._bar.update(self._scan.done_bytes, totals.conversations, totals.verdicts["flagged"])
        self._bar.hide()
        if folder:
            folder.checkpoint()

    def _without_known(self, result: Result) -> Result:
        return result if isinstance(result, InputError) else without_known(result, self._known)

    def _count(self, results: Iterable[Result]) -> Iterator[Report]:
        for result in results:
            self._totals.add(result)
            if isinstance(result, InputError):
                self._bar.hide()
                sys.stdout.flush()
                complain(result)
                self._unreadable += [result] if self._options.output is Output.HTML else []
                continue
            self._idle_ignores.add(result)
            self._unmeasured.add(result)
            if self._new_baseline:
                self._new_baseline.add(result)
            yield result


def _job(options: CheckOptions) -> Job:
    return replace(
        rules_job(options.config, options.format, options.context, options.model, options.dimension),
        judge=options.judge,
        judge_options={
            "url": options.judge_url,
            "max_calls": options.judge_max_calls,
            "cache": not options.no_judge_cache,
            "context_tokens": options.judge_context_tokens,
            "replies": options.judge_replies,
        },
        judge_scope=options.judge_scope.value,
        judge_sample=options.judge_sample,
        explain=options.explain,
        keep_conversations=options.output not in (Output.JSONL, Output.SARIF) and not options.out,
    )


def rules_job(
    config: Path | None, format: str | None, context: list[Path] | None, model: str | None, dimensions: list[str] | None
) -> Job:
    """The options that decide what the rules find."""
    if format and format not in FORMATS:
        raise GroundtraceError(unknown_name("format", format, list(FORMATS)))
    return Job(
        load_settings(config),
        format=format,
        context={str(path): _read_context(path) for path in context or ()},
        model=model,
        dimensions=read_dimensions(dimensions),
    )


def _read_context(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read this --context file: {error.strerror}", str(path)) from None


def _executor(options: CheckOptions, job: Job) -> Executor:
    if options.cluster is not None:
        from groundtrace.batch.cluster import Cluster

        return Cluster(options.cluster, tell)
    # Built now, so that a bad plugin or judge is reported at once, and forked workers start with it.
    job.checker()
    if options.judge:
        from groundtrace.batch.judging import judging_executor

        return judging_executor(options.judge, options.jobs)
    return Processes(options.jobs)


def _own_files(options: CheckOptions) -> list[str | Path | int]:
    """What the run reads or writes for other ends, and so passes over inside a folder that it checks."""
    named = [options.baseline, options.write_baseline, options.config, *(options.context or ())]
    named += options.judge_replies or ()
    kept = list(options.out.iterdir()) if options.out and options.out.is_dir() else []
    return [*filter(None, named), *kept, 1, 2]
