"""FastMCP: `server.add_middleware(GuardMiddleware())`. A server never sees the answer, so this guards the tools."""

from time import perf_counter
from typing import Any

from groundtrace.conversation import FEEDBACK_MARKER
from groundtrace.evidence import Effect
from groundtrace.findings import Finding
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.writes import effect_under
from groundtrace.tools.detector import HallucinationDetector
from groundtrace.tools.no_data import no_data_response
from groundtrace.tools.response import json_text
from groundtrace.tools.transcripts import RULE

with needs("FastMCP", "fastmcp"):
    from fastmcp.exceptions import ToolError
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.tools import ToolResult
    from mcp.types import TextContent


class GuardMiddleware(Middleware):
    """Withholds a result that looks fabricated, and says in words when a look-up found nothing."""

    def __init__(self, policy: Policy | None = None, *, detector: HallucinationDetector | None = None) -> None:
        self._policy = policy or Policy()
        self._detector = detector or HallucinationDetector(settings=self._policy.checker.settings)

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        start = perf_counter()
        result = await call_next(context)
        milliseconds, tool, refusal = (perf_counter() - start) * 1000, context.message.name, None
        with self._policy._containing_crashes(f"verify a result of {tool}"):
            if not result.is_error and all(isinstance(block, TextContent) for block in result.content):
                refusal = self._refusal(tool, _value(result), milliseconds)
                result = self._explained(tool, result)
        if refusal:
            raise ToolError(refusal)
        return result

    def _refusal(self, tool: str, value: Any, milliseconds: float) -> str | None:
        if tool not in self._detector:
            self._detector.register_tool(tool)
        verdict = self._detector.verify(tool, milliseconds, value)
        if not verdict.is_hallucinated:
            return None
        finding = Finding(RULE, "error", 0, None, tool, str(verdict), details={"tool": tool})
        action = self._policy.action_for(finding)
        # A server cannot ask the model once and then give way.
        action = "log" if action == "advise" else action
        self._policy._announce(finding, action, None)
        if action == "log":
            return None
        may_repeat = action == "retry" and effect_under(tool, self._policy.writes) is Effect.READ
        advice = "Call it once more, or" if may_repeat else "It did run, so do not call it again;"
        return (
            f"{FEEDBACK_MARKER} The result of {tool} was withheld as unreliable ({', '.join(verdict.signals)}). "
            f"{advice} tell the user that you have no reliable result."
        )

    def _explained(self, tool: str, result: ToolResult) -> ToolResult:
        value, effect = _value(result), effect_under(tool, self._policy.writes)
        # Nothing from a write means success.
        if effect is Effect.WRITE or not (value == [] or (effect is Effect.READ and value in (None, "", {}))):
            return result
        words = TextContent(type="text", text=json_text(no_data_response("matching")))
        # The structured content stays as it is: clients check it against the tool's output schema.
        return result.model_copy(update={"content": [words]})


def _value(result: ToolResult) -> Any:
    """What the tool returned, without the wrapper that FastMCP puts round anything but an object."""
    data = result.structured_content
    if data is None:
        return "\n".join(block.text for block in result.content if isinstance(block, TextContent))
    return data["result"] if data.keys() == {"result"} else data
