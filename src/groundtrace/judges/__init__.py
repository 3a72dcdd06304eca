"""Models that hold the claims that rules could not settle against the evidence."""

from groundtrace.judges.base import Judge
from groundtrace.judges.client import LlmModel, ModelError
from groundtrace.judges.loading import JudgeLike, load_judge
from groundtrace.judges.reviewing import review

__all__ = ["Judge", "JudgeLike", "LlmModel", "ModelError", "load_judge", "review"]
