"""An evaluation's results as a table, as JSON and as JUnit XML."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import to_builtins

from groundtrace.evals.results import CaseResult, worst_status
from groundtrace.evals.summary import Summary, metrics_of, run_score, too_many_unevaluated, unevaluated_claims, unfit
from groundtrace.reporting.junit import Case, Outcome, junit_xml
from groundtrace.reporting.terminal import Style, counted, keep_end, keep_start, printable, table

RESULTS_SCHEMA = 1
NO_SCORE = "n/a"


def _labels(results: Sequence[CaseResult]) -> Iterator[str]:
    runs, seen = Counter(result.id for result in results), Counter[str]()
    for result in results:
        seen[result.id] += 1
        yield f"{result.id} (run {seen[result.id]})" if runs[result.id] > 1 else result.id


def _shortfalls(result: CaseResult, name: str) -> list[tuple[str, str]]:
    """The turn and the reason, for each invocation that did not pass. A crash is told once."""
    turns: dict[str, str] = {}
    for number, metric in enumerate(metrics_of(result, name), 1):
        if metric.status != "passed":
            turns.setdefault(metric.reason, f"turn {number}" if len(result.invocations) > 1 else "")
    return [(turn, reason) for reason, turn in turns.items()]


def as_text(results: Sequence[CaseResult], summaries: Sequence[Summary], style: Style) -> str:
    labelled = list(zip(_labels(results), results, strict=True))
    parts = [
        _explained(label, turn, reason, result, style)
        for label, result in labelled
        for summary in summaries
        for turn, reason in _shortfalls(result, summary.name)
    ]
    rows = [
        [
            keep_end(label, style.width // 2),
            *(_score(result, s.name) for s in summaries),
            f"{sum(unevaluated_claims(result, s.name) for s in summaries):,}",
            result.status.replace("_", " "),
        ]
        for label, result in labelled
    ]
    parts.append(table(("case", *(summary.name for summary in summaries), "unevaluated claims", "status"), rows, style))
    rows = [
        [
            s.name,
            s.mean.as_decimal() if s.mean else NO_SCORE,
            *(f"{n:,}" for n in (s.passed, s.failed, s.not_evaluated)),
        ]
        for s in summaries
    ]
    parts.append(table(("metric", "mean (95% interval)", "passed", "failed", "not evaluated"), rows, style))
    parts.append([line for summary in summaries for line in _closing(results, summary, style)])
    return "\n\n".join("\n".join(part) for part in parts)


def _score(result: CaseResult, name: str) -> str:
    return NO_SCORE if (score := run_score(result, name)) is None else f"{score:.2f}"


def _explained(label: str, turn: str, reason: str, result: CaseResult, style: Style) -> list[str]:
    heading = " › ".join(filter(None, [keep_start(label, style.width), turn]))
    colour = "error" if result.status == "failed" else "unchecked"
    wrapped = textwrap.wrap(printable(reason), style.width, initial_indent="  ", subsequent_indent="  ")
    return [style.paint(heading, colour), *wrapped]


def _closing(results: Sequence[CaseResult], summary: Summary, style: Style) -> Iterator[str]:
    metrics = [metric for result in results for metric in metrics_of(result, summary.name)]
    if judge := summary.judge:
        known, tokens = judge["known_answers"], judge["input_tokens"] + judge["output_tokens"]
        cost = f" {counted(judge['calls'], 'call')}, {judge['cached']:,} cached, {counted(tokens, 'token')}."
        right = f"Judge {judge['name']}: {known['right']} of {known['total']} known answers right."
        yield printable(right + cost * bool(judge["calls"]))
    if left := sum(len(metric.unevaluated) for metric in metrics if metric.status == "passed"):
        whose = "" if judge else " without --judge"
        yield f"In turns that passed, {counted(left, 'claim')} could not be evaluated in full{whose}; see --json."
    if summary.gate_failure:
        yield f"{style.paint('Failed', 'error')}: {printable(summary.gate_failure)}."
    else:
        yield f"{style.paint('Passed', 'supported')} the threshold of {summary.threshold:g}."


def as_json(set_id: str, results: Sequence[CaseResult], summaries: Sequence[Summary]) -> str:
    cases = []
    for result in results:
        case: dict[str, Any] = to_builtins(result, enc_hook=str) | {"status": result.status}
        for plain, invocation in zip(case["invocations"], result.invocations, strict=True):
            for name, metric in invocation.metrics.items():
                plain["metrics"][name]["status"] = metric.status
        cases.append(case)
    passed = not any(summary.gate_failure for summary in summaries)
    whole = {"schema": RESULTS_SCHEMA, "eval_set": set_id, "passed": passed, "metrics": to_builtins(summaries)}
    return json.dumps(whole | {"cases": cases}, indent=2) + "\n"


def as_junit(set_id: str, results: Sequence[CaseResult], summaries: Sequence[Summary]) -> str:
    """A suite for each metric. What was not evaluated is an error: CI servers show a skipped test as fine."""
    return junit_xml(set_id, {summary.name: _junit_cases(set_id, results, summary) for summary in summaries})


def _junit_cases(set_id: str, results: Sequence[CaseResult], summary: Summary) -> Iterator[Case]:
    outcomes: dict[str, Outcome] = {"failed": "failure", "not_evaluated": "error"}
    group = f"{set_id}.{summary.name}"
    for label, result in zip(_labels(results), results, strict=True):
        outcome = outcomes.get(worst_status(metrics_of(result, summary.name)))
        reasons = [": ".join(filter(None, each)) for each in _shortfalls(result, summary.name)]
        left = unevaluated_claims(result, summary.name)
        output = [f"score: {_score(result, summary.name)}", *[f"unevaluated claims: {left:,}"] * bool(left)]
        yield Case(group, label, outcome, "".join(reasons[:1]), reasons, output)
    if summary.max_unevaluated is not None:
        excess = too_many_unevaluated(summary.unevaluated, summary.max_unevaluated) or ""
        yield Case(group, "unevaluated claims", "failure" if excess else None, excess, [excess])
    if summary.judge:
        doubt = unfit(summary.judge) or ""
        yield Case(group, "the judge's known answers", "failure" if doubt else None, doubt, [doubt])
