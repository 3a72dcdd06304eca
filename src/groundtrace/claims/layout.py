"""A reply's structure: lines under their headings and list items, sentences, and clauses."""

import re
from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter

from groundtrace.claims.stance import Stance, plain, stance_of
from groundtrace.values.lazy import lazy
from groundtrace.values.words import FUNCTION_WORDS, split_words, stem

_REASONING = re.compile(r"<(think|thinking|reasoning|scratchpad)>.*?(?:</\1>|\Z)|\A.*?</think>", re.DOTALL)
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)|<(function|tool_call)[=>].*?(?:</\1>|\Z)", re.DOTALL)
_EMPHASIS = (("*", " "), ("`", " "), ("\u00a0", " "), ("\u202f", " "), ("‑", "-"))
_MARKER = re.compile(r"([ \t>]*)(?:(#{1,6}) |(\d{1,3}[.)]) |([-*•+–◦‣▪]) |([^\w\s$€£#(\"'|\[“*`<{-]{1,3}) )?")
_LABEL = re.compile(r"\W{0,6}(\w[^:.!?\n]{0,48}?) *(?::(?!//|\d\d\b)| = ) *")
_SENTENCE_END = re.compile(
    r"[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<![ (][A-Z].)(?<!\b(?:Mr|Ms|Dr|St|vs|No|Co).)(?<!\b(?:Mrs|Inc|Ave"
    r"|Apt).)(?<!pprox.)"
    r"[.!?]{0,3}[\"”')]? +(?=[^a-z ])"
)
_CONJUNCTION = "(?:but|however|although|though|while|whereas|because|since|so|once|if|unless|when|until)"
_CLAUSE_BREAK = re.compile(
    rf"; |—|,[\"”]? (?=(?:{_CONJUNCTION}|and|which|as|I|you|your|it|the|there|we)\b)"
    rf"| (?:[—–] (?=[a-zA-Z])|(?=(?:{_CONJUNCTION}|and (?:I|you|your|it|they|we|there|the|an?|will|is|has))\b))"
)
_START = attrgetter("start")
_LONGEST_SENTENCE = 1500
_HEADING, _TITLE, _PARAGRAPH, _FIELD, _ITEM = 0, 8, 10, 12, 20


def without_reasoning(text: str) -> str:
    """The same text with reasoning blanked out, so that spans still fit."""
    return _REASONING.sub(_blank, text) if "</" in text or "<think" in text else text


def without_markup(text: str) -> str:
    """Code blocks, written-out calls and emphasis blanked out."""
    if "```" in text or "<" in text:
        text = _CODE_BLOCK.sub(_blank, text)
    for mark, plain_form in _EMPHASIS:
        text = text.replace(mark, plain_form)
    return text


def _blank(match: re.Match[str]) -> str:
    return "\n".join(" " * len(line) for line in match[0].split("\n"))


class Clause:
    def __init__(self, sentence: "Sentence", start: int, end: int, inherited: int) -> None:
        self.sentence, self.start, self.end = sentence, start, end
        self.plain = plain(sentence.line.prose[start:end])
        self.words = split_words(self.plain)
        self.own_stance = stance_of(self.plain, self.words)
        self.stance = self.own_stance | inherited

    @lazy
    def stems(self) -> set[str]:
        return {stem(word) for word in self.words if word not in FUNCTION_WORDS}

    @property
    def span(self) -> tuple[int, int]:
        text = self.sentence.line.prose[self.start : self.end]
        return self.end - len(text.lstrip()), self.start + len(text.rstrip(" .,;!\r"))


class Sentence:
    def __init__(self, line: "Line", start: int, end: int) -> None:
        self.line, self.start, self.end = line, start, end
        self._clauses: list[Clause] | None = None

    @property
    def text(self) -> str:
        return self.line.prose[self.start : self.end]

    @property
    def clauses(self) -> list[Clause]:
        if self._clauses is None:
            self._clauses = self._split()
        return self._clauses

    def _split(self) -> list[Clause]:
        inherited = self.line.inherited_stance
        if self.text.rstrip(" \"”')\r").endswith("?"):
            inherited |= Stance.QUESTION
        clauses: list[Clause] = []
        start = self.start
        for end, following in [
            *(match.span() for match in _CLAUSE_BREAK.finditer(self.line.prose, self.start, self.end)),
            (self.end, self.end),
        ]:
            if end > start:
                clauses.append(Clause(self, start, end, inherited))
                # "If …" governs the rest of its sentence, and "please …" the rest of a request.
                inherited |= clauses[-1].own_stance & (Stance.CONDITION | Stance.QUESTION)
            start = following
        return clauses or [Clause(self, self.start, self.end, inherited)]


class Line:
    def __init__(self, prose: str, start: int, end: int, level: int, label: re.Match[str] | None) -> None:
        self.prose, self.start, self.end, self.level = prose, start, end, level
        self.label = label[1] if label else ""
        """The "Status" of "Status: open"."""
        self.value_start = label.end() if label else start
        self.parent: Line | None = None
        self.has_children = False
        self.block: list[Line] = [self]
        """The run of `label: value` lines that together describe one thing."""
        self.header: Line | None = None
        """For a table's row."""
        self._sentences: list[Sentence] | None = None

    @property
    def text(self) -> str:
        return self.prose[self.start : self.end]

    @property
    def is_item(self) -> bool:
        return self.level >= _FIELD

    @property
    def is_title(self) -> bool:
        return self.level <= _TITLE

    @property
    def is_field(self) -> bool:
        return bool(self.label) and self.value_start < self.end

    @property
    def sentences(self) -> list[Sentence]:
        if self._sentences is None:
            starts = [self.start, *(match.end() for match in _SENTENCE_END.finditer(self.prose, self.start, self.end))]
            if self.end - self.start > _LONGEST_SENTENCE:
                starts = _with_run_ons_cut(self.prose, starts, self.end)
            self._sentences = [Sentence(self, *span) for span in zip(starts, [*starts[1:], self.end], strict=True)]
        return self._sentences

    @property
    def inherited_stance(self) -> int:
        """The items under "If you like, I will:" are plans too."""
        if not (self.parent and self.is_item):
            return Stance.ASSERTED
        lead = self.parent.sentences[-1].clauses[-1]
        if not self.parent.text.endswith(":"):
            return self.parent.inherited_stance
        return lead.stance & ~Stance.DENIAL

    def label_at(self, position: int) -> str:
        """The name under which a value stands: its line's label, or its column's header."""
        if self.header:
            cells = self.header.text.split("|")
            column = self.prose.count("|", self.start, position)
            return cells[column].strip() if column < len(cells) else ""
        return self.label if position >= self.value_start else ""


class Layout:
    def __init__(self, text: str, prose: str) -> None:
        """`prose` is `text` without its markup."""
        self.lines: list[Line] = []
        above: list[Line] = []
        position = 0
        after_blank = False
        for written in text.split("\n"):
            start, position = position, position + len(written) + 1
            end = start + len(prose[start : position - 1].rstrip(" \t\r"))
            if end == start or not prose[start:end].strip(" -|:=_"):
                after_blank = after_blank or "|" not in written
                continue
            line = _read_line(written, prose, start, end)
            previous = self.lines[-1] if self.lines else None
            if line.level == _PARAGRAPH and after_blank:
                # A paragraph ends a section that only a bold line or a colon began.
                above = [one for one in above if one.level < _TITLE or one is previous]
            while above and above[-1].level >= line.level:
                above.pop()
            if above:
                line.parent, above[-1].has_children = above[-1], True
            if written.count("|") > 1 and previous and not after_blank and previous.text.count("|") > 1:
                line.header = previous.header or previous
            elif previous and _continues(previous, line, after_blank):
                line.block = previous.block
                line.block.append(line)
            above.append(line)
            self.lines.append(line)
            after_blank = False
        self._starts = [line.start for line in self.lines]

    def line_at(self, position: int) -> Line:
        return self.lines[max(0, bisect_right(self._starts, position) - 1)]

    def sentence_at(self, position: int) -> Sentence:
        sentences = self.line_at(position).sentences
        return (
            sentences[0]
            if len(sentences) == 1
            else sentences[max(0, bisect_right(sentences, position, key=_START) - 1)]
        )

    def clause_at(self, position: int) -> Clause:
        clauses = self.sentence_at(position).clauses
        return clauses[max(0, bisect_right(clauses, position, key=_START) - 1)]


def _with_run_ons_cut(prose: str, starts: list[int], end: int) -> list[int]:
    """Rules look back and forth within a sentence, so its length bounds their cost."""
    cut = []
    for start, following in pairwise([*starts, end]):
        cut.append(start)
        while following - cut[-1] > _LONGEST_SENTENCE:
            limit = cut[-1] + _LONGEST_SENTENCE
            cut.append(prose.rfind(" ", limit - 200, limit) + 1 or limit)
    return cut


def _read_line(written: str, prose: str, start: int, end: int) -> Line:
    marker = _MARKER.match(written)
    assert marker
    indent = len(marker[1].expandtabs(4))
    content = min(start + marker.end(), end)
    while content < end and prose[content] == " ":
        content += 1
    is_row = written.count("|") > 1
    label = _LABEL.match(prose, content, end) if not is_row else None
    if label and len(label[1].split()) > 5:
        label = None
    stripped = written.strip()
    if marker[2]:
        level = _HEADING + len(marker[2])
    elif marker[3] or marker[4] or marker[5] or indent > 1 or is_row:
        level = _ITEM + 2 * indent + (0 if marker[3] else 1)
    elif stripped.startswith("**") and stripped.rstrip(":").endswith("**") and stripped.count("**") == 2:
        level = _TITLE
    else:
        level = _FIELD if label and label.end() < end else _PARAGRAPH
    return Line(prose, content, end, level, label)


def _continues(previous: Line, line: Line, after_blank: bool) -> bool:
    if after_blank or not (line.is_field and previous.is_field) or previous.level != line.level:
        return False
    return len(previous.block) < 30 and all(other.label != line.label for other in previous.block)
