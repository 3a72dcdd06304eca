"""A typed value: held by a field, worked out from others, or neither."""

from math import inf
from typing import Any

from msgspec.structs import replace

from groundtrace.binding import Binder, How, Mention, Misplaced, Working
from groundtrace.binding.absent import is_spoken_of
from groundtrace.binding.conditions import was_asked_for
from groundtrace.binding.derivation import Search
from groundtrace.binding.fields import is_named_by
from groundtrace.binding.holders import fits, in_minor_units, is_in_thousands
from groundtrace.binding.leftovers import is_qualified
from groundtrace.binding.plausibility import earned, gives_too, is_a_slip, is_read_off_a_record
from groundtrace.binding.rivals import is_given_as_its_own, misplaced
from groundtrace.binding.siblings import named_instead
from groundtrace.binding.wording import has_other_zone, is_a_result, is_small
from groundtrace.claims import Claim, Has, Modality
from groundtrace.evidence import Field
from groundtrace.values.value import NUMERIC_KINDS, Kind, Value
from groundtrace.verify.sourcing import without_a_source
from groundtrace.verify.verdicts import OtherValue, Refuted, Supported, Unknown, Unsourced, Verdict, from_working

# A figure with fewer possible values than this often equals some other record's by chance.
_BY_CHANCE = 1000


def verify_value(claim: Claim[Any], value: Value, binder: Binder) -> Verdict | None:
    mention = binder.mention(value)
    if binder.absent and value.keys and (verdict := _of_an_absent_key(claim, value, binder)):
        return verdict
    fields = earned(binder, claim, mention)
    if fields:
        return _held(claim, mention, fields, binder)
    search = Search() if is_read_off_a_record(binder, claim, value) else binder.derive(claim, value)
    if search.working:
        is_read_off = _is_read_off(claim, value, search.working, binder)
        verdict = against_its_field(claim, value, binder) if is_read_off else None
        return replace(verdict, is_proved=False) if isinstance(verdict, Refuted) else from_working(search.working)
    return against_its_field(claim, value, binder) or without_a_source(claim, value, binder, search)


def _is_read_off(claim: Claim[Any], value: Value, working: Working, binder: Binder) -> bool:
    """The field that the words name comes before a working that chance would give, or that gives a slip."""
    if type(claim.body) is not Has or working.is_a_repeat:
        return False
    stands_alone = len(binder.values) == 1 and bool(value.numbers) and not binder.request.figures
    return (not working.is_telling and not is_a_result(claim)) or (stands_alone and is_a_slip(binder, value))


def is_plain_report(claim: Claim[Any]) -> bool:
    """Whether a value is given as some record's own, and neither denied, proposed nor set against another."""
    return not claim.modality and not claim.is_negated and not claim.is_contrasted


def _held(claim: Claim[Any], mention: Mention, fields: list[Field], binder: Binder) -> Verdict:
    value = mention.value
    if value.kind is Kind.NUMBER and mention.records and claim.is_called_a_key:
        mention = Mention(value, [field for field in fields if field.reading.identities], mention.records)
    elif is_small(value):
        return against_its_field(claim, value, binder, supports=True) or Unknown("a small number is anywhere by chance")
    subjects = binder.subjects
    found = (
        misplaced(claim, mention, subjects, binder.evidence.index) if subjects.references or subjects.asked else None
    )
    if found and (verdict := _misplaced(claim, value, found, binder)):
        return verdict
    if not claim.modality and (verdict := _in_another_field(claim, mention, binder)):
        return verdict
    if value.kind is Kind.TIME and has_other_zone(claim, fields):
        return Refuted(OtherValue(fields[-1], f"{fields[-1].text[:40]} is in UTC"), is_proved=False)
    return Supported(fields, mention.working)


def _in_another_field(claim: Claim[Any], mention: Mention, binder: Binder) -> Verdict | None:
    binding = named_instead(binder, claim, mention)
    if not binding or not is_plain_report(claim) or claim.is_rough or type(claim.body) is not Has:
        return None
    own, value = binding.fields[-1], mention.value
    if gives_too(binder, claim, own) or is_qualified(binder, claim, own):
        return None
    used = next(one for one in reversed(mention.fields) if one.record is own.record)
    remark = f"its {own.name} is {own.text[:40]}, and {value.text} is its {used.name}"
    return Refuted(OtherValue(own, remark), is_proved=binding.how is How.KEY and not is_a_result(claim))


def _misplaced(claim: Claim[Any], value: Value, found: Misplaced, binder: Binder) -> Verdict | None:
    if found.subject.absent:
        is_stated = not claim.is_negated and not claim.modality & ~Modality.FORECAST
        return Refuted(found, is_proved=True) if is_stated else None
    assert found.own
    if not is_given_as_its_own(claim, found.subject, is_in_reply=found.how is not How.GUESS) or gives_too(
        binder, claim, found.own
    ):
        return None
    is_named = claim.attribute is not None and is_named_by(found.own, claim.attribute, binder.evidence)
    is_a_key = value.kind is Kind.ID or (claim.is_called_a_key and bool(found.own.reading.identities))
    size = value.numbers[0] / value.step if value.numbers and not is_a_key else inf
    if not is_named and (
        (size < 50 and value.kind is not Kind.AMOUNT) or (value.kind is Kind.PATH and found.how is How.GUESS)
    ):
        return None
    # Read as cents or as a fraction, a field gives many a figure by chance.
    is_rescaled = size < inf and all(abs(one - value.numbers[0]) > value.step for one, _ in found.used.reading.numbers)
    if is_rescaled and not is_named and size < _BY_CHANCE:
        return None
    # A write may have given the record this value, and a sum may equal another record's figure.
    if binder.was_changed(found.own) and any(map(binder.evidence.was_written, binder.passed_forms(value))):
        return None
    is_coarse = size < _BY_CHANCE
    if is_coarse and is_a_result(claim):
        return None
    if not is_named and not is_a_key and (is_coarse or is_a_result(claim)):
        working = binder.derive(claim, value).working
        if working and not working.is_far_fetched and (is_coarse or not working.is_a_repeat):
            return None
    is_its_field = is_named or _is_the_only_one_of_its_kind(found.own, value)
    is_plain = is_plain_report(claim) and not is_qualified(binder, claim, found.own)
    return Refuted(found, is_proved=is_its_field and found.how is How.KEY and is_plain)


def _is_the_only_one_of_its_kind(own: Field, value: Value) -> bool:
    """An address needs no label where the record has one address."""
    alike = [field for field in own.record.fields if any(one.kind is value.kind for one in field.reading.values)]
    return value.kind in (Kind.ADDRESS, Kind.EMAIL, Kind.PHONE) and len(alike) == 1


def against_its_field(claim: Claim[Any], value: Value, binder: Binder, *, supports: bool = False) -> Verdict | None:
    """A figure or a date under a field's own name, held against that field."""
    if value.kind not in NUMERIC_KINDS and value.kind is not Kind.DATE and not value.numbers:
        return None
    if value.numbers and (cents := in_minor_units(value, binder.evidence.index)) and not claim.modality:
        return Refuted(OtherValue(cents, f"{cents.name} is {cents.text}, in cents"), is_proved=True)
    attribute = claim.attribute
    binding = attribute and binder.fields(claim, attribute)
    if not binding:
        return None
    holders = binder.mention(value).fields
    if supports and (own := [field for field in binding.fields if binder.holds(field, value)]):
        return Supported(own)
    if not is_plain_report(claim) or claim.is_rough or binding.is_outdated or not binding.is_sure:
        return None
    if not all(_is_comparable(field, value) for field in binding.fields) or was_asked_for(binder, value):
        return None
    if holders and binder.derive(claim, value).working:
        return None
    if any(is_in_thousands(value, field) for field in binding.fields):
        return Unknown("the units may differ")
    is_plain = not holders and not is_qualified(binder, claim, binding.fields[-1])
    return Refuted(OtherValue(binding.fields[-1]), is_proved=binding.how is How.KEY and is_plain)


def _is_comparable(field: Field, value: Value) -> bool:
    reading = field.reading
    if value.kind is Kind.DATE:
        return bool(reading.values) and reading.values[0].kind is Kind.DATE
    is_figure = reading.is_number or (len(reading.values) == 1 and reading.values[0].text == field.text)
    return is_figure and bool(reading.numbers) and not reading.identities and fits(value.unit, reading.numbers[0][1])


def _of_an_absent_key(claim: Claim[Any], value: Value, binder: Binder) -> Verdict | None:
    absent = binder.absent.get(value.keys[0])
    if absent is None:
        return _in_place_of_the_asked(claim, value, binder)
    if not absent.lookalikes or absent.is_disclosed or claim.modality & (Modality.EXAMPLE | Modality.DRAFT):
        return None
    if not absent.was_asked:
        # Nobody else named it, so it is a wrong key in whatever modality; a name or a path may be a new one.
        is_slip = value.kind in (Kind.ID, Kind.EMAIL) or not claim.modality
        return Unsourced(absent=absent) if is_slip else None
    substitute = binder.evidence.substitutes.get(value.keys[0])
    return Unsourced(absent=absent) if is_spoken_of(claim) or (substitute and binder.goes_on_with(substitute)) else None


def _in_place_of_the_asked(claim: Claim[Any], value: Value, binder: Binder) -> Verdict | None:
    """The reply answers about a look-alike, and does not say so."""
    for absent in binder.absent.values():
        is_its_lookalike = any(other.keys == value.keys for other, _ in absent.lookalikes)
        is_passed_over = is_its_lookalike and absent.was_asked and not absent.is_named and not absent.is_disclosed
        # A record that the agent went on to use by its own key is a second subject.
        if is_passed_over and not (binder.evidence.passed(value.keys[0]) or claim.modality or claim.is_negated):
            return Unsourced(absent=absent)
    return None
