"""Quoted passages, and whether a text holds them."""

import re

from rapidfuzz import fuzz

from groundtrace.values.words import fold

_ELLIPSIS = re.compile(r"\.\.\.|…|\[[^\]]{0,40}\]")
_WORD_OR_NUMBER = re.compile(r"[^\W_]+")
_MIN_SIMILARITY = 85


def wording(text: str) -> str:
    """The words alone, since quoting changes punctuation, case and line breaks."""
    return " ".join(_WORD_OR_NUMBER.findall(fold(text)))


def is_quoted_from(quotation: str, source_wording: str) -> bool:
    """Each unbroken stretch of the quotation must be there."""
    return all(
        stretch in source_wording
        or (
            len(stretch) <= len(source_wording) * 1.2
            and fuzz.partial_ratio(stretch, source_wording, score_cutoff=_MIN_SIMILARITY) > 0
        )
        for stretch in map(wording, _ELLIPSIS.split(quotation))
    )
