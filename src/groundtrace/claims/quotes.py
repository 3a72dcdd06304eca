"""Quotes: words in quotation marks that are given as someone's or something's own."""

from collections.abc import Iterator

from groundtrace.claims.model import Claim, Quotes
from groundtrace.text import Doc, Sentence, Word
from groundtrace.text.tokens import flags_of

_QUOTED = ('"', "“", "„", "«")
_SHORTEST, _SHORTEST_ERROR = 4, 3


def read_quotes(sentence: Sentence, doc: Doc) -> Iterator[Claim[Quotes]]:
    """A quotation may run over several sentences of its line."""
    tokens = sentence.line.tokens
    marks = [at for at, token in enumerate(tokens) if token.flags & Word.QUOTE and not _is_inches(doc, token.start)]
    for first, last in zip(marks[::2], marks[1::2], strict=False):
        if not sentence.start <= tokens[first].start < sentence.end or tokens[first].word not in _QUOTED:
            continue
        # A string in JSON, as in a structured answer, is the writer's own words.
        if first > 1 and tokens[first - 1].flags & Word.COLON and tokens[first - 2].flags & Word.QUOTE:
            continue
        lead = [token for token in tokens[max(0, first - 8) : first] if token.start >= sentence.start]
        above = sentence.line.parent if sentence.line.is_item and not any(one.word.isalpha() for one in lead) else None
        cues = flags_of([*lead, *tokens[last + 1 : last + 7]]) | (above.flags if above else 0)
        length = sum(not token.flags & Word.MARK for token in tokens[first + 1 : last])
        is_error = bool(flags_of(lead) & Word.FAILURE)
        if (is_error and length >= _SHORTEST_ERROR) or (cues & Word.SAYING and length >= _SHORTEST):
            span = tokens[first].end, tokens[last].start
            yield Claim(Quotes(doc.prose[slice(*span)]), span, doc.clause_at(tokens[first].start))


def _is_inches(doc: Doc, position: int) -> bool:
    return (
        doc.prose[position - 1 : position].isdigit() and doc.prose.count('"', max(0, position - 200), position) % 2 == 0
    )
