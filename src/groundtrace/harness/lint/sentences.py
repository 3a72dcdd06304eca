"""Splits a prompt into sentences, and answers grammatical questions about one."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from groundtrace.findings import Span
from groundtrace.harness.lint import vocabulary as v

TOKEN = re.compile(
    r"n/a\b|no matter\b|[^\W_]+(?:['’][a-z]+)?|\[\]|[,:()|/?]|(?<!\w)-+(?!\w)|[—–→]|[-=]>|[\"“”]", re.IGNORECASE
)
BULLET = re.compile(r"[ \t]*(?:[-*•+>]|\d{1,2}[.)]|#{1,6})[ \t]+")
SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)[.!?;][\"'”’)*]{0,3}(?=\s)")
LINE = re.compile(r"[^\n\r]*(?:\r\n|[\n\r]|$)")
CONTRACTIONS = {
    "no matter": "regardless",
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "dont": "do not",
    "|": "or",
    "/": "or",
}
CLITICS = {"re": "are", "m": "am", "ll": "will", "ve": "have", "d": "would", "s": "is"}
TAKE_IS = v.words("it that there what here")
QUOTE = '"'
# The grammar compares words pairwise, so an endless sentence is read in parts.
MAX_WORDS = 120
MAX_LEAD_WORDS = 16
WRAPPED_LINE = 60


@dataclass(frozen=True)
class Sentence:
    """`words` are in lower case, with contractions spelt out. A list item begins with its lead-in's words."""

    span: Span
    words: tuple[str, ...]

    def at(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def has(self, wanted: Container[str], start: int = 0, end: int | None = None) -> bool:
        return any(word in wanted for word in self.words[max(start, 0) : end])

    def places(self, wanted: Container[str], start: int = 0, end: int | None = None) -> list[int]:
        start = max(start, 0)
        return [index for index, word in enumerate(self.words[start:end], start) if word in wanted]

    def says(self, *run: str, start: int = 0) -> bool:
        return any(self.words[index : index + len(run)] == run for index in self.places(run[:1], start))

    def clause_end(self, start: int) -> int:
        """Where the clause that holds `start` gives way to a condition or to another clause."""
        stops = self.places(v.CONDITIONS - {"else", "case"} | {",", "but", "because"}, start + 1)
        return stops[0] if stops else len(self.words)

    def before(self, index: int) -> int:
        """The place of the previous word that is not an adverb; -1 at the start."""
        index -= 1
        while self.at(index) in v.ADVERBS or (self.at(index).endswith("ly") and self.at(index) != "reply"):
            index -= 1
        return index

    def is_verb(self, index: int) -> bool:
        """Whether the word stands where a verb addressed to the model would."""
        place = self.before(index)
        previous = self.at(place)
        if self.at(index + 1) == ":" or self.at(index + 1) in v.AUXILIARIES:
            return False
        if previous == "to" or previous in v.MODALS:
            return not self.has(v.PEOPLE, place - 2, place)
        return not previous or previous in v.PAUSES | v.JOINERS | {"or", "you", "not", "never", "otherwise", "else"}

    def orders(self, verbs: Container[str]) -> list[int]:
        """Where the model is told to do one of `verbs`."""
        return [index for index in self.places(verbs) if self.is_verb(index) and not self.is_negated(index)]

    def is_negated(self, index: int) -> bool:
        return self.negation_of(index) is not None

    def negation_of(self, index: int) -> int | None:
        """The place of the negation that governs a word. It reaches along a list of alternatives, and no further."""
        for place in range(index - 1, -1, -1):
            word = self.words[place]
            if word in ("afraid", "hesitate", "forget"):
                return None
            if word in v.NEGATIONS | {"avoid", "refrain", "forbidden", "prohibited"}:
                in_condition = self.has(v.CONDITIONS, self._clause_start(place), place)
                return None if in_condition and index - place > 2 else place
            if (word, self.at(place + 1)) in (("rather", "than"), ("instead", "of"), ("better", "than")):
                return place
            if word == "," and self.at(place - 1) != "ever" and not self._lists_alternatives(place):
                return None
            if word in v.JOINERS | v.CONDITIONS | {"-", "("} or (word == "just" and self.at(place - 1) != "not"):
                return None
            if word == ":" and self.at(place - 1) not in v.NEGATIONS | {"avoid", "say", "with"}:
                return None
        return None

    @cached_property
    def conditions(self) -> list[Span]:
        """The words of each clause that opens with "if" or its like."""
        starts = self.places(v.CONDITIONS) + ([0] if self.at(0) in ("should", "for") else [])
        ends = [self.places({",", "then", ")", "-", ":"}, start + 2) for start in starts]
        return [(start, end[0] if end else len(self.words)) for start, end in zip(starts, ends, strict=True)]

    def _clause_start(self, index: int) -> int:
        return max(self.places(v.PAUSES | {"then"}, 0, index), default=0)

    def _lists_alternatives(self, comma: int) -> bool:
        conditional = self.has(v.CONDITIONS, self._clause_start(comma), comma)
        return not conditional and self.has({"or", "nor"}, comma, comma + 6)


def split(text: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    lead: tuple[str, ...] = ()
    for start, end, is_item in _blocks(text):
        cuts = [match.end() for match in SENTENCE_END.finditer(text, start, end)]
        if not is_item and not (sentences and sentences[-1].words[-1] == ":"):
            lead = ()
        for first, last in zip([start, *cuts], [*cuts, end], strict=True):
            sentences += _read(text, first, last, lead if first == start else ())
        if sentences and not is_item:
            closing = sentences[-1].words
            governs = sentences[-1].has(v.NEGATIONS | v.CONDITIONS | v.REPLY_VERBS | v.REPLY_NOUNS | {"avoid"})
            lead = closing if closing[-1] == ":" and governs and len(closing) <= MAX_LEAD_WORDS else ()
    return sentences


def _blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Lines, with hard-wrapped ones joined, and whether each is a list item."""
    block: tuple[int, int, bool] | None = None
    previous = ""
    for match in LINE.finditer(text):
        line, bullet = match[0].strip(), BULLET.match(match[0])
        if block and line and not bullet and _continues(previous, line):
            block = (block[0], match.end(), block[2])
        else:
            if block:
                yield block
            is_item = bullet is not None and not line.startswith("#")
            block = (match.start() + (bullet.end() if bullet else 0), match.end(), is_item) if line else None
        previous = line
    if block:
        yield block


def _continues(previous: str, line: str) -> bool:
    if previous.startswith("#") or previous.endswith((":", ">", "}")):
        return False
    hanging = previous.endswith(",") or previous.rsplit(None, 1)[-1] in v.FUNCTION_WORDS - {"only"}
    return hanging or line[0].islower() or (len(previous) >= WRAPPED_LINE and line[0] in "\"'(")


def _read(text: str, start: int, end: int, lead: tuple[str, ...]) -> Iterator[Sentence]:
    tokens = list(TOKEN.finditer(text, start, end))
    for first in range(0, len(tokens), MAX_WORDS):
        part = tokens[first : first + MAX_WORDS]
        own = tuple(word for token in part for word in _spell(token[0].lower().replace("’", "'")))
        stop = end if first + MAX_WORDS >= len(tokens) else part[-1].end()
        begin = part[0].start() if first else end - len(text[start:end].lstrip())
        yield Sentence((begin, begin + len(text[begin:stop].rstrip())), lead + own)


def _spell(token: str) -> list[str]:
    if token in CONTRACTIONS:
        return CONTRACTIONS[token].split()
    if token.endswith("n't"):
        return [token[:-3], "not"]
    if token[0] in "-—–→=":
        return ["-"]
    if token in "“”":
        return [QUOTE]
    word, _, clitic = token.partition("'")
    if clitic in CLITICS and (clitic != "s" or word in TAKE_IS):
        return [word, CLITICS[clitic]]
    return ["empty" if word == "[]" else word]
