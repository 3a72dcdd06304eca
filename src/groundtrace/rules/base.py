"""What a rule is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from groundtrace.binding import Misplaced, Silence
from groundtrace.binding.binder import value_of
from groundtrace.claims import Claim
from groundtrace.conversation import Role
from groundtrace.findings import Finding, Severity, Source, Span, Unchecked
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import NeverReturned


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


class VerdictRule(Rule):
    """A rule that parses nothing: it gives a name and words to the verdicts that it fits."""

    @abstractmethod
    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None: ...

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        causes: set[object] = set()
        for claim, verdict in turn.faults:
            cause = _cause_of(claim, verdict)
            if cause not in causes and (found := self.report(turn, claim, verdict)):
                causes.add(cause)
                yield found
        if causes:
            # Whatever stands beside a made-up result rests on it.
            left = () if NeverReturned in causes else turn.faults
            turn.faults = [fault for fault in left if _cause_of(*fault) not in causes]

    def refuted(self, turn: Turn, claim: Claim[Any], verdict: Refuted, summary: str, **more: Any) -> Finding:
        """An error is a proof: a finding that rests on a guess is a warning."""
        return self.finding(turn, claim.span, summary, severity="error" if verdict.is_proved else "warning", **more)


def _cause_of(claim: Claim[Any], verdict: Refuted | Unsourced) -> object:
    """What the verdicts of one fault share."""
    if isinstance(verdict, Unsourced):
        return verdict.absent or (value.text if (value := value_of(claim)) else claim)
    proof = verdict.proof
    if isinstance(proof, Misplaced):
        return proof.subject.absent or claim
    return type(proof) if isinstance(proof, NeverReturned | Silence) else claim
