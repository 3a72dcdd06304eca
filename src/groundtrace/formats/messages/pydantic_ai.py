"""Pydantic AI's requests and responses, live or dumped."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.formats.gaps import NOT_RECORDED, missing
from groundtrace.formats.messages.parts import read_content
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import Piece, assemble
from groundtrace.formats.shapes import Fields, dig, fields, items, keyword, to_text
from groundtrace.formats.usage import input_tokens


def is_message(message: Fields) -> bool:
    return "parts" in message and keyword(message.get("kind")) in ("request", "response")


def read(message: Fields, origin: Origin | None) -> list[Message]:
    if keyword(message["kind"]) == "response":
        messages = assemble("assistant", read_content(_grounding_first(items(message["parts"]))), origin)
        tokens = input_tokens(message) or None
        return [replace(one, input_tokens=tokens) if one.role == "assistant" else one for one in messages]
    pieces: list[Piece] = [Message("system", to_text(message["instructions"]))] if message.get("instructions") else []
    for part in map(fields, items(message["parts"])):
        pieces += _request_part(part)
    return assemble("user", pieces, origin) if pieces else []


def _grounding_first(parts: list[Any]) -> list[Any]:
    """Gemini reports its searches after the text that rests on them."""
    is_builtin = [keyword(dig(part, "partkind")).startswith("builtin_") for part in parts]
    end = len(parts)
    while end and is_builtin[end - 1]:
        end -= 1
    start = end
    while start and not is_builtin[start - 1]:
        start -= 1
    return parts[:start] + parts[end:] + parts[start:end]


def _request_part(part: Fields) -> list[Piece]:
    kind, content = keyword(part.get("partkind")), part.get("content")
    if kind in ("system_prompt", "instruction_delta"):
        return [Message("system", to_text(content or ""))]
    if kind == "instruction_baseline":
        texts = (dig(instruction, "content") for instruction in items(part.get("instructions")))
        return [Message("system", to_text(text)) for text in texts if text]
    if kind == "capability":
        return [
            missing(f"a capability's part was {NOT_RECORDED}")
            if content is None
            else Message("context", to_text(content))
        ]
    if kind == "user_prompt":
        return read_content(content)
    if kind.startswith("retry"):
        if "toolname" in part:
            return [result(content, part.get("toolcallid"), part["toolname"], failed=True)]
        return [Message("user", to_text(content or ""))]
    return read_content([{"content": "null", **part} if kind == "tool_return" else part])
