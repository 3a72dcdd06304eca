"""One message on its way from text to verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from groundtrace.binding import Binder, Recall
from groundtrace.binding.binder import value_of
from groundtrace.claims import Claim, Modality, Passes, Role
from groundtrace.claims.reading import read_calls, read_claims
from groundtrace.config import Settings
from groundtrace.conversation import Message, ToolCall
from groundtrace.evidence import Evidence, Field, source_of
from groundtrace.findings import Finding, Source, Unchecked
from groundtrace.text import Doc
from groundtrace.values.lazy import lazy
from groundtrace.verify import Refuted, Supported, Unknown, Unsourced, Verdict, verify

Fault = tuple[Claim[Any], Refuted | Unsourced]
_FAULTY = (Refuted, Unsourced)


@dataclass
class Turn:
    """One message under check, with everything that came before it."""

    index: int
    message: Message
    history: Sequence[Message]
    settings: Settings
    evidence: Evidence
    recall: Recall
    model: str | None = None
    call: ToolCall | None = None
    """For a tool result: the call that it answers."""
    executions: Any = None
    """The tool guard's record of real executions, when the user gave one."""
    memory: dict[str, Any] = field(default_factory=dict)
    """Lasts as long as the session, for what a rule works out from `history`. Drafts must leave no trace in it."""

    @lazy
    def doc(self) -> Doc | None:
        is_a_reply = self.message.role == "assistant" and self.message.text.strip()
        return Doc(self.message.text, self.evidence.key_patterns) if is_a_reply else None

    @lazy
    def binder(self) -> Binder:
        claims = read_claims(self.doc, self.evidence) if self.doc else []
        return Binder(self.doc, claims, self.message.calls, self.evidence, self.recall)

    @lazy
    def verdicts(self) -> list[tuple[Claim[Any], Verdict]]:
        binder = self.binder
        passed = read_calls(self.message.calls, self.evidence, self.settings.arguments_from_tools)
        return [(claim, verdict) for claim in (*binder.claims, *passed) if (verdict := verify(claim, binder))]

    @lazy
    def faults(self) -> list[Fault]:
        """Those that no rule has reported yet, in the order of the text."""
        found = [(claim, verdict) for claim, verdict in self.verdicts if isinstance(verdict, _FAULTY)]
        return sorted(found, key=lambda fault: fault[0].span or (len(self.message.text), 0))

    def counts(self) -> tuple[int, ...]:
        """In the order of `ClaimCounts`."""
        kinds = [type(verdict) for _, verdict in self.verdicts]
        return kinds.count(Supported), kinds.count(Refuted), kinds.count(Unsourced), kinds.count(Unknown)

    def commit(self) -> None:
        """Make an assistant's message part of what later ones are read against."""
        supported = []
        for claim, verdict in self.verdicts:
            body = claim.body
            if type(body) is Passes and type(verdict) is Unsourced and body.role is not Role.CALL:
                self.evidence.invented.update(body.value.keys, body.value.numbers[:1])
            elif (
                type(verdict) in (Supported, Unknown)
                and (value := value_of(claim))
                and not claim.modality & Modality.EXAMPLE
            ):
                supported.append(value)
        if self.doc:
            self.recall.keep(self.doc, supported)

    def source_of(self, held: Field, around: str = "") -> Source:
        return source_of(held, self.evidence.index.document_of(held), around)

    def unless_blind(self, finding: Finding, claim: Claim[Any]) -> Finding | Unchecked:
        """A finding that rests on something being absent stands only if no gap in the log could explain it."""
        if reason := self.evidence.blind_spot(self.message, claim.topic):
            return Unchecked(reason, finding.message, finding.rule, finding.span, finding.text)
        return finding
