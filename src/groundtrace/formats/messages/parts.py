"""The parts of a message's content, in every provider's spelling. Each is read, known to hold nothing, or a gap."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall
from groundtrace.errors import InputError
from groundtrace.formats.gaps import CITED, COMPACTED, ENCRYPTED, NOT_RECORDED, missing
from groundtrace.formats.messages import responses, vercel
from groundtrace.formats.messages.blocks import read_block, unknown_block
from groundtrace.formats.messages.results import DENIED, keyed_result, result
from groundtrace.formats.messages.sources import cites_outside, provider_result
from groundtrace.formats.pieces import Piece, tool_call
from groundtrace.formats.shapes import Fields, describe, dig, fields, first, is_true, items, keyword, to_text

_WITHOUT_CONTENT = {
    *("thinking", "redacted_thinking", "reasoning", "reasoning_content", "reasoning_file", "step_start", "cache_point"),
    *("tool_addition", "tool_removal", "mcp_tool_listing", "fallback"),
    *("tool_approval_request", "tool_approval_response"),
    *("tool_availability_delta", "capability_load_delta", "model_settings_delta"),
}
_KEYS_WITHOUT_CONTENT = {
    *("reasoningcontent", "cachepoint", "tooladdition", "toolremoval"),
    *("thoughtsignature", "thought", "mediaresolution", "mediaprocessing"),
}
_SOURCE_TYPES = ("source", "source_url", "source_document")
_CALL_TYPES = ("tool_use", "tool_call", "function_call", "toolcall", "tool_call_chunk")
_RESULT_TYPES = ("tool_result", "tool_call_response", "tool_response", "tool_return")
_BY_PROVIDER = ("builtin_", "server_")
_FAILED = ("error", "failed", "denied", "interrupted", "retried", "skipped")
_WRAPPED_OUTPUTS = ("text", "json", "content", "error_text", "error_json")
_CODE_TOOL = "code_execution"


def read_content(content: Any) -> list[Piece]:
    if isinstance(content, str):
        return [content]
    pieces: list[Piece] = []
    has_citations = cites = False
    for value in items(content):
        part = fields(value)
        kind = keyword(first(part, "type", "partkind", "kind"))
        has_citations = has_citations or bool(part.get("citations"))
        cites = cites or kind in _SOURCE_TYPES or cites_outside(part)
        if part:
            pieces += _read_part(kind, part, value, value is not content)
        elif value is not None and not isinstance(value, dict):
            pieces.append(to_text(value))
    if has_citations:
        # Anthropic cuts a sentence into blocks around each citation.
        runs = ((is_text, list(run)) for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)))
        pieces = [piece for is_text, run in runs for piece in (["".join(map(str, run))] if is_text else run)]
    has_results = any(isinstance(piece, Message) and "search" in (piece.tool or "search") for piece in pieces)
    return [missing(CITED), *pieces] if cites and not has_results else pieces


def read_call(value: Any) -> ToolCall:
    call = fields(value)
    if not call:
        raise InputError(f"a tool call must be an object, not {describe(value)}")
    body = fields(first(call, "function", "custom", "servertoolcall")) or call
    name = first(body, "name", "toolname", "functionname", "function")
    arguments = first(body, "arguments", "args", "input", "parameters", "inputparameters")
    id = first(call, "callid", "toolcallid", "tooluseid", "id")
    return tool_call(call.get("name") if name is None else name, arguments, id)


def has_failed(part: Fields) -> bool:
    return is_true(part.get("iserror")) or keyword(first(part, "status", "outcome")) in _FAILED


def _read_part(kind: str, part: Fields, value: Any, is_listed: bool) -> list[Piece]:
    if kind in _WITHOUT_CONTENT or kind in _SOURCE_TYPES or is_true(part.get("thought")):
        return []
    # The application's own data, which Vercel's SDK does not send to the model.
    if kind.startswith("data_") and "data" in part:
        return []
    if vercel.is_tool_part(kind, part):
        return vercel.read_tool_part(part)
    if kind == "tool_use" and "tooltype" in part:
        # Inspect keeps a provider's call and its result in one part.
        call = read_call({**part, "name": part.get("name") or part["tooltype"]})
        return [
            call,
            provider_result(
                part.get("error") or part.get("result") or None, call.id, call.name, bool(part.get("error"))
            ),
        ]
    if kind.endswith(_CALL_TYPES):
        return [read_call({"name": "", **part} if kind.startswith("invalid") or kind.endswith("chunk") else part)]
    if kind.endswith(_RESULT_TYPES):
        return [_typed_result(kind, part)]
    if kind == "compaction":
        return [missing(COMPACTED)]
    if kind == "non_standard":
        return read_content([part.get("value")])
    if responses.is_item(part):
        return responses.read_pieces(part)
    for key, read in _KEYED_PARTS.items():
        if key in part:
            # LangChain gives Gemini's code and its output as strings.
            return [read(fields(part[key]) or {"code": part[key], "output": part[key], **part})]
    if (block := read_block(part)) is not None:
        return [block]
    others = [key for key in part if key not in _KEYS_WITHOUT_CONTENT and not key.endswith("metadata")]
    if not others:
        return []
    # Gemini and Bedrock name a part by its key. Anything else without a type is plain data.
    is_keyed = is_listed and len(others) == 1 and fields(part[others[0]])
    is_typed = "type" in part or "partkind" in part or (is_listed and kind)
    return [unknown_block(kind or others[0], value) if is_typed or is_keyed else to_text(value)]


def _typed_result(part_kind: str, part: Fields) -> Message:
    content = first(part, "content", "response", "result", "output", "servertoolcallresponse")
    body = fields(content)
    kind = keyword(body.get("type"))
    call_id, tool = first(part, "tooluseid", "toolcallid", "id"), first(part, "name", "toolname")
    failed = has_failed(part) or kind.endswith("_tool_result_error") or kind in ("error_text", "error_json")
    if kind == "execution_denied":
        return result(body.get("reason") or DENIED, call_id, tool, failed=True)
    if kind.endswith("code_execution_result"):
        text = "\n".join(to_text(body[stream]) for stream in ("stdout", "stderr") if body.get(stream))
        message = result(text, call_id, tool, failed or bool(body.get("returncode")))
        return replace(message, gap=ENCRYPTED) if "encryptedstdout" in body else message
    if part_kind.startswith(_BY_PROVIDER):
        return provider_result(content, call_id, tool, failed)
    is_wrapped = kind in _WRAPPED_OUTPUTS and body.keys() - {"provideroptions"} == {"type", "value"}
    holds_blocks = (part_kind.endswith("tool_result") and "toolcallid" not in part) or (
        is_wrapped and kind == "content"
    )
    message = result(body["value"] if is_wrapped else content, call_id, tool, failed, holds_blocks)
    # Anthropic leaves an empty result out, whereas a trace leaves out what it did not capture.
    return replace(message, gap=NOT_RECORDED) if content is None and part_kind == "tool_call_response" else message


def _function_response(part: Fields) -> Message:
    message = keyed_result(part.get("response"), part.get("id"), part.get("name"))
    return replace(message, gap=message.gap or "an attached file") if part.get("parts") else message


def _server_tool(part: Fields) -> str:
    return keyword(first(part, "tooltype", "toolname"))


def _cited_text(part: Fields) -> str:
    return "".join(to_text(dig(block, "text") or "") for block in items(part.get("content")))


_KEYED_PARTS: dict[str, Callable[[Fields], Piece]] = {
    # Gemini
    "functioncall": read_call,
    "functionresponse": _function_response,
    "toolcall": lambda part: tool_call(_server_tool(part), part.get("args"), part.get("id")),
    "toolresponse": lambda part: provider_result(part.get("response") or None, part.get("id"), _server_tool(part)),
    "executablecode": lambda part: tool_call(_CODE_TOOL, {"code": to_text(part.get("code", ""))}),
    "codeexecutionresult": lambda part: result(
        part.get("output"), None, _CODE_TOOL, keyword(part.get("outcome")) not in ("outcome_ok", "1", "")
    ),
    "audiotranscription": lambda part: to_text(part.get("text", "")),
    # Bedrock
    "tooluse": read_call,
    "toolresult": lambda part: result(part.get("content"), part.get("tooluseid"), None, has_failed(part), True),
    "citationscontent": _cited_text,
}
