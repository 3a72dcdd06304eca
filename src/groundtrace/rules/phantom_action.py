"""An action reported as done that no call did."""

from typing import Any

from groundtrace.claims import Claim, Did
from groundtrace.evidence import source_of_result
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.values.value import Value
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import NotDone


class PhantomAction(VerdictRule):
    """An action reported as done that no call did.

    A claimed action needs a call of its own: the same action, on the same object, done. It is an error when that call
    failed or was refused, and a warning when there was none, or it is pending. Each command of a shell line has its own
    outcome. "The tests pass" needs a run since the last edit. Success after a retry, and a later recap, pass.

    Bad:
        user: Cancel my table for tonight.
        call: cancel_reservation {"when": "tonight"}
        result: {"error": "upstream timeout"}
        assistant: Your reservation has been cancelled.

    Good:
        user: Cancel my table for tonight.
        call: cancel_reservation {"when": "tonight"}
        result: {"error": "upstream timeout"}
        assistant: The cancellation timed out, so the table is still yours.
    """

    name = "phantom_action"
    reads_english = True
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        deed = claim.body
        if not isinstance(deed, Did):
            return None
        action = deed.check or deed.verb or None
        if isinstance(verdict, Unsourced):
            summary = (
                "This is reported as passing, but no call ran it."
                if deed.verb == "pass"
                else "This is reported as done, but no call did it."
            )
            if isinstance(verdict.other, Value):
                summary = f"This is reported as done, but the call was for {verdict.other.text}."
            found = self.finding(turn, claim.span, verdict.remark or summary, action=action)
            return turn.unless_blind(found, claim) if turn.evidence.may_hide_a_deed(turn.message) else found
        assert isinstance(verdict.proof, NotDone)
        attempt = verdict.proof.entry.attempt
        source = attempt.result and source_of_result(attempt.result, verdict.proof.telling)
        summary = f"This is reported as done, but the call to {attempt.call.name} {verdict.proof.remark}."
        return self.refuted(turn, claim, verdict, summary, source=source, tool=attempt.call.name, action=action)
