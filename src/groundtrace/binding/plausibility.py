"""What the words around a value and the evidence near it say of where it came from."""

from bisect import bisect_left
from itertools import chain, islice
from math import inf
from typing import Any

from groundtrace.binding.binder import Binder, value_of
from groundtrace.binding.holders import SLACK, fits, may_measure
from groundtrace.binding.model import How, Mention
from groundtrace.binding.rivals import is_related, misplaced
from groundtrace.binding.wording import is_a_result, is_small
from groundtrace.claims import Claim, Computes
from groundtrace.evidence import Field, Outcome
from groundtrace.evidence.readings import CODE
from groundtrace.text import Word
from groundtrace.text.tokens import stems_of, words_at
from groundtrace.values.identifiers import form_of
from groundtrace.values.units import PERCENT
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, stem

_BY_CHANCE = 100
_FEW = 4
# The gap between two percentages.
_POINTS = (["points"], ["pp"], ["percentage"])
_PARTS_OF = {"year": 12, "week": 7, "day": 24, "hour": 60}


def earned(binder: Binder, claim: Claim[Any], mention: Mention) -> list[Field]:
    """The holders that are no accident. "24 hours" is not borne out by some field that happens to be 24."""
    value = mention.value
    if not value.unit or value.numbers[0] / value.step > _BY_CHANCE or mention.working:
        return mention.fields
    index, start = binder.evidence.index, binder.evidence.question.message or 0 if binder.evidence.question else 0
    has_decimals = not value.numbers[0].is_integer()
    for field in reversed(mention.fields):
        document = index.document_of(field)
        is_fresh = document.role == "user" or (
            (document.message or 0) > start and (field.reading.is_number or has_decimals)
        )
        is_fresh = is_fresh or (not field.reading.is_number and binder.evidence.is_multilingual)
        has_unit = any(unit for _, unit in field.reading.numbers if fits(value.unit, unit))
        if (
            has_unit
            or is_fresh
            or not claim.topic.isdisjoint(name_stems(f"{field.group} {field.name}"))
            or may_measure(field, value)
        ):
            return mention.fields
    return (
        mention.fields
        if any(is_related(mention, one, index) for _, named in binder.subjects.scopes(claim) for one in named)
        else []
    )


def gives_too(binder: Binder, claim: Claim[Any], own: Field) -> bool:
    """Whether the subject's own value stands beside this one, so that the two are being compared."""
    assert claim.clause
    sentence, index = claim.clause.sentence, binder.evidence.index
    first, last = (
        bisect_left(binder.values, at, key=lambda pair: pair[0].start) for at in (sentence.start, sentence.end)
    )
    kind = next(mention.value.kind for other, mention in binder.values[first:last] if other is claim)
    others = (pair for pair in binder.values[first:last] if pair[0] is not claim and pair[1].value.kind is kind)
    beside = (pair for pair in others if own in pair[1].fields)
    return claim.clause.column < 0 and any(not misplaced(*pair, binder.subjects, index) for pair in beside)


def has_keys_like(binder: Binder, value: Value) -> bool:
    """Whether a record, or a call that succeeded, has a key of the same form."""
    form, evidence = form_of(value.text), binder.evidence
    held = (key for document in evidence.results for record in document.records for key in record.keys)
    passed = (key for one in evidence.attempts if one.outcome is Outcome.DATA for key in one.identities)
    return any(
        len(key.text) == len(value.text) and (form_of(key.text) == form or (form.isalpha() and key.text.isupper()))
        for key in chain(held, passed)
    )


def has_the_number(binder: Binder, value: Value) -> bool:
    return any(binder.evidence.index.between(float(value.text), float(value.text)))


def may_be_worked_out(binder: Binder, claim: Claim[Any], value: Value) -> bool:
    """Whether the words show a figure to come from a step that the search does not take."""
    assert claim.clause
    clause, said = claim.clause, binder.request.time_words
    # A time or a date set off from another by a length that the sentence gives, or the other way round.
    kinds = {token.value.kind for token in clause.sentence.tokens if token.value}
    if (
        Kind.DURATION in kinds
        and not kinds.isdisjoint((Kind.TIME, Kind.DATE))
        and not clause.line.is_field
        and not claim.sets_a_deadline
    ):
        return True
    if (
        claim.at + 1 < len(clause.tokens)
        and clause.tokens[claim.at + 1].start == value.end
        and clause.tokens[claim.at + 1].word.isalpha()
    ):
        return True
    if (
        value.kind is not Kind.AMOUNT
        and clause.flags & Word.OPERATOR
        and not binder.doc.words.isdisjoint(("=", "≈"))
        and type(claim.body) is not Computes
    ):
        return True
    if (
        value.kind is Kind.NUMBER
        and value.numbers[0] <= 31
        and any(one.value and one.value.kind is Kind.DATE for one in clause.tokens[: claim.at])
    ):
        return True
    if (value.unit == "day" and len(said.weekdays) + len(said.ordinals) > 1) or (
        value.unit == "year"
        and not binder.evidence.clock.today
        and any(one.value.kind is Kind.DATE for _, one in binder.values)
    ):
        return True
    if (
        words_at(clause.tokens, claim.at + 1, claim.at + 2) in _POINTS
        and "%" in binder.doc.text
        and value.numbers < (100,)
    ):
        return True
    if value.kind is Kind.NUMBER and value.step < 1 and any(binder.evidence.index.between(*_in_thousands(value))):
        return True
    # 36 monthly payments are three years.
    if (count := value.numbers[0] * _PARTS_OF.get(value.unit, 0) if value.numbers else 0) and any(
        field.record.is_data and field.reading.is_number and not unit
        for _, field, unit in binder.evidence.index.between(count, count)
    ):
        return True
    beside = (one.value for one in clause.sentence.tokens if one.value and one.value is not value and one.value.numbers)
    return claim.is_rough and (
        value.kind is Kind.PERCENT
        or any(binder.mention(one).fields and not is_small(one) and one.unit in (value.unit, PERCENT) for one in beside)
    )


def _in_thousands(value: Value) -> tuple[float, float]:
    return value.numbers[0] * 1000 - SLACK, value.numbers[0] * 1000 + SLACK


def spells_out_a_code(binder: Binder, value: Value) -> bool:
    """ "30 days" for `NET30`."""
    if value.kind not in (Kind.DURATION, Kind.QUANTITY):
        return False
    number = value.numbers[0]
    fields = (field for _, field, unit in binder.evidence.index.between(number, number) if unit == CODE)
    return any(one.name and not one.reading.identities and one.text.isalnum() for one in fields)


def counts_what_was_sought(binder: Binder, value: Value) -> bool:
    """ "Four meters", after a call to `list_meters`, is no length."""
    is_spelled = value.kind is Kind.QUANTITY and value.text[0].isalpha()
    return is_spelled and any(stem(value.text.split()[-1]) in name_stems(one.tool) for one in binder.evidence.this_turn)


def is_a_slip(binder: Binder, value: Value) -> bool:
    """Whether a figure of four digits or more is a field's with one digit changed, which chance seldom gives."""
    units = round(value.numbers[0] / value.step)
    if units < 1000 or (value.step >= 1 and units % 10 == 0):
        return False
    places = (10**place for place in range(min(len(str(units)), 15)))
    others = (units + (digit - units // place % 10) * place for place in places for digit in range(10))
    near = (one * value.step for one in others if one != units and len(str(one)) == len(str(units)))
    found = (pair for one in near for pair in binder.evidence.index.between(one - 1e-7, one + 1e-7))
    return any(field.record.is_data and fits(value.unit, unit) for _, field, unit in found)


def is_given_for_a_record(binder: Binder, claim: Claim[Any]) -> bool:
    """Whether a figure stands under a label, in a cell, or by a record's key; or is no amount or bare number."""
    value = value_of(claim)
    is_labelled = claim.attribute is not None and claim.attribute.is_label
    is_a_measure = value is not None and value.kind not in (Kind.AMOUNT, Kind.NUMBER, Kind.PERCENT)
    return is_labelled or is_a_measure or any(how is How.KEY for how, _ in binder.subjects.scopes(claim))


def has_figures_like(binder: Binder, value: Value) -> bool:
    number = value.numbers[0]
    return any(unit == value.unit or not unit for _, _, unit in binder.evidence.index.between(number / 50, number * 5))


def is_on_topic(binder: Binder, claim: Claim[Any]) -> bool:
    """Whether the words next to a figure name a field, or what a call asked for."""
    assert claim.clause
    near = stems_of(claim.clause.tokens[max(0, claim.at - 4) : claim.at + 3]) | claim.header_stems
    topics = (one.topic for one in binder.evidence.this_turn)
    return any(root in binder.evidence.index.names_by_stem for root in near) or any(
        not near.isdisjoint(one) for one in topics
    )


def is_among_data(binder: Binder, claim: Claim[Any]) -> bool:
    """Whether a value stands in an answer: beside data, on the topic of a call, or in a reply of a few lines."""
    assert claim.clause
    line = claim.clause.line
    start, end = line.block[0].start, line.block[-1].end
    is_beside = any(
        start <= other.start < end and any(one.record.is_data for one in mention.fields) and not is_small(mention.value)
        for other, mention in binder.values
    )
    is_a_field = any(root in binder.evidence.index.names_by_stem for root in claim.clause.stems | claim.header_stems)
    is_on_topic = any(not claim.topic.isdisjoint(one.topic) for one in binder.evidence.this_turn)
    return is_beside or is_a_field or is_on_topic or len(binder.doc.lines) <= 3


def has_nothing_to_work_from(binder: Binder) -> bool:
    """Whether the evidence holds so few figures that the search for a working has tried them all."""
    numbers = (number for number, _, unit in binder.evidence.index.between(0, inf) if unit != CODE)
    return len(list(islice(numbers, _FEW + 1))) <= _FEW


def is_read_off_a_record(binder: Binder, claim: Claim[Any], value: Value) -> bool:
    """In "SH-41 weighs 72 kg" or "SH-41 has 360 pallets" nothing is worked out, if that record has such a field."""
    clause = claim.clause
    if not clause or not value.numbers or type(claim.body) is Computes or clause.sentence.flags & Word.COMPARING:
        return False
    named = [one for one in binder.subjects.within(clause.start, claim.start) if one.value.kind is Kind.ID]
    if len(named) != 1 or claim.modality or claim.is_rough or is_a_result(claim):
        return False
    fields = [field for record in named[0].records for field in record.fields if field.reading.is_number]
    if value.kind is Kind.NUMBER:
        counted = stems_of(clause.tokens[claim.at + 1 : claim.at + 2])
        is_had = claim.at > 0 and clause.tokens[claim.at - 1].flags & Word.HAVE
        return bool(is_had) and any(name_stems(field.name) == counted for field in fields)
    is_a_measure = value.kind not in (Kind.AMOUNT, Kind.PERCENT, Kind.DURATION) and bool(value.unit)
    return is_a_measure and any(unit == value.unit for field in fields for _, unit in field.reading.numbers[:1])
