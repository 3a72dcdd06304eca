"""A conversation as a judge reads it: labelled blocks, each of which is evidence or not."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from groundtrace.conversation import FEEDBACK_MARKER, Conversation, Message, ToolCall
from groundtrace.judges.quoting import fence
from groundtrace.text.markup import without_reasoning

Context = Sequence[tuple[str, str]]
"""Evidence from outside the conversation: each text, after its name."""

_NOT_FOR_A_LABEL = re.compile(r"[^\w .,'/-]+")
_LONGEST_NAME = 80
# Each digit costs about a token, twice in every block.
_TAG_DIGITS = 3


@dataclass(frozen=True)
class Block:
    message: int | None
    label: str
    text: str
    kind: Literal["evidence", "reply", "call", "feedback"] = "evidence"
    tool: str | None = None
    gap: str | None = None
    """Why the agent may have known more than this block shows."""

    def shown(self, text: str | None = None) -> str:
        """The block for a prompt, with `text` in place of its own."""
        label = (
            f"{self.label} (the log misses part of what the agent saw: {_name(self.gap)})" if self.gap else self.label
        )
        text = (self.text if text is None else text).strip()
        return fence(label, text, _TAG_DIGITS) if text else f"{label}: empty"

    def is_before(self, message: int) -> bool:
        return self.message is None or self.message < message


def blocks_of(conversation: Conversation, context: Context = ()) -> list[Block]:
    blocks = [
        Block(None, "Tool definition", f"{tool.name}: {tool.description}\n{_json(tool.parameters)}", tool=tool.name)
        for tool in conversation.tools
    ]
    blocks += [Block(None, f"Document {_name(name)}", text, tool=name) for name, text in context]
    answers, unanswered = _pair_results(conversation.messages)
    for index, message in enumerate(conversation.messages):
        if message.role == "assistant":
            blocks += _agents_blocks(index, message, unanswered)
        elif FEEDBACK_MARKER in message.text:
            blocks.append(Block(index, f"Message {index}, a guard's objection (no evidence)", message.text, "feedback"))
        else:
            tool = answers.get(index, message.tool)
            what = {"tool": "failed result" if message.is_error else "result", "context": "document"}
            label = f"Message {index}, {what.get(message.role, message.role)}" + (f" of {_name(tool)}" if tool else "")
            blocks.append(Block(index, label, message.text, tool=tool, gap=message.gap))
    return blocks


def _agents_blocks(index: int, message: Message, unanswered: set[tuple[int, int]]) -> Iterator[Block]:
    if (text := without_reasoning(message.text)).strip():
        yield Block(index, f"Message {index}, assistant", text, "reply")
    for position, call in enumerate(message.calls):
        gap = "this call's result" if (index, position) in unanswered else None
        yield Block(index, f"Message {index}, assistant's call", _call_text(call), "call", call.name, gap)


def _pair_results(messages: Sequence[Message]) -> tuple[dict[int, str], set[tuple[int, int]]]:
    """The tool behind each result, and the calls that the agent went on to reply after with no result in the log."""
    waiting: dict[tuple[int, int], ToolCall] = {}
    tools, last_reply = {}, -1
    for index, message in enumerate(messages):
        if message.role == "tool" and waiting:
            by_id = (place for place, call in waiting.items() if call.id and call.id == message.call_id)
            by_name = (place for place, call in waiting.items() if message.tool in (None, call.name))
            if place := next(by_id, None) or next(by_name, None):
                tools[index] = waiting.pop(place).name
        elif message.role == "assistant":
            waiting |= {(index, position): call for position, call in enumerate(message.calls)}
            last_reply = last_reply if message.calls else index
    return tools, {place for place in waiting if place[0] < last_reply}


def _call_text(call: ToolCall) -> str:
    return f"{call.name} {call.arguments if isinstance(call.arguments, str) else _json(call.arguments)}"


def _json(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _name(text: str) -> str:
    """A label stands outside the fence, so the log gets no more than a short plain name into it."""
    return _NOT_FOR_A_LABEL.sub(" ", text)[:_LONGEST_NAME].strip()
