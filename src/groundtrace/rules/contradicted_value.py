"""The record's field says otherwise."""

from collections.abc import Iterator

from groundtrace.evidence import source_of
from groundtrace.findings import Finding, Span, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.rules.contradictions.extremes import contradicted_extremes
from groundtrace.rules.contradictions.figures import contradicted_figures
from groundtrace.rules.contradictions.flags import contradicted_flags
from groundtrace.rules.contradictions.schedules import contradicted_schedules
from groundtrace.rules.contradictions.states import contradicted_states
from groundtrace.rules.screening import is_covered

_KINDS = (contradicted_states, contradicted_flags, contradicted_schedules, contradicted_figures, contradicted_extremes)


class ContradictedValue(Rule):
    """The record's field says otherwise.

    It reads statuses and other short attributes, yes/no fields (their names read as words, with negation), nulls
    stated as facts, weekly schedules, figures given under a field's name, counts, and superlatives where the set
    compared is clear. Claims are held against the record's latest state; one in the past tense may use an earlier.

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

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        if not turn.evidence.has_data:
            return
        taken: list[Span] = []
        fields = set()
        for found in (one for kind in _KINDS for one in kind(turn.reply)):
            if found.field in fields or is_covered(found.span, taken):
                turn.explained.append(found.span)
                continue
            taken.append(found.span)
            fields.add(found.field)
            record = found.field.record
            key = record.name if any(one.keys for one in record.lineage()) else None
            source = source_of(found.field)
            finding = self.finding(
                turn, found.span, found.summary, source=source, field=found.field.name, key=key, expected=found.expected
            )
            yield turn.unless_blind(finding) if turn.evidence.may_hide_calls else finding
