"""The fields that a claim about a named property may be held against."""

from collections.abc import Callable, Iterable, Iterator

from groundtrace.claims.mentions import Mention
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import asked_keys, just_fetched, surroundings
from groundtrace.evidence import Evidence, Field, Outcome, Record
from groundtrace.evidence.index import RECENT
from groundtrace.values import Kind

_RECORDS = 40


def fields_in_scope(
    reply: Reply, position: int, names: Iterable[str], keep: Callable[[Field], bool] = bool
) -> tuple[list[Field], bool]:
    """The subject's fields of these names, and whether the reply names that subject.

    Where the subject is unclear these are the fields of every record, any of which may support the claim.
    """
    names = set(names)
    for records, is_named in _subjects(reply, position):
        fields = [
            field
            for record in _around(records)
            for field in record.fields
            if field.name in names and record.is_data and keep(field)
        ]
        if fields:
            return fields, is_named
    by_name = reply.evidence.index.by_name
    return [field for name in sorted(names) for field in by_name.get(name, [])[-RECENT:] if keep(field)], False


def _subjects(reply: Reply, position: int) -> Iterator[tuple[list[Record], bool]]:
    for span in surroundings(reply, position):
        anchors = reply.anchors_in(*span)
        # A name fits many records and an id one, so the id decides.
        exact = [anchor for anchor in anchors if anchor.value.kind is not Kind.NAME]
        for chosen in (exact, anchors) if exact and len(exact) < len(anchors) else (anchors,) if anchors else ():
            yield [record for anchor in chosen for record in own_records(anchor)], True
    if reply.anchors:
        yield [record for anchor in reply.anchors[:100] for record in anchor.records], False
    asked = [record for mention in asked_keys(reply.evidence) for record in mention.records]
    if asked or any(attempt.result for attempt in reply.evidence.this_turn):
        yield asked or just_fetched(reply.evidence), False


def own_records(anchor: Mention) -> list[Record]:
    """A record that only lists a key among others, as `member_ids` does, is not that key's record."""
    listing = {field.record for field in anchor.fields if field.name.lower().endswith(("ids", "numbers", "codes"))}
    return [record for record in anchor.records if record not in listing] or anchor.records


def _around(records: list[Record]) -> list[Record]:
    related = (one for record in records[-_RECORDS:] for one in (*record.lineage(), *record.family()))
    return list(dict.fromkeys(related))


def latest(fields: list[Field]) -> list[Field]:
    """Without the values that a later result superseded."""
    newest: dict[object, int] = {}
    for field in fields:
        newest[_slot(field)] = max(newest.get(_slot(field), -1), _time(field))
    return [field for field in fields if _time(field) == newest[_slot(field)]]


def _slot(field: Field) -> object:
    record, call = field.record, field.record.document.call
    owner = tuple(next(iter(one.keys)) for one in record.lineage() if one.keys)
    return (
        field.name,
        field.group,
        owner or (record.document.tool, str(call.arguments) if call else id(record), record.path),
    )


def _time(field: Field) -> int:
    return field.record.document.message or 0


def may_be_outdated(field: Field, evidence: Evidence) -> bool:
    """Whether a later call may have changed the record without returning it."""
    keys = {key for record in field.record.lineage() for key in record.keys}
    for attempt in reversed(evidence.writes[-RECENT:]):
        if attempt.message < _time(field):
            break
        changes = attempt.outcome is not Outcome.FAILED and (attempt.is_write or attempt.is_general)
        if changes and (not keys or not attempt.identities or not keys.isdisjoint(attempt.keys)):
            return True
    return False
