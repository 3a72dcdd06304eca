"""Google ADK: `App(..., plugins=[GroundingPlugin()])`."""

from dataclasses import dataclass
from typing import Any

from groundtrace.conversation import Conversation, ToolDefinition
from groundtrace.integrations.decisions import BlockedError
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review, conversation_of

with needs("Google ADK", "adk"):
    from google.adk.agents.callback_context import CallbackContext
    from google.adk.agents.invocation_context import InvocationContext
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.plugins import BasePlugin
    from google.genai import types

# A run that is cancelled calls no hook, so its entry is dropped only when newer ones push it out.
MAX_OPEN_RUNS = 4096


@dataclass
class _ModelCall:
    request: LlmRequest
    review: Review | None = None
    is_replaced: bool = False


class GroundingPlugin(BasePlugin):
    """Checks each message of every agent in the app before it becomes an event."""

    def __init__(self, policy: Policy | None = None) -> None:
        super().__init__("groundtrace")
        self._policy = policy or Policy()
        self._calls: dict[str, dict[str, _ModelCall]] = {}

    async def before_model_callback(self, *, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        calls = self._calls.setdefault(callback_context.invocation_id, {})
        calls[_speaker(callback_context)] = _ModelCall(llm_request)
        if len(self._calls) > MAX_OPEN_RUNS:
            del self._calls[next(iter(self._calls))]

    async def after_model_callback(
        self, *, callback_context: CallbackContext, llm_response: LlmResponse
    ) -> LlmResponse | None:
        call = self._calls.get(callback_context.invocation_id, {}).get(_speaker(callback_context))
        if call is None or not llm_response.content:
            return None
        if call.review is None:
            # Later callbacks edit the request in place, so only now is it what the model saw.
            is_partial = bool(call.request.previous_interaction_id)
            call.review = Review(self._policy, lambda: _conversation(call.request), is_partial=is_partial)
        if llm_response.partial or call.is_replaced:
            return None if call.review._only_logs else LlmResponse(partial=True)
        response = llm_response
        while (decision := await call.review.decide_async(response.content or [])).action == "retry":
            response = await _ask_again(callback_context.get_invocation_context(), call.request, call.review)
        if decision.action == "block":
            if call.request.config.response_schema or call.request.config.response_json_schema:
                raise BlockedError(decision)
            response = LlmResponse(content=_content("assistant", decision.text))
        call.is_replaced = response is not llm_response
        return response if call.is_replaced else None

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        self._calls.pop(invocation_context.invocation_id, None)

    async def on_run_error_callback(self, *, invocation_context: InvocationContext, error: Exception) -> None:
        self._calls.pop(invocation_context.invocation_id, None)


def _speaker(context: CallbackContext) -> str:
    return f"{context.get_invocation_context().branch}/{context.agent_name}"


def _conversation(request: LlmRequest) -> Conversation:
    declared = [d for tool in request.config.tools or () for d in getattr(tool, "function_declarations", None) or ()]
    tools = [ToolDefinition(d.name, d.description or "", _schema(d)) for d in declared]
    system = request.config.system_instruction
    return conversation_of(list(request.contents), str(system) if system else None, tools)


def _schema(declaration: Any) -> Any:
    given = declaration.parameters
    return given.model_dump(mode="json", exclude_none=True) if given else declaration.parameters_json_schema


def _content(role: str, text: str) -> types.Content:
    return types.Content(role="model" if role == "assistant" else role, parts=[types.Part(text=text)])


async def _ask_again(context: Any, request: LlmRequest, review: Review) -> LlmResponse:
    """ADK has no way for a callback to ask for a retry, so the plugin calls the model itself."""
    added = [_content(correction["role"], correction["content"]) for correction in review.corrections]
    context.increment_llm_call_count()
    corrected = request.model_copy(update={"contents": [*request.contents, *added]})
    responses: list[LlmResponse] = [r async for r in context.agent.canonical_model.generate_content_async(corrected)]
    return responses[-1]
