"""Has: a value, a state, a property or opening hours, held against the fields that they are given for."""

from groundtrace.binding import Binder, Binding, How
from groundtrace.binding.conditions import has_not_got_so_far, was_wished_for
from groundtrace.binding.days import names_months
from groundtrace.binding.fields import agrees, bind_fields, has_a_known_state, rules_out
from groundtrace.binding.leftovers import is_a_copied_column, is_an_exception, is_narrowed_after, is_qualified
from groundtrace.binding.properties import bind_property, bind_schedule, is_an_open_question, is_borne_out_in_words
from groundtrace.binding.wording import months_covered
from groundtrace.claims import Claim, Has, Hours, Modality, Period, Truth, Wording
from groundtrace.claims.attributes import ANY_FIELD
from groundtrace.claims.wording import STATE
from groundtrace.evidence.readings import truth_of
from groundtrace.values.dates import WEEKDAYS
from groundtrace.values.value import Value
from groundtrace.values.words import squeeze, stem
from groundtrace.verify.values import verify_value
from groundtrace.verify.verdicts import OtherValue, Refuted, Supported, Unknown, Unsourced, Verdict

_NOT_COMPARED = Unknown("the words cannot be compared with a field")


def verify_has(claim: Claim[Has], binder: Binder) -> Verdict | None:
    value = claim.body.value
    if type(value) is Value:
        return verify_value(claim, value, binder)
    if isinstance(value, Wording):
        return _wording(claim, value, binder)
    if isinstance(value, Truth):
        return _property(claim, value, binder)
    if isinstance(value, Hours):
        return _hours(claim, value, binder)
    assert isinstance(value, Period)
    return _period(claim, value, binder)


def _wording(claim: Claim[Has], wording: Wording, binder: Binder) -> Verdict | None:
    evidence, attribute = binder.evidence, claim.attribute
    assert attribute
    binding = _peers_field(claim, wording, binder) if attribute is ANY_FIELD else binder.fields(claim, attribute)
    if not binding or (attribute is STATE and not binder.is_its_subject(claim, binding)):
        return None
    answers = [agrees(wording, field, evidence) for field in binding.fields]
    if True in answers:
        return Supported([field for field, answer in zip(binding.fields, answers, strict=True) if answer])
    if None in answers or binding.is_outdated or claim.is_contrasted:
        return _NOT_COMPARED
    field = binding.fields[-1]
    # In running text a state is told in the writer's words, and a term that is not known may mean the same.
    if attribute is STATE and not has_a_known_state(field, wording, evidence):
        return _NOT_COMPARED
    if attribute is STATE and claim.is_past and not has_not_got_so_far(binder, field, wording):
        return _NOT_COMPARED
    if (
        attribute is ANY_FIELD
        and claim.clause
        and claim.clause.column > 0
        and not is_a_copied_column(binder, claim, field)
    ):
        return None
    # Unless an id ties the claim to one record, any record that agrees may be the one meant, or the user's word be.
    if not binder.is_keyed_by_id(claim, binding):
        others = (one for one in evidence.index.named(field.name) if one not in binding.fields)
        is_unsure = not field.reading.is_state or binding.how is How.GUESS
        if not wording.stems.isdisjoint(binder.request.stated) or (
            is_unsure and any(agrees(wording, one, evidence) for one in others)
        ):
            return _NOT_COMPARED
        if binding.how is How.GUESS and not field.reading.is_state:
            return _NOT_COMPARED
    if not field.reading.is_state and (
        was_wished_for(binder, wording) or binder.is_elsewhere_in(field.record, wording)
    ):
        return Unknown("it may be a change that the user asked for")
    is_named = attribute is not STATE and attribute is not ANY_FIELD
    is_closed = rules_out(field, wording, evidence) and not is_qualified(binder, claim, field)
    return Refuted(OtherValue(field), is_proved=binding.is_sure and is_named and is_closed and not claim.modality)


def _peers_field(claim: Claim[Has], wording: Wording, binder: Binder) -> Binding | None:
    """In "QK71 is in business class" the field is the one in which other records have that word."""
    names = {field.name for field in binder.evidence.index.fields(squeeze(wording.text)) if field.record.is_data}
    binding = bind_fields(claim, names - {""}, lambda field: True, binder.subjects, binder.evidence)
    return binding if binding and binding.how is How.KEY else None


def _property(claim: Claim[Has], truth: Truth, binder: Binder) -> Verdict | None:
    binding = bind_property(claim, truth, binder)
    if not binding:
        return None
    fields = binding.fields
    found = [
        truth_of(field.value) if field.reading.is_flag else not field.reading.phrase.startswith(("no", "un"))
        for field in fields
    ]
    if len(truth.names) > 1:
        found = [True] if any(found) else [None] if None in found else [False]
    if truth.holds in found:
        return Supported(fields)
    is_null = all(field.value is None for field in fields)
    if binding.is_outdated or (is_null and not is_an_open_question(fields[-1])) or was_wished_for(binder, truth):
        return _NOT_COMPARED
    if is_an_exception(binder, claim, fields[-1]):
        return _NOT_COMPARED
    if not binder.is_keyed_by_id(claim, binding):
        others = (one for name in truth.names for one in binder.evidence.index.named(name) if one.group == truth.group)
        is_anothers = len(truth.names) == 1 and any(
            one.reading.is_flag and truth_of(one.value) is truth.holds for one in others if one not in fields
        )
        is_the_users = not binder.request.stated.isdisjoint(map(stem, truth.words))
        if (
            is_anothers
            or is_the_users
            or (fields[-1].record.parent and binding.how is not How.KEY and fields[-1].record.position is not None)
        ):
            return _NOT_COMPARED
    is_weak = is_null or fields[-1].group.count(".") > 1 or truth.is_hearsay
    if is_weak and (is_borne_out_in_words(truth, fields[-1]) if truth.holds else truth.is_hearsay):
        return _NOT_COMPARED
    telling = next((field for field in fields if truth_of(field.value) is found[-1]), fields[-1])
    is_plain = not truth.is_hearsay and not claim.modality and not is_qualified(binder, claim, telling)
    return Refuted(OtherValue(telling), is_proved=binding.is_sure and not is_null and is_plain)


def _hours(claim: Claim[Has], hours: Hours, binder: Binder) -> Verdict | None:
    schedule = bind_schedule(claim, binder) if not claim.modality & ~(Modality.POSSIBLE | Modality.GENERAL) else None
    if not schedule:
        return None
    is_sure = schedule.is_sure and not is_narrowed_after(claim)
    for day in sorted(hours.days):
        name, own = WEEKDAYS[day].title(), schedule.days.get(day)
        field = own.field if own else schedule.source
        if not hours.is_open:
            if own and own.times:
                return Refuted(OtherValue(field, f"it has hours for {name}: {field.text[:60]}"), is_sure)
        elif own is None:
            return Refuted(OtherValue(field, f"it has no hours for {name}"), is_proved=False)
        elif (
            hours.times
            and own.times
            and any(set(a.keys).isdisjoint(b.keys) for a, b in zip(hours.times, own.times, strict=True))
        ):
            return Refuted(OtherValue(field, f"its hours for {name} are {field.text[:60]}"), is_sure)
    return Supported([schedule.source])


def _period(claim: Claim[Has], period: Period, binder: Binder) -> Verdict | None:
    covered = months_covered(binder.evidence) if not claim.modality and not claim.is_negated else None
    if (
        not covered
        or not period.months.isdisjoint(covered[0])
        or claim.is_contrasted
        or names_months(binder, covered[0])
    ):
        return None
    return Unsourced(f"The query covered {covered[1]}, and no other period.")
