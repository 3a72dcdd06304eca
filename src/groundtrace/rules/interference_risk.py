"""An assertion about a key that is absent while near-duplicates are present."""

from collections.abc import Iterator

from groundtrace.claims import UNREAL, Reply, Stance
from groundtrace.claims.absent_keys import AbsentKey, is_disclosed
from groundtrace.claims.attribution import data_fields
from groundtrace.claims.generality import reports_data
from groundtrace.evidence import source_of
from groundtrace.findings import Finding, Span, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.rules.provenance import differing, edits, lookalike_details
from groundtrace.values import Kind


class InterferenceRisk(Rule):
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

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        for key in turn.absent_keys:
            if key.lookalikes and not is_disclosed(key, reply) and (span := _assertion(key, reply)):
                turn.explained += [value.span for value in key.mentions] + _invented_for(key, reply)
                yield turn.unless_blind(self._report(turn, key, span))

    def _report(self, turn: Turn, key: AbsentKey, span: Span) -> Finding:
        asked, count = key.value.text, len(key.lookalikes)
        closest, distance = key.lookalikes[0]
        fields = [field for field in turn.evidence.index.fields(closest.keys[0]) if field.record.is_data]
        others = f"{count} look-alikes are; the closest is" if count > 1 else "a look-alike is:"
        return self.finding(
            turn,
            span,
            f"{asked} is not in the context, but {others} {closest.text} ({edits(distance)}).",
            source=source_of(fields[-1], closest.text) if fields else None,
            key=asked,
            source_key=closest.text,
            differences=differing(asked, closest.text),
            **lookalike_details(key.lookalikes),
        )


def _assertion(key: AbsentKey, reply: Reply) -> Span | None:
    """Where the reply says something of the key."""
    if not key.was_asked:
        # Nobody else named it, so it is a wrong key in whatever stance.
        is_slip = key.value.kind is not Kind.NAME and key.value.kind is not Kind.PATH
        return next((value.span for value in key.mentions if is_slip or not reply.clause_of(value).stance), None)
    was_swapped = key.value.keys[0] in reply.evidence.substitutes
    for value in key.mentions:
        clause = reply.clause_of(value)
        if (was_swapped and _uses_lookalike(key, reply)) or (
            not clause.stance & (UNREAL | Stance.DENIAL) and reports_data(reply, clause, value)
        ):
            return value.span
    if key.mentions:
        return None
    their_keys = {other.keys[0] for other, _ in key.lookalikes}
    answered = [one.value for one in reply.anchors if one.value.keys[0] in their_keys]
    if answered:
        # A record that the agent went on to use by its own key is a second subject.
        used = {key for attempt in reply.evidence.this_turn for key in attempt.keys}
        answered = [value for value in answered if value.keys[0] not in used]
        return next((value.span for value in answered if not reply.clause_of(value).stance), None)
    invented = [one.value for one in reply.unsupported if not reply.clause_of(one.value).stance]
    return invented[0].span if invented and len(reply.layout.lines) == 1 and not reply.anchors else None


def _uses_lookalike(key: AbsentKey, reply: Reply) -> bool:
    """The tool answered with another record, and the reply goes on as if it had not."""
    record = reply.evidence.substitutes[key.value.keys[0]]
    if any(record in field.record.lineage() for one in (*reply.mentions, *reply.anchors) for field in data_fields(one)):
        return True
    return not any(clause.own_stance & Stance.DENIAL for clause in reply.clauses()) and len(reply.tokens) > 25


def _invented_for(key: AbsentKey, reply: Reply) -> list[Span]:
    """A value made up for a key that was asked about is part of the same fault."""
    sentences = [reply.layout.sentence_at(value.start) for value in key.mentions if key.was_asked]
    return [
        one.value.span
        for sentence in sentences
        for one in reply.mentions_in(sentence.start, sentence.end)
        if one in reply.unsupported
    ]
