"""What an evaluator is."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any

from groundtrace.errors import SettingsError
from groundtrace.evals.cases import Trial
from groundtrace.evals.results import DEFAULT_THRESHOLD, Metric
from groundtrace.judges.client import off_loop


class Evaluator(ABC):
    """Scores one invocation from 0 to 1. A score at or above `threshold` passes."""

    concurrency = 1
    """How many trials it may be given at once."""

    def __init__(self, name: str, threshold: float = DEFAULT_THRESHOLD) -> None:
        if not 0 <= threshold <= 1:
            raise SettingsError(f"a threshold is from 0 to 1, not {threshold}")
        self.name, self.threshold = name, threshold

    @abstractmethod
    def evaluate(self, trial: Trial) -> Metric: ...

    async def evaluate_async(self, trial: Trial) -> Metric:
        return await off_loop(partial(self.evaluate, trial))

    def judge_report(self) -> dict[str, Any] | None:
        """The judge's name, token counts and known-answer accuracy, once a judge has been used."""
        return None
