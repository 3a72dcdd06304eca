"""What the user's own words add to a claim: a wish, a condition, or the set that is compared."""

from collections.abc import Sequence
from typing import Any

from groundtrace.binding.binder import Binder
from groundtrace.binding.model import Reference
from groundtrace.claims import Claim, Exists, Truth, Wording
from groundtrace.evidence import Attempt, Field, Record
from groundtrace.text import Word
from groundtrace.text.states import groups_of, is_short_of
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, stem, stems

_ASKING = stems(
    "what show list tell give get find see check look many got there currently right open please know account "
    "want need hi"
)


def was_asked_for(binder: Binder, value: Value) -> bool:
    return any(binder.evidence.index.document_of(field).role == "user" for field in binder.mention(value).fields)


def was_wished_for(binder: Binder, said: Wording | Truth) -> bool:
    """Whether the user named this value in asking for something to be made or changed."""
    roots = said.stems if isinstance(said, Wording) else frozenset(map(stem, said.words))
    is_named = not roots.isdisjoint(binder.request.recent_stems) or (
        isinstance(said, Wording) and said.truth is not None
    )
    return is_named and binder.request.asks_for_a_change


def compared_in(binder: Binder, claim: Claim[Any]) -> list[Reference]:
    """The records that a comparison names in its clause."""
    assert claim.clause
    named = binder.subjects.within(claim.clause.start, claim.clause.tokens[-1].end)
    return [one for one in named if one.records and one.value.kind is not Kind.DATE]


def has_unread_conditions(binder: Binder, claim: Claim[Any]) -> bool:
    """Whether the user, or the sentence, narrows a comparison by figures, times or a likeness."""
    assert claim.clause
    asked = binder.request.recent_tokens
    is_narrowed = any(
        (token.value and token.value.kind is not Kind.ID) or token.flags & (Word.CONTRAST | Word.COMPARING)
        for token in asked
    )
    return is_narrowed or claim.is_contrasted or len(binder.evidence.questions) > 2


def asks_only_for(binder: Binder, things: Exists, attempt: Attempt) -> bool:
    """Whether the user's question sets no condition that the call did not."""
    asked = binder.request.stems - _ASKING - attempt.topic - things.modifiers - {things.noun} - binder.counted_stems
    figures = [
        token
        for clause in binder.request.clauses
        for token in clause.tokens
        if token.value and not attempt.values & binder.passed_forms(token.value)
    ]
    return (
        not asked
        and not figures
        and (bool(binder.request.stems & (attempt.topic | {things.noun})) or bool(attempt.identities))
    )


def has_not_got_so_far(binder: Binder, field: Field, said: Wording) -> bool:
    """What is pending or was refused was never delivered or approved, unless the reply tells its history."""
    actual = name_stems(field.text)
    is_told = any(groups_of(clause.stems) & groups_of(actual) for clause in binder.doc.clauses)
    return is_short_of(actual, said.stems) and not is_told


def is_left_out(binder: Binder, things: Exists, members: Sequence[Record | Field]) -> bool:
    """The reply denies a kind of thing, names other records of the list, and passes over those of that kind."""
    named = {record for one in binder.subjects.references for record in one.records}
    first = members[0]
    if not things.modifiers or not isinstance(first, Record) or not named.isdisjoint(members):
        return False
    has_figures = any(token.value and token.value.kind is not Kind.ID for token in binder.request.recent_tokens)
    return not has_figures and any(one.content is first.content and one.shape == first.shape for one in named)
