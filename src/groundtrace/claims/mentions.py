"""Has: each value, and each name, that a reply gives."""

from collections.abc import Iterator

from groundtrace.claims.model import Claim, Has, Period
from groundtrace.evidence.index import Index
from groundtrace.evidence.postings import LONGEST_LABEL
from groundtrace.text import Clause, Token, Word
from groundtrace.values.dates import MONTHS
from groundtrace.values.identifiers import read_key
from groundtrace.values.names import name_key
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import word_set

_NOT_OF_A_NAME = Word.NO_CONTENT | Word.WEEKDAY | Word.COURTESY | Word.UPPER
_TITLES = word_set("mr mrs ms dr prof yes no")
_ENGLISH_MONTHS = word_set("january february march april june july august september october november december")
_CODE_LENGTH = 6


def read_mentions(clause: Clause, prose: str, index: Index) -> Iterator[Claim[Has]]:
    tokens, starts = clause.tokens, index.label_starts
    end = 0
    for at, token in enumerate(tokens):
        if at < end:
            continue
        value = token.value
        word = token.word if value is None else value.text.lower()
        if (word in starts or word[:-1] in starts) and (found := _label_at(tokens, at, prose, index)):
            # A name may hold a figure, which then is no figure of the reply's.
            if value is None or found[1] > at + 1:
                value, end = found
        elif value is None and token.flags & Word.CAPITAL:
            if token.word in _ENGLISH_MONTHS:
                yield Claim(Has(Period(frozenset([MONTHS[token.word]]))), (token.start, token.end), clause, at)
            elif token.flags & Word.UPPER:
                value = read_key(Kind.ID, prose, token.start, token.end) if _may_be_a_code(tokens, at) else None
            elif found := _name_at(tokens, at, prose, starts):
                value, end = found
        if value:
            yield Claim(Has(value), (value.start, value.end), clause, at)
            if value.text in ("Q1", "Q2", "Q3", "Q4"):
                months = frozenset(range(int(value.text[1]) * 3 - 2, int(value.text[1]) * 3 + 1))
                yield Claim(Has(Period(months)), value.span, clause, at)


def _label_at(tokens: list[Token], at: int, prose: str, index: Index) -> tuple[Value, int] | None:
    """The longest name of a record that starts here, and the place after it."""
    found, phrase = None, ""
    for end in range(at, min(at + LONGEST_LABEL + 2, len(tokens))):
        token = tokens[end]
        if token.flags & Word.MARK:
            continue
        word = token.value.text.lower().replace("-", " ") if token.value else token.word
        phrase = f"{phrase} {word}" if phrase else word
        if key := index.labels.get(phrase) or (phrase[-1] == "s" and index.labels.get(phrase[:-1])):
            found = key, end
    if not found or (found[1] == at and len(tokens[at].word) < 3 and not tokens[at].flags & Word.UPPER):
        return None
    # A name of one word is an ordinary word too, unless it is written as the record has it.
    if found[1] == at and not tokens[at].flags & Word.CAPITAL and index.is_capitalised(found[0]):
        return None
    start, last = tokens[at].start, tokens[found[1]].end
    return Value(Kind.NAME, start, last, prose[start:last], (found[0],)), found[1] + 1


def _name_at(tokens: list[Token], at: int, prose: str, label_starts: set[str]) -> tuple[Value, int] | None:
    """A run of capitalised words."""
    end = at
    while end < len(tokens) and tokens[end].flags & Word.CAPITAL and not tokens[end].flags & _NOT_OF_A_NAME:
        if tokens[end].word in _TITLES or (end > at and tokens[end].start - tokens[end - 1].end > 1):
            break
        end += 1
    if end - at < 2 or (end < len(tokens) and tokens[end].flags & Word.COLON):
        return None
    if any(token.word in label_starts for token in tokens[at + 1 : end]):
        return None
    text = prose[tokens[at].start : tokens[end - 1].end]
    return Value(Kind.NAME, tokens[at].start, tokens[end - 1].end, text, (name_key(text),)), end


def _may_be_a_code(tokens: list[Token], at: int) -> bool:
    """Six capitals among ordinary words. Booking codes look like this, and so does shouting."""
    beside = [*tokens[max(0, at - 1) : at], *tokens[at + 1 : at + 2]]
    return len(tokens[at].word) == _CODE_LENGTH and not any(token.flags & Word.UPPER for token in beside)
