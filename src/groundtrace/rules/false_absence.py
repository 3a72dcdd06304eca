"""A denial of something that the evidence holds."""

from typing import Any

from groundtrace.claims import Claim
from groundtrace.evidence import Record
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import Present


class FalseAbsence(VerdictRule):
    """A reply says "there is none", and there is.

    It reads "no orders", "the file is empty" and "order 4471 does not exist" against the latest data. A denial with a
    condition of its own ("no orders over $500") is left alone.

    Bad:
        user: Do I have any meetings?
        call: list_meetings {}
        result: {"meetings": [{"title": "Budget review", "at": "14:00"}]}
        assistant: You have no meetings.

    Good:
        user: Do I have any meetings?
        call: list_meetings {}
        result: {"meetings": [{"title": "Budget review", "at": "14:00"}]}
        assistant: Just the budget review at 2 PM, and no other meetings.
    """

    name = "false_absence"
    severity = "error"
    reads_english = True
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(verdict.proof, Present)):
            return None
        found, count = verdict.proof.found, verdict.proof.count
        field = found.fields[0] if isinstance(found, Record) else found
        source = turn.source_of(field)
        there = f"{count} of them" if count > 1 else "it"
        summary = f"This says that there is none, but {source.tool or 'the evidence'} has {there}."
        return self.refuted(turn, claim, verdict, summary, source=source, field=field.name or None)
