"""Gemini CLI's sessions: one document, or a line for each change."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.formats.base import Record
from groundtrace.formats.gaps import unknown_part, unrecorded_result
from groundtrace.formats.messages.parts import read_call, read_content
from groundtrace.formats.messages.results import result
from groundtrace.formats.metadata import document_metadata
from groundtrace.formats.pieces import Gap, Piece, assemble, with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, count, dig, fields, items, keyword, label

_SHOWN_ONLY = ("info", "error", "warning")


def is_session(document: Fields) -> bool:
    return _is_header(document) and "messages" in document


def is_line(line: Fields) -> bool:
    if _is_header(line) or line.keys() in ({"$set"}, {"$rewindto"}):
        return True
    is_record = {"id", "timestamp", "content"} <= line.keys() and line.keys().isdisjoint(("role", "uuid"))
    return is_record and keyword(line.get("type")) in ("user", "gemini", *_SHOWN_ONLY)


def read(document: Fields, place: Place) -> list[Conversation]:
    return [_conversation(document, ((value, place.origin_of(value)) for value in items(document["messages"])), place)]


def read_log(records: list[Record]) -> Iterator[Conversation]:
    """A message is written again each time that it grows. Turns that the user went back from were said, and stay."""
    sessions: dict[str | None, tuple[Fields, Place, dict[Any, tuple[Any, Origin | None]]]] = {}
    id = None
    for value, place in records:
        line = fields(value)
        id = label(line["sessionid"]) if _is_header(line) else id
        latest = sessions.setdefault(id, (line, place, {}))[2]
        for message in [value] if "type" in line else items(dig(line.get("$set"), "messages")):
            latest[label(dig(message, "id")) or len(latest)] = message, place.origin
    for header, place, latest in sessions.values():
        yield _conversation(header, latest.values(), place)


def _is_header(document: Fields) -> bool:
    return "sessionid" in document and "projecthash" in document


def _conversation(header: Fields, records: Iterable[tuple[Any, Origin | None]], place: Place) -> Conversation:
    # The file leaves out the system prompt, which tells the model the date.
    day = (label(header.get("starttime")) or "")[:10]
    messages = [Message("system", f"Today's date: {day}", origin=place.origin)] if day else []
    model, answered = None, set()
    for value, origin in records:
        record = fields(value)
        model = label(record.get("model")) or model
        for message in _messages(record, origin):
            # A result may be recorded with its call, and again as the next turn.
            if message.role != "tool" or not message.call_id or message.call_id not in answered:
                messages.append(message)
            if message.role == "tool":
                answered.add(message.call_id)
    id = label(header.get("sessionid")) or place.name
    return Conversation(id, with_tool_names(messages), (), model, place.origin, document_metadata(header))


def _messages(record: Fields, origin: Origin | None) -> list[Message]:
    kind = keyword(record.get("type"))
    if kind in _SHOWN_ONLY:
        return []
    if kind not in ("user", "gemini"):
        return [unknown_part(kind, origin)]
    pieces = read_content(record.get("content"))
    used = [(read_call(entry), fields(entry)) for entry in items(record.get("toolcalls"))]
    pieces += [call for call, _ in used if call not in pieces]
    for call, entry in used:
        outcome = _result(read_content(entry["result"])) if "result" in entry else unrecorded_result(call)
        failed = outcome.is_error or keyword(entry.get("status")) in ("error", "cancelled")
        pieces.append(replace(outcome, call_id=call.id, tool=call.name, is_error=failed))
    tokens = count(dig(record.get("tokens"), "input")) or None
    messages = assemble("user" if kind == "user" else "assistant", pieces, origin)
    return [replace(one, input_tokens=tokens) if one.role == "assistant" else one for one in messages]


def _result(pieces: list[Piece]) -> Message:
    """A tool's text or file may stand beside its response."""
    texts = [piece.text if isinstance(piece, Message) else piece for piece in pieces]
    gaps = [piece.why if isinstance(piece, Gap) else piece.gap for piece in pieces if isinstance(piece, Gap | Message)]
    failed = any(isinstance(piece, Message) and piece.is_error for piece in pieces)
    message = result("\n".join(text for text in texts if isinstance(text, str)), failed=failed)
    return replace(message, gap=next(filter(None, gaps), message.gap))
