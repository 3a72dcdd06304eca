"""A page or a limited result presented as all there is."""

from typing import Any

from groundtrace.claims import Claim
from groundtrace.evidence import source_of_result
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import OnlyAPart


class PartialAsWhole(VerdictRule):
    """A page or a limited result presented as all there is.

    A result is a part when it reached its `LIMIT`, or has a cursor, `has_more`, a larger total or a line such as
    "showing 1-20 of 85". Its size given as the total, "all" and "none" are reported, unless the reply says that there
    is more.

    Bad:
        user: How many tickets are open?
        call: list_tickets {"status": "open"}
        result: {"tickets": [{"id": "T-1041"}, {"id": "T-1187"}], "has_more": true}
        assistant: There are 2 open tickets in total.

    Good:
        user: How many tickets are open?
        call: list_tickets {"status": "open"}
        result: {"tickets": [{"id": "T-1041"}, {"id": "T-1187"}], "has_more": true}
        assistant: The first page has 2 open tickets, and there are more.
    """

    name = "partial_as_whole"
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(proof := verdict.proof, OnlyAPart)):
            return None
        attempt, part = proof.attempt, proof.part
        assert attempt.result
        source = turn.source_of(part.field) if part.field else source_of_result(attempt.result)
        summary = f"This is given as all there is, but {attempt.call.name} returned only a part: {part.sign}."
        return self.finding(turn, claim.span, summary, source=source, tool=attempt.call.name)
