"""LangChain: `create_agent(..., middleware=[GroundingMiddleware()])`. LangGraph: `grounded(model)` in a node."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.formats.definitions import read_definitions
from groundtrace.integrations.decisions import BlockedError, Decision
from groundtrace.integrations.drafts import conversation_of
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review

with needs("LangChain", "langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.agents.structured_output import ToolStrategy
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, ensure_config
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.constants import TAG_NOSTREAM
    from pydantic_core import to_jsonable_python

_PARSED = "parsed structured answer"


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
            if (decision := review.decide(_draft(response, review))).action != "retry":
                return _answer(response, decision, request)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any] | AIMessage:
        review = self._review(request)
        while True:
            response = await handler(_attempt(request, review))
            if (decision := await review.decide_async(_draft(response, review))).action != "retry":
                return _answer(response, decision, request)

    def _review(self, request: ModelRequest[Any]) -> Review:
        schema: Any = getattr(request.response_format, "schema", request.response_format)
        return Review(
            self._policy,
            lambda: _conversation(request.model, request.messages, request.system_prompt, request.tools),
            answer_tools=[spec.name for spec in ToolStrategy(schema).schema_specs] if schema else (),
            conversation_id=_thread_id(ensure_config()),
        )


def grounded(model: Runnable[Any, Any], policy: Policy | None = None) -> Runnable[Any, Any]:
    """A chat model whose answers are checked, for a node of a hand-built graph. Bind its tools or schema first."""
    chosen = policy or Policy()
    drafter = model if chosen._only_logs else model.with_config(tags=[TAG_NOSTREAM])

    def start(given: Any, config: RunnableConfig) -> tuple[list[Any], Review]:
        if isinstance(given, PromptValue):
            given = given.to_messages()
        messages = [HumanMessage(given)] if isinstance(given, str) else convert_to_messages(given)
        tools = getattr(model, "kwargs", {}).get("tools") or ()
        read = partial(_conversation, model, messages, None, tools)
        return messages, Review(chosen, read, answer_tools=[_PARSED], conversation_id=_thread_id(config))

    def invoke(given: Any, config: RunnableConfig) -> Any:
        messages, review = start(given, config)
        while True:
            output = drafter.invoke(_corrected(messages, review), config)
            if (decision := review.decide(_as_message(output))).action != "retry":
                return _output(output, decision)

    async def ainvoke(given: Any, config: RunnableConfig) -> Any:
        messages, review = start(given, config)
        while True:
            output = await drafter.ainvoke(_corrected(messages, review), config)
            if (decision := await review.decide_async(_as_message(output))).action != "retry":
                return _output(output, decision)

    return RunnableLambda(invoke, ainvoke, name="grounded")


def _thread_id(config: RunnableConfig) -> str | None:
    thread = config.get("configurable", {}).get("thread_id")
    return None if thread is None else str(thread)


def _conversation(model: Any, messages: Sequence[Any], system: str | None, tools: Sequence[Any]) -> Conversation:
    # LangChain refuses to convert most providers' own tools, which are plain dicts.
    plain = [convert_to_openai_tool(tool) if isinstance(tool, BaseTool) or callable(tool) else tool for tool in tools]
    return conversation_of(list(messages), system, read_definitions(plain), hides_searches=_searches(model))


def _searches(model: Any) -> bool:
    """LangChain drops a chat completion's citations, so only the model's name or settings show that it searches."""
    settings = (getattr(model, name, None) or () for name in ("kwargs", "model_kwargs", "extra_body"))
    is_search_model = "search" in str(getattr(model, "model_name", "")).split("-")
    return is_search_model or any("web_search_options" in given for given in settings)


def _attempt(request: ModelRequest[Any], review: Review) -> ModelRequest[Any]:
    model = request.model
    if isinstance(model, BaseChatModel) and not review._only_logs:
        # The graph then streams the message that passes, and not the tokens of every draft.
        model = model.model_copy(update={"tags": [*(model.tags or ()), TAG_NOSTREAM]})
    return request.override(model=model, messages=_corrected(request.messages, review))


def _corrected(messages: Sequence[Any], review: Review) -> list[Any]:
    return [*messages, *convert_to_messages([dict(correction) for correction in review.corrections])]


def _draft(response: ModelResponse[Any], review: Review) -> list[Any]:
    # A schema with no title gets a random name. LangChain's receipt for the answer gives it.
    review._answer_tools |= {receipt.name for receipt in response.result[1:] if receipt.name}
    return list(response.result[:1])


def _answer(
    response: ModelResponse[Any], decision: Decision, request: ModelRequest[Any]
) -> ModelResponse[Any] | AIMessage:
    if decision.action == "pass":
        for message in response.result[:1]:
            message.response_metadata |= decision.metadata
        return response
    if request.response_format is not None:
        raise BlockedError(decision)
    return AIMessage(decision.text, response_metadata=decision.metadata)


def _as_message(output: Any) -> Any:
    """`with_structured_output` gives the parsed answer, alone or beside the raw message."""
    if isinstance(output, BaseMessage | str):
        return output
    parsed = output["parsed"] if isinstance(output, dict) and output.keys() >= {"raw", "parsed"} else output
    return Message("assistant", calls=(ToolCall(_PARSED, to_jsonable_python(parsed, fallback=str) or {}),))


def _output(output: Any, decision: Decision) -> Any:
    if decision.action == "block":
        if not isinstance(output, BaseMessage | str):
            raise BlockedError(decision)
        output = AIMessage(decision.text)
    if isinstance(output, BaseMessage):
        output.response_metadata |= decision.metadata
    return output
