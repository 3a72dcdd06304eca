"""Decoded JSON and live objects to conversations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.base import Item
from groundtrace.formats.detection import Reader, require_known
from groundtrace.formats.messages import read_many, read_one
from groundtrace.formats.place import Place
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
    return read_many(value, Place()) if isinstance(value, list) else read_one(value)


def _items(value: Any, format: str | None, place: Place) -> list[Item]:
    require_known(format)
    if isinstance(value, str | bytes):
        data = value.encode(errors="replace") if isinstance(value, str) else value
        return read_bytes(data, place.origin.file if place.origin else None, format)
    if isinstance(value, Iterator | Sequence) and not isinstance(value, list | Mapping):
        value = list(value)
    reader = Reader(format)
    return [*reader.add(value, place), *reader.finish()]
