"""Words and cells that no claim accounts for. They may narrow or change what is said, so a proof leaves none."""

from bisect import bisect_left
from collections.abc import Sequence, Set
from itertools import pairwise, takewhile
from typing import Any

from groundtrace.binding.binder import Binder
from groundtrace.binding.fields import words_for
from groundtrace.claims import Claim, Computes, Has, Operation, Truth
from groundtrace.claims.operations import OPERATION_WORDS
from groundtrace.claims.properties import HAVING
from groundtrace.evidence import Field
from groundtrace.text import Line, Token, Word
from groundtrace.text.tokens import stems_of, words_at
from groundtrace.values.value import Value
from groundtrace.values.words import name_stems, stems

_IDLE = stems("current currently present yes right moment still exactly see show list set come stand overall already")
_RELATIVE_TO = frozenset({"from", "after", "before", "than", "above", "below", "behind", "beside"})
_ADJUSTING = frozenset({"including", "excluding", "after", "before", "net"})


def is_qualified(binder: Binder, claim: Claim[Any], field: Field) -> bool:
    """ "With your discount, the price is …", "pets are not allowed in the restaurant", "Ann's manager's email"."""
    clause = claim.clause
    if not clause or not claim.span:
        return False
    if clause.column >= 0:
        return _has_other_strays(binder, claim, field)
    first, start = clause.sentence.clauses[0], clause.tokens[claim.at].start
    named = binder.subjects.within(first.start, clause.tokens[-1].end)
    if any(_is_only_a_landmark(binder, one.value, claim) for one in named):
        return True
    is_a_lead = first is not clause and (first.tokens[0].flags & Word.PREPOSITION or first.tokens[0].word == "without")
    tokens = (*(first.tokens if is_a_lead else ()), *clause.tokens)
    rest = [one for one in tokens if not any(own.value.start <= one.start < own.value.end for own in named)]
    before, after = [one for one in rest if one.start < start], [one for one in rest if one.start > start]
    is_a_truth = type(claim.body) is Has and type(claim.body.value) is Truth
    label = claim.attribute.stems if claim.attribute and not is_a_truth else ()
    known = _IDLE.union(words_for(field, binder.evidence), label)
    others = frozenset(root for one in field.record.fields[1:] if one is not field for root in name_stems(one.name))
    owners = [one for one, following in pairwise(before) if following.word == "s"]
    # A yes or a no has no label to tie it to its record, so what it is said of must be known.
    is_of_another = is_a_truth and stems_of(before) - known - others - HAVING
    is_narrowed = _opens_a_phrase(before, known) or _opens_a_phrase(_own_part(after), known)
    return bool(is_of_another or stems_of(owners) - (known - others)) or is_narrowed


def is_narrowed_after(claim: Claim[Any]) -> bool:
    """ "Closed on Monday for the holiday"."""
    assert claim.clause and claim.span
    return _opens_a_phrase(_own_part([one for one in claim.clause.tokens if one.start >= claim.span[1]]), _IDLE)


def _is_only_a_landmark(binder: Binder, key: Value, claim: Claim[Any]) -> bool:
    """ "One step up from Basic, the price is …", "it is not INV-4001; the amount is …"."""
    clause = binder.doc.clause_at(key.start)
    before = [token.word for token in clause.tokens if token.start < key.start][-1:]
    return not _RELATIVE_TO.isdisjoint(before) or (clause is not claim.clause and clause.is_negated)


def _own_part(after: Sequence[Token]) -> Sequence[Token]:
    """Up to the next member of a list."""
    for at, (token, following) in enumerate(pairwise(after)):
        if token.flags & Word.BREAK and not following.flags & Word.PREPOSITION:
            return after[:at]
    return after


def _opens_a_phrase(tokens: Sequence[Token], known: Set[str]) -> bool:
    """Whether a preposition brings in something that is not the record or its field."""
    for at, token in enumerate(tokens):
        if token.flags & Word.PREPOSITION or token.word in _ADJUSTING:
            phrase = list(takewhile(lambda one: not one.flags & (Word.MARK | Word.AUXILIARY), tokens[at + 1 : at + 5]))
            if stems_of(phrase) - known or any(one.value for one in phrase):
                return True
    return False


def _has_other_strays(binder: Binder, claim: Claim[Any], field: Field) -> bool:
    """A column with further values that no such field holds is worked out, or in another unit, and no copy."""
    assert claim.clause
    line, column = claim.clause.line, claim.clause.column
    rows = _rows_around(line, column)
    # Several rows for one record are its history.
    own, *others = ([one.value.keys for one in binder.subjects.within(row.start, row.end)[:1]] for row in (line, *rows))
    if own and own in others:
        return True
    values = (token.value for row in rows for token in row.columns[column] if token.value)
    return any(all(one.name != field.name for one in binder.mention(value).fields) for value in values)


def is_a_copied_column(binder: Binder, claim: Claim[Any], field: Field) -> bool:
    """Whether the rows next to a cell's have their own records' `field` in its column."""
    assert claim.clause
    line, column = claim.clause.line, claim.clause.column
    rows = _rows_around(line, column)
    for row in rows:
        records = (record for one in binder.subjects.within(row.start, row.end) for record in one.records)
        own = (stems(one.text) for record in records for one in record.fields if one.name == field.name)
        if frozenset(token.stem for token in row.columns[column] if token.word.isalpha()) not in own:
            return False
    return len(rows) > 1


def _rows_around(line: Line, column: int) -> list[Line]:
    at = bisect_left(line.table, line.start, key=lambda row: row.start)
    return [row for row in line.table[max(1, at - 2) : at + 3] if row is not line and column < len(row.columns)]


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
        # "So 30 minutes will fit" is another length.
        is_a_subject = any(token.flags & Word.AUXILIARY for token in claim.clause.tokens[claim.at + 1 : claim.at + 2])
        return is_a_subject or sum(bool(token.flags & Word.WEEKDAY) for token in sentence.tokens) > 1
    return claim.body.operation is Operation.CHANGE and not _ADJUSTING.isdisjoint(
        words_at(claim.clause.tokens, claim.at, claim.at + 4)
    )


def may_have_more_operands(claim: Claim[Computes]) -> bool:
    """Whether a result may rest on more than the figures beside it. A mean may be weighted."""
    assert claim.clause
    after = [token for token in claim.clause.sentence.tokens if token.start > claim.start]
    is_narrowed = claim.clause.column < 0 and _opens_a_phrase(after, _IDLE | OPERATION_WORDS)
    return claim.body.operation is Operation.MEAN or is_narrowed
