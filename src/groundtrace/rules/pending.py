"""The sentences that rules could not settle, packed for a judge that reads them one by one."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from groundtrace.claims import Modality
from groundtrace.evidence import Document, Record
from groundtrace.evidence.places import passage_of
from groundtrace.findings import Finding, Passage, PendingClaim, overlap
from groundtrace.rules.turn import Turn
from groundtrace.verify import Refuted, Unknown

_NO_CLAIM = Modality.QUESTION | Modality.PLAN | Modality.CONDITION | Modality.QUOTING | Modality.ADVICE
_RECORDS_IN_SCOPE = 40


def pending_claims(turn: Turn, findings: Sequence[Finding]) -> Iterator[PendingClaim]:
    """A sentence is settled only by an error that covers most of it: its values may be right, and the rest invented."""
    evidence = turn.evidence
    question = evidence.question.text if evidence.question else ""
    documents = evidence.index.documents
    passages = tuple(one for document in documents.values() for one in _passages(document).values())
    asserting = {
        claim.clause.sentence: claim
        for claim, verdict in turn.verdicts
        if claim.clause and (not claim.modality & _NO_CLAIM or isinstance(verdict, Refuted))
    }
    unknown = {claim.clause for claim, verdict in turn.verdicts if isinstance(verdict, Unknown)}
    first = {claim.clause.sentence: claim for claim, _ in reversed(turn.verdicts) if claim.clause}
    for sentence, claim in sorted(first.items(), key=lambda pair: pair[0].start):
        span = sentence.start, sentence.end
        inside = [finding for finding in findings if finding.span and overlap(finding.span, span)]
        warnings = tuple(finding for finding in inside if finding.severity == "warning")
        errors = [finding.span for finding in inside if finding.severity == "error" and finding.span]
        is_a_claim = sentence in asserting and not sentence.line.is_title and sentence.tokens[-1].word != ":"
        if any((end - start) * 2 > span[1] - span[0] for start, end in errors) or not (warnings or is_a_claim):
            continue
        named = [
            *turn.binder.subjects.within(*span),
            *next((some for _, some in turn.binder.subjects.scopes(claim)), ()),
        ]
        records = list(dict.fromkeys(member for one in named for record in one.records for member in record.family()))
        in_scope = (_passages(documents[one.content]).get(one) for one in records[:_RECORDS_IN_SCOPE])
        text = turn.message.text[slice(*span)]
        settled = tuple(clause.span for clause in sentence.clauses if clause not in unknown)
        yield PendingClaim(turn.index, span, text, question, tuple(filter(None, in_scope)), passages, warnings, settled)


@lru_cache(maxsize=256)
def _passages(document: Document) -> dict[Record, Passage]:
    return {record: passage for record in document.records if (passage := passage_of(record, document))}
