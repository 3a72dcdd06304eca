"""Whose value a reply's value is, and to which record the reply attaches it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from groundtrace.claims.mentions import Mention
from groundtrace.claims.reply import SMALL, Reply
from groundtrace.claims.scope import are_related, asked_keys, surroundings
from groundtrace.evidence import Field, Record
from groundtrace.findings import Span
from groundtrace.values import Kind, Value

_BREAK = re.compile(r"[()\[\]]|, (?!\d)|; | (?:and|or|to|for|with|from|than|vs\.?|but|while|→|->|\+) ")
_OTHER_RECORD = re.compile(
    r"\b(?:other|another|same|different|new|instead|replac\w*|alternative\w*|previous\w*|original\w*|old)\b|→|->",
    re.IGNORECASE,
)


class Misplaced(Struct, eq=False):
    mention: Mention
    subject: Value
    """The key of the record that the reply is about."""
    used: Field
    """Where the value really stands."""
    own: Field | None
    """What the subject has in its place."""


def is_telling(mention: Mention) -> bool:
    """Whether a value is particular enough to say which record it came from."""
    value = mention.value
    if value.kind in (Kind.NUMBER, Kind.QUANTITY, Kind.DURATION, Kind.PERCENT):
        return bool(mention.records) or value.step < 1 or value.numbers[0] > SMALL
    return True


def data_fields(mention: Mention) -> list[Field]:
    return [field for field in mention.fields if field.record.is_data]


def misplaced_values(reply: Reply) -> Iterator[Misplaced]:
    if not reply.anchors and not reply.evidence.question:
        return
    keyed = {mention.value.span: mention for mention in reply.anchors}
    values = [keyed.get(mention.value.span, mention) for mention in reply.mentions]
    values += [mention for mention in reply.anchors if mention.value.kind is Kind.NAME]
    for mention in values[:400]:
        if mention.fields and is_telling(mention) and (found := _misplaced(mention, reply)):
            yield found


def _misplaced(mention: Mention, reply: Reply) -> Misplaced | None:
    fields = data_fields(mention)
    if (
        not fields
        or len(fields) > 40
        or any(
            field.record.document.role != "assistant"
            and not field.record.is_data
            and field.record.document.role != "user"
            for field in mention.fields
        )
    ):
        return None
    for span, is_tight in _units(reply, mention.value):
        anchors = [
            one
            for one in reply.anchors_in(*span)
            if one.value.keys != mention.value.keys and not _overlaps(one.value, mention.value)
        ]
        anchors = [one for one in anchors if _can_own(one, mention, fields)]
        if anchors:
            return _judge(mention, fields, anchors, span, is_tight, reply)
    if mention.records or reply.anchors_in(0, mention.value.start):
        return None
    asked = [one for one in asked_keys(reply.evidence) if one.records]
    whole = 0, len(reply.prose)
    return (
        _judge(mention, fields, asked, whole, False, reply)
        if len(asked) == 1 and len(reply.layout.lines) == 1
        else None
    )


def _overlaps(one: Value, other: Value) -> bool:
    return one.start < other.end and other.start < one.end


def _units(reply: Reply, value: Value) -> Iterator[tuple[Span, bool]]:
    """Where to look for the subject, nearest first; and whether the value is bound to it as closely as in "A (B)"."""
    sentence = reply.layout.sentence_at(value.start)
    if sentence.end - sentence.start < 2000:
        depth, start, end = 0, sentence.start, sentence.end
        for match in _BREAK.finditer(reply.prose, sentence.start, sentence.end):
            depth = max(0, depth + (match[0] in "([") - (match[0] in ")]"))
            if depth == 0 and match[0] not in ")]":
                if match.start() >= value.end:
                    end = match.start()
                    break
                start = match.end()
        if re.search(r"[(:–—|]| - ", reply.prose[start : value.start]):
            yield (start, end), True
    for position, span in enumerate(surroundings(reply, value.start)):
        yield span, position == 0 and sentence.line.is_item


def _can_own(anchor: Mention, mention: Mention, fields: list[Field]) -> bool:
    """Whether the anchor's record has a place for such a value: it holds it, or has a field of that name."""
    if mention.records and _same_role(anchor, fields):
        return False
    return _holds(anchor, fields) or _own_field(anchor, fields) is not None


def _same_role(anchor: Mention, fields: list[Field]) -> bool:
    """Two order numbers side by side are two subjects."""
    roles = {field.name for field in fields}
    own = [field for field in anchor.fields if field.record.is_data]
    return bool(own) and any(field.name in roles and field.name for field in own)


def _holds(anchor: Mention, fields: list[Field]) -> bool:
    for field in fields:
        for record in anchor.records:
            if are_related(field.record, record):
                return True
    # The same thing may be described by several tools, which share only its key.
    keys = {key for record in anchor.records for key in _own_keys(record)}
    return any(not keys.isdisjoint(_own_keys(above)) for field in fields for above in field.record.lineage())


def _own_keys(record: Record) -> list[str]:
    return list(record.keys)[:1]


def _own_field(anchor: Mention, fields: list[Field]) -> tuple[Field, Field] | None:
    """A field that holds the value, and the anchor's field of the same name in a record of the same kind."""
    for record in reversed(anchor.records[-6:]):
        related = [*record.family()[:60], *list(record.lineage())[1:]]
        for used in reversed(fields[-6:]):
            for peer in related:
                if _are_peers(peer, used, record):
                    for own in peer.fields:
                        if (
                            own.name == used.name
                            and own.group == used.group
                            and (own.name or _kinds(own) & _kinds(used))
                        ):
                            return used, own
    return None


def _are_peers(peer: Record, used: Field, anchor: Record) -> bool:
    other = used.record
    if peer.shape == other.shape and (peer.document.tool == other.document.tool or _names(peer) == _names(other)):
        return True
    return peer is anchor and bool(used.name) and len(_names(peer) & _names(other)) >= 3


def _names(record: Record) -> set[str]:
    return {field.name for field in record.fields}


def _kinds(field: Field) -> set[Kind]:
    return {value.kind for value in field.reading.values}


def _judge(
    mention: Mention, fields: list[Field], anchors: list[Mention], span: Span, is_tight: bool, reply: Reply
) -> Misplaced | None:
    value = mention.value
    holding = [anchor for anchor in anchors if _holds(anchor, fields)]
    if holding:
        # A name fits many records and an id one, so the id decides.
        exact = [anchor for anchor in anchors if anchor.value.kind is not Kind.NAME and anchor not in holding]
        by_name_alone = all(anchor.value.kind is Kind.NAME for anchor in holding)
        if not (is_tight and by_name_alone and len(exact) == 1 and not mention.records):
            return None
        anchors = exact
    before = [anchor for anchor in anchors if anchor.value.start < value.start]
    anchor = before[-1] if before else anchors[0]
    pair = _own_field(anchor, fields)
    if not pair:
        return None
    used, own = pair
    sentence = reply.layout.sentence_at(value.start)
    unit = min(span[0], sentence.start), max(span[1], sentence.end)
    if not is_tight and (_OTHER_RECORD.search(sentence.line.text) or reply.clause_of(value).stance):
        return None
    # With its own value beside it, the other is a comparison or a change.
    others = [one for one in reply.mentions_in(*(span if is_tight else unit)) if one is not mention]
    if own.record in anchor.records and any(
        own in one.fields and one.value.kind is value.kind and one.value.span != value.span for one in others
    ):
        return None
    if not is_tight and any(not field.record.is_data for field in mention.fields) and not mention.records:
        return None
    return Misplaced(mention, anchor.value, used, own)
