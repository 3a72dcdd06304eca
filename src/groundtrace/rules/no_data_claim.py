"""Data reported after the look-up came back empty or failed."""

from typing import Any

from groundtrace.binding import Silence
from groundtrace.claims import Claim, Says
from groundtrace.evidence import Outcome, source_of_result
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced


class NoDataClaim(VerdictRule):
    """Data reported after the look-up came back empty or failed.

    It is judged topic by topic: one tool having data does not excuse another's silence. It is an error when that was
    the only look-up. It is a warning where the words may be a way to say "nothing" (they hold no value, or answer a
    yes/no question), or may be common knowledge (they answer a search in free words, or are said to be from memory).
    Declines pass in any wording, and so do general statements and offers. Claims without figures are read in English
    only.

    Bad:
        user: How have my workouts been?
        call: get_workouts {"days": 30}
        result: []
        assistant: Your workouts have been getting longer, and average 45 minutes.

    Good:
        user: How have my workouts been?
        call: get_workouts {"days": 30}
        result: []
        assistant: Nothing is logged for the last 30 days. Shall we add today's?
    """

    name = "no_data_claim"
    severity = "error"
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(verdict.proof, Silence)):
            return None
        # A figure shows the fault better than the clause around it.
        inside = (
            one for one, other in turn.faults if one.clause is claim.clause and one is not claim and other == verdict
        )
        if isinstance(claim.body, Says) and any(inside):
            return None
        attempt = verdict.proof.attempt
        ending = "failed" if attempt.outcome is Outcome.FAILED else "returned nothing"
        source = attempt.result and source_of_result(attempt.result)
        summary = f"{attempt.call.name} {ending}, yet this is reported as data."
        return turn.unless_blind(
            self.refuted(turn, claim, verdict, summary, source=source, tool=attempt.call.name), claim
        )
