"""Finds the working behind values that no field holds."""

import re
from collections.abc import Sequence

from groundtrace.claims.calendar import derive_date, derive_duration, derive_time, time_since
from groundtrace.claims.derivation import Operand, Search, columns_of
from groundtrace.claims.mentions import Mention, fits, rescaled
from groundtrace.claims.pricing import derive_from_rates
from groundtrace.evidence import Document, Evidence
from groundtrace.values.lazy import lazy
from groundtrace.values.numbers import kind_for, show
from groundtrace.values.units import MONEY
from groundtrace.values.value import NUMERIC_KINDS, Kind, Value
from groundtrace.values.words import content_stems

_APPROXIMATE = re.compile(
    r"(?:about|around|approx\w*\.?|roughly|nearly|almost|over|under|above|below|than|up to|least|most|near|close to"
    r"|[~≈<>]"
    r"|unos|etwa|ca\.|rund|(?:low|mid|high|upper)-?) *$",
    re.IGNORECASE,
)
_TIMED = re.compile(
    r"sec|min|hour|hrs|day|night|week|month|year|time|dura|length|sleep|age|lat|the lines|the result", re.IGNORECASE
)
_DEADLINE = re.compile(r"window|deadline|expir|until|latest|\bby\b|between", re.IGNORECASE)
_RECENT_DOCUMENTS = 12
_OPERANDS = 24


class Tracer:
    """Derives the values of one message. `earlier` are the values of the agent's last replies."""

    def __init__(self, evidence: Evidence, earlier: Sequence[Value]) -> None:
        self._evidence, self._earlier = evidence, earlier

    def derive(self, mention: Mention, others: Sequence[Value], sentence: str, before: str) -> None:
        """`others` are the message's other values that may serve as operands, and `before` the text up to the value."""
        value, evidence = mention.value, self._evidence
        if value.kind is Kind.DATE:
            said = " ".join([*(document.text[:2000] for document in self._users), sentence]).lower()
            mention.working = derive_date(
                value, evidence, [*self._context, *others, *self._implied_days(sentence)], said
            )
        elif value.kind is Kind.TIME:
            mention.working = derive_time(value, [*self._context, *others], sentence)
        elif value.numbers:
            if same := rescaled(value, evidence.index):
                mention.fields, mention.working = same.fields, same.working
                return
            mention.working = (
                self._restated(value, others)
                or self._derive_number(value, others)
                or self._from_named_fields(value, others, sentence)
                or self._share(value)
                or derive_from_rates(value, others, sentence, evidence)
                or time_since(value, self._context, sentence, evidence)
            )
            if not mention.working and _APPROXIMATE.search(before[-16:]):
                mention.working = self._approximate(value, others)

    def _implied_days(self, sentence: str) -> list[Value]:
        """The day that a timetable's "+1" adds, and the prompt's time limits where a sentence gives a deadline."""
        found = []
        if any(re.search(r":\d\d ?\+1\b(?!\d|:)", document.text[:20000]) for document in self._recent[-3:]):
            found.append(Value(Kind.DURATION, 0, 0, "", (), (1.0,), "day"))
        if _DEADLINE.search(sentence):
            prompts = (document for document in self._evidence.documents[:10] if document.role == "system")
            found += [value for document in prompts for value in _values_of(document) if value.kind is Kind.DURATION][
                :8
            ]
        return found

    def latest_columns(self) -> list[tuple[str, list[float]]]:
        """The whole columns of the latest result."""
        columns = self._columns[0] if self._columns else {}
        return [(name, numbers) for name, numbers in columns.items() if len(numbers) > 1 and " where " not in name]

    def _share(self, value: Value) -> str | None:
        """One row's part of its column, or some rows' part of them all."""
        if value.kind is not Kind.PERCENT:
            return None
        search = Search(value)
        for _, numbers in self.latest_columns() if search.precision >= 100 else ():
            for number in numbers[:20] if (total := sum(numbers)) else ():
                if search.hits(100 * number / total):
                    return f"{show(number)} ÷ {show(total)}"
        rows = sum(record.shape.endswith("[]") for document in self._recent[-1:] for record in document.records[:50])
        some = round(value.numbers[0] * rows / 100)
        return f"{some} ÷ {rows}" if 1 < rows <= search.precision / 5 and search.hits(100 * some / rows) else None

    def _restated(self, value: Value, others: Sequence[Value]) -> str | None:
        """A figure that was worked out before, as it was or rounded."""
        number = value.numbers[0]
        if any(one.numbers == value.numbers and one.unit == value.unit for one in self._earlier):
            return "as in an earlier reply"
        for one in others if value.step == 1 and number >= 10 else ():
            if one.numbers and one.step < 1 and fits(value.unit, one.unit) and abs(one.numbers[0] - number) < 1:
                return f"{one.text}, rounded"
        return None

    def _from_named_fields(self, value: Value, others: Sequence[Value], sentence: str) -> str | None:
        """A "new balance" is the field `balance`, give or take an amount close by."""
        index, search = self._evidence.index, Search(value)
        names = [name for one in sorted(content_stems(sentence)) for name in sorted(index.names_by_stem.get(one, ()))]
        fields = [field for name in names for field in index.by_name[name][-4:] if field.reading.is_number]
        close = sorted(others, key=lambda other: abs(other.start - value.start))
        amounts = search.addends(_operands(close))[:4]
        for field in fields[:12] if search.precision >= 200 else ():
            for amount in amounts:
                if working := search.pair([(abs(float(field.value)), value.unit), (amount, value.unit)]):
                    return working
        return None

    def _derive_number(self, value: Value, others: Sequence[Value]) -> str | None:
        if value.kind is Kind.DURATION:
            working = derive_duration(value, [*self._context, *others], self._evidence)
            same_unit = [operand for operand in _operands(others) if operand[1] == value.unit]
            search = Search(value)
            working = (
                working or search.run(same_unit) or search.pair(same_unit) or self._from_columns(search, value.unit)
            )
            counts = [
                (number, unit)
                for number, unit in _operands(others[-6:])
                if unit == value.unit or (not unit and number <= 12)
            ]
            return working or search.pair(_rates(others) if search.precision >= 50 else counts)
        search = Search(value)
        nearest = sorted(others, key=lambda other: abs(other.start - value.start))[
            : _OPERANDS if search.precision > 200 else 10
        ]
        own = _operands(sorted(nearest, key=lambda other: other.start))
        leading = _operands([other for other in others if other.text and other.start < value.start][-_OPERANDS:])
        if working := search.run(leading) or search.pair(own) or search.run(own) or self._from_columns(search):
            return working
        asked = _operands([one for document in self._users[-3:] for one in _values_of(document)])[-8:]
        latest = self._latest_numbers[-(_OPERANDS if search.precision > 2000 else 8) :]
        pool = list(dict.fromkeys([*latest, *asked, *own]))
        earlier = _operands(self._earlier)[-_OPERANDS:]
        working = search.pair(pool) or search.multiple(own) or search.products([*asked, *own])
        if working or search.precision < 200:
            return working or self._gap_to_a_record(search, leading[-1:])
        addends = [number for number, unit in leading if unit == value.unit]
        return (
            search.combination(addends, signed=False)
            or search.combination(addends, signed=True)
            or search.pair(list(dict.fromkeys([*earlier, *own])))
            or search.run(earlier)
            or search.products([*latest[-6:], *asked])
            or self._from_records(search, addends, search.addends(earlier))
        )

    def _gap_to_a_record(self, search: Search, beside: list[Operand]) -> str | None:
        """ "$19.89 (saves $0.44)": the price just before, against the same field of another record."""
        if search.value.step >= 1 or not beside:
            return None
        columns = (numbers for numbers in self._merged.values() if beside[0][0] in numbers)
        return next(filter(None, (search.difference([beside[0][0]], [*set(numbers)]) for numbers in columns)), None)

    def _from_columns(self, search: Search, unit: str = "") -> str | None:
        """With `unit`, only columns that may hold lengths of time count."""
        columns = [*(self._columns if search.precision >= 200 else self._columns[:2]), self._merged]
        if unit:
            columns = [
                {name: numbers for name, numbers in one.items() if _TIMED.search(name.partition(" where ")[0])}
                for one in columns
            ]
        return next(filter(None, map(search.aggregate, columns)), None)

    def _from_records(self, search: Search, own: list[float], earlier: list[float]) -> str | None:
        """Sums of some rows, and differences between the values of one field."""
        for columns in [*self._columns, self._merged]:
            for name, numbers in columns.items():
                if " where " not in name and 1 < len(numbers) <= 12:
                    working = search.combination([abs(number) for number in numbers], signed=False)
                    if working:
                        return working
        for name, numbers in self._merged.items():
            distinct = list(dict.fromkeys(map(abs, numbers)))
            if " where " not in name and " × " not in name:
                working = search.difference(own, distinct) or search.difference(distinct, distinct)
                if working := working or search.multiple([(number, "") for number in distinct[:20]]):
                    return working
        return search.combination([*earlier, *own], signed=True)

    def _approximate(self, value: Value, others: Sequence[Value]) -> str | None:
        number = value.numbers[0]
        for found, _, unit in self._evidence.index.between(number * 0.88, number * 1.12):
            if fits(value.unit, unit):
                return f"close to {show(found)}"
        rough = Value(value.kind, value.start, value.end, value.text, (), value.numbers, value.unit, number / 10 or 1)
        working = self._derive_number(rough, others)
        return f"close to {working}" if working else None

    @lazy
    def _recent(self) -> list[Document]:
        return self._evidence.results[-_RECENT_DOCUMENTS:]

    @lazy
    def _users(self) -> list[Document]:
        return [document for document in self._evidence.documents[-40:] if document.role == "user"][-8:]

    @lazy
    def _context(self) -> list[Value]:
        """The values in what was said and found lately."""
        found = [value for document in self._recent[-3:] for value in _values_of(document)[:60]]
        fields = (
            field for document in self._recent[-3:] for record in document.records[:20] for field in record.fields
        )
        lengths = [pair for field in fields if field.reading.is_number for pair in field.reading.numbers]
        found += [
            Value(Kind.DURATION, 0, 0, "", (), (number,), unit)
            for number, unit in lengths
            if kind_for(unit) is Kind.DURATION
        ]
        return [*found, *(value for document in self._users for value in _values_of(document)[:60])]

    @lazy
    def _columns(self) -> list[dict[str, list[float]]]:
        return [columns_of(document) for document in reversed(self._recent)]

    @lazy
    def _merged(self) -> dict[str, list[float]]:
        merged: dict[str, list[float]] = {}
        for columns in self._columns:
            for name, numbers in columns.items():
                if " where " not in name:
                    merged.setdefault(name, []).extend(numbers)
        return merged

    @lazy
    def _latest_numbers(self) -> list[Operand]:
        fields = [field for document in self._recent for record in document.records[:40] for field in record.fields]
        measures = [field for field in fields if not field.reading.identities or not field.name]
        return list(dict.fromkeys(pair for field in measures[::-1] for pair in field.reading.numbers[:8]))[::-1]


def _values_of(document: Document) -> list[Value]:
    return [value for record in document.records[:100] for field in record.fields for value in field.reading.values]


def _operands(values: Sequence[Value]) -> list[Operand]:
    return [(value.numbers[0], value.unit) for value in values if value.kind in NUMERIC_KINDS]


def _rates(values: Sequence[Value]) -> list[Operand]:
    """A distance and a speed give a time, whatever their units."""
    return [(number, "") for number, unit in _operands(values)[-8:] if unit != MONEY]
