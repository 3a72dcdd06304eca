"""Whether a value belongs to the record that it is given for, or only to its peers."""

from collections.abc import Sequence
from itertools import pairwise
from string import digits
from typing import Any

from msgspec.structs import replace

from groundtrace.binding.model import How, Mention, Misplaced, Reference
from groundtrace.binding.subjects import Subjects, of_its_brackets
from groundtrace.claims import Claim
from groundtrace.evidence import Field, Record
from groundtrace.evidence.index import Index
from groundtrace.text import Modality, Word
from groundtrace.text.tokens import flags_of
from groundtrace.values.identifiers import form_of
from groundtrace.values.value import Kind, Value

_DAYS = Word.WEEKDAY | Word.RELATIVE_DAY


def key_of(reference: Reference) -> str:
    value = reference.value
    return f"*{value.keys[0][4:]}" if value.kind is Kind.DATE else value.keys[0]


def is_related(mention: Mention, reference: Reference, index: Index) -> bool:
    """Whether the named record, a part of it or a parent of it holds the value."""
    if mention.keys is None:
        # Mostly it is the latest holder, and a common value has thousands of others.
        if mention.fields and any(key.keys[0] == key_of(reference) for key in index.keys_of(mention.fields[-1].record)):
            return True
        records = {field.record for field in mention.fields}
        mention.keys = {key.keys[0] for record in records for one in record.lineage() for key in index.keys_of(one)}
    if key_of(reference) in mention.keys:
        return True
    parents = {field.record for field in mention.fields if field.record.children}
    return bool(parents) and any(one in parents for record in reference.records for one in record.lineage())


def misplaced(claim: Claim[Any], mention: Mention, subjects: Subjects, index: Index) -> Misplaced | None:
    settled: set[str] = set()
    is_a_name = mention.value.kind is Kind.NAME
    for how, named in subjects.scopes(claim):
        references = [
            one
            for one in named
            if one.value.keys != mention.value.keys and not one.value.kind is mention.value.kind is Kind.DATE
        ]
        if is_a_name and how is not How.GUESS:
            # A name is misplaced only as a member of a list under some record's id.
            is_listed = claim.clause is not None and claim.clause.line.is_item
            references = [one for one in references if one.absent or (is_listed and one.value.kind is Kind.ID)]
        related = [one for one in references if is_related(mention, one, index)]
        if len(related) < len(references):
            if any(not field.record.is_data and index.document_of(field).role != "tool" for field in mention.fields):
                return None
            others = [one for one in references if one not in related]
            for absent in (one for one in others if one.absent and not settled):
                if not any(_is_built_alike(one.value, absent.value) for one in related):
                    return _from_lookalike(mention, absent, how, bool(related), index)
            found = [one for other in others if (one := _from_peer(mention, other, how, settled, index))]
            if chosen := found and _the_subject(claim, mention, found, related):
                return chosen
        settled.update(record.shape for one in references for record in one.records[:20])
    return None


def _the_subject(
    claim: Claim[Any], mention: Mention, found: list[Misplaced], related: list[Reference]
) -> Misplaced | None:
    """Where a sentence names several records of one kind, only its order can say which is meant."""
    first = found[0]
    # A record that is named only after the value does not take it from one named before.
    if first.subject.value.start > claim.start and any(one.value.start < claim.start for one in related):
        is_alike = any(_share_a_shape(one, first.subject) for one in related)
        # In "the lamp at $20 (item 4471)" the id says which lamp.
        is_narrowed = first.subject.value.start - claim.start < 30 and all(
            _lies_in(first.subject, one) for one in related
        )
        if (first.how is not How.GUESS and not is_alike and not is_narrowed) or (
            claim.clause and claim.clause.column >= 0
        ):
            return None
    peers = [one for one in related if _share_a_shape(one, first.subject) and not _is_narrowed_by(one, first.subject)]
    if not peers and all(_lies_in(one.subject, first.subject) or _lies_in(first.subject, one.subject) for one in found):
        return first
    paired = _paired(claim, [*peers, *(one.subject for one in found)], mention)
    return next((replace(one, how=How.POSITION) for one in found if one.subject is paired), None)


def _is_narrowed_by(name: Reference, key: Reference) -> bool:
    """In "Desk lamp (item 4471)" the id says which of the records with that name is meant."""
    if (
        name.value.kind is not Kind.NAME
        or key.value.kind is not Kind.ID
        or not 0 < key.value.start - name.value.end < 20
    ):
        return False
    return _lies_in(key, name)


def _lies_in(part: Reference, whole: Reference) -> bool:
    records = set(whole.records)
    return any(not records.isdisjoint(record.lineage()) for record in part.records)


def _share_a_shape(one: Reference, other: Reference) -> bool:
    return not {record.shape for record in one.records[:20]}.isdisjoint(record.shape for record in other.records[:20])


def _is_built_alike(one: Value, other: Value) -> bool:
    if one.kind is Kind.ID or other.kind is Kind.ID:
        # Serial numbers grow longer: TR-19 and TR-190.
        is_serial = one.text[-1].isdigit() and one.text.rstrip(digits) == other.text.rstrip(digits)
        return is_serial or form_of(one.text) == form_of(other.text)
    return one.kind is other.kind


def _from_lookalike(
    mention: Mention, subject: Reference, how: How, is_anchored: bool, index: Index
) -> Misplaced | None:
    absent = subject.absent
    assert absent
    theirs = {other.keys[0]: other for other, _ in absent.lookalikes}
    if not absent.was_asked or absent.is_disclosed or (mention.value.keys[:1] and mention.value.keys[0] in theirs):
        return None
    fields = [field for field in mention.fields if field.record.is_data]
    for field in reversed(fields):
        keys = (key for record in field.record.lineage() for key in record.keys)
        if owner := next((key for key in keys if key.keys[0] in theirs), None):
            return (
                None
                if how is How.GUESS and (absent.is_named or mention.records)
                else Misplaced(subject, field, owner, None, how)
            )
    if how is not How.KEY or is_anchored or subject.value.kind is not Kind.ID or not fields or not theirs:
        return None
    owners = [next((key for key in field.record.keys if _is_built_alike(key, subject.value)), None) for field in fields]
    return Misplaced(subject, fields[-1], owners[-1], None, how) if all(owners) else None


def _from_peer(mention: Mention, subject: Reference, how: How, settled: set[str], index: Index) -> Misplaced | None:
    """A peer of the subject must hold the value, where the subject has a field of its own."""
    by_shape = {record.shape: record for record in subject.records if record.shape not in settled}
    found, strangers = None, []
    for field in (one for one in mention.fields if one.record.is_data):
        if any(key_of(subject) in one.reading.keys for one in field.record.fields):
            return None
        peer = next((record for record in field.record.lineage() if record.shape in by_shape), None)
        owner = _rival_key(peer, by_shape[peer.shape], subject, index) if peer else None
        own = (
            peer
            and owner
            and _own_field(field, [one for one in subject.records if one.shape == peer.shape], mention.value)
        )
        if not own:
            strangers.append(field)
        # Two records' keys side by side are two subjects, unless one is the other's id or date.
        # Of the two, that is pointed at.
        elif (
            mention.records
            and peer is field.record
            and (not field.name or not _is_its_key(mention.value, subject.value))
        ):
            return None
        else:
            found = Misplaced(subject, field, owner, own, how)
    # Any other holder may be what is meant, unless it is the same field of the same peer, listed elsewhere.
    is_explained = found and all(
        one.name == found.used.name or _is_of(one.record, found.used.record) for one in strangers
    )
    return found if is_explained else None


def _is_of(record: Record, other: Record) -> bool:
    """Whether two records share a key, or one lies within the other."""
    keys = {key.keys[0] for key in other.keys}
    return other in record.lineage() or any(key.keys[0] in keys for key in record.keys)


def _is_its_key(value: Value, subject: Value) -> bool:
    if value.kind is Kind.DATE:
        return subject.kind in (Kind.ID, Kind.NAME)
    return value.kind in (Kind.ID, Kind.EMAIL, Kind.NUMBER) and subject.kind in (Kind.NAME, Kind.PATH)


def _rival_key(peer: Record, record: Record, subject: Reference, index: Index) -> Value | None:
    if index.documents[peer.content].tool != index.documents[record.content].tool and _names(peer) != _names(record):
        return None
    own = next((key for key in index.keys_of(record) if key.keys[0] == key_of(subject)), subject.value)
    return next((key for key in index.keys_of(peer) if _is_built_alike(key, own)), None)


def _names(record: Record) -> list[str]:
    return [field.name for field in record.fields[:4]]


def _own_field(used: Field, records: Sequence[Record], value: Value) -> Field | None:
    """The subject's field in the place of `used`, with a value of the same kind."""
    for record in reversed(records):
        for member in record.family():
            for field in member.fields if member.shape == used.record.shape else ():
                if field.name == used.name and field.group == used.group and _is_alike(field, used, value):
                    return field
    return None


def _is_alike(field: Field, used: Field, value: Value) -> bool:
    if used.reading.is_number or (used.reading.identities and used.name):
        return field.reading.is_number or bool(field.reading.identities)
    kinds = {
        one.kind for one in used.reading.values if one.keys == value.keys or one.numbers[:1] == value.numbers[:1] != ()
    }
    return any(one.kind in (kinds or {value.kind}) for one in field.reading.values)


def _paired(claim: Claim[Any], references: list[Reference], mention: Mention) -> Reference | None:
    """In "A costs 3 and B 4" each figure goes with the name before it; in "3 for A and 4 for B", with the one after."""
    assert claim.clause
    sentence = claim.clause.sentence
    named = [(one.value.start, one) for one in references if sentence.start <= one.value.start < sentence.end]
    taken = {start for start, _ in named}
    values = (token.value for token in sentence.tokens if token.value and token.start not in taken)
    alike = [(one.start, None) for one in values if one.kind is mention.value.kind and one.unit == mention.value.unit]
    sequence: list[tuple[int, Reference | None]] = sorted([*named, *alike], key=lambda pair: pair[0])
    is_name = [one is not None for _, one in sequence]
    if len(sequence) % 2 or any(a == b for a, b in pairwise(is_name)):
        return None
    at = next((at for at, (start, _) in enumerate(sequence) if start == claim.start), None)
    return None if at is None else sequence[at - 1 if is_name[0] else at + 1][1]


def is_given_as_its_own(claim: Claim[Any], subject: Reference, *, is_in_reply: bool) -> bool:
    """Whether the words tie a value to its subject, and do not deny it, propose it or contrast the two."""
    clause = claim.clause
    if not clause:
        return False
    # A proposal may choose its figures, but for those that it gives in brackets as a record's own.
    if is_in_reply and subject in of_its_brackets(claim, clause.sentence, [subject]):
        is_changed = not {"new", "to", "from", "was", "if", "after"}.isdisjoint(
            token.word for token in clause.line.tokens if subject.value.end <= token.start < claim.start
        )
        if not is_changed and not claim.modality & Modality.MADE_UP & ~Modality.ADVICE:
            return True
    if claim.modality & Modality.MADE_UP:
        return False
    # "Tuesday at 6" is about a day of its own.
    if subject.value.kind is Kind.DATE and subject.value.start < clause.sentence.start and clause.flags & _DAYS:
        return False
    first, last = sorted((subject.value.start, claim.start))
    if not is_in_reply or not clause.line.start <= subject.value.start < clause.line.end:
        # A line that opens with a label of its own, as "Current tablet:" does, may be about something else.
        if claim.attribute is None and clause.line.is_field:
            return False
        return not clause.own_modality and not claim.is_negated and not claim.is_contrasted
    between = [token for token in clause.line.tokens if first < token.start < last]
    is_denied = any(one.word == "not" and 0 < subject.value.start - one.end < 3 for one in clause.sentence.tokens)
    if is_denied or flags_of(between) & (Word.CONTRAST | Word.NEGATION | Word.CAN | Word.WILL):
        return False
    # In "one stays at 20, the lamp is replaced" the lamp begins a statement of its own.
    if subject.value.start > claim.start and any(token.word in (",", ";") for token in between):
        return False
    is_apposed = (
        any(token.word in ("(", ")", ":", "-", "–") for token in between[:2])
        and len(between) < 30
        and "to" not in [one.word for one in between[:2]]
    )
    return is_apposed or (not clause.own_modality and not claim.is_negated and not claim.is_contrasted)
