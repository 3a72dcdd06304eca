"""A policy's options, and what it remembers. Each `Review` works from these."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from groundtrace.checker import Checker
from groundtrace.config import unknown_name
from groundtrace.conversation import ToolCall
from groundtrace.errors import GroundtraceError, SettingsError
from groundtrace.findings import JUDGES_RULE, Finding
from groundtrace.integrations.decisions import ACTIONS, Action
from groundtrace.integrations.memory import OpenTurns, SessionCache
from groundtrace.integrations.wording import SAFE_REPLY

# Findings of these names come from a judge or the tool guard, so they need not be among the checker's rules.
_OTHER_RULES = (JUDGES_RULE, "fabricated_result")
_SEVERITIES = ["error", "warning"]

log = logging.getLogger("groundtrace")


class Rulebook:
    def __init__(
        self,
        action: Action = "retry",
        *,
        severities: Mapping[str, Action] | None = None,
        rules: Mapping[str, Action] | None = None,
        tools: Mapping[str, Action | Mapping[str, Action]] | None = None,
        max_retries: int = 2,
        safe_reply: str | Callable[[Sequence[ToolCall]], str] = SAFE_REPLY,
        writes: Iterable[str] | None = None,
        on_finding: Callable[..., object] | None = None,
        fail_closed: bool = False,
        checker: Checker | None = None,
    ) -> None:
        if type(max_retries) is not int or max_retries < 0:
            raise SettingsError(f"max_retries must be a whole number from 0 up, not {max_retries!r}")
        self.checker = checker or Checker()
        self.max_retries, self.safe_reply, self.fail_closed = max_retries, safe_reply, fail_closed
        self.writes = None if writes is None else frozenset([writes] if isinstance(writes, str) else writes)
        self._on_finding, self._callback_takes_id = on_finding, _takes(on_finding, "conversation_id")
        self._by_severity: dict[str, Action] = dict.fromkeys(_SEVERITIES, action) | dict(severities or {})
        self._by_scope: dict[tuple[str | None, str | None], Action]
        self._by_scope = {(None, rule): chosen for rule, chosen in (rules or {}).items()}
        for tool, chosen in (tools or {}).items():
            by_rule = chosen.items() if isinstance(chosen, Mapping) else [(None, chosen)]
            self._by_scope |= {(tool, rule): item for rule, item in by_rule}
        actions = [*self._by_severity.values(), *self._by_scope.values()]
        rule_names = [*(rule.name for rule in self.checker.rules), *_OTHER_RULES, *self.checker.settings.rules]
        _require_known("action", [action, *actions], ACTIONS)
        _require_known("severity", self._by_severity, _SEVERITIES)
        _require_known("rule", (rule for _, rule in self._by_scope if rule is not None), rule_names)
        self._always_logs = set(actions) == {"log"}
        self._sessions, self._open_turns = SessionCache(self.checker), OpenTurns()

    def action_for(self, finding: Finding) -> Action:
        """The most specific setting wins: tool and rule, tool, rule, then severity. A note is only ever logged."""
        if finding.severity == "note":
            return "log"
        tool = finding.details.get("tool") or (finding.source and finding.source.tool)
        scopes = ((tool, finding.rule), (tool, None), (None, finding.rule))
        chosen = (self._by_scope[scope] for scope in scopes if scope in self._by_scope)
        return next(chosen, self._by_severity[finding.severity])

    @property
    def _only_logs(self) -> bool:
        return self._always_logs and not self.fail_closed

    def _announce(self, finding: Finding, action: str, conversation_id: str | None) -> None:
        level = logging.INFO if finding.severity == "note" else logging.WARNING
        log.log(level, "%s[%s] %r: %r (%s)", finding.severity, finding.rule, finding.text, finding.summary, action)
        if self._on_finding:
            with self._containing_crashes("call on_finding"):
                self._on_finding(finding, **({"conversation_id": conversation_id} if self._callback_takes_id else {}))

    @contextmanager
    def _containing_crashes(self, work: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.fail_closed:
                raise GroundtraceError(f"could not {work}, and the policy is to fail closed: {error}") from error
            log.exception("could not %s; the agent goes on", work)


def _require_known(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise SettingsError(unknown_name(kind, str(name), list(dict.fromkeys(known))))


def _takes(function: Callable[..., object] | None, parameter: str) -> bool:
    try:
        return function is not None and parameter in inspect.signature(function).parameters
    except (TypeError, ValueError):  # Some built-in functions have no signature.
        return False
