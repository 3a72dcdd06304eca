"""A real value attached to another record."""

from typing import Any

from groundtrace.binding import How, Misplaced
from groundtrace.claims import Claim
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.provenance import differing, edits, lookalike_details
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced


class WrongRecord(VerdictRule):
    """A real value attached to another record.

    The finding names the record asked about and the record used, and shows the line that was copied. It is an error
    when the reply gives both the record's key and the field's label, or when the key is absent and the value is a
    look-alike's. Offering the look-alike as such passes.

    Bad:
        user: When is invoice INV-40417 due?
        call: list_invoices {}
        result: [{"id": "INV-40471", "due": "2027-02-01"}, {"id": "INV-52230", "due": "2027-03-15"}]
        assistant: INV-40417 is due on 1 February 2027.

    Good:
        user: When is invoice INV-40417 due?
        call: list_invoices {}
        result: [{"id": "INV-40471", "due": "2027-02-01"}, {"id": "INV-52230", "due": "2027-03-15"}]
        assistant: There is no INV-40417. Did you mean INV-40471, due on 1 February 2027?
    """

    name = "wrong_record"
    severity = "error"
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(found := verdict.proof, Misplaced)):
            return None
        index, absent = turn.evidence.index, found.subject.absent
        asked, used = found.subject.value.text, found.owner.text if found.owner else index.name_of(found.used.record)
        near = absent.lookalikes if absent else index.lookalikes(found.subject.value)
        distance = next((distance for other, distance in near if other.text == used), None)
        owner = f"the look-alike {used} ({edits(distance)})" if distance else used
        own = found.own if found.own and found.own.name and len(found.own.text) <= 80 else None
        if absent:
            summary = f"{asked} is not in the context. This value belongs to {owner}."
        else:
            summary = f"This value belongs to {owner}, not to {asked}." + (
                f" Its {own.name} is {own.text}." if own else ""
            )
        finding = self.refuted(
            turn,
            claim,
            verdict,
            summary,
            source=turn.source_of(found.used, turn.message.text[slice(*claim.span or (0, 0))]),
            key=asked,
            asked=bool(absent) or found.how is How.GUESS,
            copied=True,
            source_key=used,
            absent=True if absent else None,
            field=found.used.name or None,
            expected=own.text if own else None,
            differences=differing(asked, used) if distance else None,
            **lookalike_details(near),
        )
        return turn.unless_blind(finding, claim) if absent else finding
