"""The writes that have succeeded since the user last spoke."""

from collections.abc import Collection, Sequence

from groundtrace.conversation import FEEDBACK_MARKER, Message, ToolCall
from groundtrace.decoding import decode
from groundtrace.evidence import Effect, Outcome
from groundtrace.evidence.outcomes import classify
from groundtrace.evidence.verbs import effect_of
from groundtrace.tools.differences import differences
from groundtrace.tools.pairing import answered_calls


def turn_start(messages: Sequence[Message]) -> int:
    """The position of the user's last message, or 0."""
    spoken = (index for index in reversed(range(len(messages))) if messages[index].role == "user")
    return next((index for index in spoken if FEEDBACK_MARKER not in messages[index].text), 0)


def effect_under(tool: str, declared_writes: Collection[str] | None) -> Effect:
    if declared_writes is None:
        return effect_of(tool)
    return Effect.WRITE if tool in declared_writes else Effect.READ


def completed_writes(messages: Sequence[Message], declared_writes: Collection[str] | None) -> list[ToolCall]:
    """A tool whose name does not say what it does may have changed something, so it counts if it gave an answer."""
    return [
        call
        for call, result in answered_calls(messages[turn_start(messages) :])
        if (effect := effect_under(call.name, declared_writes)) is not Effect.READ and _succeeded(result, effect)
    ]


def _succeeded(result: Message, effect: Effect) -> bool:
    if FEEDBACK_MARKER in result.text:
        return False
    is_write = effect is Effect.WRITE or result.text.strip() in ("", "null", "None")
    return classify(result.text, decode(result.text), is_error=result.is_error, is_write=is_write) is Outcome.DATA


def is_same_call(one: ToolCall, other: ToolCall) -> bool:
    return one.name == other.name and not differences(one.arguments or {}, other.arguments or {})
