"""`Policy`: what to do about a finding while the agent runs."""

import logging
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, overload

from groundtrace.checker import Checker
from groundtrace.config import unknown_name
from groundtrace.conversation import ToolCall
from groundtrace.errors import GroundtraceError, SettingsError
from groundtrace.findings import JUDGES_RULE, Finding
from groundtrace.integrations.decisions import ACTIONS, Action
from groundtrace.integrations.memory import RetryCounts, SessionCache
from groundtrace.integrations.review import Correction, Review
from groundtrace.integrations.streaming import Chunk, checked_async_stream, checked_stream
from groundtrace.integrations.wording import SAFE_REPLY

# Findings of these names come from a judge or the tool guard, so they need not be among the checker's rules.
_OTHER_RULES = (JUDGES_RULE, "fabricated_result")

log = logging.getLogger("groundtrace")


class Policy:
    """Log, block or retry, by rule and by tool. One policy may serve any number of agents, tasks and threads."""

    def __init__(
        self,
        action: Action = "retry",
        *,
        rules: Mapping[str, Action] | None = None,
        tools: Mapping[str, Action | Mapping[str, Action]] | None = None,
        max_retries: int = 2,
        safe_reply: str | Callable[[Sequence[ToolCall]], str] = SAFE_REPLY,
        writes: Iterable[str] | None = None,
        on_finding: Callable[[Finding], object] | None = None,
        fail_closed: bool = False,
        checker: Checker | None = None,
    ) -> None:
        if type(max_retries) is not int or max_retries < 0:
            raise SettingsError(f"max_retries must be a whole number from 0 up, not {max_retries!r}")
        self.checker = checker or Checker()
        self.max_retries, self.safe_reply, self.fail_closed = max_retries, safe_reply, fail_closed
        self.writes = None if writes is None else frozenset([writes] if isinstance(writes, str) else writes)
        self._on_finding = on_finding
        self._actions: dict[tuple[str | None, str | None], Action] = {(None, None): action}
        self._actions |= {(None, rule): chosen for rule, chosen in (rules or {}).items()}
        for tool, chosen in (tools or {}).items():
            by_rule = chosen.items() if isinstance(chosen, Mapping) else [(None, chosen)]
            self._actions |= {(tool, rule): item for rule, item in by_rule}
        self._require_known_names()
        self._sessions, self._retry_counts = SessionCache(self.checker), RetryCounts()

    def _require_known_names(self) -> None:
        known = [*(rule.name for rule in self.checker.rules), *_OTHER_RULES, *self.checker.settings.rules]
        for (_, rule), action in self._actions.items():
            if action not in ACTIONS:
                raise SettingsError(unknown_name("action", str(action), list(ACTIONS)))
            if rule is not None and rule not in known:
                raise SettingsError(unknown_name("rule", rule, list(dict.fromkeys(known))))

    def action_for(self, finding: Finding) -> Action:
        """The most specific setting wins: tool and rule, then tool, then rule. A note is only ever logged."""
        if finding.severity == "note":
            return "log"
        tool = finding.details.get("tool") or (finding.source and finding.source.tool)
        scopes = ((tool, finding.rule), (tool, None), (None, finding.rule), (None, None))
        return next(self._actions[scope] for scope in scopes if scope in self._actions)

    def review(self, conversation: Any) -> Review:
        """Start on the model's next message. `conversation` is all that the model is given, in any supported format."""
        return Review(self, lambda: conversation)

    @overload
    def stream(
        self,
        chunks: AsyncIterable[Chunk],
        conversation: Any,
        *,
        retry: Callable[[list[Correction]], Any] | None = None,
    ) -> AsyncIterator[str]: ...
    @overload
    def stream(
        self, chunks: Iterable[Chunk], conversation: Any, *, retry: Callable[[list[Correction]], Any] | None = None
    ) -> Iterator[str]: ...
    def stream(self, chunks: Any, conversation: Any, *, retry: Any = None) -> Any:
        """Relay a streamed reply a sentence at a time, each once it has passed.

        At a fault the source is closed. `retry` is given the messages to add to the conversation, and returns a new
        stream to go on with. Without it, the safe reply follows.
        """
        relay = checked_async_stream if isinstance(chunks, AsyncIterable) else checked_stream
        return relay(chunks, Review(self, lambda: conversation, can_retry=retry is not None), retry)

    @property
    def _only_logs(self) -> bool:
        return not self.fail_closed and all(action == "log" for action in self._actions.values())

    def _announce(self, finding: Finding, action: str) -> None:
        level = logging.INFO if finding.severity == "note" else logging.WARNING
        log.log(level, "%s[%s] %r: %r (%s)", finding.severity, finding.rule, finding.text, finding.summary, action)
        if self._on_finding:
            with self._containing_crashes("call on_finding"):
                self._on_finding(finding)

    @contextmanager
    def _containing_crashes(self, work: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.fail_closed:
                raise GroundtraceError(f"could not {work}, and the policy is to fail closed: {error}") from error
            log.exception("could not %s; the agent goes on", work)
