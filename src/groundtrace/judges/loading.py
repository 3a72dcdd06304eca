"""From what a user names to a judge."""

import os
from functools import lru_cache
from typing import Any

from groundtrace.errors import MissingExtraError, SettingsError
from groundtrace.judges.base import Judge
from groundtrace.judges.client import LlmModel
from groundtrace.judges.llm import LlmJudge
from groundtrace.judges.transports import ModelFunction
from groundtrace.judges.turns import DEFAULT_CONTEXT_TOKENS, TurnJudge

JudgeLike = str | Judge | LlmModel | ModelFunction


def load_judge(spec: JudgeLike, *, url: str | None = None, context_tokens: int | None = None, **options: Any) -> Judge:
    """The judge for `local`, `local:NAME_OR_FOLDER`, an LLM's name, an `LlmModel` or a function.

    `options` are `LlmModel`'s, and those that are None are left at their defaults. The local judge makes no calls, so
    it has no use for them. A function is asked about one sentence at a time, for it may rest on that prompt and that
    answer; `TurnJudge(function)` has it read whole turns.
    """
    if isinstance(spec, Judge):
        return spec
    if isinstance(spec, str) and is_local(spec):
        if url is not None:
            raise SettingsError(
                "the local judge runs in this process and takes no URL; name the server's model instead"
            )
        return _local(spec)
    options = {name: value for name, value in options.items() if value is not None}
    model = spec if isinstance(spec, LlmModel) else LlmModel(spec, url=url, **options)
    if model.is_function:
        return LlmJudge(model)
    return TurnJudge(model, context_tokens=context_tokens or DEFAULT_CONTEXT_TOKENS)


def is_local(name: str) -> bool:
    return name.partition(":")[0] == "local"


@lru_cache(maxsize=2)
def _local(spec: str) -> Judge:
    """Checkers that name the same model share it: it takes seconds to load and most of a gigabyte."""
    # torch's idle threads otherwise spin, which is five times slower on a machine that has other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        from groundtrace.judges.local.entailment import EntailmentModel
        from groundtrace.judges.local.judge import DEFAULT_MODEL, LocalJudge
    except ImportError as error:
        raise MissingExtraError("The local judge", "local") from error
    return LocalJudge(spec, EntailmentModel(spec.partition(":")[2] or DEFAULT_MODEL))
