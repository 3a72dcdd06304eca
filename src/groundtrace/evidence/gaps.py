"""What the model saw and the log lacks, and which claims that could explain."""

import re
from collections.abc import Set

from msgspec import Struct

from groundtrace.conversation import Message

_OF_ONE_TURN = re.compile(
    r"^(?!earlier).*(?:image|attach|file|audio|video|document|pdf|truncated|redacted|result|cites|a part)", re.I
)


class Gap(Struct, frozen=True):
    message: int
    reason: str
    topic: Set[str] = frozenset()
    """What the request and the call were about."""
    hides_calls: bool = False
    """Whether whole turns are missing, and not only a part of some message."""
    is_lasting: bool = False
    """A prompt bears on everything after it."""


def gap_in(position: int, message: Message, topic: Set[str]) -> Gap:
    is_a_result = message.role != "context" or bool(message.call_id or message.tool)
    hides_calls = not is_a_result and not _OF_ONE_TURN.search(message.gap or "")
    reason = f"message {position} is incomplete in the log ({message.gap})"
    return Gap(position, reason, topic, hides_calls, hides_calls or message.role == "system")


def explains(gap: Gap, topic: Set[str], turn_start: int, has_fresh_data: bool) -> bool:
    """Whether a claim could rest on a gap. Once a new request has brought data, only one on the gap's topic can."""
    return gap.is_lasting or gap.message >= turn_start or not has_fresh_data or not gap.topic.isdisjoint(topic)
