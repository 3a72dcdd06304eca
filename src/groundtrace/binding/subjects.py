"""Which record a claim is about: the one named in its sentence, else by the row, item or heading above, else asked."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

from groundtrace.binding.model import How, Reference
from groundtrace.claims import Claim
from groundtrace.text import Line, Sentence, Word
from groundtrace.values.value import Kind

_LONGEST_ASIDE = 30


class Subjects:
    def __init__(self, references: Sequence[Reference], asked: Sequence[Reference]) -> None:
        """`references` are the reply's, in order; `asked` those of the user's last message."""
        self.references, self.asked = references, asked
        self._starts = [one.value.start for one in references]
        self._named_shapes = {record.shape for one in references for record in one.records[:1]}

    def within(self, start: int, end: int) -> Sequence[Reference]:
        first = bisect_left(self._starts, start)
        return self.references[first : bisect_left(self._starts, end, first)]

    def scopes(self, claim: Claim[Any]) -> Iterator[tuple[How, Sequence[Reference]]]:
        """The records that are named around a claim, nearest first."""
        clause = claim.clause
        if clause is None:
            return
        sentence, line = clause.sentence, clause.line
        found: Sequence[Reference]
        if self.references:
            if found := self._others(claim, sentence.start, sentence.end):
                if len(found) > 1 and (own := of_its_brackets(claim, sentence, found)):
                    yield How.KEY, own
                yield How.KEY, found
            is_continued = line.is_item or sentence.tokens[0].word in ("it", "its", "this", "she", "he", "her", "his")
            if (
                is_continued
                and sentence is not line.sentences[0]
                and (found := self.within(line.start, sentence.start))
            ):
                yield How.POSITION, found
            if clause.header and (found := self.within(clause.header[0].start, clause.header[-1].end)):
                yield How.KEY, found
            if len(line.block) > 1 and (found := self._in_block(line.block, line)):
                yield How.KEY, found
            for above in line.ancestors():
                if found := self.within(_naming_part(above), above.end):
                    yield How.KEY if above.is_title or above.is_item else How.POSITION, found
                elif len(above.block) > 1 and (found := self._in_block(above.block, above)):
                    yield How.KEY, found
        unnamed = [one for one in self.asked if not one.records or one.records[0].shape not in self._named_shapes]
        if unnamed:
            yield How.GUESS, unnamed

    def _in_block(self, block: list[Line], own: Line) -> Sequence[Reference]:
        """Those that the other lines give as values. A label that names a record makes its line about it alone."""
        if any(self.within(line.start, line.label[-1].end) for line in block):
            return ()
        named = ((line, one) for line in block if line is not own for one in self.within(line.start, line.end))
        return [
            one
            for line, one in named
            if (one.value.kind is not Kind.NAME or line is block[0])
            and line.end - one.value.end < 3
            and one.value.start - line.label[-1].end < 8
        ]

    def _others(self, claim: Claim[Any], start: int, end: int) -> Sequence[Reference]:
        return [one for one in self.within(start, end) if one.value.span != claim.span]


def _naming_part(line: Line) -> int:
    """Of a paragraph, only the sentence that leads into the list."""
    return line.start if line.is_item or not line.flags & Word.STOP else line.sentences[-1].start


def of_its_brackets(claim: Claim[Any], sentence: Sentence, named: Sequence[Reference]) -> list[Reference]:
    """In "4471 (blue, $20)" and "(item 4471, $20)" the brackets are about that one id."""
    at = bisect_left(sentence.tokens, claim.start, key=lambda token: token.start)
    before = sentence.tokens[max(0, at - _LONGEST_ASIDE) : at]
    opening = next((token for token in reversed(before) if token.word in ("(", ")")), None)
    if not opening or opening.word == ")":
        return []
    ids = [one for one in named if one.value.kind is Kind.ID and opening.start - 4 <= one.value.end <= claim.start]
    return ids if len(ids) == 1 else []
