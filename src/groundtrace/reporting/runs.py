"""One side of a comparison: the results of a check or of an eval, reduced to what is compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from groundtrace.errors import InputError
from groundtrace.findings import Finding, Report
from groundtrace.reporting.baseline import NewFindings
from groundtrace.reporting.repeats import distinct_faults
from groundtrace.reporting.results import Entry, as_report, read_entries
from groundtrace.support.intervals import Interval, wilson

EVAL_SCHEMA = 1
VERDICT_OF_STATUS = {"passed": "clean", "failed": "flagged", "not_evaluated": "unchecked"}


class Fault(NamedTuple):
    id: str
    rule: str
    severity: str
    text: str
    summary: str
    subject: tuple[str, ...]
    """The record, action, tool and source that it concerns, which rewording leaves alone."""


class Rate(Struct, frozen=True):
    count: int
    total: int
    share: Interval


class Run:
    def __init__(self, path: str) -> None:
        self.path = path
        self.problems: list[InputError] = []
        self.kinds: set[str] = set()
        self.faults: dict[str, list[Fault]] = {}
        """Errors and warnings. Every id is here, with or without them."""
        self.baselined = self.total = 0
        self.rules: set[str] = set()
        self._counts: Counter[tuple[str, str]] = Counter()
        # Runs of one eval case are not independent, so together they weigh as one trial.
        self._weights: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._trials = 0
        for entry in read_entries([path]):
            if isinstance(entry, InputError):
                self.problems.append(entry)
            elif "eval_set" in entry.value:
                self._add_eval(entry)
            else:
                self._add_report(as_report(*entry))

    def rate(self, of: Literal["verdict", "rule"], name: str) -> Rate:
        share = wilson(min(round(self._weights[of, name], 9), self._trials), self._trials)
        assert share, "an empty run has no rates"
        return Rate(self._counts[of, name], self.total, share)

    def _add_report(self, report: Report | InputError) -> None:
        if isinstance(report, InputError):
            self.problems.append(report)
            return
        self.kinds.add("check")
        self.baselined += report.baselined if isinstance(report, NewFindings) else 0
        self._add_trial(report.id, [(report.verdict, report.findings)])

    def _add_eval(self, entry: Entry) -> None:
        try:
            if (schema := entry.value["schema"]) not in (EVAL_SCHEMA, str(EVAL_SCHEMA)):
                raise ValueError(f"their schema is {schema!r}, and this groundtrace reads {EVAL_SCHEMA}. Upgrade it")
            cases = msgspec.convert(entry.value, _Eval, strict=False).cases
        except ValueError as error:
            self.problems.append(InputError(f"cannot read these eval results: {error}", entry.file, entry.line))
            return
        self.kinds.add("eval")
        runs = defaultdict(list)
        for case in cases:
            findings = [one for turn in case.invocations for metric in turn.metrics.values() for one in metric.findings]
            runs[case.id].append((VERDICT_OF_STATUS[case.status], findings))
        for id, outcomes in runs.items():
            self._add_trial(id, outcomes)

    def _add_trial(self, id: str, outcomes: Sequence[tuple[str, Sequence[Finding]]]) -> None:
        self._trials += 1
        self.total += len(outcomes)
        known = self.faults.setdefault(id, [])
        for verdict, findings in outcomes:
            faults = list(_faults(id, findings))
            known += faults
            rules = {fault.rule for fault in faults}
            self.rules |= rules
            for measure in [("verdict", verdict), *(("rule", rule) for rule in rules)]:
                self._counts[measure] += 1
                self._weights[measure] += 1 / len(outcomes)


def _faults(id: str, findings: Iterable[Finding]) -> Iterable[Fault]:
    for first, _ in distinct_faults(findings):
        if first.severity != "note":
            about = [*map(first.details.get, ("key", "action", "tool", "field")), first.source and first.source.text]
            subject = tuple(str(part or "") for part in about) if any(about) else ()
            yield Fault(id, first.rule, first.severity, first.text, first.summary, subject)


class _Metric(Struct):
    findings: tuple[Finding, ...] = ()


class _Invocation(Struct):
    metrics: dict[str, _Metric]


class _Case(Struct):
    id: str
    status: Literal["passed", "failed", "not_evaluated"]
    invocations: list[_Invocation]


class _Eval(Struct):
    """As much of what `eval --json` writes as a comparison needs."""

    cases: list[_Case]
