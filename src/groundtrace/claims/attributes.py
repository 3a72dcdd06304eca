"""Has: a field's value given in words. "Tier: gold", "your tier is gold", "TK-4410 is still pending"."""

from collections.abc import Iterator

from groundtrace.claims.model import Claim, Has, Wording
from groundtrace.claims.wording import STATE, Attribute, attribute_at
from groundtrace.evidence.index import Index
from groundtrace.text import Clause, Token, Word
from groundtrace.text.states import TRUTHS, VAGUE_STATES, is_state
from groundtrace.text.tokens import span_of, stems_of, words_at
from groundtrace.values.value import Kind
from groundtrace.values.words import squeeze, word_set

_BEFORE_THE_VALUE = word_set("currently still now set to as listed marked showing in a an the \" “ ' been")
_LONGEST = 5
ANY_FIELD = Attribute((), "", is_label=False)


def read_attributes(clause: Clause, prose: str, index: Index) -> Iterator[Claim[Has]]:
    tokens = clause.tokens
    if clause.column > 0 and clause.header:
        yield from _stated(clause, 0, prose, index)
    for at, token in enumerate(tokens[:-1]):
        if token.flags & Word.COLON:
            yield from _stated(clause, at + 1, prose, index)
        elif token.flags & Word.BE and at and token.word not in ("be", "being"):
            start = at + 1
            while start < len(tokens) - 1 and (tokens[start].word in _BEFORE_THE_VALUE or _is_filler(tokens[start])):
                start += 1
            yield from _predicated(clause, at, start, prose, index)


def read_asides(clause: Clause, prose: str, index: Index) -> Iterator[Claim[Has]]:
    """In a proposal, "TK-4410 (status: open)" still reports the record as it is."""
    tokens = clause.tokens
    for at in range(3, len(tokens) - 1):
        key = tokens[at - 3].value
        if tokens[at].flags & Word.COLON and tokens[at - 2].word == "(" and key and key.kind is Kind.ID:
            yield from _stated(clause, at + 1, prose, index)


def _is_filler(token: Token) -> bool:
    return bool(token.flags & Word.ADVERB) or token.word == "not"


def _stated(clause: Clause, at: int, prose: str, index: Index) -> Iterator[Claim[Has]]:
    """The words after a label, or in a cell."""
    tokens = clause.tokens
    if at >= len(tokens) or tokens[at].value:
        return
    attribute = attribute_at(clause, at)
    if attribute and attribute.stems[-1] in index.names_by_stem and (said := _words_from(tokens, at, prose)):
        wording, last = said
        label_start = clause.line.start if at == len(clause.line.label) + 1 else tokens[max(0, at - 2)].start
        yield Claim(Has(wording, attribute), (label_start if at else span_of(tokens)[0], last), clause, at)
    elif not at and (said := _words_from(tokens, at, prose)) and index.fields(squeeze(said[0].text)):
        # A column may be headed in other words than its field.
        yield Claim(Has(said[0], ANY_FIELD), (span_of(tokens)[0], said[1]), clause, at)


def _predicated(clause: Clause, verb: int, at: int, prose: str, index: Index) -> Iterator[Claim[Has]]:
    tokens = clause.tokens
    first = tokens[at]
    if first.flags & (Word.VALUE | Word.MARK):
        return
    if (first.flags & Word.PAST or is_state(first.stem)) and words_at(tokens, at + 1, at + 2) == ["by"]:
        return
    attribute = attribute_at(clause, verb + 1)
    is_negated = any(token.word == "not" for token in tokens[verb:at])
    span = span_of(tokens)[0], first.end
    if (
        attribute
        and attribute.stems[-1] in index.names_by_stem
        and (said := _words_from(tokens, at, prose, is_negated))
    ):
        yield Claim(Has(said[0], attribute), (span[0], said[1]), clause, at)
    wording = Wording(prose[first.start : first.end], frozenset([first.stem]), None, is_negated)
    is_deed = "successfully" in words_at(tokens, verb, at)
    if is_state(first.stem):
        if first.stem not in VAGUE_STATES and not is_deed and not (attribute and attribute.stems[-1] == "status"):
            yield Claim(Has(wording, STATE), span, clause, at)
    elif not first.flags & (Word.FUNCTION | Word.PAST) and tokens[verb - 1].value and index.fields(first.word):
        yield Claim(Has(wording, ANY_FIELD), span, clause, at)


def _words_from(tokens: list[Token], at: int, prose: str, is_negated: bool = False) -> tuple[Wording, int] | None:
    """A few words up to the next mark. More than that is a description, and no value."""
    while at < len(tokens) - 1 and tokens[at].flags & Word.MARK and tokens[at].word not in TRUTHS:
        at += 1
    end = at + 1
    while end < len(tokens) and not tokens[end].flags & Word.MARK:
        end += 1
    # "Delivered on 3 May" gives a state, and then a date.
    if (
        is_state(tokens[at].stem)
        and words_at(tokens, at + 1, at + 2) in (["on"], ["at"])
        and end > at + 2
        and tokens[at + 2].value
    ):
        end = at + 1
    said = tokens[at:end]
    if len(said) > _LONGEST or any(token.value for token in said):
        return None
    truth = TRUTHS.get(said[0].word)
    if truth is None and said[0].flags & Word.MARK:
        return None
    # The rest of a list may hold the field's value.
    rest = tokens[end : end + 12] if end < len(tokens) and tokens[end].word in (",", "/", "(", "&", "→", "-") else []
    is_negated = is_negated or said[0].word == "not"
    text = prose[said[0].start : said[-1].end]
    return Wording(text, stems_of([*said, *rest]), truth, is_negated), said[-1].end
