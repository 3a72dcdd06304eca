"""From what a user names to a judge."""

from typing import Any

from groundtrace.judges.base import Judge
from groundtrace.judges.client import LlmModel
from groundtrace.judges.llm import LlmJudge
from groundtrace.judges.transports import ModelFunction

JudgeLike = str | Judge | LlmModel | ModelFunction


def load_judge(spec: JudgeLike, *, url: str | None = None, **options: Any) -> Judge:
    """The judge for `local`, `local:NAME_OR_FOLDER`, an LLM's name, an `LlmModel` or a function.

    `options` are `LlmModel`'s, and those that are None are left at their defaults. The local judge makes no calls, so
    it has no use for them.
    """
    if isinstance(spec, Judge):
        return spec
    if isinstance(spec, LlmModel):
        return LlmJudge(spec)
    options = {name: value for name, value in options.items() if value is not None}
    return LlmJudge(LlmModel(spec, url=url, **options))
