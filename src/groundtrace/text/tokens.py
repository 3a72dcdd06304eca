"""Text to tokens. A value such as "$1,200.50" or "3 May 2027" is one token."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import or_

from msgspec import Struct

from groundtrace.text.lexicon import Word, classes_of
from groundtrace.values.value import Value
from groundtrace.values.words import fold, stem

# A hyphen inside a word only joins its parts.
_TOKEN = re.compile(r"[^\W\d_]+(?:['’](?:t|s|d|m|ll|ve|re)\b)?|\d+|-(?![^\W\d_])|(?<![^\W_])-|[^\w\s\ufe0f-]")
_CLITICS = {"t": "not", "d": "would", "m": "am", "ll": "will", "ve": "have", "re": "are"}
_BEFORE_NOT = {"won": "will", "can": "can", "shan": "shall", "ain": "is"}
_TAKES_IS = frozenset({"it", "that", "there", "here", "what", "he", "she", "who", "everything"})
_MOST_CHUNKS, _LONGEST_CHUNK = 20_000, 30

Chunk = tuple[int, int, tuple[tuple[int, int, str, str, int], ...]]
"""What stands between two spaces: its length with one of them, its words' classes, and its tokens placed from 0."""
_CHUNKS: dict[str, Chunk] = {}


class Token(Struct, eq=False, gc=False):
    start: int
    end: int
    word: str
    """In lower case and without accents. A contraction is two tokens with one span."""
    stem: str
    flags: int
    value: Value | None = None


def tokenise(text: str, start: int, end: int, values: Iterable[Value] = ()) -> tuple[list[Token], int]:
    """The tokens of `text[start:end]`, in which `values` lie in order, and the classes of them all."""
    tokens: list[Token] = []
    classes = 0
    for value in values:
        if value.start > start:
            classes |= _add_words(tokens, text, start, value.start)
        tokens.append(Token(value.start, value.end, "", "", Word.VALUE, value))
        classes |= Word.VALUE
        if value.end > start:
            start = value.end
    return tokens, classes | _add_words(tokens, text, start, end) if start < end else classes


def flags_of(tokens: Iterable[Token]) -> int:
    flags = 0
    for token in tokens:
        flags |= token.flags
    return flags


def stems_of(tokens: Iterable[Token]) -> frozenset[str]:
    """The stems of the content words."""
    return frozenset([token.stem for token in tokens if not token.flags & Word.NO_CONTENT])


def span_of(tokens: Sequence[Token]) -> tuple[int, int]:
    """From the first word or value to the last."""
    first, last = 0, len(tokens) - 1
    while first <= last and tokens[first].flags & Word.MARK:
        first += 1
    if first > last:
        return tokens[0].start, tokens[-1].end
    while tokens[last].flags & Word.MARK:
        last -= 1
    return tokens[first].start, tokens[last].end


def words_at(tokens: Sequence[Token], start: int, end: int) -> list[str]:
    return [token.word for token in tokens[start if start > 0 else 0 : end]] if end > 0 else []


def _add_words(tokens: list[Token], text: str, start: int, end: int) -> int:
    if text[start] == "-" and text[start - 1 : start].isalnum() and text[start + 1 : end][:1].isalpha():
        start += 1
    classes, known = 0, _CHUNKS
    for written in text[start:end].split(" "):
        length, own, parts = known.get(written) or _learn(written)
        for first, last, word, root, flags in parts:
            tokens.append(Token(start + first, start + last, word, root, flags))
        classes |= own
        start += length
    return classes


def _learn(written: str) -> Chunk:
    parts = tuple([match.span() + lexeme for match in _TOKEN.finditer(written) for lexeme in _lexemes(match[0])])
    chunk = len(written) + 1, reduce(or_, [part[4] for part in parts], 0), parts
    if len(_CHUNKS) > _MOST_CHUNKS:
        _CHUNKS.clear()
    if len(written) <= _LONGEST_CHUNK:
        _CHUNKS[written] = chunk
    return chunk


@lru_cache(maxsize=_MOST_CHUNKS)
def _lexemes(written: str) -> tuple[tuple[str, str, int], ...]:
    word, _, clitic = (
        (fold(written) or written).replace("’", "'").partition("'") if written[0].isalpha() else (written, "", "")
    )
    if clitic == "t":
        parts = [_BEFORE_NOT.get(word, word.removesuffix("n")) or word, "not"]
    elif clitic == "s":
        parts = [word, "is" if word in _TAKES_IS else "us" if word == "let" else "s"]
    else:
        parts = ["can", "not"] if word == "cannot" else [word, _CLITICS[clitic]] if clitic else [word]
    shape = Word.CAPITAL * written[0].isupper() | Word.UPPER * (len(written) > 1 and written.isupper())
    return tuple((part, stem(part), classes_of(part) | (0 if at else shape)) for at, part in enumerate(parts))
