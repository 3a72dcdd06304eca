"""A chat with GitHub Copilot, as VS Code exports or stores it."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin, ToolCall
from groundtrace.formats.gaps import unknown_part, unrecorded_result
from groundtrace.formats.messages.parts import read_call
from groundtrace.formats.messages.results import result
from groundtrace.formats.metadata import flat_metadata
from groundtrace.formats.pieces import Piece, assemble, tool_call, with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, is_true, items, keyword, label, to_text

_SHOWN_ONLY = {
    *("progresstaskserialized", "progresstask", "progressmessage", "preparetoolinvocation", "undostop", "codeblockuri"),
    *("texteditgroup", "notebookeditgroup", "thinking", "confirmation", "command", "warning", "mcpserversstarting"),
}


def is_chat(document: Fields) -> bool:
    request = fields(next(iter(items(document.get("requests"))), None))
    return "responderusername" in document or ("variabledata" in request and "message" in request)


def read(document: Fields, place: Place) -> list[Conversation]:
    requests = [(fields(value), place.origin_of(value)) for value in items(document.get("requests"))]
    results: dict[Any, Any] = {}
    for request, _ in requests:
        if isinstance(noted := _notes(request).get("toolcallresults"), dict):
            results |= noted
    messages: list[Message] = []
    id, model = label(document.get("sessionid")), None
    for request, origin in requests:
        messages += _question(request, origin) + _answer(request, results, origin)
        id, model = id or label(_notes(request).get("sessionid")), label(request.get("modelid")) or model
    metadata = flat_metadata({"sessionId": id})
    return [Conversation(id or place.name, with_tool_names(messages), (), model, place.origin, metadata)]


def _notes(request: Fields) -> Fields:
    return fields(dig(request.get("result"), "metadata"))


def _question(request: Fields, origin: Origin | None) -> list[Message]:
    """What the editor put around the user's words, then those words."""
    notes, said = _notes(request), request.get("message")
    rendered = "\n".join(
        filter(None, (_text(notes.get(name)) for name in ("renderedglobalcontext", "renderedusermessage")))
    )
    attached = [fields(one) for one in items(dig(request.get("variabledata"), "variables"))]
    # Instruction files go into the system prompt, which the export leaves out.
    is_lost = any(
        keyword(one.get("kind")) in ("promptfile", "image") or "<attachment" not in rendered for one in attached
    )
    question = Message("user", to_text(dig(said, "text") or said or ""), origin=origin)
    context = [Message("system", rendered, origin=origin)] if rendered else []
    return [*context, replace(question, gap="an attached file") if is_lost else question]


def _answer(request: Fields, results: dict[Any, Any], origin: Origin | None) -> list[Message]:
    """The model's own rounds where they were kept, else what the screen showed."""
    shown = _shown(items(request.get("response")))
    rounds = [fields(one) for one in items(_notes(request).get("toolcallrounds"))]
    if not any(one.get("response") or one.get("toolcalls") for one in rounds):
        return assemble("assistant", shown, origin) if shown else []
    messages = []
    for one in rounds:
        calls = [read_call(call) for call in items(one.get("toolcalls"))]
        outcomes = [_result(call, results.get(call.id)) for call in calls]
        messages += assemble("assistant", [to_text(one.get("response", "")), *calls, *outcomes], origin)
    closing = shown[-1] if shown else None
    if rounds[-1].get("toolcalls") and isinstance(closing, str) and closing.strip("`\n "):
        messages.append(Message("assistant", closing, origin=origin))
    return messages


def _shown(parts: list[Any]) -> list[Piece]:
    pieces: list[Piece] = []
    words: list[str] = []
    for part in map(fields, parts):
        kind = keyword(part.get("kind"))
        if kind in ("", "markdowncontent", "markdownvuln"):
            words.append(to_text(part.get("value") or dig(part.get("content"), "value") or ""))
        elif kind == "inlinereference":
            target = fields(part.get("inlinereference"))
            words.append(
                to_text(part.get("name") or first(target, "name", "path") or dig(target.get("uri"), "path") or "")
            )
        elif kind not in _SHOWN_ONLY:
            pieces += ["".join(words), *_invocation(kind, part)]
            words = []
    return [piece for piece in [*pieces, "".join(words)] if piece != ""]


def _invocation(kind: str, part: Fields) -> list[Piece]:
    if kind != "toolinvocationserialized":
        return [unknown_part(kind)]
    call = tool_call(part.get("toolid", ""), None, part.get("toolcallid"))
    return [call, unrecorded_result(call)]


def _result(call: ToolCall, recorded: Any) -> Message:
    if recorded is None:
        return unrecorded_result(call)
    parts = [fields(part) for part in items(dig(recorded, "content"))]
    message = result("\n".join(_text(part.get("value")) for part in parts), call.id, call.name)
    return message if all("value" in part for part in parts) else replace(message, gap="an attached file")


def _text(node: Any) -> str:
    """Of a rendered prompt: a tree whose leaves are runs of text."""
    runs: list[str] = []
    waiting = [node]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str | list):
            runs += [item] if isinstance(item, str) and item else []
            waiting += reversed(item) if isinstance(item, list) else []
        elif body := fields(item):
            if is_true(body.get("linebreakbefore")) and runs and not runs[-1].endswith("\n"):
                runs.append("\n")
            waiting.append(first(body, "text", "children", "node"))
    return "".join(runs)
