"""A conversation as every format is read into: plain, immutable data."""

from typing import Any, Literal

from msgspec import Struct

# "context" is evidence that no call produced, such as a retrieved document.
Role = Literal["system", "user", "assistant", "tool", "context"]

# Retry feedback carries this marker. It quotes the rejected values, so it must never count as evidence.
FEEDBACK_MARKER = "[groundtrace feedback]"


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where something stands in the input."""

    file: str | None = None
    line: int | None = None
    trace_id: str | None = None
    span_id: str | None = None


class ToolDefinition(Struct, frozen=True, omit_defaults=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None


class ToolCall(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: Any = None
    """Decoded: usually a dict, and the raw text where that is not JSON."""
    id: str | None = None


class Message(Struct, frozen=True, omit_defaults=True):
    """One message. A tool message holds exactly one result; reasoning parts are left out."""

    role: Role
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None
    tool: str | None = None
    is_error: bool = False
    gap: str | None = None
    """Why the model saw more here than the log holds ("truncated", "an image"). Claims may rest on that part."""
    duration_ms: float | None = None
    input_tokens: int | None = None
    """For an assistant message: the size of the prompt that produced it."""
    origin: Origin | None = None


class Conversation(Struct, frozen=True, omit_defaults=True):
    id: str
    messages: tuple[Message, ...]
    tools: tuple[ToolDefinition, ...] = ()
    model: str | None = None
    origin: Origin | None = None
    metadata: dict[str, str] = {}
    """What the log says about the conversation, under the log's own keys: metadata, span and resource attributes."""


def gives_the_answer(call: ToolCall) -> bool:
    """Pydantic AI, smolagents, OpenHands, Cline, ADK and Claude Code have the model give its answer as a call."""
    names = ("final_result", "final_answer", "finish", "attempt_completion", "set_model_response", "SubagentHandback")
    return call.name in names or call.name.startswith("final_result_")
