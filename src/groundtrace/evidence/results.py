"""A tool's result as an outcome and records. Agents fetch the same things again and again, so readings are reused."""

from collections.abc import Collection
from functools import lru_cache

from groundtrace.decoding import decode
from groundtrace.evidence.model import Document, Field, Record
from groundtrace.evidence.outcomes import classify
from groundtrace.evidence.records import build_records

_REUSED_LENGTH = 6000


def read_result(document: Document, arguments: Collection[str], *, is_error: bool, is_write: bool) -> None:
    """Fill in the outcome and the records. `arguments` are the texts that the call was given."""
    text = document.text
    if len(text) > _REUSED_LENGTH:
        _read(document, arguments, is_error, is_write)
        return
    # An argument matters only where the result may use it as a map's key.
    as_keys = frozenset(
        one for one in arguments if not one.isascii() or any(f"{one}{end}" in text for end in ('":', "':", ":"))
    )
    model = _model(text, as_keys, is_error, is_write)
    document.outcome = model.outcome
    copies: dict[Record | None, Record | None] = {None: None}
    for record in model.records:
        parent = copies[record.parent]
        copy = copies[record] = Record(document, parent, record.path, record.shape, record.line, keys=dict(record.keys))
        copy.fields = [Field(copy, one.name, one.group, one.value, one.reading) for one in record.fields]
        document.records.append(copy)
        if parent:
            parent.children.append(copy)


@lru_cache(maxsize=400)
def _model(text: str, arguments: frozenset[str], is_error: bool, is_write: bool) -> Document:
    document = Document(None, "tool", text)
    _read(document, arguments, is_error, is_write)
    return document


def _read(document: Document, arguments: Collection[str], is_error: bool, is_write: bool) -> None:
    data = decode(document.text)
    document.outcome = classify(document.text, data, is_error=is_error, is_write=is_write)
    build_records(document, data, arguments)
