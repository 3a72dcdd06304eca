"""A call that breaks its tool's schema."""

from typing import Any

from groundtrace.claims import Claim
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import BrokenSchema


class InvalidCall(VerdictRule):
    """A call that breaks its tool's schema.

    Where the log has tool definitions, a missing required parameter, a wrong type or a wrong enum value is an error. A
    tool that was not offered is a warning, for a logged list can be partial. No remote reference is fetched.

    Bad:
        tool: set_speed {"properties": {"level": {"enum": ["low", "high"]}}}
        user: Turn the fan right up.
        call: set_speed {"level": "maximum"}

    Good:
        tool: set_speed {"properties": {"level": {"enum": ["low", "high"]}}}
        user: Turn the fan right up.
        call: set_speed {"level": "high"}
    """

    name = "invalid_call"
    severity = "error"

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(proof := verdict.proof, BrokenSchema)):
            return None
        tool = claim.body.call.name
        place = f" at {proof.parameter}" if proof.parameter else ""
        summary = (
            f"The call to {tool} breaks its schema{place}: {proof.remark}."
            if verdict.is_proved
            else f"{tool} {proof.remark}."
        )
        return self.refuted(turn, claim, verdict, summary, text=tool, tool=tool, field=proof.parameter or None)
