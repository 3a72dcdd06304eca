"""Cursor's agent transcripts, which record calls and no results."""

from collections.abc import Iterator

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message
from groundtrace.errors import InputError
from groundtrace.formats.base import Item, Record
from groundtrace.formats.gaps import REDACTED, UNREADABLE_LINE, missing, unrecorded_result
from groundtrace.formats.messages import read_one
from groundtrace.formats.pieces import with_tool_names
from groundtrace.formats.shapes import Fields, dig

_HIDDEN_REASONING = "[REDACTED]"


def is_line(line: Fields) -> bool:
    return line.keys() == {"role", "message"} and isinstance(dig(line["message"], "content"), list)


def read(records: list[Record]) -> Iterator[Item]:
    messages: list[Message] = []
    for value, place in records:
        try:
            messages += map(_without_reasoning, read_one(value, place.origin))
        except InputError as error:
            yield place.error(error)
            messages.append(missing(UNREADABLE_LINE, place.origin))
    if not any(message.role == "tool" for message in messages):
        messages = [
            one for said in messages for one in (said, *(unrecorded_result(call, said.origin) for call in said.calls))
        ]
    start = records[0][1]
    yield Conversation(start.name, with_tool_names(messages), origin=start.origin)


def _without_reasoning(message: Message) -> Message:
    if message.role != "assistant" or not message.text.endswith(_HIDDEN_REASONING):
        return message
    gap = None if message.gap == REDACTED else message.gap
    return replace(message, text=message.text.removesuffix(_HIDDEN_REASONING).rstrip(), gap=gap)
