"""What an agent is asked, and what it did: plain, immutable data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from groundtrace.conversation import FEEDBACK_MARKER, Conversation, Message
from groundtrace.errors import InputError


class Invocation(Struct, frozen=True):
    """One turn of the user's, and the right answer to it where that is known."""

    input: str
    expected: str | None = None
    content: dict[str, Any] | None = None
    """The turn as an ADK set has it, images and files included."""


class EvalCase(Struct, frozen=True):
    id: str
    invocations: Sequence[Invocation]
    preamble: Sequence[Message] = ()
    """What the agent has before the first turn: instructions, documents, earlier messages."""
    state: dict[str, Any] = {}
    session: dict[str, Any] = {}
    """The rest of an ADK case's `session_input`."""
    problem: str | None = None
    """Why the case could not be read. It is then reported as not evaluated."""


class EvalSet(Struct, frozen=True):
    id: str
    cases: Sequence[EvalCase]

    def __post_init__(self) -> None:
        if not self.cases:
            raise InputError(f"the eval set {self.id!r} has no cases")
        [(commonest, count)] = Counter(case.id for case in self.cases).most_common(1)
        if count > 1:
            raise InputError(f"{count} cases of {self.id!r} have the id {commonest!r}; give each its own")


class InferenceResult(Struct, frozen=True):
    """One run of the agent on one case."""

    case_id: str
    conversation: Conversation
    starts: tuple[int, ...] = ()
    """For each invocation that finished, the index of its first message."""
    error: str | None = None
    """Why the other invocations did not."""


class Trial(Struct, frozen=True):
    """What an evaluator is given: one invocation, and the conversation up to its end."""

    input: str
    expected: str | None
    conversation: Conversation
    start: int
    """The index of this invocation's first message."""
    uses_tools: bool = False
    """Whether the run holds a tool result, if only in a later turn."""

    @property
    def messages(self) -> tuple[Message, ...]:
        return self.conversation.messages[self.start :]

    @property
    def response(self) -> str:
        """The agent's last words in this invocation."""
        return next((m.text for m in reversed(self.messages) if m.role == "assistant" and m.text.strip()), "")


def is_feedback(message: Message) -> bool:
    return message.role != "assistant" and FEEDBACK_MARKER in message.text


def rejected_drafts(messages: Sequence[Message]) -> set[int]:
    """The messages that a guard sent back. They never reached the user, so they are not scored."""
    return {
        n - 1
        for n, message in enumerate(messages)
        if n and is_feedback(message) and messages[n - 1].role == "assistant"
    }
