"""Short ways to read an input and to look at what was read."""

import json

from groundtrace.errors import InputError
from groundtrace.formats import read_bytes, read_object


def lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def read(text, format=None):
    """The conversations, and the errors as text."""
    items = read_bytes(text.encode() if isinstance(text, str) else text, "log", format)
    errors = [str(item) for item in items if isinstance(item, InputError)]
    return [item for item in items if not isinstance(item, InputError)], errors


def only(value, format=None):
    [conversation] = read_object(value, format)
    return conversation


def gist(conversation):
    """What was said, called and returned, however it is cut into messages."""
    said, calls, results = [], [], []
    for message in conversation.messages:
        calls += [(call.name, call.arguments) for call in message.calls]
        if message.role == "tool":
            results.append((message.tool, message.text, message.is_error, message.gap))
        elif message.role != "system" and (message.text or message.gap):
            said.append((message.role, message.text, message.gap))
    return said, calls, results


def outline(conversation):
    """Each message's role and its text, or else its calls or its gap."""
    return [
        (message.role, message.text or ", ".join(call.name for call in message.calls) or f"<{message.gap}>")
        for message in conversation.messages
    ]
