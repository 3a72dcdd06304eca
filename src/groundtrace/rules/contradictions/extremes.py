"""Superlatives and comparisons, where the set compared is clear."""

import re
from collections.abc import Iterator

from groundtrace.claims import Clause, Mention, Reply
from groundtrace.evidence import Field, Record
from groundtrace.rules.contradictions.base import Contradiction
from groundtrace.values import Kind
from groundtrace.values.words import content_stems, name_stems, stem, stems, word_set

_PRICE, _RATING = stems("price cost fare fee rate rent"), stems("rating stars score")
_SIZE, _TIME = stems("size bytes area capacity"), stems("duration minutes hours time")
# adjective: the fields that it measures, and whether it means the highest.
_SCALES = {
    "cheap": (_PRICE, False), "pric": (_PRICE, True), "expensive": (_PRICE, True), "affordable": (_PRICE, False),
    "larg": (_SIZE, True), "bigg": (_SIZE, True), "small": (_SIZE, False), "fast": (_TIME, False),
    "quick": (_TIME, False), "slow": (_TIME, True), "heav": (stems("weight"), True), "light": (stems("weight"), False),
    "near": (stems("distance"), False), "clos": (stems("distance"), False), "rated": (_RATING, True),
}  # fmt: skip
_GRADED = re.compile(
    r"\b(?:(?P<root>cheap|pric|larg|bigg|small|fast|quick|slow|heav|light|near|clos)i?(?:est|er)"
    r"|(?P<degree>most|least|more|less) (?P<long>expensive|affordable)"
    r"|(?P<end>highest|lowest|best|top|higher|lower)[ -](?P<measure>[a-z]+))\b"
)
_QUALIFIED = re.compile(
    r"\b(?:second|third|next|among|of the(?:se)?|one of|that|which|with|within|under|over|remaining|other|still|for)\b"
)
_HINTS = word_set(
    "than most least top best highest lowest cheapest priciest largest biggest smallest fastest quickest slowest "
    "heaviest lightest nearest closest"
)


def contradicted_extremes(reply: Reply) -> Iterator[Contradiction]:
    if not reply.anchors or _HINTS.isdisjoint(reply.vocabulary):
        return
    for clause in dict.fromkeys(reply.layout.clause_at(one.start()) for one in _GRADED.finditer(reply.folded)):
        match = _GRADED.search(clause.plain)
        anchors = reply.anchors_in(clause.start, clause.end) if match and not clause.stance else []
        if not match or not anchors:
            continue
        measures, wants_high = _scale(match)
        subjects = [found for anchor in anchors if (found := _measured(anchor, measures))]
        records = list(dict.fromkeys(field.record for field in subjects))
        if " than " in clause.plain:
            if len(records) == len(subjects) == 2 and _beats(subjects[1], subjects[0], wants_high):
                yield _contradiction(clause, subjects[1], subjects[0])
        elif len(records) == 1 and re.search(r"est\b|most|least|top", match[0]) and not _QUALIFIED.search(clause.plain):
            better = [one for one in _rivals(subjects[0], reply, clause) if _beats(one, subjects[0], wants_high)]
            if better:
                yield _contradiction(clause, (max if wants_high else min)(better, key=_number), subjects[0])


def _scale(match: re.Match[str]) -> tuple[frozenset[str], bool]:
    if match["end"]:
        measures = (
            _SCALES["rated"][0] if match["measure"] in ("rated", "rating") else frozenset({stem(match["measure"])})
        )
        return measures if match["end"] not in ("best", "top") or measures is _RATING else frozenset(), not match[
            "end"
        ].startswith("low")
    measures, is_high = _SCALES[match["root"] or match["long"]]
    return measures, is_high != (match["degree"] in ("least", "less"))


def _measured(anchor: Mention, measures: frozenset[str]) -> Field | None:
    """The one field that measures the anchor's record."""
    fields = [
        field
        for record in anchor.records
        for field in record.fields
        if name_stems(field.name) & measures and len(field.reading.numbers) == 1
    ]
    is_one = len({(field.name, field.text) for field in fields}) == 1
    return (
        fields[-1]
        if is_one and not (anchor.value.kind is Kind.NAME and any(record.children for record in anchor.records))
        else None
    )


def _number(field: Field) -> float:
    return float(field.value) if field.reading.is_number else field.reading.numbers[0][0]


def _beats(one: Field, other: Field, wants_high: bool) -> bool:
    is_comparable = one.name == other.name and one.reading.numbers[0][1] == other.reading.numbers[0][1]
    return is_comparable and _number(one) != _number(other) and (_number(one) > _number(other)) == wants_high


def _rivals(own: Field, reply: Reply, clause: Clause) -> list[Field]:
    """The same field of the record's siblings, less those that something the user said may rule out."""
    record, evidence = own.record, reply.evidence
    users = [document for document in evidence.documents[-60:] if document.role == "user"]
    said = content_stems(" ".join([*(document.text[:2000] for document in users), clause.sentence.text]))
    described = {
        one
        for result in evidence.results[-20:]
        if result is not record.document
        for other in result.records[:200]
        if not other.keys.keys().isdisjoint(record.keys)
        for one in [other]
    }
    # Another tool's facts about the same things, or a figure from the user, may be a filter that is not visible here.
    if described or any(
        field.reading.numbers for document in users[-1:] for one in document.records for field in one.fields
    ):
        return []
    siblings = [
        one
        for one in record.document.records[:2000]
        if one.shape == record.shape and one.parent is record.parent and one is not record
    ]
    return [
        field
        for one in siblings
        if _qualifies(one, record, own, said)
        for field in one.fields
        if field.name == own.name and len(field.reading.numbers) == 1
    ]


def _qualifies(rival: Record, chosen: Record, measure: Field, said: set[str]) -> bool:
    theirs = {(field.group, field.name): field.text for field in rival.fields}
    for field in chosen.fields:
        differs = (
            field is not measure
            and not field.reading.identities
            and theirs.get((field.group, field.name)) != field.text
        )
        if differs and (
            field.reading.is_flag
            or field.reading.is_state
            or said
            & (
                content_stems(field.text[:200])
                | name_stems(field.name)
                | content_stems(theirs.get((field.group, field.name), "")[:200])
            )
        ):
            return False
    return True


def _contradiction(clause: Clause, better: Field, own: Field) -> Contradiction:
    summary = (
        f"The {better.name} of {better.record.name} is {better.text}, and that of {own.record.name} is {own.text}."
    )
    return Contradiction(clause.span, better, summary, better.record.name)
