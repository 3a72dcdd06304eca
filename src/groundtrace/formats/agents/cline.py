"""Cline's and Roo Code's API history: calls are XML in a reply, and results come back as the user's text."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall
from groundtrace.formats.agents.written_calls import without
from groundtrace.formats.messages.results import result

_ENVIRONMENT = "<environment_details>"
_RESULT_HEADING = re.compile(r"^\[([a-z_]{1,60})(?:[ :](?s:.){0,4000}?)?\] Result:\s*", re.MULTILINE)
_OPENING_TAG = re.compile(r"<([a-z][a-z_]{0,60})>")
_UNCLOSED_TAGS = 100
"""Each costs a search to the end, and text with so many is no call."""
_FAILURES = ("The user denied this operation", "The tool execution failed")
# These speak to the user, and their result is the user's answer.
_SPEECH = {
    "attempt_completion": "result",
    "ask_followup_question": "question",
    "plan_mode_respond": "response",
    "act_mode_respond": "response",
}


def is_history(messages: list[Message]) -> bool:
    question = next((message.text for message in messages if message.role == "user"), "")
    return _ENVIRONMENT in question and ("<task>" in question or "<user_message>" in question)


def recast(messages: list[Message]) -> list[Message]:
    read: list[Message] = []
    for message in messages:
        if message.role == "assistant":
            read.append(_reply(message))
        elif message.role == "user":
            said, mark, environment = message.text.partition(_ENVIRONMENT)
            read += _turn(replace(message, text=said.strip()), read[-1] if read else None)
            read += [Message("system", mark + environment, origin=message.origin)] if mark else []
        else:
            read.append(message)
    return read


def _reply(message: Message) -> Message:
    taken, calls, speech = [], list(message.calls), []
    for name, body, span in _elements(message.text):
        arguments = {key: value.strip("\n") for key, value, _ in _elements(body)}
        if name in _SPEECH:
            speech.append(arguments.get(_SPEECH[name], body))
        elif "_" in name and (arguments or not body.strip()):
            calls.append(ToolCall(name, arguments))
        elif name not in ("thinking", "task_progress"):
            continue
        taken.append(span)
    text = "\n".join(filter(None, [without(message.text, taken).strip(), *speech]))
    return replace(message, text=text, calls=tuple(calls))


def _turn(message: Message, previous: Message | None) -> list[Message]:
    calls = previous.calls if previous else ()
    # A result may quote such a heading.
    before, *headed = _RESULT_HEADING.split(message.text, max(len(calls), 1))
    if not headed and calls and calls[0].name not in _SPEECH and (message.text or message.gap):
        # A result that holds an image has no heading.
        before, headed = "", [calls[0].name, message.text]
    read = [replace(message, text=before)] if before or (message.gap and not headed) else []
    for tool, text in zip(headed[::2], headed[1::2], strict=True):
        outcome = result(text.strip(), None, tool, text.startswith(_FAILURES))
        if tool in _SPEECH:
            read.append(replace(message, text=outcome.text))
        else:
            gap = outcome.gap or message.gap
            read.append(replace(outcome, role="tool" if calls else "context", gap=gap, origin=message.origin))
    return read


def _elements(text: str) -> Iterator[tuple[str, str, tuple[int, int]]]:
    """The outermost `<name>…</name>`, whose content is not escaped."""
    position = 0
    unclosed: set[str] = set()
    while len(unclosed) < _UNCLOSED_TAGS and (tag := _OPENING_TAG.search(text, position)):
        closing, position = f"</{tag[1]}>", tag.end()
        if tag[1] in unclosed or (end := text.find(closing, position)) < 0:
            unclosed.add(tag[1])
            continue
        position = end + len(closing)
        yield tag[1], text[tag.end() : end], (tag.start(), position)
