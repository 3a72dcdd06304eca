"""What a model's API returned, in every provider's envelope."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message
from groundtrace.formats.messages import adk, chat, has_messages, is_message, read_many, read_one
from groundtrace.formats.messages.sources import read_sources
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, to_text
from groundtrace.formats.usage import input_tokens


def is_response(body: Fields) -> bool:
    """Whether this is a provider's whole response, and not a message."""
    if isinstance(first(body, "choices", "candidates", "generations"), list):
        return True
    if isinstance(body.get("output"), list):
        return keyword(body.get("object")) == "response" or has_messages(body["output"])
    return is_message(dig(body.get("output"), "message"))


def read_reply(value: Any, place: Place) -> list[Message] | None:
    """Of several choices, the first. None if the value is no reply."""
    if isinstance(value, list):
        return read_many(value, place) if has_messages(value) else None
    body = fields(value)
    messages = _messages(body, value, place)
    if messages and (tokens := input_tokens(body)):
        return [replace(one, input_tokens=tokens) if one.role == "assistant" else one for one in messages]
    return messages


def _messages(body: Fields, value: Any, place: Place) -> list[Message] | None:
    if is_message(value):
        return read_one(value, place.origin_of(value))
    if (choices := first(body, "choices", "generations", "candidates")) is not None:
        chosen = [one for choice in items(choices)[:1] for one in items(choice)[:1]]
        return read_sources(body, place.origin) + [message for one in chosen for message in _choice(one, place)]
    if "parts" in fields(body.get("content")):
        return adk.read(body, place.origin_of(value))
    if keyword(body.get("object")) == "response" and isinstance(body.get("output"), list):
        return read_many(body["output"], place)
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
        return read_one(message, place.origin_of(message))
    return chat.read({**fields(message), "role": "assistant"}, origin)
