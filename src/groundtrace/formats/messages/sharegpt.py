"""ShareGPT turns, with LLaMA-Factory's call and observation turns and Hermes's tags."""

from collections.abc import Iterator

from groundtrace.conversation import Message, Origin
from groundtrace.formats.messages.parts import read_call
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import Piece, assemble, role_of, tool_call
from groundtrace.formats.shapes import Fields, fields, items, keyword, to_text, unpacked

_RESPONSE_KEYS = {"name", "content", "toolcallid"}


def is_turn(turn: Fields) -> bool:
    return "from" in turn and "value" in turn


def read(turn: Fields, origin: Origin | None) -> list[Message]:
    text = to_text(turn["value"])
    if keyword(turn["from"]) in ("function_call", "tool_call"):
        return assemble("assistant", _calls(text.rpartition("</think>")[2]), origin)
    role = role_of(turn["from"])
    pieces: list[Piece] = [text]
    if role == "assistant":
        # A call that is only thought about was not made.
        thought, end, said = text.rpartition("</think>")
        pieces = [thought + end]
        for part, is_tagged in _split(said, "tool_call"):
            pieces += _calls(part) if is_tagged else [part]
    elif role == "tool" or (role == "user" and text.lstrip().startswith("<tool_response>")):
        pieces = [_response(part) for part, _ in _split(text, "tool_response")] or [result("")]
    return assemble(role, pieces, origin)


def _split(text: str, tag: str) -> Iterator[tuple[str, bool]]:
    """The stretches outside and inside `<tag>…</tag>`."""
    before, *rest = text.split(f"<{tag}>")
    if before.strip():
        yield before.strip(), False
    for stretch in rest:
        inside, _, after = stretch.partition(f"</{tag}>")
        yield inside.strip(), True
        if after.strip():
            yield after.strip(), False


def _calls(text: str) -> list[Piece]:
    """A call that the model garbled is kept, without a name."""
    calls = items(unpacked(text))
    return [read_call(call) if isinstance(fields(call).get("name"), str) else tool_call("", call) for call in calls]


def _response(text: str) -> Message:
    body = fields(unpacked(text))
    if "content" in body and len(body) > 1 and body.keys() <= _RESPONSE_KEYS:
        return result(body["content"], body.get("toolcallid"), body.get("name"))
    return result(text)
