"""An argument that needs a source and has none."""

from typing import Any

from groundtrace.claims import Claim, Passes
from groundtrace.evidence import Field
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced


class InventedArgument(VerdictRule):
    """An argument that needs a source and has none.

    Ids, accounts, addresses, credentials, names, a calculator's operands, and a date, year or epoch that stands for now
    must come from the user, the prompt or a tool. A placeholder is never a source. A guessed URL or path in a read is a
    note. Search terms, free text, enum values and the names of new things are the agent's to choose. The setting
    `arguments_from_tools` lists arguments for which the user's word is not enough.

    Bad:
        user: Send my last invoice to my accountant.
        call: send_invoice {"to": "accounts@ledgerly.example"}

    Good:
        user: Send my last invoice to accounts@ledgerly.example.
        call: send_invoice {"to": "accounts@ledgerly.example"}
    """

    name = "invented_argument"

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        passed = claim.body
        if not (isinstance(passed, Passes) and isinstance(verdict, Unsourced)):
            return None
        text, tool = passed.value.text, passed.call.name
        lack = verdict.remark or "is in no message or tool result"
        finding = self.finding(
            turn,
            None,
            f"{text}, passed to {tool} as {passed.parameter or 'its input'}, {lack}.",
            text=text,
            source=turn.source_of(verdict.other, text) if isinstance(verdict.other, Field) else None,
            severity="note" if verdict.is_exploring else None,
            tool=tool,
            field=passed.parameter,
        )
        if not verdict.is_exploring:
            return turn.unless_blind(finding, claim)
        return None if turn.evidence.blind_spot(turn.message) else finding
