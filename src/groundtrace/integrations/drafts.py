"""Puts what a framework hands over into the shape in which it is checked."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolCall, ToolDefinition
from groundtrace.errors import InputError
from groundtrace.formats import read_message, read_object
from groundtrace.formats.gaps import RESULT_ON_SERVER, missing
from groundtrace.formats.pieces import answer_text


def conversation_of(
    messages: Any, system: str | None = None, tools: Iterable[ToolDefinition] = (), *, hides_searches: bool = False
) -> Conversation:
    """One conversation from the parts that a framework keeps apart.

    `hides_searches`: the provider may search for this reply, and no trace of that will reach us.
    """
    found = [Conversation("agent", ())] if messages == [] else read_object(messages)
    if len(found) != 1:
        raise InputError(f"expected one conversation, and found {len(found)}")
    opening = (Message("system", system),) if system else ()
    unseen = (missing(RESULT_ON_SERVER),) if hides_searches else ()
    return replace(found[0], messages=(*opening, *found[0].messages, *unseen), tools=(*found[0].tools, *tools))


def read_draft(draft: Any, answer_tools: Collection[str]) -> list[Message]:
    """What the model said, in order with the results of the provider's own tools. The calls still to run come last."""
    read = answers_as_text([] if isinstance(draft, list) and not draft else read_message(draft), answer_tools)
    results = [message for message in read if message.role != "assistant"]
    messages: list[Message] = []
    to_run: list[ToolCall] = []
    for message in [*read, Message("assistant")]:
        to_run += [call for call in message.calls if not _is_answered(call, results)]
        message = replace(message, calls=tuple(call for call in message.calls if _is_answered(call, results)))
        if messages and messages[-1].role == message.role == "assistant":
            last = messages.pop()
            text = "\n\n".join(filter(None, (last.text, message.text)))
            message = replace(last, text=text, calls=last.calls + message.calls, gap=last.gap or message.gap)
        messages.append(message)
    return [*messages[:-1], replace(messages[-1], calls=(*messages[-1].calls, *to_run))]


def answers_as_text(messages: Sequence[Message], answer_tools: Collection[str]) -> list[Message]:
    """A structured answer travels as a call. It is the agent's words, and its result, a mere echo, is no evidence."""
    answers = [call for message in messages for call in message.calls if call.name in answer_tools]
    return [
        _spoken(message, answer_tools) if any(call.name in answer_tools for call in message.calls) else message
        for message in messages
        if not (message.role == "tool" and any(_is_answered(call, [message]) for call in answers))
    ]


def _spoken(message: Message, answer_tools: Collection[str]) -> Message:
    texts = [answer_text(call) for call in message.calls if call.name in answer_tools]
    # The readers know some answer tools by name, and have put their words in already.
    text = "\n".join(filter(None, [message.text, *(text for text in texts if not message.text.endswith(text))]))
    return replace(message, text=text, calls=tuple(call for call in message.calls if call.name not in answer_tools))


def _is_answered(call: ToolCall, results: Iterable[Message]) -> bool:
    return any(one.call_id == call.id if one.call_id and call.id else one.tool == call.name for one in results)
