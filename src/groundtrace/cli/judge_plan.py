"""`check --judge-dry-run` and `judge export`: what a judge would be asked, with nothing sent."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from groundtrace.batch.executors import Processes
from groundtrace.batch.inputs import find_inputs
from groundtrace.batch.scan import Scan
from groundtrace.batch.work import Job
from groundtrace.cli.console import TROUBLE, complain, tell
from groundtrace.errors import InputError, SettingsError
from groundtrace.findings import JUDGES_RULE, Report
from groundtrace.judges import LlmModel, Selection
from groundtrace.judges.batches import request_id, request_line
from groundtrace.judges.loading import is_local
from groundtrace.judges.planning import Plan
from groundtrace.judges.providers import served_name
from groundtrace.judges.tokens import estimate
from groundtrace.judges.transports import Request
from groundtrace.reporting.terminal import counted, printable

BATCH_LINES, BATCH_BYTES = 50_000, 200_000_000


def dry_run(job: Job, paths: list[str], own_files: list[str | Path | int]) -> int:
    options = job.judge_options
    # No call is made, so no key is needed: the model is there for its cache.
    model = LlmModel(_model_name(job), url=options.get("url"), api_key="none", cache=options.get("cache", True))
    run = _Run(job, paths, own_files, model)
    tokens = [estimate(request.text) for request in run.requests()]
    plan = run.plan
    print(
        f"Judge {printable(model.name)} would read {plan.read:,} of {counted(plan.conversations, 'conversation')}: "
        f"{counted(len(tokens), 'call')}, {plan.cached:,} more from the cache, about {sum(tokens):,} tokens in. "
        "Nothing was sent."
    )
    return run.finish()


def export(job: Job, paths: list[str], own_files: list[str | Path | int]) -> int:
    model, run = served_name(_model_name(job)), _Run(job, paths, own_files)
    # A batch wants each id once, and conversations that are alike share a reply.
    seen: set[str] = set()
    size = tokens = 0
    for request in run.requests():
        if (id := request_id(request)) not in seen:
            seen.add(id)
            print(line := request_line(request, model))
            size, tokens = size + len(line) + 1, tokens + estimate(request.text)
    read = f"{run.plan.read:,} of {counted(run.plan.conversations, 'conversation')}"
    tell(f"Exported {counted(len(seen), 'request')} for {read}, about {tokens:,} tokens in.")
    if len(seen) > BATCH_LINES or size > BATCH_BYTES:
        tell(f"OpenAI takes {BATCH_LINES:,} lines and 200 MB in a batch: split the file, and repeat --judge-replies.")
    return run.finish()


def _model_name(job: Job) -> str:
    if not (job.judge or "").strip() or is_local(str(job.judge)):
        raise SettingsError("only an LLM judge is sent requests; name one, as in --judge gpt-5")
    if job.settings.rules.get(JUDGES_RULE) == "off":
        raise SettingsError(f"the settings turn {JUDGES_RULE} off, so no judge would be asked anything")
    return str(job.judge)


class _Run:
    """The rules' pass over the input, and the plan that follows from it."""

    def __init__(
        self, job: Job, paths: list[str], own_files: list[str | Path | int], model: LlmModel | None = None
    ) -> None:
        selection = Selection(job.judge_scope, job.judge_sample)
        self.plan = Plan(selection, list(job.context.items()), job.judge_options.get("context_tokens"), model)
        self._job, self._paths = replace(job, judge=None, keep_every_conversation=True), paths
        self._own_files, self._unreadable = own_files, 0

    def requests(self) -> Iterator[Request]:
        return self.plan.requests(self._reports())

    def finish(self) -> int:
        """The exit status."""
        if self.plan.too_long:
            tell(f"Too long for the judge's context, even alone: {counted(self.plan.too_long, 'message')}.")
        if not (self.plan.conversations or self._unreadable):
            complain(f"found no conversation in {', '.join(self._paths)}")
        return TROUBLE if self._unreadable or not self.plan.conversations else 0

    def _reports(self) -> Iterator[Report]:
        self._job.checker()
        with closing(Processes(None)) as executor:
            for checked in Scan(self._job, find_inputs(self._paths, executor, self._own_files), executor, {}):
                for result in checked.results:
                    if isinstance(result, InputError):
                        self._unreadable += 1
                        complain(result)
                    else:
                        yield result
