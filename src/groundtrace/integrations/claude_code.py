"""Claude Code's Stop hook: an event in, and the answer that Claude Code reads out."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import FEEDBACK_MARKER, Conversation, Message
from groundtrace.errors import InputError
from groundtrace.findings import Finding, Unchecked
from groundtrace.formats import read_paths
from groundtrace.integrations import wording
from groundtrace.integrations.drafts import answers_as_text
from groundtrace.integrations.policy import Policy
from groundtrace.integrations.review import Review
from groundtrace.integrations.writes import turn_start

# A sub-agent gives its report as a call of this tool.
_HANDBACK = "SubagentHandback"
# Claude Code writes its transcript in the background, so the file may not hold the turn yet.
_PAUSE_SECONDS, _PAUSES = 0.1, 5
_LAGGING = "the transcript does not hold this turn yet"


def answer_stop(event: Mapping[str, Any], policy: Policy, *, fail_closed: bool = False) -> dict[str, Any]:
    """Send Claude back once with the findings. After that, or if the policy does not retry, tell the user."""
    path = event.get("agent_transcript_path") or event.get("transcript_path")
    if not isinstance(path, str) or not os.path.isfile(path := os.path.expanduser(path)):
        raise InputError(f"the event's transcript_path names no file: {path!r}")
    history, reply, is_lagging = _read_turn(path, event.get("last_assistant_message"))
    session = event.get("session_id")
    review = Review(
        policy,
        lambda: history,
        can_retry=not event.get("stop_hook_active"),
        conversation_id=session if isinstance(session, str) else None,
    )

    def is_excused(finding: Finding) -> bool:
        """A call that is not in the file yet may be the source, though hardly of what was invented before."""
        return is_lagging and finding.repeat_of is None

    decision = review._decide(reply, wording.ALREADY_SHOWN, is_excused)
    if decision.action == "retry":
        return {"decision": "block", "reason": decision.text}
    faults = [finding for finding in decision.findings if finding.severity != "note"]
    doubts = [f"- {f.rule}: {f.text}: {f.summary}" for f in faults if not is_excused(f)]
    notice = "\n".join(["groundtrace doubts this answer:", *doubts[: wording.MAX_LISTED]]) if doubts else ""
    reasons = [item.reason for item in decision.unchecked if fail_closed or _is_news(item, path)]
    reasons += [_LAGGING for fault in faults if is_excused(fault)]
    if not reasons:
        return {"systemMessage": notice} if notice else {}
    answer = unchecked_answer("; ".join(list(dict.fromkeys(reasons))[: wording.MAX_LISTED]), event, fail_closed)
    if notice:
        answer["systemMessage"] = f"{notice}\n{answer.get('systemMessage', '')}".rstrip()
    return answer


def unchecked_answer(reason: str, event: Mapping[str, Any], fail_closed: bool) -> dict[str, Any]:
    problem = f"groundtrace could not check this answer: {reason}"
    if fail_closed and event and not event.get("stop_hook_active"):
        return {"decision": "block", "reason": f"{FEEDBACK_MARKER} {problem}. Tell the user that it is unchecked."}
    return {"systemMessage": problem}


def _is_news(item: Unchecked, path: str) -> bool:
    """A limit that names no words, such as the reply's language, is told once a session. The file logs our notices."""
    return bool(item.text) or item.crashed or item.reason.encode() not in Path(path).read_bytes()


def _read_turn(path: str, said: object) -> tuple[Conversation, list[Message], bool]:
    """The history, the final answer, and whether calls that led to it may be missing from the file."""
    final_text = said.strip() if isinstance(said, str) else ""
    size, conversation = os.path.getsize(path), _transcript(path)
    for _ in range(_PAUSES):
        if _ends_with(conversation, final_text):
            break
        time.sleep(_PAUSE_SECONDS)
        if (grown := os.path.getsize(path)) != size:
            size, conversation = grown, _transcript(path)
    is_lagging = not _ends_with(conversation, final_text) and _last(conversation).role != "tool"
    return *_split(conversation, final_text), is_lagging


def _transcript(path: str) -> Conversation:
    read = list(read_paths([path]))
    # Any others are sub-agents.
    conversation = next((item for item in read if isinstance(item, Conversation)), None)
    if conversation is None:
        raise next((item for item in read if isinstance(item, InputError)), InputError("it is empty", path))
    return conversation


def _last(conversation: Conversation) -> Message:
    return next((one for one in reversed(conversation.messages) if one.role != "context"), Message("user"))


def _ends_with(conversation: Conversation, final_text: str) -> bool:
    last = _last(conversation)
    return not final_text or (last.role == "assistant" and "".join(final_text.split()) in "".join(last.text.split()))


def _split(conversation: Conversation, final_text: str) -> tuple[Conversation, list[Message]]:
    """The history and the final answer. The file may lag behind the event, so the event's text comes first."""
    messages = answers_as_text(conversation.messages, [_HANDBACK])
    turn = conversation.messages[turn_start(conversation.messages) :]
    end = len(messages)
    while end and messages[end - 1].role in ("assistant", "context") and not messages[end - 1].calls:
        end -= 1
    logged = [one for one in messages[end:] if one.role == "assistant"]
    has_handed_back = any(call.name == _HANDBACK for one in turn for call in one.calls)
    reply = logged if has_handed_back or not final_text else []
    if final_text and not any(final_text in one.text for one in reply):
        reply.append(Message("assistant", final_text))
    history = (*messages[:end], *(one for one in messages[end:] if one.role == "context"))
    return replace(conversation, messages=history), reply
