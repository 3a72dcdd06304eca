"""The parts of a message's content."""

from typing import Any

from groundtrace.conversation import Message
from groundtrace.formats.pieces import Gap, Piece
from groundtrace.formats.shapes import fields, first, items, keyword, label, to_text


def read_content(content: Any) -> list[Piece]:
    return [_read_part(part) for part in items(content)]


def _read_part(value: Any) -> Piece:
    part = fields(value)
    if (text := first(part, "text", "refusal")) is not None:
        return to_text(text)
    return Gap(f"content of type {keyword(part['type'])}") if "type" in part else to_text(value)


def result(content: Any, call_id: Any = None, tool: Any = None, failed: bool = False) -> Message:
    is_parts = isinstance(content, list) and content and all(fields(part).get("type") == "text" for part in content)
    text = "\n".join(map(str, read_content(content))) if is_parts else "" if content is None else to_text(content)
    return Message("tool", text, call_id=label(call_id), tool=label(tool), is_error=failed)
