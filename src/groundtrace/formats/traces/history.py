"""The history that every model span repeats: how a message is known again, and read only once."""

from collections.abc import Hashable
from typing import Any

from groundtrace.conversation import Message, ToolCall
from groundtrace.formats.messages import read_many
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import to_text


class History:
    """Remembers the last prompt, which the next one usually starts with."""

    def __init__(self) -> None:
        self._raw: list[Any] = []
        self._messages: list[Message] = []
        self._marks: dict[int, tuple[Message, list[Hashable]]] = {}

    def read(self, raw: list[Any], place: Place) -> list[Message]:
        known = len(self._raw)
        # What follows a reply may be a part of it, so a prompt that ended in one is read again.
        if not self._messages or self._messages[-1].role == "assistant" or raw[:known] != self._raw:
            known, self._raw, self._messages = 0, [], []
        self._raw, self._messages = raw, self._messages + read_many(raw[known:], place)
        return list(self._messages)

    def marks_of(self, messages: list[Message]) -> list[list[Hashable]]:
        self._marks = {id(one): self._marks.get(id(one)) or (one, marks(one)) for one in messages}
        return [self._marks[id(one)][1] for one in messages]


def marks(message: Message) -> list[Hashable]:
    """What a message is known by when it is repeated. Frameworks rewrite the ids of calls, so those are no part."""
    found: list[Hashable] = [(message.role, message.text.strip(), message.gap if not message.text else None)]
    if message.calls:
        found = found[: bool(message.text.strip())] + [call_mark(call) for call in message.calls]
    return found


def call_mark(call: ToolCall) -> Hashable:
    arguments = call.arguments
    if isinstance(arguments, dict):
        arguments = sorted(arguments.items(), key=lambda pair: str(pair[0]))
    return call.name, to_text(arguments)
