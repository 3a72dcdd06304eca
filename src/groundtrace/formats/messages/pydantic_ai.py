"""Pydantic AI's requests and responses, live or dumped."""

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.formats.messages.parts import read_content
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import Piece, assemble
from groundtrace.formats.shapes import Fields, fields, items, keyword, to_text
from groundtrace.formats.usage import input_tokens


def is_message(message: Fields) -> bool:
    return "parts" in message and keyword(message.get("kind")) in ("request", "response")


def read(message: Fields, origin: Origin | None) -> list[Message]:
    if keyword(message["kind"]) == "response":
        messages = assemble("assistant", read_content(items(message["parts"])), origin)
        tokens = input_tokens(message) or None
        return [replace(one, input_tokens=tokens) if one.role == "assistant" else one for one in messages]
    pieces: list[Piece] = [Message("system", to_text(message["instructions"]))] if message.get("instructions") else []
    for part in map(fields, items(message["parts"])):
        pieces += _request_part(part)
    return assemble("user", pieces, origin)


def _request_part(part: Fields) -> list[Piece]:
    kind, content = keyword(part.get("partkind")), part.get("content")
    if kind == "system_prompt":
        return [Message("system", to_text(content or ""))]
    if kind == "user_prompt":
        return read_content(content)
    if kind.startswith("retry"):
        if "toolname" in part:
            return [result(content, part.get("toolcallid"), part["toolname"], failed=True)]
        return [Message("user", to_text(content or ""))]
    return read_content([{"content": "null", **part}])
