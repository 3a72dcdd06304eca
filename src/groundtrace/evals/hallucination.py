"""The hallucination metric: rules first, then a judge."""

from typing import Any

from groundtrace.config import SettingsLike, load_settings
from groundtrace.evals.cases import Trial
from groundtrace.evals.evaluator import Evaluator
from groundtrace.evals.grounding import RUBRIC, JudgeRecord
from groundtrace.evals.results import DEFAULT_THRESHOLD, Metric
from groundtrace.evals.rubric import RubricBasedEvaluator
from groundtrace.evals.rule_pass import RulePass, Rules
from groundtrace.evals.turn_pass import judge_trial
from groundtrace.findings import Finding, Unchecked
from groundtrace.judges import JudgeLike, TurnJudge, load_judge
from groundtrace.judges.llm import LlmJudge
from groundtrace.judges.replies import excerpt
from groundtrace.reporting.terminal import counted

CEILINGS = {"error": 0.25, "warning": 0.5, "note": 1.0}
FINDINGS_IN_A_REASON = 3
_UNSOURCED = ("invented_value", "invented_argument")


class HallucinationEvaluator(Evaluator):
    """1.0 is fully grounded and 0.0 is a severe hallucination; the worst claim decides.

    `judge` is an `LlmModel`, a model's name, a function, `"local"`, or None for the rules alone.
    """

    def __init__(
        self,
        judge: JudgeLike | None = None,
        *,
        name: str = "HallucinationMetric",
        threshold: float = DEFAULT_THRESHOLD,
        settings: SettingsLike = None,
    ) -> None:
        super().__init__(name, threshold)
        self._judge = None if judge is None else load_judge(judge)
        self._rubric, self._record = None, JudgeRecord(self._judge) if self._judge else None
        self._settings, of_claims = load_settings(settings), self._judge
        if isinstance(self._judge, TurnJudge):
            self.concurrency, of_claims = self._judge.model.concurrency, None
        elif isinstance(self._judge, LlmJudge):
            # A function may rest on the rubric's prompt and answer.
            self._rubric = RubricBasedEvaluator(self._judge.model, RUBRIC, name=name, threshold=threshold)
            self._record, self.concurrency = self._rubric._record, self._rubric.concurrency
        self._rules = Rules(self._settings, of_claims, self._record)

    def evaluate(self, trial: Trial) -> Metric:
        rules = self._rules.apply(trial)
        verdict = self._verdict(trial, rules)
        findings = verdict.findings or tuple(rules.findings)
        flags = sorted((finding for finding in findings if finding.severity != "note"), key=_ceiling)
        ceiling = _ceiling(flags[0]) if flags else 1.0
        score = verdict.score if verdict.score is None else min(verdict.score, ceiling)
        if score is None and flags and ceiling < self.threshold:
            # Whatever is missing could only have lowered it.
            score = ceiling
        reasons = [*map(_described, flags[:FINDINGS_IN_A_REASON])]
        if more := flags[FINDINGS_IN_A_REASON:]:
            reasons.append(f"And {len(more)} more.")
        if not flags and score is not None and not self._rubric:
            reasons.append("No fault found.")
        unevaluated = (*verdict.unevaluated, *map(_why, rules.unchecked))
        reason = " ".join(filter(None, [*reasons, verdict.reason]))
        return Metric(score, reason, self.threshold, findings, unevaluated)

    def judge_report(self) -> dict[str, Any] | None:
        return self._record.report() if self._record else None

    def _verdict(self, trial: Trial, rules: RulePass) -> Metric:
        """The score that the findings then bound."""
        if not (self._record and isinstance(self._judge, LlmJudge)):
            return self._without_llm(trial, rules)
        if crash := next((item for item in rules.unchecked if item.crashed), None):
            return Metric(None, _why(crash))
        if self._rubric:
            return self._rubric.evaluate(trial)
        assert isinstance(self._judge, TurnJudge)
        report = judge_trial(self._judge, self._record, trial, rules.findings, self._settings)
        left = tuple(map(_why, report.unchecked))
        reason = " ".join(filter(None, [*left[:1], self._record.doubt()]))
        return Metric(None if left else 1.0, reason, findings=report.findings, unevaluated=left)

    def _without_llm(self, trial: Trial, rules: RulePass) -> Metric:
        unevaluated = tuple(f'No rule could settle "{excerpt(text)}"' for text in rules.unsettled)
        if rules.unchecked:
            return Metric(None, _why(rules.unchecked[0]), unevaluated=unevaluated)
        if not rules.has_basis:
            lack = (
                "The response differs from the expected output in words that no rule can compare"
                if trial.expected
                else "With no expected output, tool result or document, there is nothing to hold the response against"
            )
            return Metric(None, f"{lack}; that takes an LLM judge.", unevaluated=unevaluated)
        if self._record:
            return Metric(1.0, self._record.doubt() or "", unevaluated=unevaluated)
        left = (
            f"; {counted(len(unevaluated), 'sentence')} could not be evaluated in full without a judge"
            if unevaluated
            else ""
        )
        return Metric(1.0, f"Rules alone{left}.", unevaluated=unevaluated)


def _ceiling(finding: Finding) -> float:
    """A claim that an LLM judge refutes is worse than one that merely has no source."""
    is_refuted = "judge" in finding.details and finding.details.get("kind") not in (None, *_UNSOURCED)
    return 0.0 if is_refuted else CEILINGS[finding.severity]


def _described(finding: Finding) -> str:
    return f'{finding.severity}[{finding.rule}] "{excerpt(finding.text, 80)}": {finding.summary}'


def _why(item: Unchecked) -> str:
    words = f' "{excerpt(item.text)}"' if item.text else ""
    return f"Could not check{words}: {item.reason.rstrip('.')}."
