"""A statement beside the field that says otherwise."""

from msgspec import Struct

from groundtrace.evidence import Field
from groundtrace.findings import Span
from groundtrace.values.words import name_words


class Contradiction(Struct):
    span: Span
    field: Field
    summary: str
    expected: str | None = None


def says_otherwise(span: Span, field: Field) -> Contradiction:
    record = field.record
    owner = f" of {record.name}" if any(one.keys for one in record.lineage()) else ""
    name = " ".join(name_words(field.group + field.name))
    if field.value is None:
        return Contradiction(span, field, f"The {name}{owner} is null: the record does not say.", "null")
    return Contradiction(
        span, field, f"The record says otherwise: the {name}{owner} is {field.text[:80]}.", field.text[:200]
    )
