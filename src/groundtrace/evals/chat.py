"""Our messages in OpenAI's chat form, which agents take and `groundtrace check` reads."""

from collections.abc import Iterable
from typing import Any

from groundtrace.conversation import Message
from groundtrace.formats.shapes import to_text


def to_chat(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """One for one. Calls and results without ids get them, for a provider rejects those."""
    chat = []
    waiting: dict[str, str] = {}
    for position, message in enumerate(messages):
        entry: dict[str, Any] = {
            "role": "system" if message.role == "context" else message.role,
            "content": message.text,
        }
        for number, call in enumerate(message.calls):
            id = call.id or f"call_{position}_{number}"
            waiting[id] = call.name
            function = {"name": call.name, "arguments": to_text(call.arguments or {})}
            entry.setdefault("tool_calls", []).append({"id": id, "type": "function", "function": function})
        if message.role == "tool":
            fitting = (id for id, name in waiting.items() if message.tool in (None, name))
            entry["tool_call_id"] = message.call_id or next(fitting, f"call_{position}")
            waiting.pop(entry["tool_call_id"], None)
        chat.append(entry)
    return chat
