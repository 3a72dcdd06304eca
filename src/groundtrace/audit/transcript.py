"""A conversation as a labeller reads it: plain text that no spreadsheet takes for a formula, a number or a date."""

import json
import re
from typing import Any

from groundtrace.conversation import Conversation, Message

# What XML, and so a saved workbook, cannot hold, and what could reorder the text or drive a terminal.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A spreadsheet that guesses another separator starts a cell at each of these.
BEFORE_A_FORMULA = re.compile(r'(?<=[,;])(?="*[=+@-])')
INDENT = "    "


def as_text(text: str) -> str:
    """Indented, so that no line can pass for one of our headings or begin a formula."""
    lines = text.replace("\r\n", "\n").replace("\t", " ").strip("\n").split("\n")
    shown = UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], "\n".join(INDENT + line for line in lines))
    return BEFORE_A_FORMULA.sub(" ", shown)


def message_text(message: Message) -> str:
    heading = {"tool": "TOOL RESULT (an error)" if message.is_error else "TOOL RESULT"}.get(
        message.role, message.role.upper()
    )
    parts = [f"from {message.tool}:"] if message.tool else []
    parts += [message.text] if message.text.strip() else []
    parts += [f"calls {call.name}({_json(call.arguments)})" for call in message.calls]
    parts += [f"[the agent saw more here than the log holds: {message.gap}]"] if message.gap else []
    return "\n".join([heading, *map(as_text, parts or ["[empty]"])])


def context_text(conversation: Conversation, index: int) -> str:
    """Everything that the agent had before it wrote message `index`."""
    tools = [as_text(f"{tool.name}({_json(tool.parameters)}): {tool.description}") for tool in conversation.tools]
    parts = ["\n".join(["TOOLS", *tools])] if tools else []
    return "\n\n".join([*parts, *map(message_text, conversation.messages[:index])])


def _json(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
