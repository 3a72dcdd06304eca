"""Decoded JSON and live objects to conversations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.base import Item
from groundtrace.formats.detection import Reader, require_known
from groundtrace.formats.messages import is_message, read_many, read_one
from groundtrace.formats.place import Place
from groundtrace.formats.replies import read_reply
from groundtrace.formats.streams import read_bytes


def read_object(value: Any, format: str | None = None, origin: Origin | None = None) -> list[Conversation]:
    """The conversations in decoded JSON, live objects, or a file's content as text or bytes. Raises `InputError`."""
    if isinstance(value, Conversation):
        return [value]
    conversations = []
    for item in _items(value, format, Place(origin)):
        if isinstance(item, InputError):
            raise item
        conversations.append(item)
    if not conversations:
        raise Place(origin).error("this holds no conversation, so nothing was checked")
    return conversations


def read_message(value: Any) -> list[Message]:
    """One message of any format, or a list of them, as ours. A string is an assistant's reply."""
    if isinstance(value, str):
        return [Message("assistant", value)]
    if isinstance(value, list) and not is_message(value):
        return read_many(value, Place())
    if type(value) is not dict or "role" not in value:
        value = _rebuilt(value)
        if not is_message(value) and (reply := read_reply(value, Place())) is not None:
            return reply
    return read_one(value)


def _rebuilt(value: Any) -> Any:
    """The result of a run, or an item of it, as the messages that Pydantic AI or the OpenAI Agents SDK make of it."""
    for method in ("all_messages", "to_input_list", "to_input_item"):
        if callable(rebuild := getattr(value, method, None)):
            return rebuild()
    return value


def _items(value: Any, format: str | None, place: Place) -> list[Item]:
    require_known(format)
    if isinstance(value, str | bytes):
        data = value.encode(errors="replace") if isinstance(value, str) else value
        return read_bytes(data, place.origin.file if place.origin else None, format)
    value = _rebuilt(value)
    if isinstance(value, Iterator | Sequence) and not isinstance(value, list | Mapping):
        value = list(value)
    reader = Reader(format)
    return [*reader.add(value, place), *reader.finish()]
