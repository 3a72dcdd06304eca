"""What an agent did, as ADK's invocations record it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from groundtrace.conversation import Message
from groundtrace.formats import read_message
from groundtrace.formats.gaps import NOT_RECORDED
from groundtrace.formats.shapes import Fields, dig, fields, items


def recorded_invocations(record: Fields) -> list[Any] | None:
    """Those of a case's result, or of a session that was saved as a case. None for anything else."""
    if "evalmetricresultperinvocation" in record:
        return [dig(each, "actualinvocation") for each in items(record["evalmetricresultperinvocation"])]
    return items(record["conversation"]) if "evalid" in record and "conversation" in record else None


def adk_messages(invocations: list[Any]) -> tuple[Message, ...]:
    given: dict[str, None] = {}
    for invocation in invocations:
        agents = dig(invocation, "appdetails", "agentdetails")
        for agent in agents.values() if isinstance(agents, dict) else ():
            given[str(dig(agent, "instructions") or "")] = None
    instructions = [Message("system", text) for text in given if text]
    return (*instructions, *(message for invocation in invocations for message in _turn(fields(invocation))))


def _turn(invocation: Fields) -> Iterator[Message]:
    data = fields(invocation.get("intermediatedata"))
    steps = [m for event in items(data.get("invocationevents")) for m in _content(dig(event, "content"), "model")]
    steps += _content({"parts": [{"function_call": call} for call in items(data.get("tooluses"))]}, "model")
    steps += _content({"parts": [{"function_response": each} for each in items(data.get("toolresponses"))]}, "user")
    # The older form keeps calls without their results.
    answered = Counter(message.tool for message in steps if message.role == "tool")
    for call in [call for message in steps for call in message.calls]:
        answered[call.name] -= 1
        if answered[call.name] < 0:
            steps.append(Message("tool", call_id=call.id, tool=call.name, gap=NOT_RECORDED))
    yield from _content(invocation.get("usercontent"), "user")
    yield from steps
    yield from _content(invocation.get("finalresponse"), "model")


def _content(content: Any, usual_role: str) -> list[Message]:
    parts = dig(content, "parts")
    return read_message({"role": dig(content, "role") or usual_role, "parts": parts}) if parts else []
