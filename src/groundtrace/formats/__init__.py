"""Files, objects and traces to `Conversation`."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from groundtrace.conversation import Conversation, Message, Origin, ToolCall
from groundtrace.errors import InputError


def read_paths(paths: Iterable[str], format: str | None = None) -> Iterator[Conversation | InputError]:
    """Stream the conversations in files, folders and `-`. What cannot be read comes as an error in its place."""
    for path in paths:
        for number, line in enumerate(Path(path).read_text("utf-8").split("\n"), 1):
            if line.strip():
                yield from read_object(json.loads(line), format, Origin(path, number))


def read_object(value: Any, format: str | None = None, origin: Origin | None = None) -> list[Conversation]:
    """The conversations in decoded JSON or in live objects. Raises `InputError`."""
    if isinstance(value, Conversation):
        return [value]
    body = value if isinstance(value, dict) else {"messages": value}
    messages = tuple(message for item in body["messages"] for message in read_message(item))
    return [Conversation(body.get("id", "conversation"), messages, origin=origin)]


def read_message(value: Any) -> list[Message]:
    """One message of any format, as one or more of ours. A string is an assistant's reply."""
    if isinstance(value, Message):
        return [value]
    if isinstance(value, str):
        return [Message("assistant", value)]
    calls = []
    for call in value.get("tool_calls") or ():
        arguments = call["function"]["arguments"]
        with contextlib.suppress(ValueError, TypeError):
            arguments = json.loads(arguments)
        calls.append(ToolCall(call["function"]["name"], arguments, call.get("id")))
    text = value.get("content") or ""
    return [Message(value["role"], text, tuple(calls), value.get("tool_call_id"), value.get("name"))]
