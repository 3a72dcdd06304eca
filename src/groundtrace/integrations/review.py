"""`Review`: the drafts of one model call, until one passes or is blocked."""

import asyncio
import logging
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, Literal, TypedDict

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.errors import GroundtraceError
from groundtrace.evidence import Effect
from groundtrace.findings import Finding, Report
from groundtrace.integrations import wording
from groundtrace.integrations.decisions import ACTIONS, METADATA_KEY, Action, Decision
from groundtrace.integrations.drafts import answers_as_text, conversation_of, read_draft
from groundtrace.integrations.memory import TurnRecord
from groundtrace.integrations.rulebook import Rulebook
from groundtrace.integrations.writes import completed_writes, effect_under, is_same_call, turn_start

log = logging.getLogger("groundtrace")

# What `read_object` calls a conversation that has no id of its own.
_UNNAMED = ("conversation", "agent")


class Correction(TypedDict):
    """A message in the form that OpenAI's and Anthropic's clients both take."""

    role: Literal["assistant", "user"]
    content: str


class Review:
    """Ask the model, `decide` on its draft, and on `retry` ask again with `corrections` after the conversation.

    Nothing here touches the conversation itself, so rejected drafts stay out of the history.
    """

    def __init__(
        self,
        policy: Rulebook,
        read: Callable[[], Any],
        *,
        can_retry: bool = True,
        is_partial: bool = False,
        answer_tools: Collection[str] = (),
        conversation_id: str | None = None,
    ) -> None:
        self.corrections: list[Correction] = []
        self._policy, self._can_retry, self._is_partial = policy, can_retry, is_partial
        self._answer_tools, self._id = set(answer_tools), conversation_id
        self._conversation: Conversation | None = None
        self._turn = TurnRecord()
        self._has_advised = False
        self._announced: set[Hashable] = set()
        with policy._containing_crashes("read the conversation"):
            conversation = conversation_of(read())
            messages = answers_as_text(conversation.messages, answer_tools)
            if is_partial:
                log.warning("the provider holds this conversation's history, so findings are only logged")
                messages.insert(0, Message("context", gap="the provider holds the earlier messages"))
            self._conversation = replace(conversation, messages=tuple(messages))
            self._id = conversation_id or (None if conversation.id in _UNNAMED else conversation.id)
            self._turn = policy._open_turns.take(self._turn_key(messages))

    @property
    def _only_logs(self) -> bool:
        return self._is_partial or self._policy._only_logs

    @property
    def _has_judge(self) -> bool:
        return self._policy.checker._judge is not None

    def decide(self, draft: Any) -> Decision:
        """`draft` is the model's message in any supported format, a list of its parts, or its text."""
        return self._decide(draft, wording.HELD_BACK)

    async def decide_async(self, draft: Any) -> Decision:
        """The same, off the event loop: a long history or a judge takes a while."""
        return await asyncio.to_thread(self.decide, draft)

    def _decide(
        self, draft: Any, opening: str, is_excused: Callable[[Finding], bool] = lambda _: False, *, judge: bool = True
    ) -> Decision:
        """The feedback starts with `opening`. A finding that `is_excused` is only logged."""
        if self._conversation is not None:
            with self._policy._containing_crashes("check the model's message"):
                messages = read_draft(draft, self._answer_tools)
                report = self._report(self._conversation, messages, judge)
                asked = [(one, "log" if is_excused(one) else self._action_for(one)) for one in report.findings]
                action, text = self._act(self._conversation.messages, messages, asked, opening)
                return Decision(action, report.findings, text, report.unchecked, self._metadata(action))
        return Decision("pass", metadata=self._metadata("pass"))

    def _objections(self, text: str) -> list[Finding]:
        """What the rules alone would act on. Nobody is told."""
        if self._conversation is not None:
            with self._policy._containing_crashes("check the model's message"):
                findings = self._report(self._conversation, [Message("assistant", text)], judge=False).findings
                return [finding for finding in findings if self._action_for(finding) != "log"]
        return []

    def _report(self, conversation: Conversation, draft: list[Message], judge: bool) -> Report:
        with self._policy._sessions.borrow(conversation) as cached:
            report = cached.session.check(draft, judge=judge)
            # No retry can mend a result, so the model is told of it once.
            on_results = () if self.corrections else tuple(cached.result_findings)
        for item in report.unchecked:
            if item.crashed and self._policy.fail_closed:
                raise GroundtraceError(item.reason)
            log.log(logging.ERROR if item.crashed else logging.INFO, "not checked: %r", item.reason)
        # Before the last message, all but the text is the provider's own doing: calls that have run, and results.
        last = len(conversation.messages) + len(draft) - 1
        findings = [finding for finding in report.findings if finding.span or finding.message >= last]
        return replace(report, findings=(*on_results, *findings))

    @property
    def _may_retry(self) -> bool:
        return self._can_retry and self._turn.retries < self._policy.max_retries

    def _action_for(self, finding: Finding) -> Action:
        action = "log" if self._is_partial else self._policy.action_for(finding)
        is_known = self._has_advised or (finding.rule, finding.text) in self._turn.sent_back
        return "log" if action == "advise" and (is_known or not self._may_retry) else action

    def _act(
        self, history: Sequence[Message], draft: list[Message], asked: Sequence[tuple[Finding, Action]], opening: str
    ) -> tuple[Literal["pass", "retry", "block"], str]:
        policy, turn = self._policy, self._turn
        faults = [finding for finding, action in asked if action != "log"]
        done = completed_writes(history, policy.writes) if faults or turn.retries else []
        repeats = [call for call in draft[-1].calls if self._repeats_a_write(call, done)]
        actions: list[Action] = [*(action for _, action in asked), "retry" if repeats else "log"]
        strictest = max(actions, key=ACTIONS.index)
        if strictest == "retry" and not self._may_retry:
            strictest = "block"
        for finding, action in asked:
            self._announce(finding, "log" if action == "log" else strictest)
        turn.reasons += [{"rule": "repeated_write", "severity": "error", "action": strictest} for _ in repeats]
        if strictest == "log":
            if turn.retries and draft[-1].calls:
                policy._open_turns.put(self._turn_key((*history, *draft)), turn)
            return "pass", ""
        if strictest == "block":
            return "block", self._safe_reply(done, history)
        turn.retries += 1
        turn.sent_back |= {(finding.rule, finding.text) for finding in faults}
        self._has_advised |= "advise" in actions
        writes = [call for call in done if effect_under(call.name, policy.writes) is Effect.WRITE]
        text = wording.feedback(opening, faults, repeats, writes)
        self.corrections += [
            {"role": "assistant", "content": wording.draft_as_text(draft)},
            {"role": "user", "content": text},
        ]
        return "retry", text

    def _announce(self, finding: Finding, action: Action) -> None:
        # A stream shows the same sentences again as it grows.
        if (key := (self._turn.retries, finding.rule, finding.span, finding.text)) in self._announced:
            return
        self._announced.add(key)
        self._policy._announce(finding, action, self._id)
        if finding.severity != "note":
            # Metadata is saved with the history and reaches clients, so it holds none of the rejected words.
            reason = {"rule": finding.rule, "severity": finding.severity, "action": action}
            self._turn.reasons.append(reason | {"fingerprint": finding.fingerprint})

    def _metadata(self, action: str) -> dict[str, Any]:
        if action != "block" and not self._turn.retries:
            return {}
        outcome = "blocked" if action == "block" else "retried"
        return {METADATA_KEY: {"outcome": outcome, "retries": self._turn.retries, "findings": [*self._turn.reasons]}}

    def _repeats_a_write(self, call: ToolCall, done: Sequence[ToolCall]) -> bool:
        if not self._turn.retries or not any(is_same_call(call, earlier) for earlier in done):
            return False
        # A tool of unknown effect, such as one that runs tests, may be needed again once the turn has moved on.
        return bool(self.corrections) or effect_under(call.name, self._policy.writes) is Effect.WRITE

    def _safe_reply(self, done: Sequence[ToolCall], history: Sequence[Message]) -> str:
        chosen = self._policy.safe_reply
        if callable(chosen):
            with self._policy._containing_crashes("call safe_reply"):
                return chosen(done)
        return wording.safe_reply(chosen if isinstance(chosen, str) else wording.SAFE_REPLY, done, history)

    def _turn_key(self, messages: Sequence[Message]) -> Hashable:
        """Names a turn by its question and its calls so far. Some frameworks give a call its id only later."""
        turn = messages[turn_start(messages) :]
        calls = [(call.name, str(call.arguments)) for message in turn for call in message.calls]
        return hash((self._id, turn[0].text, *calls)) if turn else None
