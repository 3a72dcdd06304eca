"""Strands Agents: `Agent(..., plugins=[GroundingPlugin()])`."""

from collections.abc import AsyncGenerator
from typing import Any

from groundtrace.conversation import Conversation, ToolDefinition
from groundtrace.integrations.decisions import METADATA_KEY, BlockedError
from groundtrace.integrations.drafts import conversation_of
from groundtrace.integrations.extras import needs
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review

with needs("Strands", "strands"):
    from strands import Agent
    from strands.hooks import AfterModelCallEvent
    from strands.middleware import InvokeModelContext, InvokeModelStage, ModelStopReason, TypedEvent
    from strands.plugins import Plugin


class GroundingPlugin(Plugin):
    """Checks each of the model's messages before it is printed or joins the history."""

    name = "groundtrace"

    def __init__(self, policy: Policy | None = None) -> None:
        super().__init__()
        self._policy = policy or Policy()

    def init_agent(self, agent: Agent) -> None:
        agent.add_middleware(InvokeModelStage, self._checked)
        agent.add_hook(_file_metadata, AfterModelCallEvent)

    async def _checked(self, context: InvokeModelContext, ask: Any) -> AsyncGenerator[Any, None]:
        offered = context.agent.tool_registry.dynamic_tools
        answer_tools = [name for name, tool in offered.items() if tool.tool_type == "structured_output"]
        review = Review(
            self._policy,
            lambda: _conversation(context),
            is_partial=context.model.stateful,
            answer_tools=answer_tools,
            conversation_id=context.agent.session_id,
        )
        while True:
            added: Any = [{"role": c["role"], "content": [{"text": c["content"]}]} for c in review.corrections]
            events = []
            async for event in ask(context.replace(messages=[*context.messages, *added])):
                events.append(event)
                if review._only_logs:
                    yield event
            stop = next(event for event in reversed(events) if isinstance(event, ModelStopReason))
            decision = await review.decide_async(stop.message)
            if decision.action != "retry":
                break
            context.agent.event_loop_metrics.update_usage(stop.usage)
        message: Any = stop.message
        if decision.action == "block":
            if answer_tools or context.structured_output_model:
                raise BlockedError(decision)
            message = {"role": "assistant", "content": [{"text": decision.text}]}
            text = TypedEvent({"data": decision.text, "delta": {"text": decision.text}})
            events = [text, ModelStopReason("end_turn", message, stop.usage, stop.metrics)]
        message.update(decision.metadata)
        for event in () if review._only_logs else events:
            yield event


def _file_metadata(event: AfterModelCallEvent) -> None:
    """Strands overwrites a message's metadata after the middleware, so ours waits beside it until this hook."""
    message: Any = event.stop_response.message if event.stop_response else {}
    if METADATA_KEY in message:
        message["metadata"].setdefault("custom", {})[METADATA_KEY] = message.pop(METADATA_KEY)


def _conversation(context: InvokeModelContext) -> Conversation:
    prompt = context.system_prompt
    system = "\n".join(block.get("text", "") for block in prompt) if isinstance(prompt, list) else prompt
    tools = [ToolDefinition(t["name"], t["description"], t["inputSchema"].get("json")) for t in context.tool_specs]
    return conversation_of(context.messages, system, tools)
