"""The events of Google's Agent Development Kit."""

from groundtrace.conversation import Message, Origin
from groundtrace.formats.messages import chat
from groundtrace.formats.messages.sources import read_sources
from groundtrace.formats.shapes import Fields, dig, fields, is_true, keyword, to_text


def is_event(event: Fields) -> bool:
    return "author" in event and (
        "invocationid" in event or "actions" in event or "parts" in fields(event.get("content"))
    )


def read(event: Fields, origin: Origin | None) -> list[Message]:
    """Also takes a Gemini candidate and an `LlmResponse`, which hold their content in the same way."""
    if is_true(event.get("partial")):
        return []
    content, sources = fields(event.get("content")), read_sources(event, origin)
    if not content.get("parts"):
        return sources + _without_content(event, origin)
    role = "user" if keyword(event.get("author")) == "user" else "model"
    return sources + chat.read({"role": role, **content, "usagemetadata": event.get("usagemetadata")}, origin)


def _without_content(event: Fields, origin: Origin | None) -> list[Message]:
    """A live session's speech, a workflow node's output, and state that code wrote for the instructions to quote."""
    found = [
        Message("user", to_text(dig(event.get("inputtranscription"), "text") or ""), origin=origin),
        Message("assistant", to_text(dig(event.get("outputtranscription"), "text") or ""), origin=origin),
        Message("context", to_text(event.get("output", "")), origin=origin),
        Message("system", to_text(dig(event.get("actions"), "statedelta") or ""), origin=origin),
    ]
    return [message for message in found if message.text]
