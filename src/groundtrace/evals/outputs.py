"""What an agent was given and what it returned, as messages."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message
from groundtrace.errors import InputError
from groundtrace.evals.cases import EvalCase, Invocation
from groundtrace.formats import read_message, read_object
from groundtrace.formats.shapes import Fields, fields, items, to_text

# Folded as `fields` folds them.
OUTPUT_KEYS = ("output", "actualoutput", "response")
CONTEXT_KEYS = ("context", "contexts", "retrievalcontext", "retrievedcontexts")
SHAPES = 'text, messages in a format that `groundtrace check` reads, or {"output": ..., "context": ...}'


def opening(case: EvalCase) -> tuple[Message, ...]:
    """The session's state is evidence: the agent may read it, and its instructions may quote it."""
    state = [Message("system", f"Session state: {to_text(case.state)}")] if case.state else []
    return (*state, *case.preamble)


def user_message(invocation: Invocation) -> Message:
    parts = read_message(invocation.content | {"role": "user"}) if invocation.content else []
    return Message("user", invocation.input, gap=next((message.gap for message in parts if message.gap), None))


def documents(record: Fields) -> list[Message]:
    given: Any = next((record[key] for key in CONTEXT_KEYS if record.get(key)), [])
    return [Message("context", to_text(each)) for each in items(given)]


def _plain_output(value: Any) -> str | None:
    """None for a transcript, and for a provider's response, whose `output` is a list of items."""
    record = fields(value) if isinstance(value, dict) else {}
    if "messages" in record or "intermediatesteps" in record:
        return None
    return next((to_text(record[key]) for key in OUTPUT_KEYS if isinstance(record.get(key), str | int | float)), None)


def is_plain_output(value: Any) -> bool:
    return _plain_output(value) is not None


def read_output(output: Any) -> Conversation:
    """Raises `InputError`."""
    if isinstance(output, list | tuple) and all(isinstance(piece, str) for piece in output):
        output = "".join(output)
    if isinstance(output, str):
        return Conversation("", (Message("assistant", output),))
    if (text := _plain_output(output)) is not None:
        return Conversation("", (*documents(fields(output)), Message("assistant", text)))
    if isinstance(output, list | tuple) and all(isinstance(piece, Message) for piece in output):
        return Conversation("", tuple(output))
    try:
        first, *others = read_object(output)
        return replace(first, messages=first.messages + tuple(m for other in others for m in other.messages))
    except InputError as error:
        try:
            return Conversation("", tuple(read_message(output)))
        except InputError:
            kind = "None" if output is None else f"a {type(output).__name__} that cannot be read ({error})"
            raise InputError(f"the agent returned {kind}; return {SHAPES}") from None
