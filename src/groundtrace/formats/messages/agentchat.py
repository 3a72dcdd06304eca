"""The messages and events of AutoGen's AgentChat, from version 0.4."""

import re

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.formats.messages.parts import read_call, read_content
from groundtrace.formats.messages.results import command_result, result
from groundtrace.formats.pieces import Gap, Piece, assemble, tool_call
from groundtrace.formats.shapes import Fields, dig, fields, is_true, items, keyword, label, to_text

_PERSON = re.compile(r"(?:user|human|admin|customer)(?:_?proxy)?(?:_?agent)?", re.IGNORECASE)
_SPOKEN = ("textmessage", "multimodalmessage", "stopmessage", "handoffmessage", "structuredmessage")
_EVENTS = (
    *("toolcallrequestevent", "toolcallexecutionevent", "codegenerationevent", "codeexecutionevent"),
    "memoryqueryevent",
)
# A summary only repeats the results.
_WITHOUT_CONTENT = (
    *("toolcallsummarymessage", "thoughtevent", "modelclientstreamingchunkevent", "userinputrequestedevent"),
    *("selectspeakerevent", "selectorevent"),
)


def is_person(name: str | None) -> bool:
    return bool(name and _PERSON.fullmatch(name))


def is_message(message: Fields) -> bool:
    return "source" in message and _type(message) in (*_SPOKEN, *_EVENTS, *_WITHOUT_CONTENT)


def read(message: Fields, origin: Origin | None) -> list[Message]:
    kind, content = _type(message), message.get("content")
    pieces: list[Piece]
    if kind in _WITHOUT_CONTENT:
        return []
    if kind == "toolcallrequestevent":
        pieces = [read_call(call) for call in items(content)]
    elif kind == "toolcallexecutionevent":
        results = map(fields, items(content))
        pieces = [
            result(one.get("content"), one.get("callid"), one.get("name"), is_true(one.get("iserror")))
            for one in results
        ]
    elif kind == "codegenerationevent":
        code = "\n".join(to_text(dig(block, "code") or "") for block in items(message.get("codeblocks")))
        pieces = [to_text(content or ""), tool_call("code_execution", {"code": code})]
    elif kind == "codeexecutionevent":
        outcome = fields(message.get("result"))
        pieces = [command_result(result(outcome.get("output")), outcome.get("exitcode") or 0)]
    elif kind == "memoryqueryevent":
        pieces = [replace(result(dig(memory, "content")), role="context") for memory in items(content)]
    elif kind == "multimodalmessage":
        pieces = [part if isinstance(part, str) else Gap("an image") for part in items(content)]
    else:
        pieces = [to_text(content)] if kind == "structuredmessage" else read_content(content)
    return assemble("user" if is_person(label(message["source"])) else "assistant", pieces, origin)


def _type(message: Fields) -> str:
    return keyword(message.get("type")).partition("[")[0]
