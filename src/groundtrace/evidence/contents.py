"""A prompt or a result, read and indexed. Agents meet the same texts again and again, so the work is shared."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from functools import lru_cache

from groundtrace.decoding import decode_lines, decode_literal, decode_result, unescaped
from groundtrace.evidence.model import Content, Outcome
from groundtrace.evidence.outcomes import classify
from groundtrace.evidence.postings import Postings
from groundtrace.evidence.records import add_own_keys, build_records
from groundtrace.support.collector import collector_paused_for
from groundtrace.text.language import has_another_language
from groundtrace.values.units import MONEY, PERCENT
from groundtrace.values.value import Kind
from groundtrace.values.words import content_stems, words

Patterns = tuple[re.Pattern[str], ...]

_EXAMPLE_BLOCK = re.compile(r"<(examples?)>(?:(?!<\1>).){0,20000}?</\1>", re.DOTALL | re.IGNORECASE)
_EXAMPLE_ID = re.compile(
    r"(?i:\be\.g\.|\bfor (?:example|instance)|\bexample:|\bsuch as|\blooks? like|\bej(?:emplo|\.))[^\n\d]{0,40}?"
    r"(?<![\w#$-])((?:#|[A-Za-z_-]{1,20})\d[\w-]{2,40}|\d{5,40}|[\w.+-]{1,64}@[\w.-]{1,64})"
)
# A text with this many keyed lines was pasted in as data.
_PASTED_FROM = 2


class _Shelf:
    """The latest contents, up to a total length."""

    LONGEST, TOTAL, OVERHEAD = 40_000, 600_000, 150

    def __init__(self) -> None:
        self._items: OrderedDict[Hashable, Postings] = OrderedDict()
        self._length = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, length: int, read: Callable[[], Postings]) -> Postings:
        if length > self.LONGEST:
            return read()
        with self._lock:
            if found := self._items.get(key):
                self._items.move_to_end(key)
                return found
        found = read()
        with self._lock:
            if self._items.setdefault(key, found) is found:
                self._length += len(found.contents[0].text) + self.OVERHEAD
            while self._length > self.TOTAL:
                self._length -= len(self._items.popitem(last=False)[1].contents[0].text) + self.OVERHEAD
        return found


_SHELF = _Shelf()


def read_result(
    text: str,
    arguments: Collection[str],
    patterns: Patterns,
    *,
    is_error: bool,
    is_write: bool,
    taken: Collection[Content],
) -> Postings:
    """`arguments` are the call's texts, which a result may use as a map's keys. No content of `taken` is returned."""
    as_keys = frozenset(one for one in arguments if not one.isascii() or f'{one}":' in text or f"{one}':" in text)

    def read() -> Postings:
        with collector_paused_for(text):
            inner, data, has_failed = decode_result(text)
            content = Content(inner, classify(inner, data, is_error=is_error or has_failed, is_write=is_write))
            build_records(content, data, as_keys)
        if content.outcome is not Outcome.DATA:
            for record in content.records:
                record.is_data = False
        elif patterns:
            add_own_keys(content, patterns)
        return Postings([content])

    shared = _SHELF.get((text, as_keys, patterns, is_error, is_write), len(text), read)
    return read() if shared.contents[0] in taken else shared


def read_prompt(text: str, patterns: Patterns, *, is_user: bool, taken: Collection[Content]) -> Postings:
    def read() -> Postings:
        content = Content(unescaped(text if is_user else _without_examples(text)))
        build_records(content, decode_lines(content.text, decode_literal), spoken=is_user)
        if patterns:
            add_own_keys(content, patterns)
        _mark_pasted_data(content, is_user)
        return Postings([content])

    if is_user and len(text) > 40:
        return read()
    shared = _SHELF.get((text, patterns, is_user), len(text), read)
    return read() if shared.contents[0] in taken else shared


@lru_cache(maxsize=64)
def is_foreign(text: str) -> bool:
    return has_another_language(set(words(text)))


@lru_cache(maxsize=16)
def rates_in(prompt: Content) -> list[tuple[frozenset[str], tuple[float, str]]]:
    fields = (field for record in prompt.records for field in record.fields)
    rates = ((field, pair) for field in fields for pair in field.reading.numbers if pair[1] in (MONEY, PERCENT))
    return [(frozenset(content_stems(f"{field.name} {field.text}")), pair) for field, pair in rates]


def _without_examples(text: str) -> str:
    text = _EXAMPLE_BLOCK.sub(lambda match: "\n" * match[0].count("\n"), text)
    return _EXAMPLE_ID.sub(lambda match: match[0].removesuffix(match[1]) + "…", text)


def _mark_pasted_data(content: Content, is_user: bool) -> None:
    records = content.records
    for record in records:
        record.is_data = False
    pasted = [
        record
        for record in (records if len(records) >= _PASTED_FROM else ())
        if record.keys
        and (record.fields[0].name or any(key.kind is not Kind.NAME for key in record.keys))
        and not any(field.text.endswith("?") for field in record.fields)
        and not (is_user and record is records[-1] and len(record.fields) == 1)
        and sum(len(field.reading.values) or 1 for field in record.fields) > 1
    ]
    if len(pasted) >= _PASTED_FROM:
        for record in pasted:
            record.is_data = True
