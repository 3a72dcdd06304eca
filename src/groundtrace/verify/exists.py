"""Exists: "none", a count or "all", against the list that it ranges over."""

from collections import Counter

from groundtrace.binding import Binder
from groundtrace.binding.conditions import asks_only_for, is_left_out
from groundtrace.binding.sets import discloses_a_part, is_in_force, list_named, parts, with_all, words_of
from groundtrace.claims import Claim, Exists, Quantity
from groundtrace.claims.wording import Attribute
from groundtrace.evidence import Record
from groundtrace.values.value import Kind
from groundtrace.values.words import name_stems
from groundtrace.verify.values import verify_value
from groundtrace.verify.verdicts import OnlyAPart, OtherValue, Present, Refuted, Supported, Unknown, Verdict

_UNCLEAR = Unknown("the set that is meant is not clear")


def verify_exists(claim: Claim[Exists], binder: Binder) -> Verdict | None:
    body = claim.body
    if verdict := _of_a_part(claim, binder):
        return verdict
    if body.quantity is Quantity.COUNT and body.value:
        return _count(claim, binder) or verify_value(claim, body.value, binder)
    if body.quantity is Quantity.ALL:
        return None
    if body.is_qualified:
        return _UNCLEAR
    return _key(claim, binder) if body.value and not body.noun else _field(claim, binder) or _none(claim, binder)


def _of_a_part(claim: Claim[Exists], binder: Binder) -> Verdict | None:
    body = claim.body
    for attempt, part in parts(binder.evidence):
        is_its_size = body.value is not None and body.value.numbers[:1] == (len(part.rows),)
        is_about_it = body.noun in attempt.topic | name_stems(part.rows[0].name) or not body.noun
        is_whole = (
            claim.says_it_is_all
            if body.quantity is Quantity.COUNT
            else body.quantity is Quantity.NONE or claim.is_exhaustive
        )
        rests_on_it = is_its_size if body.quantity is Quantity.COUNT else is_about_it and not body.value
        if is_whole and rests_on_it and not discloses_a_part(binder.doc, part, binder.evidence):
            return Refuted(OnlyAPart(attempt, part), is_proved=False)
    return None


def _count(claim: Claim[Exists], binder: Binder) -> Verdict | None:
    body = claim.body
    listed = list_named(body.noun, binder.evidence)
    if not listed or not body.value:
        return None
    count, members = body.value.numbers[0], with_all(body.modifiers, listed.members)
    if count == len(members):
        return Supported((), f"{len(members)} in the result of {listed.attempt.call.name}")
    if body.is_qualified or not members or (binder.mention(body.value).fields and count > len(listed.members)):
        return None
    # Fewer than there are may be those of some kind.
    is_some_kind = count in Counter(word for member in members for word in words_of(member)).values()
    if count < len(members) and (is_some_kind or not asks_only_for(binder, body, listed.attempt)):
        return None
    if binder.derive(claim, body.value).working and count > len(members) + 1:
        return None
    first = members[0].fields[0] if isinstance(members[0], Record) else members[0]
    return Refuted(OtherValue(first, f"{listed.attempt.call.name} returned {len(members)}"), is_proved=False)


def _key(claim: Claim[Exists], binder: Binder) -> Verdict:
    assert claim.body.value
    results = {one.result.content for one in binder.evidence.this_turn if one.result}
    records = [
        one for one in binder.mention(claim.body.value).records if one.content in results and len(one.fields) > 1
    ]
    return Refuted(Present(records[-1]), is_proved=False) if records and not binder.silences else _UNCLEAR


def _field(claim: Claim[Exists], binder: Binder) -> Verdict | None:
    """ "It has no tracking number"."""
    body = claim.body
    for roots in (
        ((*sorted(body.modifiers), body.noun), (*sorted(body.modifiers), "id")) if body.modifiers else ((body.noun,),)
    ):
        binding = binder.fields(claim, Attribute(roots, " ".join(roots), is_label=False))
        if binding and binding.is_sure and not binding.is_outdated:
            filled = [
                field
                for field in binding.fields
                if field.reading.identities and field.reading.identities[0].kind is Kind.ID
            ]
            return Refuted(Present(filled[-1]), is_proved=False) if len(filled) == len(binding.fields) else None
    return None


def _none(claim: Claim[Exists], binder: Binder) -> Verdict:
    body = claim.body
    listed = list_named(body.noun, binder.evidence)
    members = with_all(body.modifiers, listed.members) if listed else []
    # "No alerts" and "no holds" mean none that is in force.
    members = members if body.modifiers else [one for one in members if is_in_force(one)]
    if not listed or not members:
        return _UNCLEAR
    if not asks_only_for(binder, body, listed.attempt):
        return Refuted(Present(members[0], len(members)), False) if is_left_out(binder, body, members) else _UNCLEAR
    return Refuted(Present(members[0], len(members)), is_proved=len(binder.evidence.this_turn) == 1)
