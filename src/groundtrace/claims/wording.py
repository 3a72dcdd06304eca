"""What the words around a value say of it: under which name it is given, and how exactly."""

from collections.abc import Sequence

from msgspec import Struct

from groundtrace.evidence.readings import KEY_WORDS
from groundtrace.text import Clause, Token, Word
from groundtrace.values.value import Kind
from groundtrace.values.words import stems, word_set

_LINKS = word_set("of at to as = set remains stands shows comes currently listed marked equals")
_BOUNDS = word_set("over under above below than least most near within up low mid high upper < > ≤ ≥ +")
_KEY_NOUNS = stems(" ".join(KEY_WORDS) + " number no code confirmation ticket commit hash case order invoice booking")
_LONGEST_NAME = 4


class Attribute(Struct, frozen=True):
    stems: tuple[str, ...]
    """In order, so that the head is last."""
    text: str
    is_label: bool
    """Whether it is a label or a column's heading, and no mere noun in a sentence."""


STATE = Attribute(("status",), "status", is_label=False)


def as_attribute(tokens: Sequence[Token], *, is_label: bool) -> Attribute | None:
    """What is in brackets is a unit or a remark."""
    bracket = next((at for at, token in enumerate(tokens) if token.word == "(" and at), len(tokens))
    named = [token for token in tokens[:bracket] if not token.flags & (Word.VALUE | Word.MARK)]
    roots = tuple(token.stem for token in named if not token.flags & Word.FUNCTION)
    return Attribute(roots, " ".join(token.word for token in named), is_label) if roots else None


def attribute_at(clause: Clause, at: int) -> Attribute | None:
    """The label, heading or noun for the value that starts at `clause.tokens[at]`."""
    tokens = clause.tokens
    start = at
    while start and (
        tokens[start - 1].flags & Word.ROUGHLY or tokens[start - 1].word in ("-", "+", "−", '"', "“", "$")
    ):
        start -= 1
    if start and tokens[start - 1].flags & Word.COLON:
        return as_attribute(_name_before(tokens, start - 1, skips_function_words=True), is_label=True)
    if clause.column >= 0:
        is_first = all(token.flags & Word.MARK for token in tokens[:start])
        heading = clause.header
        # A table of two columns gives a name on the left and its value on the right.
        if clause.column == 1 and len(clause.line.columns) == 2 and _only_says_value(heading):
            heading = clause.line.columns[0]
        return as_attribute(heading, is_label=True) if is_first else None
    end = start
    while (
        end and start - end < 4 and (tokens[end - 1].flags & (Word.BE | Word.ADVERB) or tokens[end - 1].word in _LINKS)
    ):
        end -= 1
    is_linked = any(token.flags & Word.BE or token.word in ("of", "=") for token in tokens[end:start])
    return as_attribute(_name_before(tokens, _before_its_owner(tokens, end)), is_label=False) if is_linked else None


def _before_its_owner(tokens: Sequence[Token], end: int) -> int:
    """In "the balance of invoice INV-2041 is …" the attribute ends at "balance"."""
    owner = tokens[end - 1].value if end > 2 else None
    if not owner or owner.kind is not Kind.ID:
        return end
    return next((at for at in (end - 2, end - 3) if tokens[at].word in ("of", "for")), end)


def _only_says_value(heading: Sequence[Token]) -> bool:
    return all(token.word in ("value", "details", "detail", "info", "information") for token in heading)


def _name_before(tokens: Sequence[Token], end: int, *, skips_function_words: bool = False) -> Sequence[Token]:
    start, stops = end, Word.VALUE | Word.MARK | (0 if skips_function_words else Word.FUNCTION)
    if skips_function_words and end and tokens[end - 1].word == ")":
        start = next((at for at in range(end - 1, 0, -1) if tokens[at].word == "("), end)
    last = start
    while start and last - start < _LONGEST_NAME + skips_function_words and not tokens[start - 1].flags & stops:
        start -= 1
    return tokens[start:last]


def is_rough(tokens: Sequence[Token], at: int) -> bool:
    """ "About 40", "over 40", "40+"."""
    before = tokens[max(0, at - 2) : at]
    if before and before[-1].word == "to":
        return before[0].word in ("up", "close")
    is_open_ended = at + 1 < len(tokens) and tokens[at + 1].word == "+" and tokens[at + 1].start == tokens[at].end
    is_bound = bool(before) and before[-1].word in _BOUNDS - {"+", "within", "up"}
    is_open_ended = is_open_ended or any(
        token.flags & Word.ROUGHLY for token in tokens[at + 1 : at + 5] if token.word.startswith("approx")
    )
    return is_open_ended or is_bound or any(token.flags & Word.ROUGHLY for token in before)


def is_called_a_key(clause: Clause, at: int) -> bool:
    """ "Ticket AB-12", "reference: 4471", "#318"."""
    before = [token for token in clause.tokens[max(0, at - 4) : at] if not token.flags & (Word.BE | Word.COLON)]
    before = [token for token in before if token.word not in (".", "(", '"', "'")] or clause.header
    return bool(before) and (before[-1].word == "#" or before[-1].stem in _KEY_NOUNS)


def range_around(tokens: Sequence[Token], at: int) -> tuple[int, int]:
    """Both ends of "5–7 days" are one value."""

    def is_joined(first: int) -> bool:
        ends = [tokens[place].value for place in (first, first + 2) if 0 <= first < len(tokens) - 2]
        return (
            bool(ends) and all(one and one.numbers for one in ends) and tokens[first + 1].word in ("-", "–", "—", "to")
        )

    return tokens[at - 2 if is_joined(at - 2) else at].start, tokens[at + 2 if is_joined(at) else at].end
