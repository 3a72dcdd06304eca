"""Messages with a role: OpenAI Chat, and every provider that differs from it only in its content's parts."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin, ToolCall
from groundtrace.errors import InputError
from groundtrace.formats.messages.parts import read_content, result
from groundtrace.formats.pieces import Piece, assemble, role_of, tool_call
from groundtrace.formats.shapes import Fields, describe, fields, first, is_true, items, keyword, unpacked

_PLAIN_ROLES = ("user", "assistant", "system")


def read_plain(message: dict[str, Any], origin: Origin | None) -> Message | None:
    """A short cut for the commonest message, a role and a string."""
    if len(message) == 2 and type(text := message.get("content")) is str and message.get("role") in _PLAIN_ROLES:
        return Message(message["role"], text, origin=origin)
    return None


def is_message(message: Fields) -> bool:
    return "role" in message


def read(message: Fields, origin: Origin | None) -> list[Message]:
    role = role_of(message["role"])
    content = first(message, "content", "parts", "text")
    if role == "tool":
        failed = is_true(message.get("iserror")) or keyword(message.get("status")) == "error"
        call_id = first(message, "toolcallid", "tooluseid", "callid")
        return [replace(result(content, call_id, first(message, "name", "toolname"), failed), origin=origin)]
    pieces: list[Piece] = read_content(content)
    if isinstance(refusal := message.get("refusal"), str):
        pieces.append(refusal)
    pieces += map(read_call, items(unpacked(message.get("toolcalls") or message.get("functioncall") or None)))
    return assemble(role, pieces, origin)


def read_call(value: Any) -> ToolCall:
    call = fields(value)
    if not call:
        raise InputError(f"a tool call must be an object, not {describe(value)}")
    body = fields(first(call, "function", "custom")) or call
    name = first(body, "name", "toolname", "functionname", "function")
    arguments = first(body, "arguments", "args", "input", "parameters")
    return tool_call(name, arguments, first(call, "callid", "id", "toolcallid"))
