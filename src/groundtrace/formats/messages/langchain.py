"""LangChain's messages: live, flat, from `messages_to_dict` and from `dumpd`."""

from groundtrace.conversation import Message, Origin
from groundtrace.formats.messages import chat
from groundtrace.formats.shapes import Fields, fields, items, keyword

_TYPES = ("system", "human", "ai", "tool", "function", "chat", "remove")


def unwrap(message: Fields) -> Fields:
    if "lc" in message and "kwargs" in message:
        return {"type": (items(message.get("id")) or [None])[-1], **fields(message["kwargs"])}
    if "data" in message and "content" not in message:
        return {**fields(message["data"]), "type": message.get("type")}
    return message


def is_message(message: Fields) -> bool:
    inner = unwrap(message)
    return _type(inner) in _TYPES and ("content" in inner or "toolcalls" in inner)


def read(message: Fields, origin: Origin | None) -> list[Message]:
    inner = unwrap(message)
    kind = _type(inner)
    return [] if kind == "remove" else chat.read({"role": kind, **inner}, origin)


def _type(message: Fields) -> str:
    return keyword(message.get("type")).removesuffix("chunk").removesuffix("message")
