"""Words and cells that no claim accounts for. They may narrow or change what is said, so a proof leaves none."""

from collections.abc import Sequence, Set
from itertools import pairwise, takewhile
from typing import Any

from groundtrace.binding.binder import Binder
from groundtrace.binding.fields import words_for
from groundtrace.claims import Claim, Computes, Operation
from groundtrace.claims.operations import OPERATION_WORDS
from groundtrace.evidence import Field
from groundtrace.text import Token, Word
from groundtrace.text.tokens import stems_of, words_at
from groundtrace.values.words import name_stems, stems

_IDLE = stems("current currently present yes right moment still exactly see show list set come stand overall already")
_ADJUSTING = frozenset({"including", "excluding", "after", "before", "net"})


def is_qualified(binder: Binder, claim: Claim[Any], field: Field) -> bool:
    """ "With your discount, the price is …", "pets are not allowed in the restaurant", "Ann's manager's email"."""
    clause = claim.clause
    if not clause or not claim.span:
        return False
    if clause.column >= 0:
        return _has_other_strays(binder, claim)
    known = _IDLE | words_for(field, binder.evidence) | frozenset(claim.attribute.stems if claim.attribute else ())
    first = clause.sentence.clauses[0]
    lead = first.tokens if first is not clause and first.tokens[0].flags & Word.PREPOSITION else []
    named = binder.subjects.within(first.start, clause.tokens[-1].end)
    tokens = [
        one for one in (*lead, *clause.tokens) if not any(own.value.start <= one.start < own.value.end for own in named)
    ]
    before = [token for token in tokens if token.start < clause.tokens[claim.at].start]
    after = [token for token in tokens if token.start > clause.tokens[claim.at].start]
    owners = [one for one, following in pairwise(before) if following.word == "s"]
    others = frozenset(root for one in field.record.fields[1:] if one is not field for root in name_stems(one.name))
    return (
        bool(stems_of(owners) - (known - others))
        or _opens_a_phrase(before, known)
        or _opens_a_phrase(_own_part(after), known)
    )


def _own_part(after: Sequence[Token]) -> list[Token]:
    return list(takewhile(lambda token: not token.flags & Word.BREAK, after))


def _opens_a_phrase(tokens: Sequence[Token], known: Set[str]) -> bool:
    """Whether a preposition brings in something that is not the record or its field."""
    for at, token in enumerate(tokens):
        if token.flags & Word.PREPOSITION or token.word in _ADJUSTING:
            phrase = list(takewhile(lambda one: not one.flags & (Word.MARK | Word.AUXILIARY), tokens[at + 1 : at + 5]))
            if stems_of(phrase) - known or any(one.value for one in phrase):
                return True
    return False


def _has_other_strays(binder: Binder, claim: Claim[Any]) -> bool:
    """A column with further figures that no field holds is worked out, or in another unit, and no copy."""
    assert claim.clause
    line, column = claim.clause.line, claim.clause.column
    at = line.table.index(line)
    rows = (row for row in line.table[max(1, at - 2) : at + 3] if row is not line and column < len(row.columns))
    figures = (token.value for row in rows for token in row.columns[column] if token.value and token.value.numbers)
    return any(not binder.mention(one).fields for one in figures)


def is_an_exception(binder: Binder, claim: Claim[Any], field: Field) -> bool:
    """Whether the words after a property are those of a note beside its field: "not allowed in the restaurant"."""
    assert claim.clause
    after = _own_part(claim.clause.tokens[claim.at + 1 :])
    rest = after[next((at for at, token in enumerate(after) if token.flags & Word.PREPOSITION), len(after)) :]
    notes = [one for one in field.record.fields if one.reading.phrase and not one.reading.identities]
    held = (one for token in rest if token.value for one in binder.mention(token.value).fields)
    said = stems_of(rest) - words_for(field, binder.evidence)
    return any(one in notes for one in held) or any(said and said <= stems(one.text) for one in notes)


def names_more_operands(claim: Claim[Computes]) -> bool:
    """ "Up 8% after fees", or hours that recur on several days."""
    assert claim.clause
    sentence = claim.clause.sentence
    if claim.body.operation is Operation.DURATION:
        return sum(bool(token.flags & Word.WEEKDAY) for token in sentence.tokens) > 1
    return claim.body.operation is Operation.CHANGE and not _ADJUSTING.isdisjoint(
        words_at(claim.clause.tokens, claim.at, claim.at + 4)
    )


def may_have_more_operands(claim: Claim[Computes]) -> bool:
    """Whether a result may rest on more than the figures beside it. A mean may be weighted."""
    assert claim.clause
    after = [token for token in claim.clause.sentence.tokens if token.start > claim.start]
    is_narrowed = claim.clause.column < 0 and _opens_a_phrase(after, _IDLE | OPERATION_WORDS)
    return claim.body.operation is Operation.MEAN or is_narrowed
