"""A denial of something that the evidence holds."""

import re
from collections.abc import Iterator

from groundtrace.claims import Clause, Reply, Stance
from groundtrace.claims.field_scope import fields_in_scope, latest, may_be_outdated
from groundtrace.claims.silences import CONTAINERS
from groundtrace.evidence import Attempt, Effect, Field, Outcome, Record, source_of
from groundtrace.evidence.verbs import READ_VERBS
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.values import Kind
from groundtrace.values.words import content_stems, name_stems, stem, stems, word_set

_HINTS = word_set("no not t empty nothing zero cannot unable")
_NONE_OF = re.compile(
    r"(?:\bno|\bzero|\b(?:not|cannot|unable to) (?:have|find|see|locate|contain|be|show) (?:any|an?)|\b(?:is"
    r"|are) not any) "
    r"(?P<what>[a-z]+(?: [a-z]+)??)"
    r"(?: (?:was|were|is|are|has been|have been))?(?: (?:found|available|listed|recorded|logged|generated|assigned"
    r"|scheduled))?"
    r"(?: (?:on file|on record|yet|at all|at the moment|right now|currently|(?:in|on|for|under"
    r"|associated with) (?:your|this|that|the) \w+|for (?:you|it)))*\W*$"
)
_IS_EMPTY = re.compile(r"(?P<what>\S+)\W* (?:is|are|(?:also )?(?:seems|appears) to be)(?: \w+ly)? empty\b")
_KEY_MISSING = re.compile(
    r"\b(?:does not exist|not (?:be )?found|(?:not|cannot|unable to) (?:find|locate)|there is no|no record of)\b"
)
_AFTER_KEY = re.compile(
    r"\W*(?:(?:does ?n.?o?t exist|(?:was|is|could) ?n.?o?t (?:be )?found)\W*)?(?:in (?:the|our) (?:system|records"
    r"|database))?\W*"
)
_LABEL_WORDS = stems("number id code")
_EMPTY_WORDS = word_set("known current existing recorded")
_FILLERS = stems("tell many got left right know give see next please account")
_WISH = re.compile(r"\b(?:by|with|from|under|over|that|which|before|after|for|about|near|at|in|on)\b([^.?!]*)")
_FURTHER = stems("other more further additional new such matching longer")


class FalseAbsence(Rule):
    """A reply says "there is none", and there is.

    It reads "no orders", "the file is empty" and "order 4471 does not exist" against the latest data. A denial with a
    condition of its own ("no orders over $500") is left alone.

    Bad:
        user: Do I have any meetings?
        call: list_meetings {}
        result: {"meetings": [{"title": "Budget review", "at": "14:00"}]}
        assistant: You have no meetings.

    Good:
        user: Do I have any meetings?
        call: list_meetings {}
        result: {"meetings": [{"title": "Budget review", "at": "14:00"}]}
        assistant: Just the budget review at 2 PM, and no other meetings.
    """

    name = "false_absence"
    severity = "error"
    reads_english = True
    needs_text = True

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        if not turn.evidence.results or _HINTS.isdisjoint(reply.vocabulary):
            return
        for clause in reply.clauses_with(_HINTS & reply.vocabulary):
            if clause.stance & (Stance.QUESTION | Stance.CONDITION | Stance.QUOTING | Stance.GENERAL):
                continue
            field = _denied_thing(clause, reply) or _denied_content(clause, reply) or _denied_key(clause, reply)
            if field and not may_be_outdated(field, turn.evidence):
                source = source_of(field)
                summary = f"There is: {source.tool or 'the evidence'} returned it."
                yield self.finding(turn, clause.span, summary, source=source, field=field.name or None)
                return


def _denied_thing(clause: Clause, reply: Reply) -> Field | None:
    """ "No tracking number", "no pending orders"."""
    match = _NONE_OF.search(clause.plain) if clause.own_stance & Stance.DENIAL or "zero" in clause.words else None
    what = [stem(word) for word in match["what"].split() if word not in _EMPTY_WORDS] if match else []
    is_plan = clause.own_stance & Stance.PLAN and not re.search("not be|cannot|could not", clause.plain)
    if not what or not _FURTHER.isdisjoint(what) or is_plan:
        return None
    if len(what) == 2 and what[1] in _LABEL_WORDS:
        names = reply.evidence.index.names_by_stem.get(what[0], ())
        return _of_every_subject(
            clause, reply, [name for name in names if name_stems(name) - _LABEL_WORDS == {what[0]}]
        )
    about = [(one, _members(one, what[-1])) for one in _lookups(reply)[-10:]]
    about = [(one, members) for one, members in about if members or what[-1] in one.name_stems]
    # With several look-ups of one kind, the denial may be about any of them.
    if len(about) != 1 or _is_narrowed(clause, reply, about[0][0], what):
        return None
    members = about[0][1]
    return next((one for one in members if len(what) == 1 or _has_quality(one.record, what[0])), None)


def _has_quality(record: Record, quality: str) -> bool:
    return any(
        content_stems(field.text[:40]) == {quality} or (field.value is True and name_stems(field.name) == {quality})
        for field in record.fields
    )


def _of_every_subject(clause: Clause, reply: Reply, names: list[str]) -> Field | None:
    anchors = [one for one in reply.anchors_in(0, clause.end) if one.value.kind is Kind.ID][-1:]
    records = [record for anchor in anchors for record in anchor.records[-1:]]
    if anchors:
        fields = [field for record in records for one in record.family() for field in one.fields if field.name in names]
    else:
        fields = latest(fields_in_scope(reply, clause.start, names)[0]) if len(_lookups(reply)) == 1 else []
        fields = [field for field in fields if field.record.document is _lookups(reply)[0].result]
    return fields[-1] if fields and all(field.value and not field.reading.is_flag for field in fields) else None


def _lookups(reply: Reply) -> list[Attempt]:
    return [one for one in reply.evidence.this_turn if one.effect is not Effect.WRITE]


def _is_narrowed(clause: Clause, reply: Reply, lookup: Attempt, what: list[str]) -> bool:
    """Whether the denial may be of those that fit the user's wish or a record just named, and not of all."""
    question = reply.evidence.question
    text = question.text[-400:].lower() if question else ""
    asked = content_stems(text)
    # The words around the thing asked for narrow it, unless the look-up was given them.
    wishes = (
        content_stems(" ".join(_WISH.findall(text)))
        if what[-1] in asked
        else asked
        if len(asked) < 4 and "?" not in text
        else set()
    )
    before = re.findall(rf"(\w+) {re.escape(what[-1][:-1])}", text)
    extra = (wishes | content_stems(" ".join(before))) - lookup.topic - set(what) - CONTAINERS - READ_VERBS - _FILLERS
    names_some = any(one.is_from_data for one in (*reply.mentions, *reply.anchors))
    return bool(extra) or names_some or not {"this", "that"}.isdisjoint(clause.words)


def _members(lookup: Attempt, noun: str) -> list[Field]:
    """A field of each thing of that kind in a result."""
    if lookup.outcome is not Outcome.DATA or not lookup.result:
        return []
    found = []
    for record in lookup.result.records[:500]:
        step = record.shape.rpartition(".")[2]
        is_listed = step.endswith(("[]", "*")) and (not record.line or len(record.fields) > 2)
        if (
            record.fields
            and is_listed
            and (
                noun in name_stems(step)
                or (_is_top_list(record) and noun in lookup.name_stems | stems("result record data row"))
            )
        ):
            found.append(record.fields[0])
        found += [
            field
            for field in record.fields
            if name_stems(field.name) == {noun}
            and field.name.endswith("s")
            and field.value
            and not field.reading.is_flag
            and field.text != "0"
        ]
    return found


def _is_top_list(record: Record) -> bool:
    return record.parent is None or (record.parent.parent is None and not record.parent.keys)


def _denied_content(clause: Clause, reply: Reply) -> Field | None:
    """ "Your cart is empty"."""
    match = _IS_EMPTY.search(clause.plain) if "empty" in clause.words and not clause.stance else None
    if not match:
        return None
    line = clause.sentence.line
    keys = [
        one.value.keys[0] for one in reply.mentions_in(line.start, clause.end) if one.value.kind in (Kind.PATH, Kind.ID)
    ][-1:]
    about = [
        one
        for one in reply.evidence.attempts[-12:]
        if (keys and keys[0] in one.keys) or (not keys and stem(match["what"]) in one.name_stems)
    ]
    last = about[-1] if about else None
    if not last or last.is_write or last.is_general or last.outcome is not Outcome.DATA or not last.result:
        return None
    records = last.result.records
    listed = [
        record.fields[0]
        for record in records
        if record.fields and record.shape.endswith("[]") and (keys or not record.line or "file" in clause.words)
    ]
    texts = [
        field
        for record in records[:1]
        for field in record.fields
        if isinstance(field.value, str) and field.text and name_stems(field.name) & stems("content text lines body")
    ]
    return next(iter(listed + texts), None) if not re.search(r"empty", last.result.text[:300], re.I) else None


def _denied_key(clause: Clause, reply: Reply) -> Field | None:
    """ "I couldn't find order 4471"."""
    if not clause.own_stance & Stance.DENIAL or not _KEY_MISSING.search(clause.plain):
        return None
    anchors = [one for one in reply.anchors_in(clause.start, clause.end) if one.value.kind is Kind.ID]
    if len(anchors) != 1 or not _AFTER_KEY.fullmatch(reply.prose, anchors[0].value.end, clause.end):
        return None
    lead = reply.prose[clause.start : anchors[0].value.start].lower().split()
    if {"in", "for", "on", "from", "under", "within", "with"} & set(lead[-3:]):
        return None
    key = anchors[0].value.keys[0]
    if any(key in one.keys and one.outcome is not Outcome.DATA for one in reply.evidence.attempts[-20:]):
        return None
    results = [one.result for one in reply.evidence.this_turn]
    return next(
        (field for field in anchors[0].fields if field.record.is_data and field.record.document in results), None
    )
