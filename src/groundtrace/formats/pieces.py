"""What the parts of a message are read into, and how they are put together as messages."""

import re
from collections import deque
from collections.abc import Iterable
from itertools import count
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from groundtrace.conversation import Message, Origin, Role, ToolCall, gives_the_answer
from groundtrace.errors import InputError
from groundtrace.formats.gaps import CUT_ARGUMENTS, UNKNOWN_PART, missing, prompt_gap
from groundtrace.formats.shapes import describe, items, keyword, label, to_text, unpacked

ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "gpt", "agent", "bot", "chatbot"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "tool_result", "toolresult"), "tool"),
    "context": "context",
}

_JSON_OBJECT = re.compile(r'\s*\{\s*"')
# Joining copies what is there, so it stops at a size that no real reply reaches.
_CALLS_A_MESSAGE = 256
_CHARACTERS_A_MESSAGE = 2**16


class Gap(Struct, frozen=True):
    """A part that the model saw and the log does not hold as text."""

    why: str
    text: str = ""
    """What the log does hold of it, such as a title. It may be evidence, and is never a claim."""


Piece = str | Gap | ToolCall | Message
"""A `Message` is a part that stands alone, such as a result inside a user's turn."""


def role_of(value: Any) -> Role:
    role = ROLES.get(keyword(value))
    if role is None:
        raise InputError(f"the role is {describe(value)}; expected system, user, assistant or tool")
    return role


def tool_call(name: Any, arguments: Any, id: Any = None) -> ToolCall:
    # Models do emit calls with an empty name, and the conversation goes on.
    if (tool := "" if name == "" else label(name)) is None:
        raise InputError("a tool call has no name")
    if arguments is None or arguments == "":
        arguments = {}
    elif not isinstance(arguments, str | dict | list):
        arguments = to_text(arguments)
    return ToolCall(tool, unpacked(arguments), label(id))


def assemble(role: Role, pieces: Iterable[Piece], origin: Origin | None = None) -> list[Message]:
    """One message, or several where results stand between its parts."""
    messages: list[Message] = []
    run: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Message):
            if any(part != "" for part in run):
                messages += _joined(role, run, origin)
            messages.append(replace(piece, origin=origin))
            run = []
        else:
            run.append(piece)
    if not messages or any(part != "" for part in run):
        messages += _joined(role, run, origin)
    return messages


def _joined(role: Role, run: list[Piece], origin: Origin | None) -> list[Message]:
    calls = tuple(piece for piece in run if isinstance(piece, ToolCall))
    role = "assistant" if calls else role
    gaps = [piece.why for piece in run if isinstance(piece, Gap)]
    texts = (piece.text if isinstance(piece, Gap) and role != "assistant" else piece for piece in run)
    text = "\n".join(piece for piece in texts if isinstance(piece, str) and piece)
    if answers := [answer_text(call) for call in calls if gives_the_answer(call)]:
        text = "\n".join(filter(None, [text, *answers]))
    if any(map(_is_cut_off, calls)):
        gaps.append(CUT_ARGUMENTS)
    message = Message(role, text, calls, gap=gaps[0] if gaps else prompt_gap(text), origin=origin)
    # An unknown part of a reply may be more of the reply, or something that the provider looked up for it.
    unknown = [missing(why, origin) for why in gaps if role == "assistant" and why.startswith(UNKNOWN_PART)]
    return [*unknown[:1], message]


def _is_cut_off(call: ToolCall) -> bool:
    text = call.arguments
    return isinstance(text, str) and bool(_JSON_OBJECT.match(text)) and text.count("{") > text.count("}")


def answer_text(call: ToolCall) -> str:
    if not isinstance(call.arguments, dict):
        return to_text(call.arguments)
    if len(call.arguments) == 1:
        return "\n".join(to_text(part) for value in call.arguments.values() for part in items(value))
    return "\n".join(f"{name}: {to_text(value)}" for name, value in call.arguments.items())


def append_to_turn(messages: list[Message], more: list[Message]) -> None:
    """For formats that log one reply as several items: what the assistant goes on with joins its last message."""
    for message in more:
        last = messages[-1] if messages else None
        has_room = last and len(last.calls) < _CALLS_A_MESSAGE and len(last.text) < _CHARACTERS_A_MESSAGE
        if last and has_room and last.role == message.role == "assistant":
            text = "\n".join(filter(None, (last.text, message.text)))
            messages[-1] = replace(last, text=text, calls=last.calls + message.calls, gap=last.gap or message.gap)
        else:
            messages.append(message)


def with_tool_names(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Results that lack their tool's name take it from the call: by id, else the oldest unanswered one of the turn."""
    named: list[Message] = []
    by_id: dict[str, deque[tuple[int, str]]] = {}
    unanswered: dict[int, str] = {}
    previous, numbers = None, count()
    for message in messages:
        if message.calls:
            if previous != "assistant":
                unanswered = {}
            for call in message.calls:
                unanswered[number := next(numbers)] = call.name
                if call.id:
                    # Some servers give parallel calls one id, and use it again in each turn.
                    if call.id not in by_id or by_id[call.id][-1][0] not in unanswered:
                        by_id[call.id] = deque()
                    by_id[call.id].append((number, call.name))
        elif message.role == "tool":
            tool = message.tool
            if message.call_id and (sharing := by_id.get(message.call_id)):
                number, name = sharing.popleft() if len(sharing) > 1 else sharing[0]
                tool = tool or name
                unanswered.pop(number, None)
            elif unanswered:
                oldest = unanswered.pop(next(iter(unanswered)))
                tool = tool or (None if message.call_id else oldest)
            if tool != message.tool:
                message = replace(message, tool=tool)
        named.append(message)
        previous = message.role
    return tuple(named)
