"""Quoted passages, and whether a text holds them."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from groundtrace.values.value import Kind, Value
from groundtrace.values.words import fold

_QUOTED = re.compile(r"""(?<!\w)["“„«]([^"“”„«»\n]{15,600})["”“»](?!\w)""")
_ELLIPSIS = re.compile(r"\.\.\.|…|\[[^\]]{0,40}\]")
_WORD_OR_NUMBER = re.compile(r"[^\W_]+")
_MIN_WORDS = 4
_MIN_SIMILARITY = 85


def find_quotations(text: str) -> Iterator[Value]:
    """Each key is one unbroken stretch of the quotation."""
    for match in _QUOTED.finditer(text):
        if match[1].count(" ") + 1 >= _MIN_WORDS:
            stretches = tuple(filter(None, map(wording, _ELLIPSIS.split(match[1]))))
            yield Value(Kind.QUOTE, match.start(1), match.end(1), match[1], stretches)


def wording(text: str) -> str:
    """The words alone, since quoting changes punctuation, case and line breaks."""
    return " ".join(_WORD_OR_NUMBER.findall(fold(text)))


def is_quoted_from(quotation: Value, source_wording: str) -> bool:
    return all(
        stretch in source_wording
        or (
            len(stretch) <= len(source_wording) * 1.2
            and fuzz.partial_ratio(stretch, source_wording, score_cutoff=_MIN_SIMILARITY) > 0
        )
        for stretch in quotation.keys
    )
