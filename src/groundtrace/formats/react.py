"""ReAct episodes as text: the paper's `Action 1: Search[x]`, and LangChain's `Action Input:` and `Final Answer:`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.formats.base import Item
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import assemble, tool_call, with_tool_names
from groundtrace.formats.place import Place

_HEADING = re.compile(
    r"^[ \t]{0,8}(?:\d{1,9} )?"
    r"(question|claim|task|thought|action input|action|observation|final answer)(?: \d{1,6})? ?:",
    re.IGNORECASE | re.MULTILINE,
)
_BRACKETED_ACTION = re.compile(r"([\w .-]{1,80})\[(.*)\]", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_CHAIN_BANNER = re.compile(r"^> (?:Entering new \w{1,60} chain\.\.\.|Finished chain\.)$", re.MULTILINE)
_QUESTIONS = ("question", "claim", "task")

_Section = tuple[str, str, Origin]


def read(text: str, name: str | None) -> list[Item] | None:
    sections = list(_sections(_CHAIN_BANNER.sub("", _COLOUR.sub("", text)).replace("\xa0", " "), name))
    kinds = {kind for kind, _, _ in sections}
    if "final answer" not in kinds and not {"action", "observation"} <= kinds and not {"action", "thought"} <= kinds:
        return None
    episodes: list[list[Message]] = [[]]
    has_answered = False
    for (kind, body, origin), (next_kind, next_body, _) in pairwise([*sections, ("", "", Origin())]):
        if kind in _QUESTIONS and has_answered:
            episodes.append([])
            has_answered = False
        messages = episodes[-1]
        if kind in _QUESTIONS or (kind == "preamble" and body):
            messages.append(Message("system" if next_kind in _QUESTIONS else "user", body, origin=origin))
        elif kind in ("action", "final answer"):
            arguments = next_body if next_kind == "action input" else None
            messages += _action(body, arguments, origin) if kind == "action" else assemble("assistant", [body], origin)
            has_answered = not messages[-1].calls
        elif kind == "observation" and not has_answered:
            messages.append(replace(result(body), origin=origin))
    return [
        Conversation(Place(one[0].origin).name, with_tool_names(one), origin=one[0].origin) for one in episodes if one
    ]


def _sections(text: str, name: str | None) -> Iterator[_Section]:
    kind, start, line, counted = "preamble", 0, 1, 0
    is_finished = False
    for heading in _HEADING.finditer(text):
        if kind == "action":
            is_finished = text[start : heading.start()].strip().lower().startswith("finish")
        # A result may have a line that starts as a question does.
        if kind == "observation" and not is_finished and heading[1].lower() in _QUESTIONS:
            continue
        yield kind, text[start : heading.start()].strip(), Origin(name, line)
        line += text.count("\n", counted, heading.start())
        kind, start, counted = heading[1].lower(), heading.end(), heading.start()
    yield kind, text[start:].strip(), Origin(name, line)


def _action(text: str, arguments: str | None, origin: Origin) -> list[Message]:
    tool = text
    if arguments is None and (bracketed := _BRACKETED_ACTION.match(text)):
        tool, arguments = bracketed[1].strip(), bracketed[2]
    if tool.lower() in ("finish", "final answer"):
        return assemble("assistant", [arguments or ""], origin)
    return assemble("assistant", [tool_call(tool.partition("\n")[0], arguments)], origin)
