"""Finds the working behind the values of one reply that no field holds."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from groundtrace.binding import moments
from groundtrace.binding.breakdowns import from_its_parts
from groundtrace.binding.candidates import Operand
from groundtrace.binding.columns import Columns, TimedColumns
from groundtrace.binding.derivation import Operands, Search, derive
from groundtrace.binding.holders import fits
from groundtrace.binding.model import Mention, Working
from groundtrace.binding.requests import Request
from groundtrace.binding.subjects import Subjects
from groundtrace.claims import Claim
from groundtrace.claims.operations import is_a_year
from groundtrace.evidence import Document, Evidence, Outcome, Record
from groundtrace.evidence.readings import CENTS, CODE
from groundtrace.text.times import TimeWords
from groundtrace.values.lazy import lazy
from groundtrace.values.numbers import show
from groundtrace.values.times import minutes_of
from groundtrace.values.units import DIMENSION, MONEY, PERCENT, convert
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import stems

# How far the search for operands reaches. A figure that follows only from what lies further off is not derived.
_RESULTS, _BEFORE, _AFTER, _GIVEN = 12, 400, 24, 12
_LARGEST_COUNT = 60
# A rate for one period gives that for another.
_PERIODS = {"year": 12.0, "annual": 12.0, "month": 12.0, "week": 7.0}
_TIMES_A_YEAR = {
    4.0: stems("quarter quarterly"),
    24.0: stems("semi semimonthly"),
    26.0: stems("biweekly fortnightly"),
    52.0: stems("week weekly"),
}


class Figures:
    def __init__(
        self,
        values: Sequence[tuple[Claim[Any], Mention]],
        subjects: Subjects,
        request: Request,
        earlier: Sequence[Value],
        columns: dict[Document, Columns],
        evidence: Evidence,
    ) -> None:
        """`values` are all the reply's, in order; `earlier` those of the agent's last replies.

        `columns` keeps the latest results' from one reply to the next.
        """
        self._values, self._subjects, self._request, self._earlier = values, subjects, request, earlier
        self._columns, self._evidence = columns, evidence
        self._starts = [claim.start for claim, _ in values]

    def derive(self, claim: Claim[Any], value: Value) -> Search:
        at = bisect_left(self._starts, claim.start) if claim.span else len(self._values)
        if value.kind in (Kind.DATE, Kind.TIME):
            said = TimeWords([*self._request.recent_tokens, *(claim.clause.line.tokens if claim.clause else ())])
            context = [*self._moments, *self._near(at, value, 40)]
            if value.kind is Kind.TIME:
                context += self._request.times_told
                return Search(moments.derive_time(value, context, said) or self._as_a_length(value))
            return Search(moments.derive_date(value, context, said, self._evidence))
        if not value.numbers:
            return Search()
        if working := self._restated(value, at) or (
            self._length_of_time(claim, value, at) if value.kind is Kind.DURATION else None
        ):
            return Search(working)
        operands = self._operands(claim, value, at)
        search = derive(value, operands)
        if not search.working and claim.is_rough:
            rough = self._close_to_a_field(value) or derive(value, operands, is_rough=True).working
            search.working = rough and Working(f"close to {rough.text}", is_telling=False)
        if not search.working:
            later = [pair for pair in self._values[at + 1 : at + _AFTER] if _is_a_figure(pair[1])]
            search.working = from_its_parts(value, later, lambda other, part: self._follows(other, part, claim))
        return search

    def _follows(self, claim: Claim[Any], value: Value, without: Claim[Any]) -> bool:
        at = bisect_left(self._starts, claim.start)
        return derive(value, self._operands(claim, value, at, without)).working is not None

    def columns(self) -> list[Columns]:
        """Those of the latest results, the last first, and then of all the results together."""
        return self._result_columns

    @lazy
    def _result_columns(self) -> list[Columns]:
        results = [one for one in self._evidence.results[-_RESULTS:] if one.outcome is Outcome.DATA][::-1]
        found = [self._columns.get(one) or Columns(one.records) for one in results]
        self._columns.clear()
        self._columns |= zip(results, found, strict=True)
        if len(results) > 1:
            found.append(Columns(record for one in results[::-1] for record in one.records))
        return found

    @lazy
    def _prompt_values(self) -> list[Value]:
        return moments.values_of(self._evidence.prompts[:2])

    @lazy
    def _moments(self) -> list[Value]:
        evidence = self._evidence
        limits = [one for one in self._prompt_values if one.kind is Kind.DURATION][:8]
        found = moments.values_of([*evidence.results[-4:], *evidence.questions[-8:]])
        return [one for one in (*limits, *found) if one.kind in (Kind.DATE, Kind.TIME, Kind.DURATION)]

    def _near(self, at: int, value: Value, reach: int) -> list[Value]:
        """A wrong figure is reported once: what follows from it is no further fault. It proves nothing before it."""
        before = (mention.value for _, mention in self._values[max(0, at - reach) : at])
        after = (
            mention.value
            for _, mention in self._values[at + 1 : at + reach // 2]
            if mention.fields or mention.value.kind is Kind.DURATION
        )
        return [one for one in chain(before, after) if one.keys != value.keys or one.numbers != value.numbers]

    def _restated(self, value: Value, at: int) -> Working | None:
        number = value.numbers[0]
        if any(one.numbers == value.numbers and fits(value.unit, one.unit) for one in self._earlier):
            return Working("as in an earlier reply", is_a_repeat=True)
        for one in self._near(at, value, 60):
            if not one.numbers or (one.kind is Kind.NUMBER and value.kind is not Kind.NUMBER):
                continue
            is_convertible = (
                one.unit and value.unit and one.unit != value.unit and DIMENSION[one.unit] == DIMENSION[value.unit]
            )
            for other in convert(one.numbers[0], one.unit, value.unit) if is_convertible else one.numbers[:1]:
                is_finer = is_convertible or (one.step < value.step and fits(value.unit, one.unit) and number >= 10)
                if is_finer and abs(other - number) <= value.step * 0.75:
                    return Working(f"{one.text}, restated")
        return None

    def _length_of_time(self, claim: Claim[Any], value: Value, at: int) -> Working | None:
        today, number = self._evidence.clock.today, value.numbers[0]
        slack = value.step / 2 + (
            number / 10 if claim.is_rough else 1.0 if value.unit == "minute" and value.step < 1 else 1e-6
        )
        now = (
            [one for one in self._evidence.clock.source.reading.values if one.kind is Kind.TIME]
            if self._evidence.clock.source
            else []
        )
        for values, only_neighbours in (
            ([*self._near(at, value, 12), *now], False),
            (self._near(at, value, 40), True),
            (self._moments, True),
            *(([*now, one, *now], True) for one in self._moments[-_GIVEN:] if now and one.kind is Kind.TIME),
        ):
            found = list(moments.lengths_between(values, value.unit, today, only_neighbours=only_neighbours))
            if hit := next((one for one in found if abs(one[0] - number) <= slack), None):
                return Working(hit[1], len(found) * slack < number / 10)
        # "01:12" may be 72 minutes, or 72 seconds.
        clocks = (one for one in self._moments if one.kind is Kind.TIME and value.unit in ("minute", "second"))
        if clock := next(
            (one for one in clocks if minutes_of(one.keys[0]) == number and one.text[-1] not in "mM"), None
        ):
            return Working(f"{clock.text} as a length", is_telling=False)
        if value.unit == "hour" and today:
            days = moments.days_in(self._moments, today.year)
            if claim.clause and not claim.clause.sentence.stems.isdisjoint(("ago", "left", "remain", "last", "past")):
                near = next((day for day in days if abs(abs((day - today).days) * 24 - number) < 24), None)
                return Working(f"from {near} to {today}", is_telling=False) if near else None
        return None

    def _as_a_length(self, value: Value) -> Working | None:
        """ "3:34" may be 214 seconds or minutes, or 214,000 milliseconds."""
        if not value.text[-1].isdigit():
            return None
        length, index = minutes_of(value.keys[0]), self._evidence.index
        finer = index.between(length * 1000, length * 1000 + 999)
        is_held = any(index.between(length, length)) or any(unit == "millisecond" for _, _, unit in finer)
        return Working(f"{length} as a clock reads", is_telling=False) if is_held else None

    def _close_to_a_field(self, value: Value) -> Working | None:
        number = value.numbers[0]
        for unit in dict.fromkeys([value.unit, *(("second", "minute", "hour") if value.kind is Kind.DURATION else ())]):
            target = convert(number, value.unit, unit)[0] if unit != value.unit else number
            for found, _, own in self._evidence.index.between(target * 0.88, target * 1.12):
                if own == unit or (not own and unit == value.unit):
                    return Working(show(found))
        return None

    def _operands(self, claim: Claim[Any], value: Value, at: int, without: Claim[Any] | None = None) -> Operands:
        sentence = claim.clause.sentence if claim.clause else None
        before = [
            pair for pair in self._values[max(0, at - _BEFORE) : at] if _is_a_figure(pair[1]) and pair[0] is not without
        ]
        after = [
            pair for pair in self._values[at + 1 : at + _AFTER] if _is_a_figure(pair[1]) and _stands(pair[1], value)
        ]
        before, after = (
            [pair for pair in some if pair[1].fields or pair[1].value.numbers != value.numbers]
            for some in (before, after)
        )
        own = [
            pair for pair in (*before[-8:], *after[:8]) if sentence and sentence.start <= pair[0].start < sentence.end
        ]
        own.sort(key=lambda pair: abs(pair[0].start - claim.start))
        records = self._records_in_scope(claim)
        named = [*self._named_fields(claim), *(one for record in records[:6] for one in _figures(record))]
        asked = [_operand(one, value) for one in self._request.figures]
        given = [*asked[-8:], *(_operand(one, value) for one in self._earlier[-_GIVEN:]), *self.latest[:_GIVEN]]
        given += self._request.bare_numbers
        nearby = [_operand(mention.value, value) for _, mention in (*own, *before[::-1][:12], *after[:6])]
        lengths = [(float(len(one.children)), "") for one in records[:3]] + [
            (float(size), "") for size in self._list_lengths
        ]
        periods = [(count, "") for word, count in _PERIODS.items() if word in claim.topic]
        nearby = [*periods, *nearby]
        counts = (number for number, unit in (*nearby, *asked[::-1], *named, *lengths) if unit not in (MONEY, PERCENT))
        scoped = [Columns(member for record in records[:3] for member in record.family())] if records else []
        columns = [*scoped, *self._result_columns]
        bare = [number for number, unit in (*named[:24], *given) if not unit]
        named, given = ([_converted(*one, value) for one in some] for some in (named, given))
        if value.kind is Kind.DURATION:
            named, given = ([one for one in some if DIMENSION.get(one[1]) == "time"] for some in (named, given))
        return Operands(
            [one for _, mention in own for one in _readings(mention, value)],
            [_readings(mention, value)[0] for _, mention in before],
            [_readings(mention, value)[0] for _, mention in after],
            list(dict.fromkeys(number for number in counts if 1 < number <= _LARGEST_COUNT and number.is_integer()))[
                :6
            ],
            list(dict.fromkeys(named))[:24],
            list(dict.fromkeys(given)),
            list(map(TimedColumns, columns)) if value.kind is Kind.DURATION else columns,
            bare,
            [*(count for count, roots in _TIMES_A_YEAR.items() if roots & claim.topic), *self._factors],
        )

    def _records_in_scope(self, claim: Claim[Any]) -> list[Record]:
        named = [one for _, references in self._subjects.scopes(claim) for one in references]
        named += self._subjects.within(max(0, claim.start - 400), claim.start)[::-1]
        return list(dict.fromkeys(record for one in named for record in one.records[-2:]))

    def _named_fields(self, claim: Claim[Any]) -> list[Operand]:
        """A "new balance" is the field `balance`, give or take an amount. A prompt's line may give the rate."""
        index, topic = self._evidence.index, claim.clause.sentence.stems if claim.clause else frozenset()
        names = [name for root in sorted(topic) for name in index.names_by_stem.get(root, ())]
        fields = [field for name in names for field in index.names[name][-3:] if field.reading.is_number]
        found = [pair for field in fields for pair in field.reading.numbers[:1] if pair[1] != CODE][:8]
        return found + [pair for roots, pair in self._evidence.rates if not roots.isdisjoint(topic)][:4]

    @lazy
    def latest(self) -> list[Operand]:
        records = [record for one in self._evidence.results[-_RESULTS:][::-1] for record in one.records[:8]]
        return list(dict.fromkeys(one for record in records for one in _figures(record)))

    @lazy
    def _factors(self) -> list[float]:
        """A prompt's bare decimals are weights and multipliers: "overtime is 1.5 times the rate"."""
        return [one.numbers[0] for one in self._prompt_values if one.kind is Kind.NUMBER and one.step < 1][:_GIVEN]

    @lazy
    def _list_lengths(self) -> list[int]:
        sizes: dict[tuple[Record | None, str], int] = {}
        for record in (record for one in self._evidence.results[-3:][::-1] for record in one.records[:200]):
            if record.position is not None:
                sizes[record.parent, record.shape] = record.position + 1
        return list(dict.fromkeys(sizes.values()))


def _is_a_figure(mention: Mention) -> bool:
    value = mention.value
    return bool(value.numbers) and not is_a_year(value) and not (mention.records and value.kind is Kind.ID)


def _stands(mention: Mention, result: Value) -> bool:
    """Whether a later figure may be an operand. A share may be of a total that is itself worked out, and checked."""
    value = mention.value
    is_a_count = value.kind in (Kind.NUMBER, Kind.DURATION) and value.numbers[0] <= 20
    return bool(mention.fields) or is_a_count or (result.unit == PERCENT and value.unit != PERCENT)


def _operand(value: Value, result: Value) -> Operand:
    return _converted(value.numbers[0], value.unit, result)


def _converted(number: float, unit: str, result: Value) -> Operand:
    """In the result's unit, if it has the same dimension."""
    if unit and result.unit and unit != result.unit and DIMENSION.get(unit) == DIMENSION[result.unit]:
        return convert(number, unit, result.unit)[0], result.unit
    return number, unit


def _readings(mention: Mention, result: Value) -> list[Operand]:
    """What a rounded figure stands for, and then the figure as written."""
    written = _operand(mention.value, result)
    return (
        [(mention.number, mention.value.unit), written]
        if mention.number and written[1] == mention.value.unit
        else [written]
    )


def _figures(record: Record) -> Iterator[Operand]:
    for field in record.fields[:40]:
        yield from (pair for pair in field.reading.numbers[:6] if pair[1] not in (CODE, CENTS) and pair[0])
