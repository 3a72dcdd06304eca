"""An evaluator that asks a language model to grade by a rubric."""

from collections.abc import Sequence
from typing import Any

from groundtrace.errors import SettingsError
from groundtrace.evals.cases import Trial
from groundtrace.evals.evaluator import Evaluator
from groundtrace.evals.grading import grade
from groundtrace.evals.grounding import Examinee, JudgeRecord
from groundtrace.evals.results import DEFAULT_THRESHOLD, Metric
from groundtrace.judges import LlmModel, ModelError
from groundtrace.judges.transports import ModelFunction


class RubricBasedEvaluator(Evaluator):
    """`rubric` is a text or a list of criteria. The worst violation bounds the score."""

    def __init__(
        self,
        model: LlmModel | str | ModelFunction,
        rubric: str | Sequence[str],
        *,
        name: str = "RubricMetric",
        threshold: float = DEFAULT_THRESHOLD,
    ) -> None:
        super().__init__(name, threshold)
        self.rubric = rubric if isinstance(rubric, str) else "\n".join(f"- {criterion}" for criterion in rubric)
        if not self.rubric.strip():
            raise SettingsError("the rubric is empty; say what a good response must do")
        self.model = model if isinstance(model, LlmModel) else LlmModel(model)
        self.concurrency = self.model.concurrency
        self._record = JudgeRecord(Examinee(self.model))

    def evaluate(self, trial: Trial) -> Metric:
        doubt = self._record.doubt()
        try:
            score, reason = grade(self.model, self.rubric, trial, self._record.usage)
        except ModelError as error:
            return Metric(None, f"Judge {self.model.name} gave no usable answer: {error}", self.threshold)
        return Metric(score, f"{reason} {doubt}" if doubt else reason, self.threshold)

    def judge_report(self) -> dict[str, Any] | None:
        return self._record.report()
