"""What a span means for a conversation, under the GenAI, OpenInference and OpenLLMetry conventions."""

from collections.abc import Hashable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall, ToolDefinition
from groundtrace.errors import InputError
from groundtrace.formats.gaps import NOT_RECORDED, TRUNCATED, missing
from groundtrace.formats.messages import is_message, langchain, read_one
from groundtrace.formats.messages.results import keyed_result, result
from groundtrace.formats.pieces import tool_call
from groundtrace.formats.shapes import count, dig, fields, first, items, keyword, label, to_text, unpacked
from groundtrace.formats.traces import prompts
from groundtrace.formats.traces.history import History
from groundtrace.formats.traces.repairs import cut_values
from groundtrace.formats.traces.span import Span

Kind = Literal["model", "tool", "retriever", "agent"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "chat", "completion", "text_completion", "generate_content", "call_llm"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("retriever", "retrieval", "retrieve", "reranker"), "retriever"),
    **dict.fromkeys(("agent", "invoke_agent", "chain", "workflow", "invoke_workflow"), "agent"),
}
_KIND_KEYS = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "llm.request.type")
_MODEL_SIGNS = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.prompt", "gen_ai.prompt.0.content"),
    *("gen_ai.completion.0.role", "llm.input_messages.0.message.role", "gcp.vertex.agent.llm_request"),
)
_ARGUMENT_KEYS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "gen_ai.tool.args", "tool_arguments"),
    *("input.value", "traceloop.entity.input"),
)
_RESULT_KEYS = ("gen_ai.tool.call.result", "tool_response", "gen_ai.output", "output.value", "traceloop.entity.output")
_DOCUMENT_TEXT_KEYS = ("pagecontent", "content", "text")


class ModelStep(Struct):
    span: Span
    inputs: list[Message]
    marks: list[list[Hashable]]
    """What each input is known by."""
    outputs: list[Message]
    tools: tuple[ToolDefinition, ...] = ()
    model: str | None = None


class ToolStep(Struct):
    span: Span
    call: ToolCall
    result: Message


class RetrievalStep(Struct):
    span: Span
    documents: list[Message]


Step = ModelStep | ToolStep | RetrievalStep


def kind_of(span: Span) -> Kind | None:
    attributes = span.attributes
    named = [keyword(attributes[key]) for key in _KIND_KEYS if key in attributes]
    if kind := next((_KINDS[name] for name in named if name in _KINDS), None):
        return kind
    if any(name.startswith("embedding") for name in named):
        return None
    if "gen_ai.tool.name" in attributes or (not named and _tool_message(attributes.get("output.value"))):
        return "tool"
    has_messages = any(key in attributes for key in _MODEL_SIGNS) or "gen_ai.choice" in dict(span.events)
    # A framework's own steps, such as a turn of its loop, repeat the messages under an operation of their own.
    if has_messages and (not named or "gen_ai.request.model" in attributes or "llm.model_name" in attributes):
        return "model"
    return "agent" if "gen_ai.agent.name" in attributes and "gen_ai.request.model" not in attributes else None


def model_step(span: Span, history: History) -> ModelStep:
    attributes = span.attributes
    inputs, outputs, tools, model = prompts.read(span, history)
    tokens = count(
        first(attributes, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
    )
    origin = span.origin
    return ModelStep(
        span,
        inputs,
        history.marks_of(inputs),
        [replace(one, origin=origin, input_tokens=tokens or one.input_tokens) for one in outputs],
        tools,
        label(first(attributes, "gen_ai.response.model", "llm.model_name", "gen_ai.request.model")) or model,
    )


def tool_step(span: Span) -> ToolStep:
    attributes, events = span.attributes, dict(span.events)
    name = label(first(attributes, "gen_ai.tool.name", "tool.name", "traceloop.entity.name"))
    name = name or span.name.removeprefix("execute_tool ")
    arguments = first(attributes, *_ARGUMENT_KEYS) or events.get("gen_ai.tool.message", {}).get("content")
    try:
        outcome = _outcome(span, events)
        if not outcome.gap and outcome.text in cut_values(attributes):
            outcome = replace(outcome, gap=TRUNCATED)
    except InputError as error:
        outcome = Message("tool", gap=f"it could not be read: {error.cause}")
    call_id = label(first(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id")) or outcome.call_id
    outcome = replace(
        outcome,
        call_id=call_id,
        tool=name,
        is_error=outcome.is_error or span.error is not None or "error.type" in attributes,
        duration_ms=(span.end - span.start) / 1e6 if 0 < span.start < span.end else None,
        origin=span.origin,
    )
    return ToolStep(span, tool_call(name, _keywords(unpacked(arguments)), call_id), outcome)


def retrieval_step(span: Span) -> RetrievalStep:
    attributes = span.attributes
    found: Any = prompts.indexed(attributes, "retrieval.documents") or prompts.indexed(
        attributes, "reranker.output_documents"
    )
    if not found:
        found = unpacked(first(attributes, "gen_ai.retrieval.documents", "output.value", "traceloop.entity.output"))
        if isinstance(found, dict):
            found = found.get("documents", found)
    if found is None:
        return RetrievalStep(span, [missing(f"the retrieved documents were {NOT_RECORDED}", span.origin)])
    texts = [_document_text(document) for document in items(found)] or ["[]"]
    documents = (replace(result(text), role="context", tool=span.name or None, origin=span.origin) for text in texts)
    return RetrievalStep(span, list(documents))


def _outcome(span: Span, events: dict[str, dict[str, Any]]) -> Message:
    attributes = span.attributes
    if wrapped := unpacked(attributes.get("gcp.vertex.agent.tool_response")):
        return keyed_result(wrapped)
    output = first(attributes, *_RESULT_KEYS)
    if output is None:
        output = unpacked(events.get("gen_ai.choice", {}).get("message"))
    if output is not None:
        return _tool_message(output) or result(output)
    complaint = (
        span.error or label(events.get("exception", {}).get("exception.message")) or attributes.get("error.type")
    )
    return result(complaint, failed=True) if complaint else Message("tool", gap=NOT_RECORDED)


def _tool_message(output: Any) -> Message | None:
    """LangChain's tools return the message that the model will be given."""
    if isinstance(output, str) and "tool_call_id" not in output:
        return None
    value = unpacked(output)
    value = dig(value, "output") or value
    if is_message(value) and "toolcallid" in langchain.unwrap(fields(value)):
        try:
            return next((message for message in read_one(value) if message.role == "tool"), None)
        except InputError:
            return None
    return None


def _keywords(arguments: Any) -> Any:
    """A decorator records a Python call as its `args` and `kwargs`."""
    if isinstance(arguments, dict) and {"args", "kwargs"} <= arguments.keys() and not arguments["args"]:
        return arguments["kwargs"]
    return arguments


def _document_text(document: Any) -> str:
    body = fields(document)
    body = fields(first(body, "document", "kwargs")) or body
    text = first(body, *_DOCUMENT_TEXT_KEYS)
    if text is None:
        return to_text(document)
    metadata = unpacked(body.get("metadata"))
    return to_text(text) + (f"\n{to_text(metadata)}" if metadata else "")
