"""Which record a claim is about: the one named in its sentence, else above it, else in the user's question."""

from collections.abc import Iterator

from groundtrace.claims.mentions import Mention, look_up
from groundtrace.claims.reply import Reply
from groundtrace.evidence import Evidence, Outcome, Record
from groundtrace.values.value import KEY_KINDS

Span = tuple[int, int]


def surroundings(reply: Reply, position: int) -> Iterator[Span]:
    """The stretches of a reply that can name the subject of what stands at `position`, nearest first."""
    sentence = reply.layout.sentence_at(position)
    yield sentence.start, sentence.end
    line = sentence.line
    if sentence.start > line.start:
        yield line.start, sentence.start
    while True:
        if len(line.block) > 1:
            yield line.block[0].start, line.block[-1].end
        if not line.parent:
            return
        line = line.parent
        yield line.start, line.end


def asked_keys(evidence: Evidence) -> list[Mention]:
    """The ids and names in the user's last message, or in its last lines if it is long."""
    if not evidence.question:
        return []
    records = [record for record in evidence.question.records[-3:] if not record.is_data]
    values = [value for record in records for field in record.fields for value in field.reading.values[:40]]
    return [look_up(value, evidence.index) for value in values if value.kind in KEY_KINDS]


def subjects(reply: Reply, position: int) -> Iterator[list[Record]]:
    """The records that a claim at `position` may be about, from the likeliest set to the least likely."""
    for span in surroundings(reply, position):
        if anchors := reply.anchors_in(*span):
            yield [record for anchor in anchors for record in anchor.records]
    if before := reply.anchors_in(0, position):
        yield [record for anchor in before for record in anchor.records]
    yield just_fetched(reply.evidence)


def just_fetched(evidence: Evidence) -> list[Record]:
    """The top records of the results since the user last spoke."""
    results = [attempt.result for attempt in evidence.this_turn if attempt.result]
    found = [document for document in results or evidence.results[-1:] if document.outcome is Outcome.DATA]
    return [record for document in found[-10:] for record in document.records[:300] if record.parent is None]


def are_related(one: Record, other: Record) -> bool:
    """Whether one record is the other, or lies inside it."""
    return one.document is other.document and (one in other.lineage() or other in one.lineage())
