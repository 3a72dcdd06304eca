"""The trajectories of SWE-agent and mini-swe-agent."""

from typing import Any

from groundtrace.conversation import Conversation, Message
from groundtrace.formats import exchanges
from groundtrace.formats.gaps import NOT_RECORDED
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, is_true, items, keyword, unpacked


def is_trajectory(document: Fields) -> bool:
    step = fields(next(iter(items(document.get("trajectory"))), None))
    return {"action", "observation"} <= step.keys() or keyword(document.get("trajectoryformat")).startswith("mini_swe")


def read(document: Fields, place: Place) -> list[Conversation]:
    if "trajectoryformat" in document:
        turns = [turn for turn in items(document.get("messages")) if dig(turn, "role") != "exit"]
        model = dig(document.get("info"), "config", "model", "modelname")
    else:
        turns = _history(items(document.get("history")), items(document["trajectory"]), place)
        model = dig(unpacked(document.get("replayconfig")), "agent", "model", "name")
    return exchanges.read({"messages": turns, "model": model, "id": first(document, "instanceid", "id")}, place)


def _history(history: list[Any], steps: list[Any], place: Place) -> list[Any]:
    """The history is what the model saw. It ends before the last steps, and its demonstrations are no evidence."""
    turns: list[Any] = [] if history else [Message("user", gap=NOT_RECORDED, origin=place.origin)]
    replies, awaits_output = 0, False
    for value in history:
        turn = fields(value)
        if is_true(turn.get("isdemo")):
            continue
        role = keyword(turn.get("role"))
        is_written = role == "assistant" and bool(turn.get("action")) and not turn.get("toolcalls")
        if is_written:
            turns.append(place.same_as(value, _acting(turn)))
        else:
            turns.append(place.same_as(value, {**turn, "role": "tool"}) if role == "user" and awaits_output else value)
        replies, awaits_output = replies + (role == "assistant"), is_written
    for number, value in enumerate(steps[replies:], replies + 1):
        step = fields(value)
        if number == len(steps) and keyword(step.get("action")) in ("submit", ""):
            turns.append(place.same_as(value, {"role": "assistant", "content": first(step, "thought", "response")}))
        else:
            turns += [
                place.same_as(value, turn)
                for turn in (_acting(step), {"role": "tool", "content": step.get("observation")})
            ]
    return turns


def _acting(step: Fields) -> dict[str, Any]:
    call = {"name": "bash", "arguments": {"command": step.get("action")}}
    return {"role": "assistant", "content": step.get("thought", ""), "tool_calls": [call]}
