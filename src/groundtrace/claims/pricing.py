"""Figures that follow from a rate and a count which the reply does not restate: "$150 for the two of you"."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from groundtrace.claims.derivation import Search, columns_of
from groundtrace.evidence import Document, Evidence
from groundtrace.values import Kind, Value
from groundtrace.values.numbers import show
from groundtrace.values.units import MONEY
from groundtrace.values.words import content_stems

# A figure that is called a result of some working may face a wider search than one that was simply read off.
_WORKED_OUT = re.compile(
    r"total|all in|altogether|differen|for (?:both|the )|includ|refund|due|owe|pay|remain|left|balance|now|extra"
    r"|additional|sav",
    re.IGNORECASE,
)
_LARGEST_COUNT = 12
_RATES = 24


def derive_from_rates(value: Value, others: Sequence[Value], sentence: str, evidence: Evidence) -> str | None:
    search = Search(value)
    recent = evidence.results[-12:]
    counts = _counts(others, recent)
    rates = _rates(value, evidence)
    for rate in rates:
        for count in counts:
            if search.hits(rate * count):
                return f"{show(count)} × {show(rate)}"
    if value.kind is not Kind.AMOUNT or not _WORKED_OUT.search(sentence):
        return None
    own = [
        one.numbers[0] for one in sorted(others, key=lambda one: abs(one.start - value.start)) if one.unit == value.unit
    ][:3]
    for document in recent[-3:]:
        for name, numbers in columns_of(document).items():
            for count in counts if len(numbers) > 1 and " " not in name else ():
                if search.hits(sum(numbers) * count):
                    return f"{show(count)} × the sum of {name}"
    described = _described(value, sentence, recent)
    for first, second in [*combinations(own, 2), *((a, b) for a in own for b in [*described, *_prices(recent)][:12])]:
        for sign, part in (("+", first + second), ("−", abs(first - second))):
            for count in [1, *counts[:3]]:
                for rate in [0, *rates[:4]] if count > 1 or search.precision >= 300 else [0]:
                    if search.hits((part + rate) * count):
                        terms = f"{show(max(first, second))} {sign} {show(min(first, second))}"
                        terms += f" + {show(rate)}" if rate else ""
                        return f"({terms}) × {show(count)}" if count > 1 else terms
    return None


def _counts(others: Sequence[Value], recent: Sequence[Document]) -> list[float]:
    """The small numbers of the reply, and the lengths of the lists inside the latest records."""
    said = [
        one.numbers[0]
        for one in others[-12:]
        if one.numbers and one.kind in (Kind.NUMBER, Kind.DURATION) and one.step == 1
    ]
    members = Counter(
        (record.parent, record.shape)
        for one in recent
        for record in one.records[:60]
        if record.parent and record.shape.endswith("[]")
    )
    found = [*reversed(said), *sorted(set(members.values()))]
    return [count for count in dict.fromkeys(found) if 1 < count <= _LARGEST_COUNT][:5]


def _rates(value: Value, evidence: Evidence) -> list[float]:
    """What running text gives "per" something, in the unit of the figure."""
    documents = [one for one in evidence.documents[:10] if one.role == "system"] + evidence.results[-3:]
    fields = (
        field for one in documents for record in one.records[:400] for field in record.fields if field.reading.values
    )
    found = [
        one.numbers[0]
        for field in fields
        for one in field.reading.values
        if one.unit == value.unit
        and one.unit
        and re.search(r"\b(?:per|each|every|times)\b", field.text[max(0, one.start - 60) : one.end + 30], re.IGNORECASE)
    ]
    return list(dict.fromkeys(found))[:_RATES]


def _described(value: Value, sentence: str, recent: Sequence[Document]) -> list[float]:
    """The amounts of the records that the sentence names by a word of theirs, such as "voucher"."""
    said = content_stems(sentence[:400])
    records = [
        record
        for one in recent
        for record in one.records[:60]
        if any(
            field.reading.phrase and content_stems(field.reading.phrase) <= said and content_stems(field.reading.phrase)
            for field in record.fields[:12]
        )
    ]
    return [
        number
        for record in records
        for field in record.fields
        if field.reading.is_number and not field.reading.identities
        for number, unit in field.reading.numbers
        if unit in ("", value.unit)
    ][:6]


def _prices(recent: Sequence[Document]) -> list[float]:
    fields = (field for one in reversed(recent) for record in one.records[:40] for field in record.fields)
    return list(
        dict.fromkeys(
            number
            for field in fields
            if field.reading.is_number
            for number, unit in field.reading.numbers
            if unit == MONEY
        )
    )
