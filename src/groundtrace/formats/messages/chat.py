"""Messages with a role: OpenAI Chat, and the providers that differ from it only in their content's parts."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin, ToolCall
from groundtrace.errors import InputError
from groundtrace.formats.gaps import prompt_gap
from groundtrace.formats.messages.parts import has_failed, read_call, read_content
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import Piece, assemble, role_of
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, to_text, unpacked
from groundtrace.formats.usage import input_tokens

_PLAIN_ROLES = ("user", "assistant", "system")
_CONTENT_KEYS = ("content", "parts", "contents", "text", "message")
_RESULT_PART_TYPES = ("tool_result", "tool_call_response")
_MISNAMED_CONTENT = ("value", "body", "msg", "utterance", "output", "response", "result")


def read_plain(message: dict[str, Any], origin: Origin | None) -> Message | None:
    """A short cut for the commonest message, a role and a string."""
    if len(message) == 2 and type(text := message.get("content")) is str and message.get("role") in _PLAIN_ROLES:
        return Message(message["role"], text, gap=prompt_gap(text), origin=origin)
    return None


def is_message(message: Fields) -> bool:
    return "role" in message


def is_gemini_content(message: Fields) -> bool:
    return isinstance(message.get("parts"), list)


def read(message: Fields, origin: Origin | None) -> list[Message]:
    role = role_of(message.get("role", "user"))
    content = first(message, *_CONTENT_KEYS)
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
    messages = assemble(role, pieces, origin)
    if role == "assistant" and (tokens := input_tokens(message)):
        return [replace(one, input_tokens=tokens) if one.role == role else one for one in messages]
    return messages


def _calls(message: Fields) -> list[ToolCall]:
    listed = message.get("toolcalls") or message.get("functioncall")
    if not listed and (extra := fields(message.get("additionalkwargs"))) and not message.get("invalidtoolcalls"):
        listed = extra.get("toolcalls") or extra.get("functioncall")
    invalid = [{"name": "", **fields(call)} for call in items(message.get("invalidtoolcalls"))]
    return [read_call(call) for call in items(unpacked(listed or None)) + invalid]


def _holds_result_parts(content: Any) -> bool:
    if not isinstance(content, list) or not content:
        return False
    part = fields(content[0])
    return keyword(part.get("type")) in _RESULT_PART_TYPES or "functionresponse" in part or "toolresult" in part


def _tool_message(message: Fields, content: Any) -> Message:
    call = fields(message.get("toolcall"))
    call_id = first(message, "toolcallid", "tooluseid", "callid") or call.get("id")
    error = message.get("error")
    failed = has_failed(message) or bool(error)
    if "parts" in message:
        content = "\n".join(piece for piece in read_content(content) if isinstance(piece, str))
    return result(error if error and not content else content, call_id, first(message, "name", "toolname"), failed)
