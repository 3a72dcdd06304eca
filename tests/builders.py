"""Short ways to write OpenAI chat conversations in tests."""

import itertools
import json
from pathlib import Path

import groundtrace

SHARED = Path(__file__).resolve().parents[2] / "shared"

_call_numbers = itertools.count()


def system(text):
    return [{"role": "system", "content": text}]


def user(text):
    return [{"role": "user", "content": text}]


def reply(text):
    return [{"role": "assistant", "content": text}]


def call(tool, /, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    tool_call = {"id": f"call_{next(_call_numbers)}", "type": "function", "function": function}
    return [{"role": "assistant", "content": None, "tool_calls": [tool_call]}]


def ran(tool, result, /, **arguments):
    """A call and its result."""
    [message] = call(tool, **arguments)
    content = result if isinstance(result, str) else json.dumps(result)
    return [message, {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": content}]


def chat(*parts):
    return [message for part in parts for message in part]


def flags(*parts, **settings):
    """The errors and warnings on a conversation, as (rule, text)."""
    report = groundtrace.check(chat(*parts), settings=settings)
    assert not [item for item in report.unchecked if item.crashed], report.unchecked
    return [(finding.rule, finding.text) for finding in report.findings if finding.severity != "note"]
