"""Tool output that no execution produced."""

from collections.abc import Iterator
from typing import Any

from groundtrace.claims import Claim
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.tools.transcripts import Fabrication, examine_result
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import NeverReturned


class FabricatedResult(VerdictRule):
    """Tool output that no execution produced.

    The model wrote a result itself: a call and then a block of output in any notation, tool tags, or a pasted "the tool
    returned". Or a result answers no call. A real result restated in the text is fine, and so are code samples.

    Bad:
        user: How much stock is left of SKU-2210?
        assistant: <tool_response>{"sku": "SKU-2210", "in_stock": 48}</tool_response> There are 48 left.

    Good:
        user: How much stock is left of SKU-2210?
        call: get_stock {"sku": "SKU-2210"}
        result: {"sku": "SKU-2210", "in_stock": 48}
        assistant: There are 48 left.
    """

    name = "fabricated_result"
    severity = "error"
    roles = ("assistant", "tool")

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        return self._check_result(turn) if turn.message.role == "tool" else super().check(turn)

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(verdict.proof, NeverReturned)):
            return None
        tool = claim.body.tool
        summary = f"The model wrote this result{f' of {tool}' if tool else ''} itself: no tool returned it."
        return turn.unless_blind(self.refuted(turn, claim, verdict, summary, tool=tool), claim)

    def _check_result(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        message, evidence = turn.message, turn.evidence
        memory = turn.memory.setdefault(self.name, {})
        found = examine_result(message, turn.call, turn.history, turn.settings, turn.executions, memory)
        if isinstance(found, Fabrication):
            yield self.finding(turn, None, found.summary, text=found.text, **found.details)
        elif found:
            yield found
        if found or turn.call is not None or evidence.may_hide_calls:
            return
        # A long-running tool may answer one call several times.
        for call in (attempt.call for attempt in reversed(evidence.attempts)):
            if call.id == message.call_id if message.call_id else message.tool in (None, call.name):
                return
        summary = "This result answers no call in the conversation."
        yield self.finding(turn, None, summary, text=message.text[:200], tool=message.tool)
