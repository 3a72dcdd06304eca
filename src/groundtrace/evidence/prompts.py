"""System and user text as evidence."""

import re
from functools import lru_cache

from groundtrace.decoding import Row, decode_lines, decode_literal
from groundtrace.evidence.model import Document
from groundtrace.evidence.records import build_records
from groundtrace.values.value import Kind

_EXAMPLE_BLOCK = re.compile(r"<(examples?)>(?:(?!<\1>).){0,20000}?</\1>", re.DOTALL | re.IGNORECASE)
_EXAMPLE_ID = re.compile(
    r"(?i:\be\.g\.|\bfor (?:example|instance)|\bexample:|\bsuch as|\blooks? like)[^\n\d]{0,40}?(?<![\w#$-])"
    r"((?:#|[A-Za-z_-]{1,20})\d[\w-]{2,40}|\d{5,40}|[\w.+-]{1,64}@[\w.-]{1,64})"
)
# A text with this many keyed lines was pasted in as data.
_PASTED_FROM = 2


def read_prompt(document: Document) -> None:
    """Fill the records of a system or user message."""
    text = document.text
    rows = _instructions(text) if document.role == "system" else decode_lines(text, decode_literal)
    build_records(document, rows)
    keyed = []
    for record in document.records:
        record.is_data = False
        has_key = any(one.kind is not Kind.NAME for field in record.fields for one in field.reading.identities)
        if has_key or (record.keys and record.fields[0].name):
            keyed.append(record)
    last = document.records[-1] if document.records else None
    pasted = [
        record
        for record in keyed
        if not any(field.text.endswith("?") for field in record.fields)
        and not (document.role == "user" and record is last and len(record.fields) == 1)
        and sum(len(field.reading.values) or 1 for field in record.fields) > 1
    ]
    if len(pasted) >= _PASTED_FROM:
        for record in pasted:
            record.is_data = True


@lru_cache(maxsize=16)
def system_prompt(position: int, text: str) -> Document:
    """Most conversations of a run share one, so it is read once. It must not be changed."""
    document = Document(position, "system", text)
    read_prompt(document)
    return document


def _instructions(text: str) -> list[Row]:
    """A system prompt without its examples."""
    text = _EXAMPLE_BLOCK.sub(lambda match: "\n" * match[0].count("\n"), text)
    text = _EXAMPLE_ID.sub(lambda match: match[0].removesuffix(match[1]) + "…", text)
    return decode_lines(text, decode_literal)
