"""The sentences that rules cannot settle, packed for a judge."""

from collections.abc import Iterator, Sequence

from groundtrace.claims.layout import Sentence
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import subjects
from groundtrace.claims.stance import Stance
from groundtrace.findings import Finding, PendingClaim, overlap

_NOT_A_CLAIM = Stance.QUESTION | Stance.PLAN | Stance.CONDITION | Stance.QUOTING
_OWN_WORDS = ("i", "we", "let", "thank", "thanks", "sorry", "unfortunately")
_MIN_WORDS = 3
_RECORDS_IN_SCOPE = 40


def pending_claims(message: int, reply: Reply, findings: Sequence[Finding]) -> Iterator[PendingClaim]:
    """A sentence with a warning in it is handed on whatever its stance."""
    evidence = reply.evidence
    question = evidence.question.text if evidence.question else ""
    passages = evidence.passages()
    for line in reply.layout.lines:
        for sentence in line.sentences:
            span = sentence.start, sentence.start + len(sentence.text.rstrip())
            inside = [finding for finding in findings if finding.span and overlap(finding.span, span)]
            warnings = tuple(finding for finding in inside if finding.severity == "warning")
            errors = [finding.span for finding in inside if finding.severity == "error" and finding.span]
            # An error on one member of a list leaves the others to be judged.
            is_settled = any((end - start) * 2 > span[1] - span[0] for start, end in errors)
            if is_settled or not (warnings or _asserts(sentence)):
                continue
            records = [one for record in next(subjects(reply, span[0])) for one in record.family()]
            in_scope = tuple(filter(None, map(evidence.passage, dict.fromkeys(records[:_RECORDS_IN_SCOPE]))))
            yield PendingClaim(message, span, reply.text[slice(*span)], question, in_scope, passages, warnings)


def _asserts(sentence: Sentence) -> bool:
    line = sentence.line
    if line.is_title or sentence.text.rstrip().endswith(":"):
        return False
    for clause in sentence.clauses:
        # "I can't find it" is about the agent; "it has no parking" is about the data.
        declines = clause.stance & Stance.DENIAL and any(word in _OWN_WORDS for word in clause.words[:2])
        # "The fee will be waived" is a promise about the world, where "I will check" is a plan.
        promises = (
            clause.stance == Stance.PLAN
            and not {"will", "can"}.isdisjoint(clause.words)
            and not {"i", "we", "let"} & set(clause.words)
        )
        if (promises or not (clause.stance & _NOT_A_CLAIM or declines)) and (
            len(clause.words) >= _MIN_WORDS or line.is_field
        ):
            return True
    return False
