"""Which pieces of evidence bear on a claim."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from groundtrace.values.words import FUNCTION_WORDS, name_words, stem

_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")


def ordered_terms(text: str) -> list[str]:
    """Every word and number in normal form, with `seatHeating` as two words."""
    return [term for token in _TERM.findall(text) for term in _normal(token)]


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    """The stems of the content words, and the numbers."""
    return frozenset(
        term if term[0].isdigit() else stem(term) for term in ordered_terms(text) if term not in FUNCTION_WORDS
    )


def _normal(token: str) -> tuple[str, ...]:
    if token[0].isdigit():
        return ((token.rstrip("0").rstrip(".") if "." in token else token).lstrip("0") or "0",)
    return tuple(filter(None, name_words(token)))


class Index:
    """Texts, found by the rare terms that they share with a query."""

    def __init__(self, term_sets: Iterable[frozenset[str]]) -> None:
        self.terms: Sequence[frozenset[str]] = list(term_sets)
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for position, found in enumerate(self.terms):
            for term in found:
                self._holders[term].append(position)

    def holding(self, wanted: Iterable[str]) -> set[int]:
        return {position for term in wanted for position in self._holders.get(term, ())}

    def weight(self, wanted: Iterable[str]) -> float:
        return sum(math.log(1 + len(self.terms) / len(self._holders[term])) for term in sorted(wanted) if term in self)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    def ranked(self, query: str) -> list[int]:
        """Every text's position, best first; the later of two equals comes first."""
        wanted = terms(query)
        return sorted(range(len(self.terms)), key=lambda n: (self.weight(wanted & self.terms[n]), n), reverse=True)
