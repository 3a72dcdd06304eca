"""A line's tokens to sentences and clauses. Each cell of a table's row is a clause."""

from itertools import pairwise
from typing import TYPE_CHECKING

from groundtrace.text.lexicon import Word
from groundtrace.text.modality import Modality, example_starts, modality_of
from groundtrace.text.tokens import Token, flags_of, span_of, stems_of
from groundtrace.values.words import word_set

if TYPE_CHECKING:
    from groundtrace.text.doc import Line

_ABBREVIATIONS = word_set("mr mrs ms dr st v vs co inc ltd ave apt approx ref est ej incl excl ext tel dept")
_SUBJECT = Word.PRONOUN | Word.DETERMINER
_SHOWS_EXAMPLES = Word.EXAMPLE | Word.ILLUSTRATING
_ASKING = ("?", "？")
_MAY_DIVIDE = Word.BREAK | Word.SUBORDINATOR
# Checks look back and forth within a sentence, so its length bounds their cost. A longer one is cut at a comma.
_LONGEST_SENTENCE = 300
_GOVERNS_THE_REST = Modality.CONDITION | Modality.QUESTION | Modality.EXAMPLE


class Clause:
    __slots__ = ("_stems", "column", "flags", "modality", "own_modality", "sentence", "start", "tokens")

    def __init__(self, sentence: "Sentence", tokens: list[Token], flags: int, inherited: int, column: int = -1) -> None:
        self.sentence, self.tokens, self.flags, self.start = sentence, tokens, flags, tokens[0].start
        self.own_modality = modality_of(tokens, flags) if column < 0 and len(tokens) > 1 else 0
        self.modality = self.own_modality | inherited
        self.column = column
        """For a table's cell, its place in the row."""
        self._stems: frozenset[str] | None = None

    @property
    def line(self) -> "Line":
        return self.sentence.line

    @property
    def span(self) -> tuple[int, int]:
        return span_of(self.tokens)

    @property
    def is_negated(self) -> bool:
        return bool(self.flags & Word.NEGATION)

    @property
    def stems(self) -> frozenset[str]:
        if self._stems is None:
            self._stems = stems_of(self.tokens)
        return self._stems

    @property
    def header(self) -> list[Token]:
        """For a table's cell, the heading of its column."""
        table = self.sentence.line.table
        is_body = self.column >= 0 and table[0] is not self.sentence.line
        return table[0].columns[self.column] if is_body and self.column < len(table[0].columns) else []


class Sentence:
    __slots__ = ("clauses", "end", "example_start", "flags", "line", "start", "tokens")

    def __init__(self, line: "Line", tokens: list[Token], flags: int) -> None:
        self.line, self.tokens, self.flags, self.start, self.end = line, tokens, flags, tokens[0].start, tokens[-1].end
        self.clauses: list[Clause] = []
        self.example_start = example_starts(tokens) if flags & _SHOWS_EXAMPLES else None

    @property
    def stems(self) -> frozenset[str]:
        return self.clauses[0].stems if len(self.clauses) == 1 else stems_of(self.tokens)


def split_sentences(line: "Line", prose: str, inherited: int) -> list[Sentence]:
    tokens = line.tokens
    if line.columns:
        row = Sentence(line, tokens, line.flags)
        cells = enumerate(line.columns)
        row.clauses = [Clause(row, cell, flags_of(cell), inherited, column) for column, cell in cells if cell]
        return [row]
    starts = [0]
    if line.flags & Word.STOP or len(tokens) > _LONGEST_SENTENCE:
        for at, token in enumerate(tokens[:-1]):
            if token.flags & Word.STOP:
                end = at + 1 + (tokens[at + 1].word in ('"', "”", ")") and tokens[at + 1].start == token.end)
                if end < len(tokens) and _ends_a_sentence(tokens, at, end, prose):
                    starts.append(end)
            elif at - starts[-1] > _LONGEST_SENTENCE and (token.word == "," or at - starts[-1] > 3 * _LONGEST_SENTENCE):
                starts.append(at + 1)
    if len(starts) == 1:
        return [_sentence(line, tokens, line.flags, inherited)]
    parts = [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]
    return [_sentence(line, part, flags_of(part), inherited) for part in parts if part]


def _ends_a_sentence(tokens: list[Token], at: int, end: int, prose: str) -> bool:
    stop, following = tokens[at], tokens[end]
    if not stop.word.isascii():
        return True
    if following.start == tokens[end - 1].end and prose[following.start - 1] != " ":
        return False
    before = tokens[at - 1] if at else stop
    if stop.word != "." or before.end != stop.start:
        return True
    is_initial = (
        len(before.word) == 1 and before.word.isalpha() and (before.flags & Word.CAPITAL or before.word in "ge")
    )
    return not (is_initial or before.word in _ABBREVIATIONS or (before.word == "no" and following.value is not None))


def _sentence(line: "Line", tokens: list[Token], flags: int, inherited: int) -> Sentence:
    sentence = Sentence(line, tokens, flags)
    if flags & Word.STOP and (tokens[-1].word in _ASKING or tokens[-2:][0].word in _ASKING):
        inherited |= Modality.QUESTION
    starts = _clause_starts(tokens) if flags & _MAY_DIVIDE else None
    if not starts:
        sentence.clauses.append(Clause(sentence, tokens, flags, inherited))
        return sentence
    for start, end in pairwise([0, *starts, len(tokens)]):
        part = tokens[start:end]
        clause = Clause(sentence, part, flags_of(part), inherited)
        sentence.clauses.append(clause)
        # "If …" governs the rest of its sentence, and "please …" the rest of a request.
        inherited |= clause.own_modality & _GOVERNS_THE_REST
    return sentence


def _clause_starts(tokens: list[Token]) -> list[int]:
    starts: list[int] = []
    for at in range(1, len(tokens) - 1):
        token = tokens[at]
        if not token.flags & _MAY_DIVIDE:
            continue
        word, following = token.word, tokens[at + 1]
        if token.flags & Word.SUBORDINATOR:
            start = at if word not in ("since", "so", "once") or following.flags & _SUBJECT else 0
        elif word == "and":
            start = at if following.flags & (_SUBJECT | Word.AUXILIARY) and _has_a_verb(tokens, at + 1) else 0
        elif word == "," and following.flags & Word.QUOTE and following.start == token.end and at + 2 < len(tokens):
            start = at + 2 if tokens[at + 2].flags & _SUBJECT and _has_a_verb(tokens, at + 2) else 0
        elif word == ",":
            is_clause = following.flags & _SUBJECT and _has_a_verb(tokens, at + 1)
            start = at + 1 if is_clause or following.word in ("which", "as", "please") else 0
        else:
            is_spaced = word in (";", "—", "|") or (token.start > tokens[at - 1].end and following.start > token.end)
            start = at + 1 if is_spaced and (word in (";", "|") or not following.flags & Word.VALUE) else 0
        if start > (starts[-1] if starts else 0) + 1 or (start and not starts and tokens[0].word != "and"):
            starts.append(start)
    return starts


def _has_a_verb(tokens: list[Token], start: int) -> bool:
    if tokens[start].word in ("i", "we", "you", "it", "they", "there"):
        return True
    for token in tokens[start : start + 9]:
        if token.flags & (Word.AUXILIARY | Word.PAST):
            return True
        if token.word in (",", ";"):
            break
    return False
