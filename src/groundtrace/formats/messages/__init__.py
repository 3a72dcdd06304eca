"""Single messages of every provider and framework. Documents, logs and traces are envelopes around these."""

from collections.abc import Iterable
from typing import Any

from groundtrace.conversation import Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.messages import chat
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, describe, fields

_DIALECTS = ((chat.is_message, chat.read),)


def is_message(message: Fields) -> bool:
    return any(matches(message) for matches, _ in _DIALECTS)


def read_one(value: Any, origin: Origin | None = None) -> list[Message]:
    if type(value) is dict and (plain := chat.read_plain(value, origin)):
        return [plain]
    if isinstance(value, Message):
        return [value]
    message = fields(value)
    for matches, read in _DIALECTS:
        if matches(message):
            return read(message, origin)
    raise InputError(f"expected a message with a 'role' and 'content', but saw {describe(value)}")


def read_many(values: Iterable[Any], place: Place) -> list[Message]:
    messages = []
    for index, value in enumerate(values):
        origin = place.origin_of(value)
        try:
            messages += read_one(value, origin)
        except InputError as error:
            raise InputError(f"message {index}: {error.cause}", line=origin.line if origin else None) from None
    return messages
