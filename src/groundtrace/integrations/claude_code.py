"""Claude Code's Stop hook: an event in, and the answer that Claude Code reads out."""

import os
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message
from groundtrace.errors import InputError
from groundtrace.formats import read_paths
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review
from groundtrace.integrations.wording import ALREADY_SHOWN, MAX_LISTED


def answer_stop(event: Mapping[str, Any], policy: Policy) -> dict[str, Any]:
    """Send Claude back once with the findings. After that, or if the policy does not retry, tell the user."""
    history, reply = _split(_transcript(event), event.get("last_assistant_message"))
    review = Review(policy, lambda: history, can_retry=not event.get("stop_hook_active"))
    decision = review._decide(reply, ALREADY_SHOWN)
    if decision.action == "retry":
        return {"decision": "block", "reason": decision.text}
    faults = [f"- {f.rule}: {f.text}: {f.summary}" for f in decision.findings if f.severity != "note"][:MAX_LISTED]
    return {"systemMessage": "\n".join(["groundtrace doubts this answer:", *faults])} if faults else {}


def _transcript(event: Mapping[str, Any]) -> Conversation:
    path = event.get("agent_transcript_path") or event.get("transcript_path")
    if not isinstance(path, str) or not os.path.isfile(path := os.path.expanduser(path)):
        raise InputError(f"the event's transcript_path names no file: {path!r}")
    read = list(read_paths([path]))
    conversations = [item for item in read if isinstance(item, Conversation)]
    if not conversations:
        raise next((item for item in read if isinstance(item, InputError)), InputError("it is empty", path))
    # Any others are sub-agents.
    return conversations[0]


def _split(conversation: Conversation, final_text: object) -> tuple[Conversation, list[Message]]:
    """The history and the final answer. The file may lag behind the event, so the event's text comes first."""
    messages, end = conversation.messages, len(conversation.messages)
    while end and messages[end - 1].role == "assistant" and not messages[end - 1].calls:
        end -= 1
    reply = [Message("assistant", final_text)] if isinstance(final_text, str) and final_text else list(messages[end:])
    return replace(conversation, messages=messages[:end]), reply
