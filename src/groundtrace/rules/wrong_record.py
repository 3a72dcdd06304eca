"""A real value attached to another record."""

from collections.abc import Iterator

from groundtrace.claims import Mention, Reply, Stance
from groundtrace.claims.absent_keys import AbsentKey, is_disclosed
from groundtrace.claims.attribution import Misplaced, data_fields, is_telling, misplaced_values
from groundtrace.claims.scope import are_related, surroundings
from groundtrace.evidence import Field, Record, source_of
from groundtrace.evidence.store import form_of
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.rules.provenance import differing, edits, lookalike_details
from groundtrace.values import Kind


class WrongRecord(Rule):
    """A real value attached to another record.

    The finding names the record asked about and the record used, and shows the line that was copied. When the key
    asked about is absent and the value is a look-alike's, it gives the characters that differ. Offering the look-alike
    as such passes.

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

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        if not turn.evidence.has_data:
            return
        for key in turn.absent_keys:
            if key.was_asked and not is_disclosed(key, reply) and (copied := _copied(key, reply)):
                turn.explained += [value.span for value in key.mentions] + [one.value.span for one, _ in copied]
                yield turn.unless_blind(self._from_lookalike(turn, key, *copied[0]))
        yield from self._swapped(turn)

    def _from_lookalike(self, turn: Turn, key: AbsentKey, mention: Mention, field: Field) -> Finding:
        asked = key.value.text
        lineage = {own: written for record in field.record.lineage() for own, written in record.keys.items()}
        near = next(((other.text, distance) for other, distance in key.lookalikes if other.keys[0] in lineage), None)
        used = near[0] if near else field.record.name
        owner = f"the look-alike {used} ({edits(near[1])})" if near else used
        return self.finding(
            turn,
            mention.value.span,
            f"{asked} is not in the context. This value belongs to {owner}.",
            source=source_of(field, mention.value.text),
            key=asked,
            source_key=used,
            absent=True,
            field=field.name or None,
            differences=differing(asked, used) if near else None,
            **lookalike_details(key.lookalikes),
        )

    def _swapped(self, turn: Turn) -> Iterator[Finding]:
        found = list(misplaced_values(turn.reply))
        # Of a name and an id that do not go together, the id is the one to point at.
        found.sort(
            key=lambda one: (
                one.mention.value.kind in (Kind.NAME, Kind.PATH),
                not one.mention.records,
                -one.mention.value.start,
            )
        )
        paired: set[tuple[int, int]] = set()
        for one in found:
            if one.mention.value.span not in paired and one.subject.span not in paired:
                paired.add(one.mention.value.span)
                yield self._from_peer(turn, one)

    def _from_peer(self, turn: Turn, one: Misplaced) -> Finding:
        asked, value = one.subject.text, one.mention.value
        others = (
            written
            for record in one.used.record.lineage()
            for key, written in record.keys.items()
            if key not in value.keys
        )
        names = list(others)
        used = next(
            (name for name in names if form_of(name) == form_of(asked)), names[0] if names else one.used.record.name
        )
        near = turn.evidence.index.lookalikes(one.subject)
        distance = next((distance for other, distance in near if other.text == used), None)
        owner = f"the look-alike {used} ({edits(distance)})" if distance else used
        summary = f"This value belongs to {owner}, not to {asked}."
        has_one = one.own.name and asked.lstrip("#").lower() in (
            text.lstrip("#").lower() for text in one.own.record.keys.values()
        )
        if has_one:
            summary += f" Its {one.own.name} is {one.own.text[:80]}."
        return self.finding(
            turn,
            value.span,
            summary,
            source=source_of(one.used, value.text),
            key=asked,
            source_key=used,
            field=one.used.name or None,
            expected=one.own.text if has_one else None,
            differences=differing(asked, used) if distance else None,
            **lookalike_details(near),
        )


def _copied(key: AbsentKey, reply: Reply) -> list[tuple[Mention, Field]]:
    """The values that the reply gives for an absent key, each with the other record's field that it came from."""
    lookalikes = key.records(reply.evidence)
    their_keys = {other.keys[0] for other, _ in key.lookalikes}
    found = []
    for mention in sorted([*reply.mentions, *reply.names], key=lambda one: one.value.start)[:400]:
        fields = data_fields(mention)
        if not fields or not is_telling(mention) or their_keys.intersection(mention.value.keys):
            continue
        theirs = [field for field in fields if any(_belongs(field, record) for record in lookalikes)]
        if not theirs and not _is_peer_of(key, fields):
            continue
        was_said = any(field.record.document.role == "user" and not field.record.is_data for field in mention.fields)
        if not was_said and _is_said_of(key, mention, reply):
            found.append((mention, (theirs or fields)[-1]))
    return sorted(found, key=lambda pair: not any(_belongs(pair[1], record) for record in lookalikes))


def _belongs(field: Field, record: Record) -> bool:
    return record in field.record.lineage()


def _is_peer_of(key: AbsentKey, fields: list[Field]) -> bool:
    """Whether the value stands only in records whose own keys are built like the absent one."""
    form = form_of(key.value.text)
    return key.value.kind is Kind.ID and all(
        any(form_of(written) == form for written in field.record.keys.values()) for field in fields
    )


def _is_said_of(key: AbsentKey, mention: Mention, reply: Reply) -> bool:
    value = mention.value
    if reply.clause_of(value).stance & (Stance.DENIAL | Stance.CONDITION | Stance.QUOTING):
        return False
    for span in surroundings(reply, value.start):
        named = any(span[0] <= one.start < span[1] for one in key.mentions)
        rivals = [
            one
            for one in reply.anchors_in(*span)
            if one.value.kind is key.value.kind and form_of(one.value.text) == form_of(key.value.text)
        ]
        if rivals:
            return False
        if named:
            return True
    before = [
        one
        for one in reply.anchors_in(0, value.start)
        if any(are_related(field.record, record) for field in mention.fields for record in one.records)
    ]
    return not key.mentions and not before and not mention.records and bool(key.lookalikes)
