"""Walks each SDK's own union of parts: whatever a part holds is read, or it is a gap, or it is listed here."""

import dataclasses
import importlib
import os
import typing
from collections.abc import Sequence

import pytest

from groundtrace.formats.gaps import UNKNOWN_PART
from tests.builders import reply, user
from tests.formats.reading import only

MARK = "ZX48213907"
NEITHER_CLAIM_NOR_EVIDENCE = {
    *("reasoning", "thinking", "redacted_thinking", "reasoningContent", "thought", "thought_signature"),
    *("reasoning_deadline", "configuration_update", "compaction_trigger", "fallback", "model-settings-delta"),
    *("additional_tools", "mcp_list_tools", "mcp_tool_listing", "tool_addition", "tool_removal"),
    *("toolAddition", "toolRemoval", "tool-availability-delta", "capability-load-delta"),
    *("mcp_approval_request", "mcp_approval_response", "cachePoint", "cache-point"),
    *("media_resolution", "media_processing"),
}


def sdk(name):
    return importlib.import_module(name) if os.environ.get("REQUIRE_FRAMEWORKS") else pytest.importorskip(name)


def members(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hasattr(hint, "__value__"):
        return members(hint.__value__)
    if origin is typing.Annotated or "Required" in str(origin):
        return members(arguments[0])
    if "Union" in str(origin):
        return [member for argument in arguments for member in members(argument) if member is not type(None)]
    return [hint]


def hints_of(shape):
    if hasattr(shape, "model_fields"):
        shape.model_rebuild()
        return {name: field.annotation for name, field in shape.model_fields.items()}
    if dataclasses.is_dataclass(shape):
        return {field.name: str if "Literal" not in str(field.type) else field for field in dataclasses.fields(shape)}
    return typing.get_type_hints(shape) if hasattr(shape, "__total__") else None


def sample(hint, depth=4):
    """A value of this type with the mark in each string, but for names and ids, which are not content."""
    if isinstance(hint, dataclasses.Field):
        return hint.default if isinstance(hint.default, str) else None
    hint = members(hint)[0]
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return arguments[0]
    if isinstance(origin, type) and issubclass(list, origin):
        return [sample(arguments[0], depth)]
    if (hints := hints_of(hint)) is not None:
        named = {name: "x" for name in hints if name.endswith(("id", "name"))}
        return {name: sample(inner, depth - 1) for name, inner in hints.items()} | named if depth else None
    return {"value": MARK} if origin is dict else MARK if hint in (str, object, typing.Any) else None


def typed(union, key="type"):
    parts = [sample(member) for member in members(union) if member is not str]
    return [(part[key], part) for part in parts]


def assert_nothing_is_lost(parts, conversation_with, at_least):
    lost, unknown = [], []
    for name, part in parts:
        messages = only(conversation_with(part)).messages
        gaps = [message.gap for message in messages if message.gap]
        is_read = any(message.calls or MARK in message.text or message.role == "tool" for message in messages)
        if not is_read and not gaps and name not in NEITHER_CLAIM_NOR_EVIDENCE and not name.endswith("_metadata"):
            lost.append(name)
        unknown += [name for gap in gaps[:1] if gap.startswith(UNKNOWN_PART)]
    assert not lost
    # A newer SDK may add parts, which are gaps; those of today are understood.
    assert len(parts) - len(unknown) >= min(at_least, len(parts)), unknown


def in_reply(part):
    return [*user("Hi"), {"role": "assistant", "content": [part]}]


def test_openai_responses_items():
    responses = sdk("openai.types.responses")
    parts = typed(responses.ResponseInputItem) + typed(responses.ResponseOutputItem)
    assert_nothing_is_lost(parts, lambda item: [*user("Hi"), item, *reply("Hello")], 80)


def test_openai_chat_parts():
    parts = typed(sdk("openai.types.chat").ChatCompletionContentPartParam)
    assert_nothing_is_lost(parts, lambda part: [{"role": "user", "content": [part]}], 4)


def test_anthropic_blocks():
    beta = sdk("anthropic.types.beta")
    assert_nothing_is_lost(typed(beta.BetaContentBlockParam) + typed(beta.BetaContentBlock), in_reply, 60)


def test_gemini_parts():
    parts = [(name, {name: sample(hint) or True}) for name, hint in hints_of(sdk("google.genai.types").Part).items()]
    assert_nothing_is_lost(parts, lambda part: [{"role": "model", "parts": [part]}], 21)


def test_bedrock_blocks():
    model = sdk("botocore.session").get_session().get_service_model("bedrock-runtime")

    def filled(shape, depth=5):
        if shape.type_name == "structure" and not shape.is_document_type:
            inner = list(shape.members.items())[: 1 if shape.is_tagged_union else None]
            return {name: filled(member, depth - 1) for name, member in inner} if depth else None
        return [filled(shape.member, depth)] if shape.type_name == "list" else MARK

    parts = [(name, {name: filled(shape)}) for name, shape in model.shape_for("ContentBlock").members.items()]
    assert_nothing_is_lost(parts, in_reply, 14)
    for name, shape in model.shape_for("ToolResultContentBlock").members.items():
        result = only(in_reply({"toolResult": {"toolUseId": "1", "content": [{name: filled(shape)}]}})).messages[-1]
        assert result.gap or result.text.replace(MARK, "").strip() == "", name


def test_langchain_blocks():
    parts = typed(sdk("langchain_core.messages.content").ContentBlock)
    assert_nothing_is_lost(parts, lambda part: [{"type": "ai", "content": [part]}], 15)


def test_pydantic_ai_parts():
    messages = sdk("pydantic_ai.messages")
    requests, responses = typed(messages.ModelRequestPart, "part_kind"), typed(messages.ModelResponsePart, "part_kind")
    for _, part in requests:
        part |= {"instructions": [{"content": MARK}]} if isinstance(part.get("instructions"), Sequence) else {}
    assert_nothing_is_lost(requests, lambda part: [{"kind": "request", "parts": [part]}], 17)
    assert_nothing_is_lost(responses, lambda part: [{"kind": "response", "parts": [part]}], 12)
    assert_nothing_is_lost(
        typed(messages.UserContent, "kind"),
        lambda part: [{"kind": "request", "parts": [{"part_kind": "user-prompt", "content": [part]}]}],
        9,
    )
