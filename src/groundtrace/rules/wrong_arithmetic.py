"""A total, difference, count or time that does not follow."""

from typing import Any

from groundtrace.claims import Claim, Operation
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import OtherResult


class WrongArithmetic(VerdictRule):
    """A total, difference, count or time that does not follow. The finding gives the right one.

    It checks the operation that the words name: shown working, a total, a mean, a difference, a growth rate, a rise or
    a fall, a length of time between two ends, a weekday or "tomorrow" against its date. It is an error when the
    operands stand in the same sentence or column.

    Bad:
        user: What do I owe?
        call: get_bill {}
        result: {"lines": [{"item": "Water", "amount": 38.20}, {"item": "Power", "amount": 104.75}]}
        assistant: Water is $38.20 and power is $104.75, for a total of $143.95.

    Good:
        user: What do I owe?
        call: get_bill {}
        result: {"lines": [{"item": "Water", "amount": 38.20}, {"item": "Power", "amount": 104.75}]}
        assistant: Water is $38.20 and power is $104.75, for a total of $142.95.
    """

    name = "wrong_arithmetic"
    severity = "error"
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(proof := verdict.proof, OtherResult)):
            return None
        if proof.operation is Operation.WEEKDAY:
            summary = f"{proof.working} is a {proof.expected}, not a {claim.body.working}."
        elif proof.operation is Operation.DIRECTION:
            summary = f"{proof.working} is {proof.expected}."
        else:
            stated = claim.body.result.text
            summary = f"This should be {proof.expected}, not {stated}: that is what {proof.working} gives."
        finding = self.refuted(
            turn, claim, verdict, summary, expected=proof.expected, working=proof.working.rstrip(",")
        )
        return finding if claim.body.is_laid_out else turn.unless_blind(finding, claim)
