"""Means with their error bars, and the gate."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, Literal

from msgspec import Struct

from groundtrace.evals.evaluator import Evaluator
from groundtrace.evals.results import CaseResult, Metric, worst_status
from groundtrace.reporting.terminal import counted
from groundtrace.support.intervals import Interval, weighted_mean

Gate = Literal["each", "mean"]


class Summary(Struct, frozen=True):
    """One metric over a set. The counts are of runs."""

    name: str
    threshold: float
    mean: Interval | None
    passed: int
    failed: int
    not_evaluated: int
    gate_failure: str | None
    judge: dict[str, Any] | None
    unevaluated: int = 0
    """How many claims the scores do not cover."""
    max_unevaluated: int | None = None


def metrics_of(result: CaseResult, name: str) -> list[Metric]:
    return [invocation.metrics[name] for invocation in result.invocations]


def run_score(result: CaseResult, name: str) -> float | None:
    """A run is as good as its worst invocation, and has no score while one that was not evaluated might be worse."""
    metrics = metrics_of(result, name)
    if worst_status(metrics) == "not_evaluated":
        return None
    return min(metric.score for metric in metrics if metric.score is not None)


def unevaluated_claims(result: CaseResult, name: str) -> int:
    return sum(len(metric.unevaluated) for metric in metrics_of(result, name))


def too_many_unevaluated(count: int, most: int | None) -> str | None:
    if most is None or count <= most:
        return None
    return f"{counted(count, 'claim')} not evaluated, and --max-unevaluated is {most:,}"


def summarise(
    results: Sequence[CaseResult], evaluator: Evaluator, gate: Gate, max_unevaluated: int | None = None
) -> Summary:
    name, judge = evaluator.name, evaluator.judge_report()
    scores = defaultdict(list)
    for result in results:
        if (score := run_score(result, name)) is not None:
            scores[result.id].append(score)
    # Runs of one case are not independent, so the error bar counts cases.
    mean = weighted_mean((fmean(each), 1) for each in scores.values())
    counts = Counter(worst_status(metrics_of(result, name)) for result in results)
    incomplete = sum(any(metric.score is None for metric in metrics_of(result, name)) for result in results)
    failures = []
    if gate == "each" and counts["failed"]:
        failures.append(f"{counts['failed']:,} of {len(results):,} under the threshold of {evaluator.threshold:g}")
    if gate == "mean" and mean and round(mean.estimate, 9) < evaluator.threshold:
        failures.append(f"the mean of {mean.estimate:.3g} is under the threshold of {evaluator.threshold:g}")
    if incomplete:
        failures.append(f"{incomplete:,} of {len(results):,} not evaluated in full")
    unevaluated = sum(unevaluated_claims(result, name) for result in results)
    failures += filter(None, [too_many_unevaluated(unevaluated, max_unevaluated), unfit(judge)])
    tally = counts["passed"], counts["failed"], counts["not_evaluated"]
    return Summary(
        name, evaluator.threshold, mean, *tally, "; ".join(failures) or None, judge, unevaluated, max_unevaluated
    )


def unfit(judge: dict[str, Any] | None) -> str | None:
    if not judge or (known := judge["known_answers"])["passed"]:
        return None
    if not known["answered"]:
        return f"judge {judge['name']} answered none of {known['total']} known-answer items"
    return f"judge {judge['name']} is unfit, with {known['right']} of {known['total']} known-answer items right"
