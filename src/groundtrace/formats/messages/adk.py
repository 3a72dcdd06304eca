"""The events of Google's Agent Development Kit."""

from groundtrace.conversation import Message, Origin
from groundtrace.formats.gaps import RESULT_ON_SERVER, missing
from groundtrace.formats.messages import chat
from groundtrace.formats.shapes import Fields, dig, fields, is_true, items, keyword, to_text


def is_event(event: Fields) -> bool:
    return "author" in event and (
        "invocationid" in event or "actions" in event or "parts" in fields(event.get("content"))
    )


def read(event: Fields, origin: Origin | None) -> list[Message]:
    """Also takes a Gemini candidate and an `LlmResponse`, which hold their content in the same way."""
    content = fields(event.get("content"))
    if is_true(event.get("partial")) or not content.get("parts"):
        return []
    role = "user" if keyword(event.get("author")) == "user" else "model"
    message = {"role": role, **content, "usagemetadata": event.get("usagemetadata")}
    return _grounding(fields(event.get("groundingmetadata")), origin) + chat.read(message, origin)


def _grounding(metadata: Fields, origin: Origin | None) -> list[Message]:
    texts = [dig(chunk, "retrievedcontext", "text") for chunk in items(metadata.get("groundingchunks"))]
    documents = [Message("context", to_text(text), origin=origin) for text in texts if text]
    searched = len(documents) < len(texts) or metadata.get("websearchqueries")
    return [*documents, missing(RESULT_ON_SERVER, origin)] if searched else documents
