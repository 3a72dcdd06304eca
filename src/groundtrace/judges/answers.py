"""A model's answer, checked against the conversation and folded into its report."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from groundtrace.findings import JUDGES_RULE, Finding, Report, Source, Span, Unchecked, overlap
from groundtrace.judges.marks import confirmed, disputed, from_judge, lowered
from groundtrace.judges.prompt import Answer, Fault, Opinion
from groundtrace.judges.questions import Case, Question
from groundtrace.judges.quoting import locate, parts_of, unescaped
from groundtrace.judges.replies import excerpt
from groundtrace.judges.transcript import Block

_LONGEST_REASON = 400


class _UnusableError(Exception):
    """One item of an answer cannot be believed."""


class Folding:
    """A report, as the answers to its questions come in. A judge that is not fit can only add to it."""

    def __init__(self, case: Case, report: Report, judge: str, is_fit: bool) -> None:
        self._case, self._report, self._judge, self._is_fit = case, report, judge, is_fit
        self._findings, self._unchecked = list(report.findings), list(report.unchecked)

    def report(self) -> Report:
        findings = sorted(self._findings, key=lambda finding: finding.message)
        return replace(self._report, findings=tuple(findings), unchecked=tuple(self._unchecked))

    def fail(self, question: Question, cause: str) -> None:
        self._leave(cause, question.judged[0])

    def add(self, question: Question, answer: Answer) -> None:
        if hidden := sum(len(piece.text) for piece in question.left_out if piece.kind == "evidence"):
            first, last = question.judged[0], question.judged[-1]
            which = f"message {first}" if first == last else f"messages {first} to {last}"
            self._leave(f"to fit its context, it read {which} without {hidden:,} characters of the evidence", first)
        for number, finding in enumerate(question.findings, 1) if self._is_fit else ():
            try:
                judged = self._weighed(finding, [one for one in answer.findings if one.number == number])
                self._findings[self._findings.index(finding)] = judged
            except _UnusableError as cause:
                self._leave(str(cause), finding.message, finding.span, finding.text)
        for fault in answer.faults:
            try:
                self._add_fault(fault, question)
            except _UnusableError as cause:
                self._leave(str(cause), fault.message if fault.message in question.judged else None)

    def _leave(self, cause: str, message: int | None, span: Span | None = None, text: str = "") -> None:
        self._unchecked.append(Unchecked(f"judge {self._judge}: {cause}", message, JUDGES_RULE, span, text))

    def _weighed(self, finding: Finding, opinions: list[Opinion]) -> Finding:
        if len({opinion.verdict for opinion in opinions}) != 1:
            raise _UnusableError(f"it gave {'several verdicts' if opinions else 'no verdict'} on a rule's finding")
        opinion = opinions[0]
        reason = _reason(opinion.reason)
        if opinion.verdict == "confirmed":
            return confirmed(finding, self._judge, reason)
        if opinion.verdict == "supported" and not opinion.quote.strip():
            raise _UnusableError('the verdict "supported" came without a quote')
        source = self._source(opinion.quote, self._before(finding.message, "evidence"))
        if finding.severity == "error":
            return disputed(finding, self._judge, reason)
        return lowered(finding, self._judge, reason, source, {"quote": opinion.quote} if source else {})

    def _add_fault(self, fault: Fault, question: Question) -> None:
        if fault.message not in question.judged:
            raise _UnusableError(f"it faults message {fault.message}, which it was not asked about")
        block, span = self._words(fault)
        text = block.text[slice(*span)] if span else fault.words.strip()
        place = span if block.kind == "reply" else None
        if any(_covers(finding, fault.message, place, text) for finding in self._findings):
            return
        # What a call was given can show a report of it to be false, though it can clear nothing.
        source = self._source(fault.quote, self._before(fault.message, "evidence", "call"))
        if source is None and (gap := self._hiding(fault, question)):
            doubt = f"it found no source for these words, but {gap}"
            self._leave(doubt, fault.message, place, text)
            return
        details = {"verdict": "contradicted" if source else "unsupported", "kind": fault.kind}
        details |= {"quote": fault.quote} if source else {}
        details |= {"tool": block.tool} if block.tool else {}
        finding = Finding(
            JUDGES_RULE, "warning", fault.message, place, text, _reason(fault.reason), "", source, details
        )
        self._findings.append(from_judge(finding, self._judge, self._is_fit))

    def _words(self, fault: Fault) -> tuple[Block, Span | None]:
        own = [block for block in self._case.blocks if block.message == fault.message]
        own.sort(key=lambda block: (block.kind == "call") != (fault.kind == "invented_argument"))
        for block in own:
            if span := locate(fault.words, block.text):
                return block, span
            if block.kind == "call" and locate(fault.words, unescaped(block.text)):
                return block, None
        raise _UnusableError(f"it objects to words that are not in that message: {excerpt(fault.words)}")

    def _before(self, message: int, *kinds: str) -> list[Block]:
        return [block for block in self._case.blocks if block.kind in kinds and block.is_before(message)]

    def _source(self, quote: str, blocks: list[Block]) -> Source | None:
        """Where the quote begins. Its parts may come from several places, as a sum's operands do."""
        sources = [next(_places(part, reversed(blocks)), None) for part in parts_of(quote)]
        if not all(sources) or (quote.strip() and not sources):
            raise _UnusableError(f"its quote is not in the evidence: {excerpt(quote)}")
        return next(iter(sources), None)

    def _hiding(self, fault: Fault, question: Question) -> str | None:
        """Why the lack of a source proves nothing here."""
        for block in self._before(fault.message, "evidence"):
            if block.gap:
                return f"message {block.message} is incomplete in the log ({block.gap})"
        unseen = (piece for piece in question.left_out if piece.kind == "evidence" and piece.is_before(fault.message))
        return "they stand in evidence that it was not shown" if any(_places(fault.words, unseen)) else None


def _places(quote: str, blocks: Iterable[Block]) -> Iterator[Source]:
    for block in blocks:
        # A model may read JSON's escapes as the characters that they stand for.
        for text in dict.fromkeys((block.text, unescaped(block.text))):
            if span := locate(quote, text):
                line = block.text.count("\n", 0, span[0]) + 1
                yield Source(block.message, block.tool, f"line {line}" * (text is block.text), text[slice(*span)])


def _covers(finding: Finding, message: int, span: Span | None, text: str) -> bool:
    """One fault gives one finding: the judge adds none where a rule, or it itself, has spoken."""
    if finding.severity == "note" or finding.message != message:
        return False
    if span and finding.span:
        return overlap(finding.span, span)
    return not (span or finding.span) and bool(locate(finding.text, text) or locate(text, finding.text))


def _reason(text: str) -> str:
    return excerpt(text, _LONGEST_REASON) or "No reason was given."
