"""Whose value a reply's value is, and to which record the reply attaches it."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from groundtrace.claims.derivation import Search
from groundtrace.claims.mentions import Mention
from groundtrace.claims.reply import SMALL, Reply
from groundtrace.claims.scope import are_related, asked_keys, surroundings
from groundtrace.evidence import Field, Record
from groundtrace.findings import Span, overlap
from groundtrace.values import Kind, Value
from groundtrace.values.words import name_stems, words

_BREAK = re.compile(r"[()\[\]]|, (?!\d)|; | (?:and|or|to|for|with|from|than|vs\.?|but|while|→|->|\+) ")
_OTHER_RECORD = re.compile(
    r"\b(?:other|another|same|different|new|instead|replac\w*|alternative\w*|previous\w*|original\w*|old)\b|→|->",
    re.IGNORECASE,
)
_BINDS = re.compile(r"[(:–—|]| - ")
_PLACED = re.compile(r" +(?:is|are|was) +(?:\w+ +)?(?:at|in|by) +(?:the +)?")
_CHANGE_TO = re.compile(r"\b(?:chang|updat|modif|switch|mov|set|correct)\w*\b.{0,160}\bto\b", re.IGNORECASE | re.DOTALL)


class Misplaced(Struct, eq=False):
    mention: Mention
    subject: Value
    """The key of the record that the reply is about."""
    used: Field
    """Where the value really stands."""
    own: Field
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
    if not reply.anchors and (not reply.mentions or "\n" in reply.prose.strip()):
        return
    keyed = {mention.value.span: mention for mention in reply.anchors}
    values = [keyed.get(mention.value.span, mention) for mention in reply.mentions]
    values += [
        one for one in reply.anchors if one.value.kind is Kind.NAME and all(field.name for field in data_fields(one))
    ]
    found = [
        one
        for mention in values[:400]
        if mention.fields and is_telling(mention) and (one := _misplaced(mention, reply))
    ]
    # Several values in the place of one are a list of alternatives to the subject.
    places = Counter((one.subject.span, one.own) for one in found)
    yield from (one for one in found if places[one.subject.span, one.own] == 1)


def _misplaced(mention: Mention, reply: Reply) -> Misplaced | None:
    value, fields = mention.value, data_fields(mention)
    if mention.records and value.kind is Kind.NUMBER:
        # A number that is called an id is not borne out by the same number in some text.
        fields = [field for field in fields if field.reading.identities]
    if not fields or len(fields) > 40 or not _may_be_misplaced(mention, fields, reply):
        return None
    for span, is_tight in _units(reply, value):
        anchors = [
            one
            for one in reply.anchors_in(*span)
            if one.value.keys != value.keys and not overlap(one.value.span, value.span)
        ]
        # Most values stand beside their own record's id.
        if any(field.record in one.records for one in anchors if one.value.kind is Kind.ID for field in fields):
            return None
        anchors = [
            one
            for one in anchors
            if _can_own(one, mention, fields) and (_holds(one, fields) or not _is_an_attribute(one, mention, reply))
        ]
        if anchors:
            return _judge(mention, fields, anchors, span, is_tight, reply)
    if mention.records or len(reply.layout.lines) > 1 or reply.anchors_in(0, value.start):
        return None
    asked = [one for one in asked_keys(reply.evidence) if one.records]
    return _judge(mention, fields, asked, (0, len(reply.prose)), False, reply) if len(asked) == 1 else None


def _may_be_misplaced(mention: Mention, fields: list[Field], reply: Reply) -> bool:
    """Not if only one record has such a field, a number merely equals an id, or a prompt gives the value to all."""
    by_name = reply.evidence.index.by_name
    if all(len(by_name[field.name]) < 2 for field in fields):
        return False
    if (
        mention.value.numbers
        and not mention.records
        and any(field.name and field.reading.identities for field in fields)
    ):
        return False
    return len(fields) == len(mention.fields) or all(
        field.record.is_data or field.record.document.role in ("assistant", "user") for field in mention.fields
    )


def _units(reply: Reply, value: Value) -> Iterator[tuple[Span, bool]]:
    """Where to look for the subject, nearest first; and whether the value is bound to it as closely as in "A (B)"."""
    sentence = reply.layout.sentence_at(value.start)
    if _BINDS.search(reply.prose, sentence.start, value.start):
        depth, start, end = 0, sentence.start, sentence.end
        for match in _BREAK.finditer(reply.prose, sentence.start, sentence.end):
            depth = max(0, depth + (match[0] in "([") - (match[0] in ")]"))
            if depth == 0 and match[0] not in ")]":
                if match.start() >= value.end:
                    end = match.start()
                    break
                start = match.end()
        if _BINDS.search(reply.prose, start, value.start):
            yield (start, end), True
    for position, span in enumerate(surroundings(reply, value.start)):
        yield span, position == 0 and sentence.line.is_item


def _can_own(anchor: Mention, mention: Mention, fields: list[Field]) -> bool:
    """Whether the anchor's record has a place for such a value: it holds it, or has a field of that name."""
    if mention.records and _same_role(anchor, mention, fields):
        return False
    return _holds(anchor, fields) or _own_field(anchor, fields) is not None


def _is_an_attribute(anchor: Mention, mention: Mention, reply: Reply) -> bool:
    """In "Namespace: web", web is no subject, even if some record goes by that name. Nor is another line's label."""
    line, own = reply.layout.line_at(anchor.value.start), reply.layout.line_at(mention.value.start)
    if line is not own and line.block is own.block and anchor.value.start < line.value_start:
        return True
    # A name in a long sentence above is mentioned, and heads nothing.
    if line is not own and line.block is not own.block and anchor.value.kind is Kind.NAME and line.text.count(" ") > 14:
        return True
    label = name_stems(line.label_at(anchor.value.start))
    return bool(label) and any(name_stems(one.name) == label and not one.reading.identities for one in anchor.fields)


def _same_role(anchor: Mention, mention: Mention, fields: list[Field]) -> bool:
    """Two order numbers side by side are two subjects, and so are two names."""
    roles = {field.name for field in fields}
    is_alike = anchor.value.kind is mention.value.kind
    if (
        is_alike
        and anchor.value.kind is Kind.NAME
        and not all(field.name for field in (*fields, *anchor.fields) if field.record.is_data)
    ):
        return True
    return any(field.name in roles and (field.name or is_alike) for field in anchor.fields if field.record.is_data)


def _holds(anchor: Mention, fields: list[Field]) -> bool:
    if any(are_related(field.record, record) for field in fields for record in anchor.records):
        return True
    if anchor.value.kind is Kind.NAME and any(_speaks_of(field.record, anchor.value) for field in fields[-6:]):
        return True
    # The same thing may be described by several tools, which share only one of its keys.
    keys = {key for record in anchor.records for key in _own_keys(record)}
    roles = {field.name for field in anchor.fields if field.name and field.record.is_data}
    others = (field for field in fields if anchor.value.kind is Kind.NAME or roles.isdisjoint(_names(field.record)))
    return any(not keys.isdisjoint(_own_keys(above)) for field in others for above in field.record.lineage())


def _speaks_of(record: Record, name: Value) -> bool:
    """ "Lunch" may be one event's whole title, and a fair name for "Lunch with Sam" too."""
    text = " ".join(field.text[:300] for field in record.fields[:40])
    return set(words(name.text)) <= set(words(text))


def _own_keys(record: Record) -> list[str]:
    return list(record.keys)[:1]


def _own_field(anchor: Mention, fields: list[Field]) -> tuple[Field, Field] | None:
    """A field that holds the value, and the anchor's field of the same name in a record of the same kind."""
    for record in reversed(anchor.records[-6:]):
        above = record.lineage()[1:] if anchor.value.kind is not Kind.NAME else []
        related = [*record.family()[:60], *above]
        for used in reversed(fields[-6:]):
            for peer in related:
                if _are_peers(peer, used, record):
                    for own in peer.fields:
                        if (own.name, own.group) == (used.name, used.group) and (own.name or _are_rows(own, used)):
                            return used, own
    return None


def _are_peers(peer: Record, used: Field, anchor: Record) -> bool:
    other = used.record
    if peer.shape == other.shape and (peer.document.tool == other.document.tool or _names(peer) == _names(other)):
        return True
    return peer is anchor and bool(used.name) and len(_names(peer) & _names(other)) >= 3


def _names(record: Record) -> set[str]:
    return {field.name for field in record.fields}


def _are_rows(one: Field, other: Field) -> bool:
    """Plain lines are records of one kind only if they are built alike. Those of running text are not."""
    if not one.reading.values or not other.reading.values:
        return False
    return _skeleton(one) == _skeleton(other) and (len(one.reading.values) > 1 or bool(_skeleton(one)[0]))


def _skeleton(field: Field) -> tuple[str, Kind]:
    """What leads up to a line's first value, and that value's kind."""
    first = min(field.reading.values, key=lambda value: value.start)
    return " ".join(words(field.text[: first.start])), first.kind


def _judge(
    mention: Mention, fields: list[Field], anchors: list[Mention], span: Span, is_tight: bool, reply: Reply
) -> Misplaced | None:
    value = mention.value
    anchor = _subject(mention, fields, anchors, is_tight)
    pair = _own_field(anchor, fields) if anchor else None
    if not anchor or not pair:
        return None
    used, own = pair
    is_version = anchor.value.kind is Kind.ID and "." in anchor.value.text
    is_ownerless = not used.name and set(used.record.keys) <= set(value.keys) and not used.record.parent
    if (
        is_version
        or is_ownerless
        or _is_a_new_value(mention, anchor.value, reply)
        or _may_be_derived(mention, own, reply)
    ):
        return None
    if value.kind is Kind.NAME and not _is_named_as_part(value, anchor, own, reply):
        return None
    sentence = reply.layout.sentence_at(value.start)
    clause = reply.clause_of(value)
    if not is_tight and (
        _OTHER_RECORD.search(sentence.line.text) or (clause.own_stance if mention.records else clause.stance)
    ):
        return None
    # In "$40 to your card 4471" the card receives the amount, and does not own it.
    if (
        re.search(
            r"\b(?:to|from|on|via|using|with|than|and|vs|against|while)\b", reply.prose[value.end : anchor.value.start]
        )
        and not mention.records
    ):
        return None
    # With its own value beside it, the other is a comparison or a change.
    unit = span if is_tight and "→" not in sentence.text else (min(span[0], sentence.start), max(span[1], sentence.end))
    beside = [one for one in reply.mentions_in(*unit) if one.value.kind is value.kind and one.value.span != value.span]
    if own.record in anchor.records and any(own in one.fields for one in beside):
        return None
    was_said = any(not field.record.is_data for field in mention.fields)
    if was_said and not mention.records and not (is_tight and value.kind is Kind.AMOUNT):
        return None
    return Misplaced(mention, anchor.value, used, own)


def _subject(mention: Mention, fields: list[Field], anchors: list[Mention], is_tight: bool) -> Mention | None:
    """The anchor that should hold the value and does not."""
    holding = [anchor for anchor in anchors if _holds(anchor, fields)]
    if holding:
        # A parent holds the values of all its children, so the child that is named beside the value decides.
        if not is_tight or any(
            field.record in anchor.records and anchor.value.kind is not Kind.NAME
            for anchor in holding
            for field in fields
        ):
            return None
        direct = [
            one
            for one in anchors
            if one not in holding and (pair := _own_field(one, fields)) and pair[1].record in one.records
        ]
        names_hold = any(anchor.value.kind is Kind.NAME for anchor in holding)
        anchors = [
            one
            for one in direct
            if one.value.start < mention.value.start and not (names_hold and one.value.kind is Kind.NAME)
        ]
        if mention.records and names_hold:
            return None
    before = [anchor for anchor in anchors if anchor.value.start < mention.value.start]
    return before[-1] if before else anchors[0] if anchors else None


def _may_be_derived(mention: Mention, own: Field, reply: Reply) -> bool:
    """Three nights at $80 cost $240, which may also be another hotel's price."""
    value = mention.value
    if not value.numbers or value.kind is Kind.ID or mention.records:
        return False
    search = Search(value)
    nearby = reply.mentions_in(max(0, value.start - 300), value.start)[-8:]
    operands = [
        (one.value.numbers[0], one.value.unit) for one in nearby if one.value.numbers and one.value.kind is not Kind.ID
    ]
    multiples = (number * count for number, _ in own.reading.numbers[:4] for count in range(2, 15))
    return any(map(search.hits, multiples)) or bool(search.precision >= 100 and search.run(operands))


def _is_a_new_value(mention: Mention, subject: Value, reply: Reply) -> bool:
    """ "Change A's address to B's" puts another record's value there on purpose."""
    value = mention.value
    line = reply.layout.line_at(value.start)
    lead = reply.prose[(line.parent or line).start : value.start][-400:]
    return (
        subject.start < value.start
        and not mention.records
        and value.kind is not Kind.AMOUNT
        and bool(_CHANGE_TO.search(lead))
    )


def _is_named_as_part(name: Value, anchor: Mention, own: Field, reply: Reply) -> bool:
    """A name is misplaced when it is listed under another record, or is given as the name that goes with an id."""
    line = reply.layout.line_at(name.start)
    if own.record not in anchor.records and any(record in own.record.lineage() for record in anchor.records):
        is_listed = (
            line.is_item and not reply.prose[line.value_start : name.start].strip() and name.start >= line.value_start
        )
        return is_listed and not reply.clause_of(name).own_stance
    first, second = sorted((name, anchor.value), key=lambda value: value.start)
    between = reply.prose[first.end : second.start]
    if anchor.value.kind is Kind.NAME:
        return first is anchor.value and bool(_PLACED.fullmatch(between)) and not reply.clause_of(name).stance
    return len(between) < 24 and "," not in between and (first is name or "(" in between or ":" in between)
