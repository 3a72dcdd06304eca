"""An assertion about a key that is absent while near-duplicates are present."""

from typing import Any

from groundtrace.claims import Claim
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.provenance import differing, edits, lookalike_details
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unsourced


class InterferenceRisk(VerdictRule):
    """An assertion about a key that is absent while near-duplicates are present.

    Models answer from the nearest look-alike when the record they need is missing. The user's question or a call's
    argument naming the key does not make it present. Distance is plain Levenshtein: keys under 4 characters have no
    look-alikes, those up to 6 allow 1 edit, longer ones 2, and those of 20 or more 3.

    Bad:
        user: Is ticket OPS-7731 closed?
        call: list_tickets {}
        result: [{"id": "OPS-7713", "owner": "network"}, {"id": "OPS-7781", "owner": "storage"}]
        assistant: Yes, OPS-7731 is closed.

    Good:
        user: Is ticket OPS-7731 closed?
        call: list_tickets {}
        result: [{"id": "OPS-7713", "owner": "network"}, {"id": "OPS-7781", "owner": "storage"}]
        assistant: OPS-7731 isn't in the list, so I can't tell.
    """

    name = "interference_risk"
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Unsourced) and (key := verdict.absent)):
            return None
        asked, count = key.value.text, len(key.lookalikes)
        closest, distance = key.lookalikes[0]
        fields = [field for field in turn.evidence.index.fields(closest.keys[0]) if field.record.is_data]
        others = f"{count} look-alikes are; the closest is" if count > 1 else "a look-alike is:"
        finding = self.finding(
            turn,
            claim.span,
            f"{asked} is not in the context, but {others} {closest.text} ({edits(distance)}).",
            source=turn.source_of(fields[-1], closest.text) if fields else None,
            key=asked,
            asked=key.was_asked,
            copied=False,
            source_key=closest.text,
            differences=differing(asked, closest.text),
            **lookalike_details(key.lookalikes),
        )
        return turn.unless_blind(finding, claim)
