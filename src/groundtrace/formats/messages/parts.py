"""The parts of a message's content, in every provider's spelling."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall
from groundtrace.errors import InputError
from groundtrace.formats.gaps import NOT_RECORDED
from groundtrace.formats.messages.blocks import read_block
from groundtrace.formats.messages.results import keyed_result, result
from groundtrace.formats.pieces import Gap, Piece, tool_call
from groundtrace.formats.shapes import Fields, describe, dig, fields, first, is_true, items, keyword, to_text

_UNSEEN_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_content", "step_start", "cache_point")
_UNSEEN_KEYS = {"reasoningcontent", "cachepoint", "thoughtsignature", "thought", "videometadata", "partmetadata"}
_CALL_TYPES = ("tool_use", "tool_call", "function_call", "toolcall")
_RESULT_TYPES = ("tool_result", "tool_call_response", "tool_response", "tool_return")
_FAILED = ("error", "failed", "denied", "interrupted", "retried", "skipped")
_CODE_TOOL = "code_execution"


def read_content(content: Any) -> list[Piece]:
    if isinstance(content, str):
        return [content]
    parts = items(content)
    pieces = [piece for part in parts if (piece := _read_part(part)) is not None]
    if any(dig(part, "citations") for part in parts):
        # Anthropic cuts a sentence into blocks around each citation.
        runs = ((is_text, list(run)) for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)))
        return [piece for is_text, run in runs for piece in (["".join(map(str, run))] if is_text else run)]
    return pieces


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


def _read_part(value: Any) -> Piece | None:
    part = fields(value)
    if not part:
        return None if value is None or isinstance(value, dict) else to_text(value)
    kind = keyword(first(part, "type", "partkind"))
    if kind in _UNSEEN_TYPES or is_true(part.get("thought")):
        return None
    if kind.endswith(_CALL_TYPES):
        return read_call(part)
    if kind.endswith(_RESULT_TYPES):
        return _typed_result(part)
    for key, read in _KEYED_PARTS.items():
        if key in part:
            return read(fields(part[key]))
    if (block := read_block(part)) is not None:
        return block
    if part.keys() <= _UNSEEN_KEYS:
        return None
    # A part of a kind that is unknown here may point at more than it holds; anything else is plain data.
    return Gap(f"a part of type {kind[:40]}") if kind else to_text(value)


def _typed_result(part: Fields) -> Message:
    content = first(part, "content", "response", "result", "output", "servertoolcallresponse")
    body = fields(content)
    kind = keyword(body.get("type"))
    call_id = first(part, "tooluseid", "toolcallid", "id")
    failed = has_failed(part) or kind.endswith("_tool_result_error") or kind in ("error_text", "error_json")
    if kind.endswith("code_execution_result") and "stdout" in body:
        failed = failed or bool(body.get("returncode"))
        content = "\n".join(to_text(body[stream]) for stream in ("stdout", "stderr") if body.get(stream))
    elif kind and body.keys() == {"type", "value"}:
        content = body["value"]
    message = result(content, call_id, first(part, "name", "toolname"), failed)
    # Anthropic leaves an empty result out, whereas a trace leaves out what it did not capture.
    is_uncaptured = content is None and keyword(part.get("type")) == "tool_call_response"
    return replace(message, gap=NOT_RECORDED) if is_uncaptured else message


def _cited_text(part: Fields) -> str:
    return "".join(to_text(dig(block, "text") or "") for block in items(part.get("content")))


_KEYED_PARTS: dict[str, Callable[[Fields], Piece]] = {
    # Gemini
    "functioncall": read_call,
    "functionresponse": lambda part: keyed_result(part.get("response"), part.get("id"), part.get("name")),
    "executablecode": lambda part: tool_call(_CODE_TOOL, {"code": to_text(part.get("code", ""))}),
    "codeexecutionresult": lambda part: result(
        part.get("output"), None, _CODE_TOOL, keyword(part.get("outcome")) not in ("outcome_ok", "")
    ),
    # Bedrock
    "tooluse": read_call,
    "toolresult": lambda part: result(part.get("content"), part.get("tooluseid"), None, has_failed(part)),
    "citationscontent": _cited_text,
}
