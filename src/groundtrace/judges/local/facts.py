"""The evidence as short statements, and the few of them that bear on a claim.

An entailment model reads prose, not records: given a whole record it accepts a value from the wrong field.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

from groundtrace.findings import Passage, Source
from groundtrace.judges.retrieval import Index, ordered_terms, terms
from groundtrace.text import Doc
from groundtrace.values.words import FUNCTION_WORDS, stem

_FIELD = re.compile(r"([^:.!?]{1,80}): (.+)")
_ADDRESS = re.compile(r"https?://\S+")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_OWNER = "part of"
_LONGEST_VALUE = 160
_LONGEST_FACT = 240
_OVERLAP = 60
_MOST_FACTS = 3
_PREMISE_CHARACTERS = 260
_SHORTEST_COLUMN = 3
_MOST_WORDS = 5000

State = Literal["yes", "no", "unknown", "value", "prose"]
_STATES: dict[str, State] = {"true": "yes", "yes": "yes", "false": "no", "no": "no", "null": "unknown"}
_STATE_WORDS = {"yes": "true", "no": "false", "unknown": "unknown"}


@dataclass(frozen=True, eq=False)
class Fact:
    """A field, or a sentence of prose."""

    text: str
    state: State
    name: str
    number: float | None
    topic: tuple[str, ...]
    """The words of a field's name that set it apart from its neighbours."""
    source: Source
    passage: Passage
    terms: frozenset[str]

    @property
    def is_switch(self) -> bool:
        return self.state in _STATE_WORDS


@lru_cache(maxsize=8192)
def facts_of(passage: Passage) -> tuple[Fact, ...]:
    lines = [line.strip() for line in passage.text.split("\n") if line.strip()]
    fields = [(match[1], match[2]) if (match := _FIELD.fullmatch(line)) else ("", line) for line in lines]
    named = dict(fields)
    if "name" in named and "value" in named:
        # {"name": "colour", "value": "red"} is one field.
        fields = [(named["name"] if name == "value" else name, value) for name, value in fields if name != "name"]
    openings = Counter(words[:n] for name in dict(fields) for words in [tuple(name.split())] for n in range(len(words)))
    return tuple(
        fact for name, value in fields if name != _OWNER for fact in _read(name, value, _topic(name, openings), passage)
    )


def _topic(name: str, openings: Counter[tuple[str, ...]]) -> tuple[str, ...]:
    """ "extras seat heating" beside "extras roof rack" is about seat heating."""
    words = tuple(name.split())
    shared = max((n for n in range(len(words)) if openings[words[:n]] > 1), default=0)
    return tuple(word.lower() for word in words[shared:])


def _read(name: str, value: str, topic: tuple[str, ...], passage: Passage) -> Iterator[Fact]:
    def fact(text: str, state: State, shown: str) -> Fact:
        source = Source(passage.source.message, passage.source.tool, passage.source.path, shown)
        number = float(value) if state == "value" and _NUMBER.fullmatch(value) else None
        return Fact(text, state, name, number, () if state == "prose" else topic, source, passage, joined_terms(shown))

    if name and len(value) <= _LONGEST_VALUE:
        state = _STATES.get(value.lower(), "value")
        said = _STATE_WORDS.get(state) or _ADDRESS.sub("a link", value).rstrip(".")
        yield fact(f"{name[0].upper()}{name[1:]}: {said}.", state, f"{name}: {value}")
        return
    doc = Doc(f"{name}: {value}" if name else value)
    for sentence in (doc.text[one.start : one.end] for line in doc.lines for one in line.sentences):
        for start in range(0, max(1, len(sentence) - _OVERLAP), _LONGEST_FACT - _OVERLAP):
            piece = sentence[start : start + _LONGEST_FACT]
            yield fact(piece, "prose", piece)


def joined_terms(text: str) -> frozenset[str]:
    """With each pair of neighbours as one word too, so that "check out" meets "checkout"."""
    return terms(text) | {stem(one + other) for one, other in pairwise(ordered_terms(text)) if (one + other).isalpha()}


def premise(facts: Iterable[Fact]) -> str:
    return " ".join(fact.text for fact in facts)


class Facts:
    """All the evidence as it stood at one message."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.all = [fact for passage in dict.fromkeys(passages) for fact in facts_of(passage)]
        self.index = Index(fact.terms for fact in self.all)

    def holding(self, wanted: Iterable[str]) -> list[Fact]:
        """The facts with any of the terms, latest first."""
        return [self.all[position] for position in sorted(self.index.holding(wanted), reverse=True)]

    @cached_property
    def vocabulary(self) -> list[str]:
        """The latest words."""
        words = (word for fact in reversed(self.all) for word in ordered_terms(fact.source.text))
        return [word for word in dict.fromkeys(words) if word.isalpha() and word not in FUNCTION_WORDS][:_MOST_WORDS]

    @cached_property
    def columns(self) -> list[list[Fact]]:
        """Each numeric field of each result, across its records."""
        found: defaultdict[tuple[int | None, str], list[Fact]] = defaultdict(list)
        for fact in self.all:
            if fact.number is not None:
                found[fact.source.message, fact.name].append(fact)
        return [column for column in found.values() if len(column) >= _SHORTEST_COLUMN]

    def covering(self, wanted: frozenset[str], candidates: Sequence[Fact]) -> list[Fact]:
        """The few candidates that between them hold most of `wanted`, in their own order."""
        chosen: list[Fact] = []
        room, left, rest = _PREMISE_CHARACTERS, wanted, list(candidates)

        def worth(fact: Fact) -> float:
            weight = self.index.weight
            return weight(fact.terms & left) + 0.3 * weight(fact.terms & wanted) - len(fact.text) / 400

        while rest and len(chosen) < _MOST_FACTS:
            chosen.append(max(rest, key=worth))
            room, left = room - len(chosen[-1].text), left - chosen[-1].terms
            rest = [fact for fact in rest if fact.text != chosen[-1].text and len(fact.text) <= room]
        return sorted(chosen, key=candidates.index)
