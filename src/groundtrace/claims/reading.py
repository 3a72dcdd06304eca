"""Every claim in a message. Each extractor runs only where a clause has the words that it needs."""

from collections.abc import Sequence
from typing import Any

from groundtrace.claims.arguments import read_arguments
from groundtrace.claims.attributes import read_attributes
from groundtrace.claims.comparisons import read_comparisons
from groundtrace.claims.deeds import read_deeds
from groundtrace.claims.equations import read_equations
from groundtrace.claims.mentions import read_mentions
from groundtrace.claims.model import Claim, Did, Has, Quantity, Wording
from groundtrace.claims.operations import operation_at
from groundtrace.claims.properties import phrases_of, read_properties
from groundtrace.claims.quantifiers import read_quantifiers
from groundtrace.claims.quotes import read_quotes
from groundtrace.claims.schedules import read_schedules
from groundtrace.claims.statements import read_statement
from groundtrace.claims.transcripts import read_transcripts
from groundtrace.conversation import ToolCall
from groundtrace.evidence import Evidence
from groundtrace.text import Doc, Modality, Sentence, Word
from groundtrace.text.verbs import families_of
from groundtrace.values.value import Value

_NOT_OF_A_RECORD = ~(Modality.POSSIBLE | Modality.FORECAST)


def read_claims(doc: Doc, evidence: Evidence) -> list[Claim[Any]]:
    """In a reply that is not in English, only the values."""
    claims: list[Claim[Any]] = list(read_transcripts(doc, evidence))
    for line in doc.lines:
        for sentence in line.sentences:
            claims += _of_sentence(sentence, doc, evidence)
    return claims


def read_calls(calls: Sequence[ToolCall], evidence: Evidence, from_tools: Sequence[str]) -> list[Claim[Any]]:
    return [claim for call in calls for claim in read_arguments(call, evidence, from_tools)]


def _of_sentence(sentence: Sentence, doc: Doc, evidence: Evidence) -> list[Claim[Any]]:
    index, prose, flags, is_english = evidence.index, doc.prose, sentence.flags, doc.is_english
    shown = {one.span: one for one in read_equations(sentence, doc)} if flags & Word.VALUE else {}
    claims: list[Claim[Any]] = []
    worded: list[Claim[Any]] = []
    if is_english:
        worded += read_deeds(sentence)
        if flags & Word.QUOTE:
            worded += read_quotes(sentence, doc)
        if flags & Word.WEEKDAY or "day" in doc.words or "week" in doc.words or "mon" in doc.words:
            worded += read_schedules(sentence, doc)
    for clause in sentence.clauses:
        counts = {}
        if is_english and not clause.modality & _NOT_OF_A_RECORD and evidence.has_data:
            if index.flags:
                worded += read_properties(clause, phrases_of(index), index)
            if not clause.modality:
                worded += read_attributes(clause, prose, index)
                worded += read_comparisons(clause)
                found_sets = list(read_quantifiers(clause))
                counts = {one.span: one for one in found_sets if one.body.quantity is Quantity.COUNT}
                worded += (one for one in found_sets if one.span not in counts)
        for claim in read_mentions(clause, prose, index):
            value = claim.body.value
            found = shown.get(claim.span) or counts.pop(claim.span, None)
            if not found and isinstance(value, Value) and (operation := operation_at(clause, claim.at, value)):
                found = Claim(operation, claim.span, clause, claim.at)
            claims.append(found or claim)
        worded += counts.values()
        if is_english and not any(one.clause is clause and _covers_it(one) for one in (*worded, *claims)):
            claims += filter(None, [read_statement(clause)])
    return claims + worded


def _covers_it(claim: Claim[Any]) -> bool:
    """Whether a claim is all that its clause says. A value in running text leaves the words around it."""
    if isinstance(claim.body, Did):
        return any(map(families_of, claim.body.actions)) or bool(claim.body.check) or not claim.body.verb
    if isinstance(claim.body, Has) and not isinstance(claim.body.value, Value):
        return isinstance(claim.body.value, Wording) and claim.attribute is not None and claim.attribute.is_label
    return claim.clause is not None and claim.clause.line.is_field
