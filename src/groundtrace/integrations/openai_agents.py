"""OpenAI Agents SDK: `Agent(model=GroundedModel("gpt-5"))`."""

import inspect
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from groundtrace.conversation import Conversation, ToolDefinition
from groundtrace.integrations.decisions import BlockedError, Decision
from groundtrace.integrations.drafts import conversation_of
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review

with needs("the OpenAI Agents SDK", "openai-agents"):
    from agents import FunctionTool, Model, ModelProvider, ModelResponse, MultiProvider, Usage, get_current_trace
    from openai.types import responses

_REQUEST = inspect.signature(Model.get_response)


class GroundedModel(Model):
    """A model whose every message is checked before the runner acts on it. The SDK's guardrails cannot retry."""

    def __init__(
        self, model: Model | str | None = None, policy: Policy | None = None, *, provider: ModelProvider | None = None
    ) -> None:
        self._given, self._provider, self._policy = model, provider, policy or Policy()

    @cached_property
    def _model(self) -> Model:
        if isinstance(self._given, Model):
            return self._given
        return (self._provider or MultiProvider()).get_model(self._given)

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        request, review, usage = *self._start(args, kwargs), Usage()
        while True:
            response = await self._model.get_response(**_corrected(request, review))
            usage.add(response.usage)
            decision = await review.decide_async(response.output)
            if decision.action == "block":
                return ModelResponse([_safe_message(decision, request)], usage, None)
            if decision.action == "pass":
                _mark(response.output, decision)
                return replace(response, usage=usage) if review.corrections else response

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        request, review = self._start(args, kwargs)
        while True:
            events = []
            async for event in self._model.stream_response(**_corrected(request, review)):
                events.append(event)
                if review._only_logs:
                    yield event
            decision = await review.decide_async(_streamed_output(events))
            if decision.action != "retry":
                break
        if decision.action == "block":
            events = _events_saying(_safe_message(decision, request), events)
        else:
            _mark([*_streamed_output(events), *_finished_items(events)], decision)
        for event in () if review._only_logs else events:
            yield event

    def _start(self, args: Any, kwargs: Any) -> tuple[dict[str, Any], Review]:
        request = dict(zip(list(_REQUEST.parameters)[1:], args, strict=False)) | kwargs
        is_partial = bool(request.get("previous_response_id") or request.get("conversation_id"))
        id = request.get("conversation_id") or getattr(get_current_trace(), "group_id", None)
        return request, Review(self._policy, lambda: _conversation(request), is_partial=is_partial, conversation_id=id)

    def get_default_model_settings(self) -> Any:
        return self._model.get_default_model_settings()

    def get_retry_advice(self, request: Any) -> Any:
        return self._model.get_retry_advice(request)

    def _get_request_settings(self, *args: Any, **kwargs: Any) -> Any:
        return self._model._get_request_settings(*args, **kwargs)

    async def _cleanup_on_run_end(self, owner: object) -> None:
        await self._model._cleanup_on_run_end(owner)

    async def close(self) -> None:
        await self._model.close()


def _items(request: dict[str, Any]) -> list[Any]:
    given = request["input"]
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _conversation(request: dict[str, Any]) -> Conversation:
    tools = [*map(_definition, request["tools"])]
    tools += [ToolDefinition(to.tool_name, to.tool_description, to.input_json_schema) for to in request["handoffs"]]
    given = {"input": _items(request), "prompt": request["prompt"]} if request.get("prompt") else _items(request)
    return conversation_of(given, request["system_instructions"], tools)


def _definition(tool: Any) -> ToolDefinition:
    if isinstance(tool, FunctionTool):
        return ToolDefinition(tool.name, tool.description, tool.params_json_schema)
    # The computer tool's calls bear its trace name.
    return ToolDefinition(getattr(tool, "trace_name", tool.name))


def _corrected(request: dict[str, Any], review: Review) -> dict[str, Any]:
    return request | {"input": [*_items(request), *review.corrections]} if review.corrections else request


def _safe_message(decision: Decision, request: dict[str, Any]) -> responses.ResponseOutputMessage:
    if request["output_schema"] and not request["output_schema"].is_plain_text():
        raise BlockedError(decision)
    text = responses.ResponseOutputText(type="output_text", text=decision.text, annotations=[])
    message = responses.ResponseOutputMessage(
        id=f"msg_{uuid4().hex}", type="message", role="assistant", status="completed", content=[text]
    )
    _mark([message], decision)
    return message


def _mark(items: list[Any], decision: Decision) -> None:
    """The SDK keeps `provider_data` from the provider, but would drop a reasoning item that had any."""
    for item in items:
        if decision.metadata and item.type in ("message", "function_call"):
            item.provider_data = (getattr(item, "provider_data", None) or {}) | decision.metadata


def _streamed_output(events: list[Any]) -> list[Any]:
    completed = [item for event in events if event.type == "response.completed" for item in event.response.output]
    return completed or _finished_items(events)


def _finished_items(events: list[Any]) -> list[Any]:
    return [event.item for event in events if event.type == "response.output_item.done"]


def _events_saying(message: Any, rejected: list[Any]) -> list[Any]:
    delta = responses.ResponseTextDeltaEvent(
        type="response.output_text.delta",
        delta=message.content[0].text,
        item_id=message.id,
        content_index=0,
        output_index=0,
        logprobs=[],
        sequence_number=0,
    )
    endings = [event for event in rejected if event.type == "response.completed"]
    answers = [event.response.model_copy(update={"output": [message]}) for event in endings]
    return [delta, *(event.model_copy(update={"response": a}) for event, a in zip(endings, answers, strict=True))]
