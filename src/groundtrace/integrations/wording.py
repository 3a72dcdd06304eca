"""The words of the feedback to the model, and of the safe reply to the user."""

import json
from collections.abc import Sequence

from groundtrace.conversation import FEEDBACK_MARKER, Message, ToolCall
from groundtrace.evidence.calls import leaves
from groundtrace.findings import Finding
from groundtrace.values.words import name_words

SAFE_REPLY = "I'm sorry, I can't give you a reliable answer to that from the information I have."
HELD_BACK = "Your last message was held back: the user has not seen it, and none of its tool calls ran."
CUT_SHORT = "Your last message was cut short. Go on from the last sentence that the user saw, without repeating it."
ALREADY_SHOWN = "Your last message says things that the tool results do not support."
MAX_LISTED = 8
MAX_QUOTED = 300


def feedback(opening: str, findings: Sequence[Finding], repeats: Sequence[ToolCall], done: Sequence[ToolCall]) -> str:
    faults = [f"- {_quoted(finding.text)}: {finding.summary}" for finding in findings]
    faults += [f"- {_written(call)} has already succeeded, and its result is above." for call in repeats]
    lines = [f"{FEEDBACK_MARKER} {opening}", *list(dict.fromkeys(faults))[:MAX_LISTED]]
    if done:
        lines.append(f"Already done, and not to be called again: {'; '.join(map(_written, done[-MAX_LISTED:]))}.")
    lines.append(
        "Say only what the user and the tool results have shown. "
        "If something is missing, look it up, ask for it, or say that you do not have it."
    )
    return "\n".join(lines)


def cut_short(released: str, *, is_judged: bool) -> str:
    if not released:
        return f"{CUT_SHORT} The user saw none."
    amends = " If the user saw any of the words below, correct them." if is_judged else ""
    return f"{CUT_SHORT} The user saw up to: {released.strip()[-200:]!r}.{amends}"


def draft_as_text(draft: Sequence[Message]) -> str:
    """Calls are told in words: providers refuse a history in which a call has no result."""
    spoken = [message for message in draft if message.role == "assistant"]
    calls = [f"(About to call {_written(call)}.)" for message in spoken for call in message.calls]
    return "\n".join([*(message.text for message in spoken if message.text.strip()), *calls]) or "(No reply.)"


def safe_reply(opening: str, done: Sequence[ToolCall], messages: Sequence[Message]) -> str:
    """Names what was done. Arguments may be secret, so only those that the user gave are shown."""
    said = "\n".join(message.text for message in messages if message.role == "user")
    steps = []
    for call in done:
        values = dict.fromkeys(str(value) for _, value in leaves(call.arguments))
        known = [value for value in values if 3 <= len(value) <= 60 and value in said][:3]
        steps.append(" ".join(name_words(call.name)) + (f" ({', '.join(known)})" if known else ""))
    return f"{opening} These steps were completed: {'; '.join(steps)}." if steps else opening


def _written(call: ToolCall) -> str:
    return f"{call.name} with {json.dumps(call.arguments, ensure_ascii=False, default=str)[:MAX_QUOTED]}"


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split())[:MAX_QUOTED] + '"'
