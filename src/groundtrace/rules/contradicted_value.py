"""The record's field says otherwise."""

from typing import Any

from groundtrace.claims import Claim
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.values.words import name_words
from groundtrace.verify import Refuted, Unsourced
from groundtrace.verify.verdicts import OtherValue


class ContradictedValue(VerdictRule):
    """The record's field says otherwise.

    It reads a field stated by name or in a table's cell, one field's value under another's name, states, yes/no
    fields, nulls stated as facts, weekly schedules, cents given as dollars, counts, thresholds over a series, and
    superlatives where the set compared is clear. Claims are held against the record's latest state; one in the past
    tense may use an earlier.

    Bad:
        user: Can I bring my dog?
        call: get_hotel {"name": "Seaview"}
        result: {"name": "Seaview", "pets_allowed": false, "has_pool": true}
        assistant: Yes, pets are allowed at the Seaview.

    Good:
        user: Can I bring my dog?
        call: get_hotel {"name": "Seaview"}
        result: {"name": "Seaview", "pets_allowed": false, "has_pool": true}
        assistant: The Seaview has a pool, but pets are not allowed.
    """

    name = "contradicted_value"
    severity = "error"
    reads_english = True
    needs_text = True

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        if not (isinstance(verdict, Refuted) and isinstance(verdict.proof, OtherValue)):
            return None
        field, remark = verdict.proof.field, verdict.proof.remark
        key = next((key.text for record in field.record.lineage() for key in turn.evidence.index.keys_of(record)), None)
        name = " ".join(name_words(field.group + field.name)) or "value"
        says = remark or f"the {name}{f' of {key}' if key else ''} is {field.text[:80]}"
        return self.refuted(
            turn,
            claim,
            verdict,
            f"The record says otherwise: {says}.",
            source=turn.source_of(field),
            key=key,
            field=field.name or None,
            expected=None if remark else field.text[:200],
        )
