"""Messages with a role: OpenAI Chat, and the providers that differ from it only in their content's parts."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin, ToolCall
from groundtrace.errors import InputError
from groundtrace.formats.gaps import NOT_RECORDED, prompt_gap
from groundtrace.formats.messages import vercel
from groundtrace.formats.messages.parts import has_failed, read_call, read_content
from groundtrace.formats.messages.results import result
from groundtrace.formats.messages.sources import read_sources
from groundtrace.formats.pieces import Gap, Piece, assemble, role_of
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, to_text, unpacked
from groundtrace.formats.usage import input_tokens

_PLAIN_ROLES = ("user", "assistant", "system")
_CONTENT_KEYS = ("content", "parts", "contents", "text", "message")
_RESULT_PART_TYPES = ("tool_result", "tool_call_response", "tool_approval_response")
_REASONING_KEYS = ("reasoning", "reasoningcontent", "reasoningdetails", "thinkingblocks")
_MISNAMED_CONTENT = ("value", "body", "msg", "utterance", "output", "response", "result")


def read_plain(message: dict[str, Any], origin: Origin | None) -> list[Message] | None:
    """A short cut for the commonest messages: a role and a string, with calls or with the id of one."""
    role, text = message.get("role"), message.get("content")
    if len(message) == 2 and type(text) is str and role in _PLAIN_ROLES:
        return [Message(role, text, gap=prompt_gap(text), origin=origin)]
    if len(message) != 3 or "content" not in message:
        return None
    if role == "tool" and type(text) is str and "tool_call_id" in message:
        return [replace(result(text, message["tool_call_id"]), origin=origin)]
    calls = message.get("tool_calls")
    if role == "assistant" and not text and calls and type(calls) is list:
        return assemble("assistant", map(read_call, calls), origin)
    return None


def is_message(message: Fields) -> bool:
    return "role" in message and message.get("type") != "additional_tools"


def has_parts(message: Fields) -> bool:
    return isinstance(message.get("parts"), list)


def read(message: Fields, origin: Origin | None) -> list[Message]:
    role = role_of(message.get("role", "user"))
    content = _content(message)
    if content is None and (misnamed := next((key for key in _MISNAMED_CONTENT if key in message), None)):
        raise InputError(f"its text is under {misnamed!r}; put it under 'content'")
    if role == "tool" and not _holds_result_parts(content):
        return [replace(_tool_message(message, content), origin=origin)]
    pieces: list[Piece] = [] if content is None else read_content(content)
    if spoken := message.get("refusal") or dig(message.get("audio"), "transcript"):
        pieces.append(to_text(spoken))
    if calls := _calls(message):
        # LangChain repeats in `tool_calls` what the provider's own blocks hold.
        ids = {call.id for call in calls if call.id}
        pieces = [piece for piece in pieces if not (isinstance(piece, ToolCall) and piece.id in ids)]
        pieces += calls
    if "parts" not in message:
        invocations = map(fields, items(message.get("toolinvocations")))
        pieces[:0] = [piece for invocation in invocations for piece in vercel.read_tool_part(invocation)]
    if message.get("experimentalattachments") or message.get("images"):
        pieces.append(Gap("an attached file"))
    if content is None and not pieces and not any(key in message for key in _REASONING_KEYS):
        pieces.append(Gap(NOT_RECORDED))
    messages = assemble(role, pieces, origin)
    if role == "assistant":
        messages[:0] = read_sources(message, origin)
    if role == "assistant" and (tokens := input_tokens(message)):
        return [replace(one, input_tokens=tokens) if one.role == role else one for one in messages]
    return messages


def _content(message: Fields) -> Any:
    # Beside parts, `content` only repeats their text.
    if message.get("parts") and isinstance(message["parts"], list):
        return message["parts"]
    content = first(message, *_CONTENT_KEYS)
    if content is not None and content is message.get("message"):
        return fields(content).get("content", content)
    return content


def _calls(message: Fields) -> list[ToolCall]:
    listed = message.get("toolcalls") or message.get("functioncall")
    if not listed and (extra := fields(message.get("additionalkwargs"))) and not message.get("invalidtoolcalls"):
        listed = extra.get("toolcalls") or extra.get("functioncall")
    invalid = [{"name": "", **fields(call)} for call in items(message.get("invalidtoolcalls"))]
    return [read_call(call) for call in items(unpacked(listed or None)) + invalid]


def _holds_result_parts(content: Any) -> bool:
    return isinstance(content, list) and any(map(_is_result_part, map(fields, content)))


def _is_result_part(part: Fields) -> bool:
    return keyword(part.get("type")) in _RESULT_PART_TYPES or "functionresponse" in part or "toolresult" in part


def _tool_message(message: Fields, content: Any) -> Message:
    call = fields(message.get("toolcall"))
    call_id = first(message, "toolcallid", "tooluseid", "callid") or call.get("id")
    call_id = call_id or next(iter(items(message.get("toolcallids"))), None)
    error = message.get("error")
    failed = has_failed(message) or bool(error)
    gap = None
    if "parts" in message:
        pieces = read_content(content)
        content = "\n".join(piece for piece in pieces if isinstance(piece, str))
        gap = next((piece.why for piece in pieces if isinstance(piece, Gap)), None)
    read = result(
        error if error and not content else content, call_id, first(message, "name", "toolname", "function"), failed
    )
    return replace(read, gap=gap) if gap else read
