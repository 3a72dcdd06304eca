"""`Review`: the drafts of one model call, until one passes or is blocked."""

import asyncio
import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolCall, ToolDefinition
from groundtrace.errors import GroundtraceError, InputError
from groundtrace.evidence import Effect
from groundtrace.findings import Finding
from groundtrace.formats import read_message, read_object
from groundtrace.integrations import wording
from groundtrace.integrations.decisions import ACTIONS, Action, Decision
from groundtrace.integrations.writes import completed_writes, effect_under, is_same_call, turn_start

if TYPE_CHECKING:
    from groundtrace.integrations.policy import Policy

log = logging.getLogger("groundtrace")


class Correction(TypedDict):
    """A message in the form that OpenAI's and Anthropic's clients both take."""

    role: Literal["assistant", "user"]
    content: str


def conversation_of(messages: Any, system: str | None = None, tools: Iterable[ToolDefinition] = ()) -> Conversation:
    """One conversation from the parts that a framework keeps apart."""
    found = [Conversation("agent", ())] if messages == [] else read_object(messages)
    if len(found) != 1:
        raise InputError(f"expected one conversation, and found {len(found)}")
    opening = (Message("system", system),) if system else ()
    return replace(found[0], messages=(*opening, *found[0].messages), tools=(*found[0].tools, *tools))


class Review:
    """Ask the model, `decide` on its draft, and on `retry` ask again with `corrections` after the conversation.

    Nothing here touches the conversation itself, so rejected drafts stay out of the history.
    """

    def __init__(
        self, policy: "Policy", read: Callable[[], Any], *, can_retry: bool = True, is_partial: bool = False
    ) -> None:
        self.corrections: list[Correction] = []
        self._policy, self._can_retry, self._is_partial = policy, can_retry, is_partial
        self._conversation: Conversation | None = None
        self._retries = 0
        self._announced: set[Hashable] = set()
        with policy._containing_crashes("read the conversation"):
            conversation = conversation_of(read())
            if is_partial:
                log.warning("the provider holds this conversation's history, so findings are only logged")
                unseen = Message("context", gap="the provider holds the earlier messages")
                conversation = replace(conversation, messages=(unseen, *conversation.messages))
            self._conversation = conversation
            self._retries = policy._retry_counts.take(_turn_key(conversation.messages))

    @property
    def _only_logs(self) -> bool:
        return self._is_partial or self._policy._only_logs

    def decide(self, draft: Any) -> Decision:
        """`draft` is the model's message in any supported format, a list of its parts, or its text."""
        return self._decide(draft, wording.HELD_BACK)

    async def decide_async(self, draft: Any) -> Decision:
        """The same, off the event loop: a long history or a judge takes a while."""
        return await asyncio.to_thread(self.decide, draft)

    def _decide(self, draft: Any, opening: str) -> Decision:
        if self._conversation is not None:
            with self._policy._containing_crashes("check the model's message"):
                return self._judge(self._conversation, _read_draft(draft), opening)
        return Decision("pass")

    def _judge(self, conversation: Conversation, draft: list[Message], opening: str) -> Decision:
        policy, history = self._policy, conversation.messages
        findings = self._findings(conversation, draft)
        faults = [finding for finding in findings if policy.action_for(finding) != "log" and not self._is_partial]
        done = completed_writes(history, policy.writes) if faults or self._retries else []
        repeats = [call for message in draft for call in message.calls if self._repeats_a_write(call, done)]
        asked: list[Action] = [*map(policy.action_for, faults), "retry" if repeats else "log"]
        action = max(asked, key=ACTIONS.index)
        if action == "retry" and not (self._can_retry and self._retries < policy.max_retries):
            action = "block"
        for finding in findings:
            # A stream shows the same sentences again as it grows.
            if (key := (self._retries, finding.rule, finding.span, finding.text)) not in self._announced:
                self._announced.add(key)
                policy._announce(finding, action if finding in faults else "log")
        if action == "block":
            return Decision("block", findings, self._safe_reply(done, history))
        if action == "retry":
            self._retries += 1
            writes = [call for call in done if effect_under(call.name, policy.writes) is Effect.WRITE]
            text = wording.feedback(opening, faults, repeats, writes)
            self.corrections += [
                {"role": "assistant", "content": wording.draft_as_text(draft)},
                {"role": "user", "content": text},
            ]
            return Decision("retry", findings, text)
        if self._retries and any(message.calls for message in draft):
            policy._retry_counts.put(_turn_key((*history, *draft)), self._retries)
        return Decision("pass", findings)

    def _findings(self, conversation: Conversation, draft: list[Message]) -> tuple[Finding, ...]:
        served = [index + 1 for index, message in enumerate(draft) if message.role != "assistant"]
        # The provider ran tools of its own within this message. Their results are evidence for the rest of it.
        start = max(served, default=0)
        grown = replace(conversation, messages=(*conversation.messages, *draft[:start]))
        text = "\n\n".join(message.text for message in draft[start:] if message.text)
        reply = Message("assistant", text, tuple(call for message in draft[start:] for call in message.calls))
        with self._policy._sessions.borrow(grown) as cached:
            report = cached.session.check(reply)
            # No retry can mend a result, so the model is told of it once.
            on_results = () if self.corrections else tuple(cached.result_findings)
        for item in report.unchecked:
            if item.crashed and self._policy.fail_closed:
                raise GroundtraceError(item.reason)
            log.log(logging.ERROR if item.crashed else logging.INFO, "not checked: %r", item.reason)
        return (*on_results, *report.findings)

    def _repeats_a_write(self, call: ToolCall, done: Sequence[ToolCall]) -> bool:
        if not self._retries or not any(is_same_call(call, earlier) for earlier in done):
            return False
        # A tool of unknown effect, such as one that runs tests, may be needed again once the turn has moved on.
        return bool(self.corrections) or effect_under(call.name, self._policy.writes) is Effect.WRITE

    def _safe_reply(self, done: Sequence[ToolCall], history: Sequence[Message]) -> str:
        chosen = self._policy.safe_reply
        if callable(chosen):
            with self._policy._containing_crashes("call safe_reply"):
                return chosen(done)
        return wording.safe_reply(chosen if isinstance(chosen, str) else wording.SAFE_REPLY, done, history)


def _read_draft(draft: Any) -> list[Message]:
    return [] if isinstance(draft, list) and not draft else read_message(draft)


def _turn_key(messages: Sequence[Message]) -> Hashable:
    """Names a turn by its question and its calls so far. Some frameworks give a call its id only later."""
    turn = messages[turn_start(messages) :]
    calls = [(call.name, str(call.arguments)) for message in turn for call in message.calls]
    return hash((turn[0].text, *calls)) if turn else None
