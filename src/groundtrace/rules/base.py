"""What a rule is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from groundtrace.claims import Reply
from groundtrace.claims.absent_keys import AbsentKey, absent_keys
from groundtrace.claims.arguments import Argument, read_arguments
from groundtrace.claims.supports import supports_of
from groundtrace.config import Settings
from groundtrace.conversation import Message, Role, ToolCall
from groundtrace.evidence import Evidence
from groundtrace.findings import Finding, Severity, Source, Span, Support, Unchecked
from groundtrace.values.lazy import lazy


@dataclass
class Turn:
    """One message under check, with everything that came before it."""

    index: int
    message: Message
    history: Sequence[Message]
    settings: Settings
    reply: Reply
    """The message's text as claims."""
    model: str | None = None
    call: ToolCall | None = None
    """For a tool result: the call that it answers."""
    executions: Any = None
    """The tool guard's record of real executions, when the user gave one."""
    memory: dict[str, Any] = field(default_factory=dict)
    """Lasts as long as the session, for what a rule works out from `history`. Drafts must leave no trace in it."""
    explained: list[Span] = field(default_factory=list)
    """Stretches that a finding elsewhere accounts for. Later rules report nothing in them."""

    @property
    def evidence(self) -> Evidence:
        return self.reply.evidence

    @lazy
    def arguments(self) -> list[Argument]:
        """The arguments of the message's calls that need a source."""
        strict = self.settings.arguments_from_tools
        return [one for call in self.message.calls for one in read_arguments(call, self.reply, strict)]

    @lazy
    def absent_keys(self) -> list[AbsentKey]:
        """The keys that the reply is about and that no data holds."""
        return absent_keys(self.reply)

    @lazy
    def supports(self) -> list[Support]:
        """Where each of the message's supported values came from."""
        return supports_of(self.index, self.reply, self.arguments)

    def unless_blind(self, finding: Finding) -> Finding | Unchecked:
        """A finding that rests on something being absent stands only if the log is complete."""
        if reason := self.evidence.blind_spot(self.message):
            return Unchecked(reason, finding.message, finding.rule, finding.span, finding.text)
        return finding


class Rule(ABC):
    """A check on one message. Its docstring is what `groundtrace rules NAME` prints."""

    name: ClassVar[str]
    severity: ClassVar[Severity] = "warning"
    roles: ClassVar[tuple[Role, ...]] = ("assistant",)
    reads_english: ClassVar[bool] = False
    """If so, a reply in another language is reported as unchecked."""
    needs_text: ClassVar[bool] = False
    """If so, a message that holds only calls is skipped."""

    @abstractmethod
    def check(self, turn: Turn) -> Iterable[Finding | Unchecked]: ...

    def finding(
        self,
        turn: Turn,
        span: Span | None,
        summary: str,
        *,
        text: str | None = None,
        source: Source | None = None,
        severity: Severity | None = None,
        **details: Any,
    ) -> Finding:
        """A finding of this rule on `span` of the message; for a tool call or result, give `text` instead."""
        if text is None:
            text = turn.message.text[span[0] : span[1]] if span else ""
        known = {key: value for key, value in details.items() if value is not None}
        return Finding(self.name, severity or self.severity, turn.index, span, text, summary, "", source, known)
