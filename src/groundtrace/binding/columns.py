"""A result's figures as columns."""

from collections.abc import Iterable, Iterator
from string import digits

from groundtrace.evidence import Record
from groundtrace.evidence.readings import CODE
from groundtrace.values.lazy import lazy
from groundtrace.values.units import MONEY
from groundtrace.values.value import Kind
from groundtrace.values.words import name_stems, stems

_GROUPS_A_ROW = 4
_FEW_FIGURES = 5
_TIMED = stems(
    "sec seconds min minutes hours hrs days nights weeks months years time duration length sleep age lines result"
)


class Columns:
    """They are gathered when a search first gets as far as them."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = list(records)

    @lazy
    def whole(self) -> dict[str, list[float]]:
        """Each field's figures, over all the records."""
        whole: dict[str, list[float]] = {}
        for record in self._records:
            if record.fields and not record.fields[0].name:
                tally = [one.numbers[0] for one in record.fields[0].reading.values if one.kind is Kind.NUMBER]
                if len(tally) > 1:
                    whole[f"the counts on line {record.line}"] = tally
            for name, number in figures_of(record):
                whole.setdefault(name, []).append(number)
        return whole

    @lazy
    def parts(self) -> dict[str, list[float]]:
        """The same split by each short text, and times each count; and like fields across one record."""
        parts: dict[str, list[float]] = {}
        for record in self._records:
            if not (figures := list(figures_of(record))):
                continue
            texts = (field for field in record.fields if field.reading.phrase or field.reading.is_flag)
            groups = [one.text for one in texts if not one.reading.identities][:_GROUPS_A_ROW]
            for name, number in figures:
                for group in groups:
                    parts.setdefault(f"{name} where {group}", []).append(number)
                for other, count in figures if len(figures) <= _FEW_FIGURES else ():
                    if other != name and count.is_integer() and 0 < count <= 1000:
                        parts.setdefault(f"{name} × {other}", []).append(number * count)
                    if other != name and 0 < count <= 100 < number:
                        parts.setdefault(f"{name} × {other}%", []).append(number * count / 100)
            for name, numbers in _across(record).items():
                parts.setdefault(name, numbers)
        return parts


class TimedColumns:
    """Those of some columns that may hold lengths of time."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    @property
    def whole(self) -> dict[str, list[float]]:
        return {name: numbers for name, numbers in self._columns.whole.items() if _is_timed(name)}

    @property
    def parts(self) -> dict[str, list[float]]:
        parts = self._columns.parts.items()
        return {name: numbers for name, numbers in parts if _is_timed(name.partition(" where ")[0])}


def _is_timed(name: str) -> bool:
    return not _TIMED.isdisjoint(name_stems(name))


def _across(record: Record) -> dict[str, list[float]]:
    """`{"paid": {"Q1": 5, "Q2": 7}}` and `tea: 5 g`, `jam: 7 g` are columns too."""
    found: dict[str, list[float]] = {}
    for field in record.fields:
        # Numbered names, such as Q1 and Q2, make a series.
        series = field.group or (field.name.rstrip(digits) if field.name[-1:].isdigit() else "")
        for number, unit in field.reading.numbers[:3]:
            if unit != CODE and (unit or (series and field.reading.is_number)):
                found.setdefault(f"{record.path} {series.strip('.')} {unit}", []).append(number)
    return {" ".join(name.split()): numbers for name, numbers in found.items() if len(numbers) > 2}


def figures_of(record: Record) -> Iterator[tuple[str, float]]:
    """A record's measures by name, with their signs. Cents count as the amount that they make."""
    for field in record.fields:
        reading = field.reading
        if reading.is_number:
            if reading.numbers and reading.numbers[0][1] != CODE:
                number = reading.numbers[0][0]
                yield field.group + field.name or "the result", -number if str(field.value)[0] == "-" else number
        elif reading.numbers:
            measures = [
                value
                for value in reading.values
                if value.numbers and (value.unit or value.step < 1 or value.numbers[0] > 1e5)
            ]
            measures = [value for value in measures if value.unit == MONEY] or measures
            if len(measures) == 1:
                yield field.name or "the lines", measures[0].numbers[0]
