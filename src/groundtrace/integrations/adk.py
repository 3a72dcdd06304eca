"""Google ADK: `App(..., plugins=[GroundingPlugin()])`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from groundtrace.conversation import Conversation, ToolDefinition
from groundtrace.integrations.decisions import BlockedError
from groundtrace.integrations.drafts import conversation_of
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review

with needs("Google ADK", "adk"):
    from google.adk.agents.callback_context import CallbackContext
    from google.adk.agents.invocation_context import InvocationContext
    from google.adk.agents.llm.task._finish_task_tool import FINISH_TASK_TOOL_NAME
    from google.adk.events import Event
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.plugins import BasePlugin
    from google.adk.tools.set_model_response_tool import SetModelResponseTool
    from google.genai import types

# A run that is cancelled calls no hook, so its entry is dropped only when newer ones push it out.
MAX_OPEN_RUNS = 4096
_SCHEMA_TOOL = SetModelResponseTool.NAME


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
            call.review = Review(
                self._policy,
                lambda: _conversation(call.request, callback_context.session.events),
                is_partial=bool(call.request.previous_interaction_id),
                answer_tools=_answer_tools(call.request),
                conversation_id=callback_context.session.id,
            )
        if llm_response.partial or call.is_replaced:
            return None if call.review._only_logs else LlmResponse(partial=True)
        response = llm_response
        while (decision := await call.review.decide_async(response if response.content else [])).action == "retry":
            response = await _ask_again(callback_context.get_invocation_context(), call.request, call.review)
        if decision.action == "block":
            config = call.request.config
            if config.response_schema or config.response_json_schema or _SCHEMA_TOOL in call.request.tools_dict:
                raise BlockedError(decision)
            response = LlmResponse(content=_content("assistant", decision.text))
        if decision.metadata:
            response.custom_metadata = (response.custom_metadata or {}) | decision.metadata
        call.is_replaced = response is not llm_response
        return response if call.is_replaced else None

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        self._calls.pop(invocation_context.invocation_id, None)

    async def on_run_error_callback(self, *, invocation_context: InvocationContext, error: Exception) -> None:
        self._calls.pop(invocation_context.invocation_id, None)


def _speaker(context: CallbackContext) -> str:
    return f"{context.get_invocation_context().branch}/{context.agent_name}"


def _answer_tools(request: LlmRequest) -> list[str]:
    return [name for name in (_SCHEMA_TOOL, FINISH_TASK_TOOL_NAME) if name in request.tools_dict]


def _conversation(request: LlmRequest, events: Sequence[Event]) -> Conversation:
    declared = [d for tool in request.config.tools or () for d in getattr(tool, "function_declarations", None) or ()]
    tools = [ToolDefinition(d.name, d.description or "", _schema(d)) for d in declared]
    # What grounded an earlier answer is in its event, and not in the request.
    grounded = [event for event in events if event.grounding_metadata]
    history = [next((event for event in grounded if event.content == said), said) for said in request.contents]
    system = request.config.system_instruction
    return conversation_of(history, str(system) if system else None, tools)


def _schema(declaration: Any) -> Any:
    if declaration.parameters is None:
        return declaration.parameters_json_schema
    return declaration.parameters.json_schema.model_dump(mode="json", exclude_none=True, by_alias=True)


def _content(role: str, text: str) -> types.Content:
    return types.Content(role="model" if role == "assistant" else role, parts=[types.Part(text=text)])


async def _ask_again(context: Any, request: LlmRequest, review: Review) -> LlmResponse:
    """ADK has no way for a callback to ask for a retry, so the plugin calls the model itself."""
    added = [_content(correction["role"], correction["content"]) for correction in review.corrections]
    context.increment_llm_call_count()
    corrected = request.model_copy(update={"contents": [*request.contents, *added]})
    responses: list[LlmResponse] = [r async for r in context.agent.canonical_model.generate_content_async(corrected)]
    return responses[-1]
