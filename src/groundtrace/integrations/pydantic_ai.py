"""Pydantic AI: `Agent(..., capabilities=[Grounding()])`."""

from dataclasses import dataclass, field, replace
from typing import Any

from groundtrace.conversation import Conversation, ToolDefinition
from groundtrace.integrations.decisions import BlockedError
from groundtrace.integrations.drafts import conversation_of
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Correction, Review

with needs("Pydantic AI", "pydantic-ai"):
    from pydantic_ai import ModelRequest, ModelResponse, RetryModelRequest, RunContext, TextPart, UserPromptPart
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import ModelRequestContext


@dataclass
class Grounding(AbstractCapability[Any]):
    """Checks each of the model's messages before it joins the history."""

    policy: Policy = field(default_factory=Policy)
    _review: Review | None = field(default=None, init=False, repr=False)

    async def for_run(self, ctx: RunContext[Any]) -> "Grounding":
        return replace(self)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._review = None
        return request_context

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        if self._review is None:
            self._review = self._start(ctx, request_context)
        if not self._review.corrections:
            return request_context
        instructions = getattr(request_context.messages[-1], "instructions", None)
        added = [_message(correction, instructions) for correction in self._review.corrections]
        return replace(request_context, messages=[*request_context.messages, *added])

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        review = self._review or self._start(ctx, request_context)
        # run_stream() refuses a retry and ignores a replacement. Only this private flag tells it from other streaming.
        review._can_retry = not request_context.streaming or getattr(request_context, "_stream_reattemptable", False)
        decision = await review.decide_async(response)
        if decision.action == "retry":
            raise RetryModelRequest
        if decision.metadata:
            response = replace(response, metadata=(response.metadata or {}) | decision.metadata)
        if decision.action == "pass":
            return response
        if not review._can_retry or request_context.model_request_parameters.output_mode != "text":
            raise BlockedError(decision)
        return replace(response, parts=[TextPart(decision.text)], provider_response_id=None, finish_reason="stop")

    def _start(self, ctx: RunContext[Any], request: ModelRequestContext) -> Review:
        return Review(
            self.policy,
            lambda: _conversation(request),
            answer_tools=[tool.name for tool in request.model_request_parameters.output_tools],
            conversation_id=ctx.conversation_id,
        )


def _conversation(request: ModelRequestContext) -> Conversation:
    tools = request.model_request_parameters.function_tools
    definitions = [ToolDefinition(tool.name, tool.description or "", tool.parameters_json_schema) for tool in tools]
    return conversation_of(request.messages, tools=definitions)


def _message(correction: Correction, instructions: str | None) -> ModelRequest | ModelResponse:
    if correction["role"] == "assistant":
        return ModelResponse([TextPart(correction["content"])])
    return ModelRequest([UserPromptPart(correction["content"])], instructions=instructions)
