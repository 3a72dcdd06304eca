"""Text to tokens. A value such as "$1,200.50" or "3 May 2027" is one token."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from groundtrace.text.lexicon import Word, classes_of
from groundtrace.values.value import Value
from groundtrace.values.words import fold, stem

# A hyphen inside a word only joins its parts.
_TOKEN = re.compile(r"[^\W\d_]+(?:['’](?:t|s|d|m|ll|ve|re)\b)?|\d+|-(?![^\W\d_])|(?<![^\W_])-|[^\w\s\ufe0f-]")
_CLITICS = {"t": "not", "d": "would", "m": "am", "ll": "will", "ve": "have", "re": "are"}
_BEFORE_NOT = {"won": "will", "can": "can", "shan": "shall", "ain": "is"}
_TAKES_IS = frozenset({"it", "that", "there", "here", "what", "he", "she", "who", "everything"})
_MAX_LEXEMES = 50_000

Lexeme = tuple[str, str, int]
_LEXEMES: dict[str, tuple[Lexeme, ...]] = {}


class Token(Struct, eq=False, gc=False):
    start: int
    end: int
    word: str
    """In lower case and without accents. A contraction is two tokens with one span."""
    stem: str
    flags: int
    value: Value | None = None


def tokenise(text: str, start: int, end: int, values: Iterable[Value] = ()) -> list[Token]:
    """The tokens of `text[start:end]`, in which `values` lie in order."""
    tokens: list[Token] = []
    for value in values:
        if value.start > start:
            _add_words(tokens, text, start, value.start)
        tokens.append(Token(value.start, value.end, "", "", Word.VALUE, value))
        start = max(start, value.end)
    _add_words(tokens, text, start, end)
    return tokens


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
    inner = [token for token in tokens if not token.flags & Word.MARK] or tokens
    return inner[0].start, inner[-1].end


def words_at(tokens: Sequence[Token], start: int, end: int) -> list[str]:
    return [token.word for token in tokens[max(0, start) : max(0, end)]]


def _add_words(tokens: list[Token], text: str, start: int, end: int) -> None:
    known = _LEXEMES.get
    for match in _TOKEN.finditer(text, start, end):
        first, last = match.span()
        for word, root, flags in known(written := match[0]) or _learn(written):
            tokens.append(Token(first, last, word, root, flags))


def _learn(written: str) -> tuple[Lexeme, ...]:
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
    if len(_LEXEMES) > _MAX_LEXEMES:
        _LEXEMES.clear()
    found = tuple((part, stem(part), classes_of(part) | (0 if at else shape)) for at, part in enumerate(parts))
    _LEXEMES[written] = found
    return found
