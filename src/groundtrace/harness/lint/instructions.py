"""A prompt's sentences as instructions: their conditions, what they order and what they prohibit."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from groundtrace.findings import Span
from groundtrace.harness.lint import vocabulary as v
from groundtrace.text import Doc, Line, Token, Word
from groundtrace.text.tokens import tokenise
from groundtrace.values.words import stems

# `Doc` leaves out a reply's code and reasoning, but a prompt's are instructions like the rest.
AS_PROSE = str.maketrans("`<|", " ‹/")
HARD_WRAP = re.compile(r"(?<=[\w,])[ \t\r]*+\n(?=[ \t]*[a-z][\w']*+(?!:))|(?<=,)[ \t\r]*+\n(?![ \t]*[-*•\d\r\n])")
PAUSES = frozenset({",", ";", "(", ")", "-", "—", "–", "→", "then"})
JOINERS = frozenset({"and", "but", "so", "or", "otherwise", "instead", ":"})
FILLERS = stems("always only please kindly ever under circumstances") | v.PERMITTED
LONGEST_LEAD_IN = 16
# Words are compared pairwise, so an endless sentence or table row is read in parts.
MOST_WORDS = 120


class Words(tuple[Token, ...]):
    def part(self, start: int, end: int | None = None) -> "Words":
        return Words(self[max(start, 0) : end if end is None else max(end, 0)])

    def word(self, at: int) -> str:
        return self[at].word if 0 <= at < len(self) else ""

    def places(self, wanted: Container[str] | int) -> list[int]:
        """Of the tokens with one of these stems, or of these classes of `Word`."""
        if isinstance(wanted, int):
            return [at for at, token in enumerate(self) if token.flags & wanted]
        return [at for at, token in enumerate(self) if token.stem in wanted]

    def has(self, wanted: Container[str] | int) -> bool:
        return bool(self.places(wanted))

    def says(self, *runs: str) -> bool:
        written = f" {' '.join(token.word for token in self)} "
        return any(f" {run} " in written for run in runs)

    def opens_at(self, at: int) -> bool:
        """Whether nothing but "you must" and its like stands before this word in its clause, as in an order."""
        for place in range(at - 1, -1, -1):
            token = self[place]
            if token.word in JOINERS or token.word in PAUSES:
                return True
            if token.word == "that" and self.part(place, at).says("you always", "you must"):
                return True
            if token.word == "to":
                return not self.part(place - 2, place).has(v.PEOPLE)
            if not (token.flags & (Word.AUXILIARY | Word.ADVERB) or token.word == "you" or token.stem in FILLERS):
                return False
        return True

    def orders(self, verbs: Container[str]) -> list[int]:
        """Where the model is told to do one of `verbs`."""
        return [
            at
            for at in self.places(verbs)
            if self.opens_at(at)
            and not self[at].word.endswith(("ing", "ed"))
            and not self.part(at + 1, at + 2).has(Word.AUXILIARY | Word.COLON)
        ]

    def prohibits_at(self, at: int) -> bool:
        """ "Do not answer", as against "if you do not know"."""
        return self.word(at) == "never" or (self.word(at) in ("not", "no") and self.opens_at(at))


class Instruction(NamedTuple):
    span: Span
    words: Words
    """What stands under a lead-in or a heading begins with its words."""
    conditions: list[Words]
    clauses: list[Words]
    """The rest."""
    banned: set[Token]
    """The words that ban, and what they ban: of "never guess or invent a total", all but "or" and "a total"."""
    lead_in: "Instruction | None"

    def wants(self, wanted: Container[str]) -> bool:
        """Whether it names one of these, outside its conditions and other than to ban it."""
        return any(clause[at] not in self.banned for clause in self.clauses for at in clause.places(wanted))


def instructions_in(text: str) -> list[Instruction]:
    found: list[Instruction] = []
    lead_ins: dict[Line | None, Instruction] = {}
    for line in Doc(HARD_WRAP.sub(lambda match: " " * len(match[0]), text.translate(AS_PROSE))).lines:
        lead_in = lead_ins.get(line.parent)
        for sentence in line.sentences:
            for start in range(0, len(sentence.tokens), MOST_WORDS):
                found.append(_read(sentence.tokens[start : start + MOST_WORDS], lead_in))
                lead_in = None
        if (line.is_lead_in or line.is_title) and _governs(found[-1].words):
            lead_ins[line] = found[-1]
    return found


def _read(tokens: list[Token], lead_in: Instruction | None) -> Instruction:
    words = Words([*(_with_colon(lead_in.words) if lead_in else ()), *tokens])
    parts = list(_parts(words))
    conditions = [part for is_condition, part in parts if is_condition]
    clauses = [part for is_condition, part in parts if not is_condition]
    span = tokens[0].start, tokens[-1].end
    return Instruction(span, words, conditions, clauses, set(_banned(words, conditions)), lead_in)


def _governs(words: Words) -> bool:
    has_a_say = words.has(Word.NEGATION | Word.CONDITION) or words.has(v.REPLYING | v.REPLIES)
    return has_a_say and len(words) <= LONGEST_LEAD_IN


def _with_colon(words: Words) -> Sequence[Token]:
    return words if words[-1].flags & Word.COLON else [*words, *tokenise(":", 0, 1)[0]]


def _parts(words: Words) -> Iterator[tuple[bool, Words]]:
    """Finer than `Doc`'s clauses, since an order has no subject to mark where it starts."""
    start, is_condition = 0, words.word(0) in ("should", "for", "failing") or words.word(len(words) - 1) == "?"
    for at, token in enumerate(words):
        opens = bool(token.flags & Word.CONDITION) or token.word in ("where", "wherever")
        opens = opens or (token.word in ("case", "event") and words.part(at - 2, at).says("in"))
        if opens or token.word in PAUSES or (is_condition and token.word == ":"):
            if at > start:
                yield is_condition, words.part(start, at)
            start, is_condition = at + (not opens), opens
    if start < len(words):
        yield is_condition, words.part(start)


def _banned(words: Words, conditions: Sequence[Words]) -> Iterator[Token]:
    """A ban falls on the next word of substance and its alternatives: "do not hesitate to say" bans no saying."""
    supposed = {token for condition in conditions for token in condition}
    for at, token in enumerate(words):
        prefers = token.word in ("than", "over", "without", "avoid", "refrain") or words.part(at - 1, at + 1).says(
            "instead of"
        )
        if token in supposed or not (prefers or words.prohibits_at(at)):
            continue
        if not prefers:
            yield token
        is_next = True
        for place, later in enumerate(words.part(at + 1), at + 1):
            if later.word in ("or", "nor") or (later.word == "," and words.part(place, place + 8).says("or", "nor")):
                is_next = True
            elif later.word in PAUSES or later.word in ("and", "but") or later in supposed:
                break
            elif is_next and not (later.flags & (Word.FUNCTION | Word.MARK) or later.stem in FILLERS):
                is_next = False
                yield later
