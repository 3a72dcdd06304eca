"""Exists: that there is none, that there are so many, or that these are all."""

from collections.abc import Iterator, Sequence

from groundtrace.claims.model import Claim, Exists, Quantity
from groundtrace.text import Clause, Token, Word
from groundtrace.text.tokens import flags_of, stems_of, words_at
from groundtrace.values.value import KEY_KINDS, Kind, Value
from groundtrace.values.words import stems, word_set

_FINDING = stems("find locate see have show")
_BEING_THERE = stems("found exist listed available recorded logged")
# After a noun these narrow nothing: "no loans on your account at the moment".
_IDLE = (
    stems("account file record system moment time right currently yet associated linked all total list result")
    | _BEING_THERE
)
_CONTAINERS = stems("list file cart basket folder directory inbox queue table")
_WHOLE = word_set("all only total altogether entire complete none every")
_LONGEST_PHRASE = 4


def read_quantifiers(clause: Clause) -> Iterator[Claim[Exists]]:
    tokens = clause.tokens
    for at, token in enumerate(tokens):
        found = None
        if token.value:
            found = _count(clause, at, token.value) if token.value.kind is Kind.NUMBER else None
        elif token.word == "no":
            found = _none(tokens, at + 1) if _states_existence(tokens, at) else None
        elif token.word in ("not", "unable"):
            found = _not_found(tokens, at)
        elif token.word == "empty":
            found = _empty(tokens, at)
        elif token.word in ("full", "complete") and "list" in words_at(tokens, at + 1, at + 3):
            found = Exists(Quantity.ALL, "") if _presents_the_list(tokens, at) else None
        elif token.word in _WHOLE and at + 1 < len(tokens):
            nouns, _ = _noun_phrase(tokens, at + 1 + (tokens[at + 1].word == "of"))
            is_claim = token.word == "none" or (nouns and token.word in ("all", "every", "entire", "complete"))
            found = Exists(Quantity.ALL, nouns[-1].stem if nouns else "") if is_claim else None
        if found:
            is_count = found.quantity is Quantity.COUNT
            yield Claim(found, (token.start, token.end) if is_count else clause.span, clause, at)


def _presents_the_list(tokens: Sequence[Token], at: int) -> bool:
    """ "Here is the full list", "the complete list is just these"; and not "the full list is longer"."""
    after = " ".join(words_at(tokens, at + 2, at + 6))
    is_shown = words_at(tokens, at - 3, at) in (["here", "is", "the"], ["this", "is", "the"], ["that", "is", "the"])
    return is_shown or "is just these" in after or "is only these" in after


def _noun_phrase(tokens: Sequence[Token], at: int) -> tuple[Sequence[Token], Sequence[Token]]:
    """The nouns that start at `at`, and what follows them."""
    while at < len(tokens) and tokens[at].flags & Word.DETERMINER:
        at += 1
    end = at
    while end < len(tokens) and end - at < _LONGEST_PHRASE and not tokens[end].flags & (Word.NO_CONTENT | Word.ADVERB):
        if end > at and (
            tokens[end].flags & Word.PAST or tokens[end].stem in _BEING_THERE or tokens[end].word == "yet"
        ):
            break
        end += 1
        if tokens[end - 1].word.endswith("s") and not tokens[end - 1].word.endswith(("ss", "us")):
            break
    return tokens[at:end], tokens[end:]


def _narrows(rest: Sequence[Token]) -> bool:
    return bool(stems_of(rest) - _IDLE) or any(token.value and token.value.kind not in KEY_KINDS for token in rest)


def _states_existence(tokens: Sequence[Token], at: int) -> bool:
    before = [token for token in tokens[max(0, at - 3) : at] if not token.flags & (Word.ADVERB | Word.MARK)]
    return (
        not before
        or bool(before[-1].flags & (Word.BE | Word.HAVE))
        or before[-1].stem in _FINDING | {"found", "contain"}
    )


def _none(tokens: Sequence[Token], at: int) -> Exists | None:
    nouns, rest = _noun_phrase(tokens, at)
    if not nouns or flags_of(nouns) & Word.CONTRAST or nouns[0].word in ("further", "additional", "longer", "such"):
        return None
    rest = rest[: next((at for at, token in enumerate(rest) if token.word in ("and", "or")), len(rest))]
    return Exists(Quantity.NONE, nouns[-1].stem, stems_of(nouns[:-1]), None, _narrows(rest))


def _not_found(tokens: Sequence[Token], at: int) -> Exists | None:
    """ "Could not find any loans", "LN-20417 does not exist"."""
    verb = at + 1 + (words_at(tokens, at + 1, at + 2) == ["to"])
    if verb >= len(tokens):
        return None
    if tokens[verb].stem in ("exist", "found"):
        keys = [token.value for token in tokens[max(0, at - 2) : at] if token.value and token.value.kind is Kind.ID]
        return Exists(Quantity.NONE, "", value=keys[0], is_qualified=_narrows(tokens[verb:])) if keys else None
    if tokens[verb].stem not in _FINDING or verb + 1 >= len(tokens):
        return None
    if tokens[verb + 1].word == "any":
        return _none(tokens, verb + 2)
    nouns, rest = _noun_phrase(tokens, verb + 1)
    key = rest[0].value if rest and len(nouns) <= 1 and tokens[verb].stem in ("find", "locat") else None
    return (
        Exists(Quantity.NONE, "", value=key, is_qualified=_narrows(rest[1:])) if key and key.kind is Kind.ID else None
    )


def _empty(tokens: Sequence[Token], at: int) -> Exists | None:
    if not any(token.flags & Word.BE for token in tokens[max(0, at - 2) : at]) or flags_of(tokens) & Word.NEGATION:
        return None
    subject = [token for token in tokens[:at] if not token.flags & (Word.NO_CONTENT | Word.ADVERB)]
    subject = [token for token in subject if token.stem not in ("appear", "seem")][-2:]
    if not subject or subject[-1].stem not in _CONTAINERS:
        return None
    path = next((token.value for token in tokens[:at] if token.value and token.value.kind is Kind.PATH), None)
    noun = subject[0] if subject[-1].stem == "list" else subject[-1]
    return Exists(Quantity.NONE, noun.stem, value=path, is_qualified=_narrows(tokens[at + 1 :]))


def _count(clause: Clause, at: int, value: Value) -> Exists | None:
    tokens = clause.tokens
    if value.step != 1 or at + 1 >= len(tokens) or tokens[at + 1].flags & Word.NO_CONTENT:
        return None
    nouns, rest = _noun_phrase(tokens, at + 1)
    before = [token for token in tokens[max(0, at - 4) : at] if token.word not in ("a", "total", "of", "currently")]
    lead = before[-1] if before else None
    is_whole = (
        (lead and lead.word in ("only", "all")) or "total" in clause.stems or words_at(rest, 0, 2) == ["in", "all"]
    )
    is_counted = lead and (
        lead.flags & Word.HAVE
        or lead.word == "found"
        or words_at(before, len(before) - 2, len(before) - 1) == ["there"]
    )
    if not nouns or not nouns[-1].word.endswith("s") or not (is_whole or is_counted) or flags_of(nouns) & Word.CONTRAST:
        return None
    return Exists(Quantity.COUNT, nouns[-1].stem, stems_of(nouns[:-1]), value, _narrows(rest))
