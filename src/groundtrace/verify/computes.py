"""Computes: the operation that the words name is the one that is checked."""

from datetime import timedelta
from itertools import pairwise
from statistics import fmean

from groundtrace.binding import Binder
from groundtrace.binding.conditions import compared_in, has_unread_conditions
from groundtrace.binding.days import is_written_with, with_years
from groundtrace.binding.leftovers import may_have_more_operands, names_more_operands
from groundtrace.binding.sets import is_eligible, peers_of, series_named
from groundtrace.binding.wording import is_small
from groundtrace.claims import Claim, Computes, Modality, Operation
from groundtrace.evidence import Record
from groundtrace.values.dates import as_date
from groundtrace.values.numbers import show
from groundtrace.values.times import has_an_offset, minutes_of
from groundtrace.values.units import convert
from groundtrace.values.value import Kind, Value
from groundtrace.verify.values import verify_value
from groundtrace.verify.verdicts import OtherResult, OtherValue, Refuted, Supported, Unknown, Unsourced, Verdict

# A figure further than this from the right one is more likely the answer to some other question.
_NEAR = 0.35


def verify_computes(claim: Claim[Computes], binder: Binder) -> Verdict | None:
    operation = claim.body.operation
    if operation is Operation.SHOWN:
        return _shown(claim, binder)
    if operation is Operation.DIRECTION:
        return _direction(claim.body)
    if operation is Operation.BOUND:
        return _bound(claim, binder)
    if operation is Operation.EXTREME:
        return _extreme(claim, binder)
    result = claim.body.result
    assert result
    if operation in (Operation.DAY, Operation.WEEKDAY):
        return _named_day(claim, result, binder) or verify_value(claim, result, binder)
    return _worked_out(claim, result, binder)


def _matches(result: Value, number: float, slack: float = 0.0) -> bool:
    """A writer may round, or cut off decimals."""
    reach = max(result.step if result.step < 1 else result.step / 2, slack) + 1e-6
    # Read as a decimal, "1,466" is a thousand times finer too.
    scales = (stated / result.numbers[0] if stated else 1.0 for stated in result.numbers)
    return any(abs(abs(number) - stated) < reach * scale for stated, scale in zip(result.numbers, scales, strict=True))


def _shown(claim: Claim[Computes], binder: Binder) -> Verdict:
    body = claim.body
    result = body.result
    assert result
    readings = [*body.expected, *(100 * one for one in body.expected if result.kind is Kind.PERCENT)]
    # Operands that were rounded for show leave the result a little off, and so does "≈".
    share = sum(one.step / 2 / one.numbers[0] for one in body.operands if one.step != 1 and one.numbers[0])
    share = max(share if body.working.count("×") + body.working.count("÷") else 0, 0.02 if claim.is_rough else 0)
    slack = sum(one.step / 2 for one in body.operands if one.step > 1 or binder.mention(one).number)
    if any(
        _matches(result, one, max(slack, abs(one) * share))
        or (result.step == 1 and abs(abs(one) - result.numbers[0]) < 1)
        for one in readings
    ):
        return Supported((), body.working)
    if _is_quoted(body, binder):
        return Unknown("it is somebody else's working")
    if any(_matches(result, one * factor) for one in readings for factor in (100, 0.01, 1000, 0.001, 60, 1 / 60)):
        return Unknown("the units may differ")
    expected = readings[-1] if result.kind is Kind.PERCENT and abs(readings[0]) < 2 else readings[0]
    return Refuted(OtherResult(body.operation, show(expected), body.working), is_proved=body.is_laid_out)


def _is_quoted(body: Computes, binder: Binder) -> bool:
    """Whether the user or a result wrote this very sum, as a pupil's answer that is being marked."""
    assert body.result
    fields = set(binder.mention(body.result).fields)
    return any("=" in one.text for one in fields.intersection(*(binder.mention(one).fields for one in body.operands)))


def _worked_out(claim: Claim[Computes], result: Value, binder: Binder) -> Verdict | None:
    body = claim.body
    expected = _expected(body, binder)
    if expected and any(_matches(result, number, abs(number) / 10 if claim.is_rough else 0) for number in expected[0]):
        return Supported((), expected[1])
    verdict = verify_value(claim, result, binder)
    is_open = isinstance(verdict, Unsourced) or (
        isinstance(verdict, Unknown) and not binder.mention(result).fields and not binder.derive(claim, result).working
    )
    is_by_chance = isinstance(verdict, Unknown) and body.is_laid_out and not is_small(result)
    if expected and isinstance(verdict, Supported) and not verdict.fields and _goes_from_one_to_the_other(claim):
        is_by_chance = True
    if not (is_open or is_by_chance) or claim.modality & (Modality.MADE_UP | Modality.QUOTING) or claim.is_rough:
        return verdict
    if names_more_operands(claim):
        return Unknown("it rests on more than the figures beside it")
    if expected and (body.operation not in (Operation.SUM, Operation.MEAN) or _is_near(result, expected[0][0])):
        # "2 hours 20 minutes" is worked out in minutes.
        unit = " minutes" if result.unit == "minute" and "h" in result.text else ""
        return Refuted(
            OtherResult(body.operation, show(abs(expected[0][0])) + unit, expected[1]),
            is_proved=body.is_laid_out and is_open and not may_have_more_operands(claim),
        )
    return (_from_a_column(body, result, binder) if isinstance(verdict, Unsourced) else None) or verdict


def _goes_from_one_to_the_other(claim: Claim[Computes]) -> bool:
    """After "from 1,250 to 1,500" a rate of change is of those two, whatever else would give it."""
    if claim.body.operation is not Operation.CHANGE or not claim.clause:
        return False
    pairs = pairwise(claim.clause.sentence.tokens)
    return [word.word for word, token in pairs if token.value in claim.body.operands] == ["from", "to"]


def _is_near(result: Value, number: float) -> bool:
    return abs(abs(number) - result.numbers[0]) <= _NEAR * abs(number)


def _expected(body: Computes, binder: Binder) -> tuple[list[float], str] | None:
    """What the operands in the reply give, the likeliest reading first, and the working."""
    operands, operation = body.operands, body.operation
    if len(operands) < 2:
        return None
    if operation is Operation.DURATION:
        return _length(body, binder)
    readings = [
        [one.numbers[0] for one in operands],
        [binder.mention(one).number or one.numbers[0] for one in operands],
    ]
    shown = list(map(show, readings[0]))
    if operation is Operation.SUM:
        return [sum(one) for one in readings], " + ".join(shown)
    if operation is Operation.MEAN:
        return [fmean(one) for one in readings], f"the mean of {', '.join(shown)}"
    if len(operands) > 2 or not all(readings[0]):
        return None
    if operation is Operation.DIFFERENCE:
        return [a - b for a, b in readings], " − ".join(sorted(shown, key=float, reverse=True))
    # A rounded figure stands for a field. Where that is not known, the rate is uncertain by more than its last digit.
    if any((one.step > 1 or binder.mention(one).number) and len(binder.mention(one).fields) != 1 for one in operands):
        return None
    changes = [100 * (b - a) / base for a, b in readings[::-1] for base in (a, b)]
    return changes, f"the change from {shown[0]} to {shown[1]}, in per cent,"


def _length(body: Computes, binder: Binder) -> tuple[list[float], str] | None:
    assert body.result
    first, last = body.operands
    working, unit = f"{first.text} to {last.text}", body.result.unit
    if first.kind is Kind.TIME:
        minutes = [(minutes_of(end) - minutes_of(start)) % 1440 for start in first.keys for end in last.keys]
        return [convert(one, "minute", unit)[0] for one in minutes], working
    year = binder.evidence.clock.today.year if binder.evidence.clock.today else 2000
    start, end = as_date(first.keys[0], year), as_date(last.keys[0], year)
    if unit != "day" or not start or not end or end < start or len(body.result.text.split()) > 2:
        return None
    return [(end - start).days, (end - start).days + 1], working


def _from_a_column(body: Computes, result: Value, binder: Binder) -> Verdict | None:
    """A total or a mean with no operands in the reply, against the nearest that a result gives."""
    if body.operation not in (Operation.SUM, Operation.MEAN):
        return None
    columns = [pair for one in binder.figures.columns()[:3] for pair in (*one.whole.items(), *one.parts.items())]
    work = sum if body.operation is Operation.SUM else fmean
    found = [
        (work(numbers), name, len(numbers)) for name, numbers in columns if len(numbers) > 1 and " where " not in name
    ]
    number, name, count = min(found, key=lambda one: abs(one[0] - result.numbers[0]), default=(0.0, "", 0))
    if not count or abs(number - result.numbers[0]) > abs(number) / 10:
        return None
    return Refuted(
        OtherResult(body.operation, show(number), f"the {body.operation.value} of {count} values of {name}"),
        is_proved=False,
    )


def _named_day(claim: Claim[Computes], result: Value, binder: Binder) -> Verdict | None:
    body, clock = claim.body, binder.evidence.clock
    if claim.modality & (Modality.EXAMPLE | Modality.DRAFT | Modality.QUOTING | Modality.CONDITION):
        return None
    if body.operation is Operation.DAY:
        if not clock.today:
            is_known = binder.mention(result).fields or (binder.evidence.passed(result.keys[0]) and binder.has_any_data)
            return None if is_known else Unsourced("Nothing in the conversation says what day it is.")
        meant = clock.today + timedelta(body.expected[0])
        days = [as_date(key, meant.year) for key in result.keys]
        if meant in days:
            return Supported((), f"{body.working}, from {clock.today}")
        # Another time zone is a day ahead or behind, and a quoted "tomorrow" has a today of its own.
        is_close = any(day and abs((day - meant).days) == 1 for day in days)
        others = (one.value for one in claim.clause.sentence.tokens if one.value) if claim.clause else ()
        has_another_today = any(one.kind is Kind.DATE and one.start < result.start for one in others)
        if None in days or not clock.is_certain or (is_close and _is_in_a_zone(result, binder)):
            return None
        working = f"{body.working}, from {clock.today},"
        return Refuted(OtherResult(body.operation, str(meant), working), not has_another_today)
    return _weekday(body, result, binder)


def _is_in_a_zone(day: Value, binder: Binder) -> bool:
    fields = binder.mention(day).fields
    return any("local" in one.name.lower() or has_an_offset(one.text) for one in fields)


def _weekday(body: Computes, result: Value, binder: Binder) -> Verdict | None:
    days = [day for key in with_years(binder, result) if (day := as_date(key))]
    if (
        not days
        or any(day.weekday() == body.expected[0] for day in days)
        or is_written_with(binder, body.working, result)
    ):
        return None
    return Refuted(OtherResult(body.operation, f"{days[0]:%A}", str(days[0])), is_proved=len(days) == 1)


def _direction(body: Computes) -> Verdict:
    first, last = (one.numbers[0] for one in body.operands)
    if (last - first) * body.sign >= 0:
        return Supported((), f"{show(first)} to {show(last)}")
    return Refuted(
        OtherResult(body.operation, "a rise" if last > first else "a fall", f"{show(first)} to {show(last)}"),
        is_proved=False,
    )


def _bound(claim: Claim[Computes], binder: Binder) -> Verdict | None:
    body = claim.body
    assert body.result
    series = series_named(claim, body.measure, binder.evidence)
    if not series:
        return None
    limit = body.result.numbers[0]
    if body.is_laid_out:
        keys = {f"*{day.keys[0][4:]}" for day in body.operands}
        series = [pair for pair in series if any(key.keys[0] in keys for key in pair[0].keys)]
    elif len(body.operands) == 1:
        series = [pair for pair in series if pair[0].keys[0].keys[0][1:] >= body.operands[0].keys[0][4:]]
    if not series or (body.result.unit and binder.mention(body.result).working):
        return None
    beyond = [pair for pair in series if (pair[1] - limit) * body.sign > 0]
    mean = fmean(number for _, number in series)
    is_every = body.working == "every" or body.is_laid_out
    holds = (
        (mean - limit) * body.sign > 0
        if body.working == "mean"
        else len(beyond) == len(series)
        if is_every
        else bool(beyond)
    )
    is_denied = claim.is_negated
    if holds != is_denied or (body.working == "mean" and bool(beyond) != is_denied):
        return Supported(
            (), f"{len(beyond)} of {len(series)} values are {'above' if body.sign > 0 else 'below'} {show(limit)}"
        )
    against = beyond if is_denied else [pair for pair in series if pair not in beyond]
    record, number = max(against or series, key=lambda pair: pair[1] * body.sign)
    side = "above" if body.sign > 0 else "below"
    name = binder.evidence.index.name_of(record)
    remark = f"{len(beyond)} of the {len(series)} values are {side} {show(limit)}; {name} has {show(number)}"
    return Refuted(OtherValue(record.fields[0], remark), is_proved=body.is_laid_out and not is_denied)


def _extreme(claim: Claim[Computes], binder: Binder) -> Verdict | None:
    body, evidence = claim.body, binder.evidence
    named = compared_in(binder, claim)
    peers = peers_of(named[0], body.measure, evidence) if named else []
    if not peers:
        return None
    (subject, _, own), *others = peers
    rivals: list[Record] = named[1].records if body.is_laid_out and len(named) == 2 else []
    if body.is_laid_out:
        others = [one for one in others if one[0] in rivals]
    elif len(
        {id(record) for one in named for record in one.records} & {id(one[0]) for one in peers}
    ) > 1 or has_unread_conditions(binder, claim):
        return Unknown("the set that is compared is not clear")
    wished = binder.request.recent_stems | claim.topic
    better = [
        one
        for one in others
        if (one[2] - own) * body.sign > 0 and (rivals or is_eligible(one[0], subject, wished, evidence))
    ]
    if not better:
        return Supported([peers[0][1]]) if others else None
    record, field, _ = max(better, key=lambda one: one[2] * body.sign)
    name = evidence.index.name_of(record)
    remark = f"{name} has {field.name or 'the value'} {field.text[:40]}, against {peers[0][1].text[:40]}"
    return Refuted(OtherValue(field, remark), is_proved=bool(rivals))
