"""Harbor's Agent Trajectory Interchange Format."""

from collections.abc import Iterator

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.definitions import read_definitions
from groundtrace.formats.gaps import missing
from groundtrace.formats.messages import chat
from groundtrace.formats.messages.results import result
from groundtrace.formats.metadata import document_metadata, flat_metadata
from groundtrace.formats.pieces import with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, label

_CALLS_AS_TEXT = "the agent's calls are logged as text in its own syntax, not as calls"


def is_trajectory(document: Fields) -> bool:
    step = fields(next(iter(items(document.get("steps"))), None))
    return keyword(document.get("schemaversion")).startswith("atif") or ("source" in step and "stepid" in step)


def read(document: Fields, place: Place, id: str | None = None) -> Iterator[Conversation]:
    agent = fields(document.get("agent"))
    id, model = id or label(first(document, "trajectoryid", "sessionid")) or place.name, label(agent.get("modelname"))
    messages: list[Message] = []
    acts_in_text = False
    for number, value in enumerate(items(document.get("steps")), 1):
        step, origin = fields(value), place.origin_of(value)
        try:
            more = _step(step, origin)
        except InputError as error:
            raise InputError(f"step {number}: {error.cause}", line=origin.line if origin else None) from None
        if not acts_in_text and not more[0].calls and more[-1].role == "tool":
            acts_in_text = True
            messages.append(missing(_CALLS_AS_TEXT, origin))
        messages += more
        model = model or label(step.get("modelname"))
    tools = read_definitions(agent.get("tooldefinitions"))
    named = {"agent.name": agent.get("name"), "agent.version": agent.get("version")}
    metadata = flat_metadata(named, document_metadata({**document, "agent": None}), document.get("extra"))
    yield Conversation(id, with_tool_names(messages), tools, model, place.origin, metadata)
    for number, value in enumerate(items(document.get("subagenttrajectories")), 1):
        inner = fields(value)
        name = label(first(inner, "trajectoryid", "sessionid")) or f"agent-{number}"
        yield from read(inner, place.of(value, number), f"{id}/{name}")


def _step(step: Fields, origin: Origin | None) -> list[Message]:
    said: Fields = {name: step[name] for name in ("message", "toolcalls", "metrics") if name in step}
    messages = chat.read({"role": step.get("source", ""), **said}, origin)
    is_agent = messages[0].role == "assistant"
    for observed in map(fields, items(dig(step.get("observation"), "results"))):
        if "content" in observed:
            message = result(observed["content"], observed.get("sourcecallid"))
            messages.append(replace(message, role="tool" if is_agent else "context", origin=origin))
        elif is_agent and "subagenttrajectoryref" in observed:
            elsewhere = missing("the sub-agent's answer is in its own trajectory", origin)
            messages.append(replace(elsewhere, role="tool", call_id=label(observed.get("sourcecallid"))))
    return messages
