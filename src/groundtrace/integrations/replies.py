"""`check_for_hallucination`: one reply against bare tool results, with no transcript."""

from typing import Any

from groundtrace.checker import check
from groundtrace.config import SettingsLike
from groundtrace.errors import GroundtraceError
from groundtrace.tools.bare_results import exchange


def check_for_hallucination(
    response: str, tool_results: Any, *, question: str = "", settings: SettingsLike = None
) -> bool:
    """Whether the rules find an error or a warning in `response`.

    `tool_results` is one result or a list of them; `{"tool": ..., "arguments": ..., "result": ...}` also names the
    call. Give the user's `question`, so that values repeated from it are not taken for inventions.
    """
    report = check(exchange(question, tool_results, response), settings=settings)
    for item in report.unchecked:
        if item.crashed:
            raise GroundtraceError(f"the reply could not be checked: {item.reason}")
    return report.verdict == "flagged"
