"""Proper names: runs of capitalised words, compared across case, accents and word order."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from groundtrace.values.dates import MONTHS, WEEKDAYS
from groundtrace.values.quotations import wording
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import FUNCTION_WORDS, WORD, fold, words

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž](?:['’][A-Z])?[a-zß-öø-ÿā-ž]{1,24}(?:-?[A-Z][a-zß-öø-ÿ]{1,24})?"
_NAME = re.compile(rf"\b{_CAPITALISED}(?: (?:(?:van|von|der|de|la|del|[A-Z]\.) ){{0,2}}{_CAPITALISED}){{1,4}}\b")
_NEVER_FIRST = FUNCTION_WORDS | {*WEEKDAYS, "hi", "hello", "dear", "thanks", "yes", "mr", "mrs", "ms", "dr"}


def name_key(name: str) -> str:
    """With its digits, for Ward 1 is not Ward 2."""
    return " ".join(sorted(wording(name).split()))


def find_names(text: str) -> Iterator[Value]:
    for match in _NAME.finditer(text):
        parts = list(WORD.finditer(text, match.start(), match.end()))
        while parts and fold(parts[0][0]) in _NEVER_FIRST:
            del parts[0]
        if len(parts) > 1 and fold(parts[-1][0]) not in MONTHS:
            start = parts[0].start()
            written = text[start : match.end()]
            yield Value(Kind.NAME, start, match.end(), written, (name_key(written),))


def is_respelling(name: str, other: str) -> bool:
    """Whether each word is like the other's in its place. "Red Lamp" respells "Bed Lamp"; "New Lamp" does not."""
    theirs = words(" ".join(other.split(",")[::-1]))
    pairs = zip(words(name), theirs, strict=False)
    return all(Levenshtein.distance(word, one) * 2 <= len(word) for word, one in pairs)
