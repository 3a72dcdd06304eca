"""A message, read once: lines under their headings and list items, table cells, sentences and clauses."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from groundtrace.findings import overlap
from groundtrace.text.language import is_english
from groundtrace.text.lexicon import Word
from groundtrace.text.markup import without_markup, without_reasoning
from groundtrace.text.modality import Modality, modality_of_heading
from groundtrace.text.sentences import Clause, Sentence, split_sentences
from groundtrace.text.tokens import Token, flags_of, tokenise
from groundtrace.values.identifiers import read_key
from groundtrace.values.lazy import lazy
from groundtrace.values.numbers import spelled_numbers
from groundtrace.values.scan import scan
from groundtrace.values.value import Kind, Value

__all__ = ["Clause", "Doc", "Line", "Sentence"]

_MARKER = re.compile(r"([ \t>]*)(?:(#{1,6}) +)?(?:(?:\*\*)?(\d{1,3}[.)])(?:\*\*)? |([-*•+–◦‣▪]) (\[[xX ]\] )?)?")
_START = attrgetter("start")
_LONGEST_LABEL = 7
_LONGEST_BLOCK = 30
_HEADING, _TITLE, _PARAGRAPH, _FIELD, _ITEM = 0, 8, 10, 12, 20


class Line:
    __slots__ = (
        "block", "children", "columns", "end", "flags", "is_ticked", "label", "level", "parent", "passes_on",
        "previous", "sentences", "start", "table", "tokens",
    )  # fmt: skip

    def __init__(self, tokens: list[Token], flags: int) -> None:
        self.tokens, self.flags, self.start, self.end = tokens, flags, tokens[0].start, tokens[-1].end
        self.level = _PARAGRAPH
        self.label: list[Token] = []
        """The "Status" of "Status: open"."""
        self.parent: Line | None = None
        self.children: list[Line] = []
        self.previous: Line | None = None
        self.block: list[Line] = [self]
        """The run of `label: value` lines that together describe one thing."""
        self.table: list[Line] = []
        """For a table's line: all of them, the header first."""
        self.columns: list[list[Token]] = []
        """The cells of a table's line."""
        self.sentences: list[Sentence] = []
        self.is_ticked = False
        self.passes_on = Modality.ASSERTED
        """The modality that the lines under it inherit."""

    @property
    def is_item(self) -> bool:
        return self.level >= _FIELD

    @property
    def is_title(self) -> bool:
        return self.level <= _TITLE

    @property
    def is_lead_in(self) -> bool:
        return bool(self.tokens[-1].flags & Word.COLON)

    @property
    def is_field(self) -> bool:
        return bool(self.label) and len(self.label) + 1 < len(self.tokens)

    def ancestors(self) -> Iterator["Line"]:
        line = self.parent
        while line:
            yield line
            line = line.parent


class Doc:
    def __init__(self, text: str, key_patterns: Sequence[re.Pattern[str]] = ()) -> None:
        self.text = without_reasoning(text)
        self.prose = without_markup(self.text)
        """The text with reasoning, code blocks and emphasis blanked out. Spans fit both."""
        self.lines: list[Line] = []
        self.clauses: list[Clause] = []
        self.flags = 0
        """The classes of all its words."""
        self._read(values_in(self.prose, key_patterns))

    @lazy
    def words(self) -> set[str]:
        return {token.word for line in self.lines for token in line.tokens}

    @lazy
    def is_english(self) -> bool:
        return is_english(self.words)

    def clause_at(self, position: int) -> Clause:
        return self.clauses[max(0, bisect_right(self.clauses, position, key=_START) - 1)]

    def _read(self, values: list[Value]) -> None:
        above: list[Line] = []
        starts, position = list(map(_START, values)), 0
        after_blank = False
        for written in self.text.split("\n"):
            start, position = position, position + len(written) + 1
            if not written:
                after_blank = True
                continue
            marker = _MARKER.match(written)
            assert marker
            start += marker.end()
            first = bisect_left(starts, start)
            line = self._line(start, position - 1, values[first : bisect_left(starts, position, first)])
            if line is None:
                after_blank = after_blank or "|" not in written
                continue
            line.previous = previous = self.lines[-1] if self.lines else None
            _lay_out(line, written, marker, None if after_blank else previous)
            if line.level == _PARAGRAPH and after_blank:
                # A paragraph ends a section that only a bold line or a colon began.
                above = [one for one in above if one.level < _TITLE or (one is previous and _introduces(one))]
            while above and above[-1].level >= line.level and not (above[-1] is previous and _leads(above[-1], line)):
                above.pop()
            if above:
                line.parent = above[-1]
                line.parent.children.append(line)
            above.append(line)
            self._add(line, Modality.DRAFT if ">" in marker[1] else 0)
            after_blank = False

    def _line(self, start: int, end: int, values: list[Value]) -> Line | None:
        tokens, flags = tokenise(self.prose, start, end, values)
        if flags & Word.NUMBER:
            spelled = [one for one in spelled_numbers(self.prose, start, end) if _is_free(one, values)]
            tokens, _ = tokenise(self.prose, start, end, sorted([*values, *spelled], key=_START))
            flags |= Word.VALUE
        for token in tokens:
            if not token.flags & Word.MARK:
                return Line(tokens, flags)
        return None

    def _add(self, line: Line, modality: int) -> None:
        inherited = modality | (line.parent.passes_on if line.parent else 0)
        line.sentences = split_sentences(line, self.prose, inherited)
        line.passes_on = inherited
        if line.is_title or line.is_lead_in:
            last = line.sentences[-1]
            line.passes_on |= modality_of_heading(last.tokens, last.flags)
            if line.is_lead_in:
                line.passes_on |= last.clauses[-1].modality
                line.passes_on |= Modality.EXAMPLE if last.example_start is not None else 0
        self.lines.append(line)
        self.flags |= line.flags
        for sentence in line.sentences:
            self.clauses += sentence.clauses


def values_in(text: str, key_patterns: Sequence[re.Pattern[str]] = ()) -> list[Value]:
    """The values in `text`, where whatever fits one of the user's key patterns is an id."""
    values = scan(text)
    spans = [match.span() for pattern in key_patterns for match in pattern.finditer(text) if match[0]]
    if not spans:
        return values
    kept = [value for value in values if not any(overlap(value.span, span) for span in spans)]
    return sorted([*kept, *(read_key(Kind.ID, text, *span) for span in spans)], key=_START)


def _is_free(value: Value, others: list[Value]) -> bool:
    return not any(overlap(value.span, other.span) for other in others)


def _introduces(line: Line) -> bool:
    return line.is_title or line.is_lead_in


def _leads(above: Line, line: Line) -> bool:
    """Whether a paragraph is what the one before announced with its colon."""
    return above.level == line.level == _PARAGRAPH and above.is_lead_in and not line.is_lead_in


def _lay_out(line: Line, written: str, marker: re.Match[str], previous: Line | None) -> None:
    """`previous` is the line just above, unless a blank one lies between."""
    tokens, indent = line.tokens, len(marker[1].expandtabs(4))
    line.is_ticked = bool(tokens[0].flags & Word.TICK) or (marker[5] or "").lower() == "[x] "
    is_row = written.count("|") > 1 and (written.lstrip()[0] == "|" or ":" not in written)
    if is_row:
        line.columns = _cells(tokens)
        line.table = previous.table if previous and previous.table else []
        line.table.append(line)
    elif line.flags & Word.COLON:
        colon = next((at for at, token in enumerate(tokens[: _LONGEST_LABEL + 1]) if token.flags & Word.COLON), 0)
        line.label = [] if flags_of(tokens[:colon]) & (Word.STOP | Word.SELF) else tokens[:colon]
    stripped = written.strip()
    if marker[2]:
        line.level = _HEADING + len(marker[2])
    elif marker[3] or marker[4] or indent > 1 or is_row or _starts_with_a_symbol(line):
        line.level = _ITEM + 2 * indent + (0 if marker[3] else 1)
    elif stripped.startswith("**") and stripped.rstrip(":").endswith("**") and stripped.count("**") == 2:
        line.level = _TITLE
    elif line.is_field:
        line.level = _FIELD
    if previous and line.is_field and previous.is_field and previous.level == line.level and not marker[3]:
        label = [token.word for token in line.label]
        is_new = all([token.word for token in other.label] != label for other in previous.block)
        if is_new and len(previous.block) < _LONGEST_BLOCK:
            line.block = previous.block
            line.block.append(line)


def _starts_with_a_symbol(line: Line) -> bool:
    first = line.tokens[0]
    return bool(first.flags & Word.MARK) and first.word > "\u2100" and not line.is_lead_in


def _cells(tokens: list[Token]) -> list[list[Token]]:
    cells: list[list[Token]] = [[]]
    for token in tokens[tokens[0].word == "|" :]:
        if token.word == "|":
            cells.append([])
        else:
            cells[-1].append(token)
    return cells if cells[-1] else cells[:-1]
