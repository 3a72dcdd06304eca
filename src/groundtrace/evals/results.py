"""What an evaluation returns: plain, immutable data."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from groundtrace.findings import Finding

Status = Literal["passed", "failed", "not_evaluated"]

DEFAULT_THRESHOLD = 0.8


class Metric(Struct, frozen=True):
    """One evaluator's word on one invocation. `score` is None exactly when it was not evaluated."""

    score: float | None
    reason: str
    threshold: float = DEFAULT_THRESHOLD
    findings: tuple[Finding, ...] = ()
    unevaluated: tuple[str, ...] = ()
    """What the score does not cover."""

    def __post_init__(self) -> None:
        if self.score is not None and not 0 <= self.score <= 1:
            raise ValueError(f"a score is from 0 to 1, or None; this is {self.score}")

    @property
    def status(self) -> Status:
        if self.score is None:
            return "not_evaluated"
        return "passed" if self.score >= self.threshold else "failed"


class InvocationResult(Struct, frozen=True):
    input: str
    expected: str | None
    response: str | None
    metrics: dict[str, Metric]


class CaseResult(Struct, frozen=True):
    """One run of one case."""

    id: str
    invocations: tuple[InvocationResult, ...]

    @property
    def status(self) -> Status:
        return worst_status(metric for invocation in self.invocations for metric in invocation.metrics.values())

    @property
    def passed(self) -> bool:
        return self.status == "passed"


def worst_status(metrics: Iterable[Metric]) -> Status:
    statuses = {metric.status for metric in metrics}
    if "failed" in statuses:
        return "failed"
    return "passed" if statuses == {"passed"} else "not_evaluated"
