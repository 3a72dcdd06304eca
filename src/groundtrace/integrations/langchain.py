"""LangChain: `create_agent(..., middleware=[GroundingMiddleware()])`. LangGraph: `grounded(model)` in a node."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from groundtrace.conversation import Conversation, ToolDefinition
from groundtrace.integrations.decisions import BlockedError, Decision
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review, conversation_of

with needs("LangChain", "langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, HumanMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.constants import TAG_NOSTREAM


class GroundingMiddleware(AgentMiddleware[Any, Any, Any]):
    """Checks each of the model's messages before it reaches the agent's state."""

    def __init__(self, policy: Policy | None = None) -> None:
        super().__init__()
        self._policy = policy or Policy()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any] | AIMessage:
        review = self._review(request)
        while True:
            response = handler(_attempt(request, review))
            if (decision := review.decide(response.result[:1])).action != "retry":
                return _answer(response, decision, request)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any] | AIMessage:
        review = self._review(request)
        while True:
            response = await handler(_attempt(request, review))
            if (decision := await review.decide_async(response.result[:1])).action != "retry":
                return _answer(response, decision, request)

    def _review(self, request: ModelRequest[Any]) -> Review:
        return Review(self._policy, lambda: _conversation(request.messages, request.system_prompt, request.tools))


def grounded(model: Runnable[Any, Any], policy: Policy | None = None) -> Runnable[Any, Any]:
    """A chat model whose answers are checked, for a node of a hand-built graph. Bind its tools first."""
    chosen = policy or Policy()
    drafter = model if chosen._only_logs else model.with_config(tags=[TAG_NOSTREAM])

    def start(given: Any) -> tuple[list[Any], Review]:
        if isinstance(given, PromptValue):
            given = given.to_messages()
        messages = [HumanMessage(given)] if isinstance(given, str) else convert_to_messages(given)
        tools = getattr(model, "kwargs", {}).get("tools") or ()
        return messages, Review(chosen, lambda: _conversation(messages, None, tools))

    def invoke(given: Any, config: RunnableConfig) -> Any:
        messages, review = start(given)
        while True:
            draft = drafter.invoke(_corrected(messages, review), config)
            if (decision := review.decide(draft)).action != "retry":
                return draft if decision.action == "pass" else AIMessage(decision.text)

    async def ainvoke(given: Any, config: RunnableConfig) -> Any:
        messages, review = start(given)
        while True:
            draft = await drafter.ainvoke(_corrected(messages, review), config)
            if (decision := await review.decide_async(draft)).action != "retry":
                return draft if decision.action == "pass" else AIMessage(decision.text)

    return RunnableLambda(invoke, ainvoke, name="grounded")


def _conversation(messages: Sequence[Any], system: str | None, tools: Sequence[Any]) -> Conversation:
    functions = [function for tool in tools if (function := convert_to_openai_tool(tool).get("function"))]
    definitions = [ToolDefinition(f["name"], f.get("description", ""), f.get("parameters")) for f in functions]
    return conversation_of(list(messages), system, definitions)


def _attempt(request: ModelRequest[Any], review: Review) -> ModelRequest[Any]:
    model = request.model
    if isinstance(model, BaseChatModel) and not review._only_logs:
        # The graph then streams the message that passes, and not the tokens of every draft.
        model = model.model_copy(update={"tags": [*(model.tags or ()), TAG_NOSTREAM]})
    return request.override(model=model, messages=_corrected(request.messages, review))


def _corrected(messages: Sequence[Any], review: Review) -> list[Any]:
    return [*messages, *convert_to_messages([dict(correction) for correction in review.corrections])]


def _answer(
    response: ModelResponse[Any], decision: Decision, request: ModelRequest[Any]
) -> ModelResponse[Any] | AIMessage:
    if decision.action == "pass":
        return response
    if request.response_format is not None:
        raise BlockedError(decision)
    return AIMessage(decision.text)
