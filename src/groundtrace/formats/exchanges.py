"""A message list, alone or inside a request, with the response to it if that was logged."""

from typing import Any

from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats.definitions import read_definitions
from groundtrace.formats.messages import read_many
from groundtrace.formats.pieces import with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, describe, first, label, unpacked


def matches(document: Fields) -> bool:
    return "messages" in document


def read(document: Fields, place: Place) -> list[Conversation]:
    history: Any = unpacked(document.get("messages"))
    if not isinstance(history, list | tuple):
        raise InputError(f"'messages' must be a list, not {describe(history)}")
    messages = with_tool_names(read_many(history, place))
    id = label(first(document, "id", "conversationid", "sessionid", "threadid")) or place.name
    tools = read_definitions(document.get("tools"))
    return [Conversation(id, messages, tools, label(document.get("model")), place.origin)]
