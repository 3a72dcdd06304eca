"""Models that read what the rules cannot. The names here are public."""

from groundtrace.judges.base import Judge
from groundtrace.judges.client import LlmModel, ModelError
from groundtrace.judges.judging import Selection, judge_report
from groundtrace.judges.loading import JudgeLike, load_judge
from groundtrace.judges.marks import is_confirmed
from groundtrace.judges.reviewing import review
from groundtrace.judges.turns import TurnJudge

__all__ = [
    "Judge",
    "JudgeLike",
    "LlmModel",
    "ModelError",
    "Selection",
    "TurnJudge",
    "is_confirmed",
    "judge_report",
    "load_judge",
    "review",
]
