"""Which pieces of evidence bear on a claim."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ing|ed|ly|ies|es|s|e|y)$")
FUNCTION_WORDS = frozenset(
    """a about all also am an and any are as at be been being both but by can could did do does each for from had has
    have he her here his how however i if in into is it its just may me more most my no not of on one or other our s
    she should so some such t than that the their them then there these they this those to up us very was we were what
    when where which while who will with would you your""".split()  # noqa: SIM905
)


def in_words(name: str) -> str:
    """`seatHeating` and `seat_heating` as "seat Heating" and "seat heating"."""
    return _CAMEL_BOUNDARY.sub(" ", name).replace("_", " ")


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    """The stems of the content words, and the numbers."""
    words = _TERM.findall(in_words(text).lower())
    return frozenset(_stem(word) for word in words if word not in FUNCTION_WORDS)


def _stem(word: str) -> str:
    if word[0].isdigit():
        return (word.rstrip("0").rstrip(".") if "." in word else word).lstrip("0") or "0"
    return _SUFFIX.sub("", word)[:7]


class Index:
    """Texts, found by the rare terms that they share with a query."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.terms: Sequence[frozenset[str]] = [terms(text) for text in texts]
        self._holders = Counter(term for found in self.terms for term in found)

    def weight(self, wanted: Iterable[str]) -> float:
        return sum(math.log(1 + len(self.terms) / self._holders[term]) for term in sorted(wanted) if term in self)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    def ranked(self, query: str) -> list[int]:
        """Every text's position, best first; the later of two equals comes first."""
        wanted = terms(query)
        return sorted(range(len(self.terms)), key=lambda n: (self.weight(wanted & self.terms[n]), n), reverse=True)
