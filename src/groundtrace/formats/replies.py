"""What a model's API returned, in every provider's envelope."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message
from groundtrace.formats.gaps import RESULT_ON_SERVER, missing
from groundtrace.formats.messages import adk, chat, is_message, read_many, read_one
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, to_text
from groundtrace.formats.usage import input_tokens


def is_response(body: Fields) -> bool:
    """Whether this is a provider's whole response, and not a message."""
    if isinstance(first(body, "choices", "candidates", "generations"), list):
        return True
    if isinstance(body.get("output"), list):
        return keyword(body.get("object")) == "response" or any(map(is_message, body["output"][:3]))
    return is_message(dig(body.get("output"), "message"))


def read_reply(value: Any, place: Place) -> list[Message] | None:
    """Of several choices, the first. None if the value is no reply."""
    if isinstance(value, list):
        return read_many(value, place) if value and is_message(value[0]) else None
    body = fields(value)
    messages = _messages(body, value, place)
    if messages and (tokens := input_tokens(body)):
        return [replace(one, input_tokens=tokens) if one.role == "assistant" else one for one in messages]
    return messages


def _messages(body: Fields, value: Any, place: Place) -> list[Message] | None:
    if is_message(value):
        return read_one(value, place.origin_of(value))
    if (choices := first(body, "choices", "generations", "candidates")) is not None:
        return [
            message for choice in items(choices)[:1] for one in items(choice)[:1] for message in _choice(one, place)
        ]
    if "parts" in fields(body.get("content")):
        return adk.read(body, place.origin_of(value))
    inner = first(body, "output", "message", "messages")
    return read_reply(inner, place) if isinstance(inner, list) or fields(inner) else None


def _choice(value: Any, place: Place) -> list[Message]:
    choice, origin = fields(value), place.origin_of(value)
    message = first(choice, "message", "delta")
    if message is None:
        return (
            [Message("assistant", to_text(choice["text"]), origin=origin)]
            if "text" in choice
            else adk.read(choice, origin)
        )
    if is_message(message):
        messages = read_one(message, place.origin_of(message))
    else:
        messages = chat.read({**fields(message), "role": "assistant"}, origin)
    cites_the_web = any("urlcitation" in fields(note) for note in items(dig(message, "annotations")))
    return [missing(RESULT_ON_SERVER, origin), *messages] if cites_the_web else messages
