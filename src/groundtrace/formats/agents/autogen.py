"""The group chats of AutoGen 0.2 and AG2, where a role says only who is not speaking."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message
from groundtrace.formats.agents.written_calls import EXIT_CODE
from groundtrace.formats.messages import read_placed
from groundtrace.formats.messages.agentchat import is_person
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, fields, items, keyword, label, to_text

_END = "TERMINATE"


def is_group_chat(history: Sequence[Any]) -> bool:
    """People in a chat may have names too, so there must be a sign of AutoGen."""
    spoken = []
    for turn in map(fields, history):
        if keyword(turn.get("role")) in ("user", "assistant"):
            if "name" not in turn:
                return False
            spoken.append(turn)
    if len({to_text(turn["name"]) for turn in spoken}) < 2:
        return False
    texts = [turn["content"] for turn in spoken if isinstance(turn.get("content"), str)]
    # In the history of the one who began the chat, only its own turns are the assistant's.
    is_initiator_s = [keyword(turn["role"]) == "assistant" for turn in spoken] == [True] + [False] * (len(spoken) - 1)
    return (
        (is_initiator_s and len(spoken) > 2)
        or any(EXIT_CODE.match(text) or text.rstrip().endswith(_END) for text in texts)
        or any("toolresponses" in fields(turn) for turn in history)
    )


def read_group_chat(history: Sequence[Any], request: Fields, place: Place) -> list[Message]:
    """The first turn sets the task. Its speaker is a person, unless it has a prompt, writes code or calls tools."""
    turns = [(fields(value), place.origin_of(value)) for value in history]
    prompted = request.get("systemprompt")
    agents = set(prompted) if isinstance(prompted, dict) else set()
    agents |= {label(turn.get("name")) for (turn, _), (after, _) in pairwise(turns) if _is_output(after)}
    agents |= {label(turn.get("name")) for turn, _ in turns if "toolcalls" in turn or "functioncall" in turn}
    opener = next(turn for turn, _ in turns if keyword(turn.get("role")) in ("user", "assistant"))
    recast: list[tuple[Any, Any]] = []
    for turn, origin in turns:
        name = label(turn.get("name"))
        if "toolresponses" in turn:
            recast += [({**fields(one), "role": "tool"}, origin) for one in items(turn["toolresponses"])]
        elif keyword(turn.get("role")) not in ("user", "assistant"):
            recast.append((turn, origin))
        else:
            is_user = name not in agents and (name == label(opener["name"]) or is_person(name))
            role = "user" if turn is opener or is_user or _is_output(turn) else "assistant"
            recast.append(({**turn, "role": role}, origin))
    return _with_opening_code(read_placed(recast))


def _is_output(turn: Fields) -> bool:
    return isinstance(turn.get("content"), str) and bool(EXIT_CODE.match(turn["content"]))


def _with_opening_code(messages: list[Message]) -> list[Message]:
    """The task may come with code, which is run at once."""
    start = next((index for index, message in enumerate(messages) if message.role == "user"), len(messages))
    opening = messages[start : start + 2]
    if len(opening) < 2 or not EXIT_CODE.match(opening[1].text) or "```" not in opening[0].text:
        return messages
    task, fence, code = opening[0].text.partition("```")
    split = [replace(opening[0], text=task), replace(opening[0], role="assistant", text=fence + code)]
    return [*messages[:start], *split, *messages[start + 1 :]]
