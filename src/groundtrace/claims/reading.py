"""Every claim in a message. Each extractor runs only where a clause has the words that it needs."""

from collections.abc import Mapping, Sequence
from typing import Any

from groundtrace.claims.arguments import read_arguments
from groundtrace.claims.attributes import read_asides, read_attributes
from groundtrace.claims.comparisons import read_comparisons
from groundtrace.claims.deeds import read_deeds
from groundtrace.claims.equations import read_equations
from groundtrace.claims.mentions import read_mentions
from groundtrace.claims.model import Claim, Did, Has, Quantity, Wording
from groundtrace.claims.operations import operation_at
from groundtrace.claims.properties import Phrase, phrases_of, read_properties
from groundtrace.claims.quantifiers import read_quantifiers
from groundtrace.claims.quotes import read_quotes
from groundtrace.claims.schedules import read_schedules
from groundtrace.claims.statements import NOT_ASSERTING, read_statement
from groundtrace.claims.transcripts import read_transcripts
from groundtrace.conversation import ToolCall
from groundtrace.evidence import Evidence
from groundtrace.findings import Span
from groundtrace.text import Clause, Doc, Modality, Sentence, Word
from groundtrace.text.verbs import families_of
from groundtrace.values.value import Value

_OF_A_DEED = Word.PAST | Word.ACTION | Word.OUTCOME
_OF_AN_ATTRIBUTE = Word.COLON | Word.BE
_OF_A_COMPARISON = Word.SUPERLATIVE | Word.COMPARING | Word.DEGREE
_OF_A_SET = Word.VALUE | Word.QUANTIFIER
_NOT_OF_A_RECORD = ~(Modality.POSSIBLE | Modality.FORECAST)


def read_claims(doc: Doc, evidence: Evidence) -> list[Claim[Any]]:
    """In a reply that is not in English, only the values."""
    claims: list[Claim[Any]] = list(read_transcripts(doc, evidence))
    phrases = phrases_of(evidence.index) if evidence.index.flags else {}
    speaks_of_days = not doc.words.isdisjoint(("day", "week", "mon"))
    for line in doc.lines:
        for sentence in line.sentences:
            worded = _of_wording(sentence, doc, speaks_of_days) if doc.is_english else []
            shown = {one.span: one for one in read_equations(sentence, doc)} if sentence.flags & Word.VALUE else {}
            for clause in sentence.clauses:
                claims += _of_clause(clause, doc, evidence, phrases, shown, worded)
            claims += worded
    return claims


def read_calls(calls: Sequence[ToolCall], evidence: Evidence, from_tools: Sequence[str]) -> list[Claim[Any]]:
    return [claim for call in calls for claim in read_arguments(call, evidence, from_tools)]


def _of_wording(sentence: Sentence, doc: Doc, speaks_of_days: bool) -> list[Claim[Any]]:
    flags = sentence.flags
    worded: list[Claim[Any]] = list(read_deeds(sentence)) if flags & _OF_A_DEED else []
    if flags & Word.QUOTE:
        worded += read_quotes(sentence, doc)
    if flags & Word.WEEKDAY or speaks_of_days:
        worded += read_schedules(sentence, doc)
    return worded


def _of_clause(
    clause: Clause,
    doc: Doc,
    evidence: Evidence,
    phrases: dict[str, list[Phrase]],
    shown: Mapping[Span | None, Claim[Any]],
    worded: list[Claim[Any]],
) -> list[Claim[Any]]:
    """Its values, and what is left. What it claims in words is added to `worded`."""
    index, flags, is_english = evidence.index, clause.flags, doc.is_english
    counts: dict[Span | None, Claim[Any]] = {}
    if is_english and not clause.modality & _NOT_OF_A_RECORD and evidence.has_data:
        if phrases:
            worded += read_properties(clause, phrases, index)
        if not clause.modality:
            if flags & _OF_AN_ATTRIBUTE or clause.column > 0:
                worded += read_attributes(clause, doc.prose, index)
            if flags & _OF_A_COMPARISON:
                worded += read_comparisons(clause)
            for one in read_quantifiers(clause) if flags & _OF_A_SET else ():
                if one.body.quantity is Quantity.COUNT:
                    counts[one.span] = one
                else:
                    worded.append(one)
        elif flags & Word.COLON and not clause.own_modality:
            worded += read_asides(clause, doc.prose, index)
    claims: list[Claim[Any]] = []
    for claim in read_mentions(clause, doc.prose, index):
        value = claim.body.value
        found = shown.get(claim.span) or counts.pop(claim.span, None)
        if not found and type(value) is Value and (operation := operation_at(clause, claim.at, value)):
            found = Claim(operation, claim.span, clause, claim.at)
        claims.append(found or claim)
    worded += counts.values()
    if is_english and not clause.modality & NOT_ASSERTING:
        for one in claims + worded:
            if one.clause is clause and _covers_it(one):
                return claims
        if statement := read_statement(clause):
            claims.append(statement)
    return claims


def _covers_it(claim: Claim[Any]) -> bool:
    """Whether a claim is all that its clause says. A value in running text leaves the words around it."""
    if isinstance(claim.body, Did):
        return any(map(families_of, claim.body.actions)) or bool(claim.body.check) or not claim.body.verb
    if isinstance(claim.body, Has) and not isinstance(claim.body.value, Value):
        return isinstance(claim.body.value, Wording) and claim.attribute is not None and claim.attribute.is_label
    return claim.clause is not None and claim.clause.line.is_field
