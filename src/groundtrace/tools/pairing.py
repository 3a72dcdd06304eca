"""Pairs tool results with their calls."""

from collections.abc import Iterable, Iterator

from groundtrace.conversation import Message, ToolCall


def answered_calls(messages: Iterable[Message]) -> Iterator[tuple[ToolCall, Message]]:
    """By id, else by the tool's name, else in order. A result with a name and no call gets a call without arguments."""
    waiting: list[ToolCall] = []
    for message in messages:
        waiting += message.calls
        if message.role != "tool":
            continue
        by_id = [call for call in waiting if call.id and call.id == message.call_id]
        if fitting := by_id or [call for call in waiting if message.tool in (None, call.name)]:
            waiting.remove(fitting[0])
            yield fitting[0], message
        elif message.tool:
            yield ToolCall(message.tool), message
