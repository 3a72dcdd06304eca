"""A conversation made from a question, bare tool results and a reply."""

from collections.abc import Mapping
from typing import Any

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.errors import InputError
from groundtrace.tools.response import Response

UNNAMED_TOOL = "tool"
_NAME_KEYS = ("tool", "tool_name", "name")
_RESULT_KEYS = ("result", "output", "content")
_OTHER_KEYS = ("arguments", "role", "tool_call_id")


def exchange(question: str, tool_results: Any, reply: str) -> Conversation:
    if not isinstance(reply, str):
        raise InputError(f"the reply must be text, not {type(reply).__name__}")
    messages = [Message("user", question)] if question else []
    for number, item in enumerate(tool_results if isinstance(tool_results, list) and tool_results else [tool_results]):
        name, arguments, result = _named(item)
        messages.append(Message("assistant", calls=(ToolCall(name, arguments, str(number)),)))
        messages.append(Message("tool", Response(result).text, call_id=str(number), tool=name))
    return Conversation("reply", (*messages, Message("assistant", reply)))


def _named(item: Any) -> tuple[str, Any, Any]:
    if isinstance(item, Mapping) and item.keys() <= {*_NAME_KEYS, *_RESULT_KEYS, *_OTHER_KEYS}:
        names, results = ([item[key] for key in keys if key in item] for keys in (_NAME_KEYS, _RESULT_KEYS))
        # A record may well have a name and a content of its own.
        is_record = item.keys() == {"name", "content"}
        if results and not is_record and (names or item.get("role") == "tool"):
            return str(names[0]) if names else UNNAMED_TOOL, item.get("arguments") or {}, results[0]
    return UNNAMED_TOOL, {}, item
