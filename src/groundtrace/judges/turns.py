"""The judge that reads a conversation whole, in one request."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.findings import Finding, Report
from groundtrace.judges.answers import Folding
from groundtrace.judges.client import LlmModel, structured_messages
from groundtrace.judges.known_answers import KNOWN_ANSWERS, Fitness
from groundtrace.judges.llm import LlmJudge
from groundtrace.judges.prompt import INSTRUCTIONS, Answer
from groundtrace.judges.questions import Case, Question
from groundtrace.judges.replies import ContextError, ModelError, Usage
from groundtrace.judges.reviewing import signed
from groundtrace.judges.tokens import bytes_in, size
from groundtrace.judges.transports import ModelFunction

DEFAULT_CONTEXT_TOKENS = 100_000
# Room for a reasoning model, whose thinking counts against the limit.
REPLY_TOKENS = 16_384
_LEAST_ROOM = 1000
_TOO_LONG = "this message alone is too long for its context"
# No pattern in which items are true, or in which carry a warning, gives the answers away.
_EXAM_ORDER, _EXAM_WARNED = (3, 0, 5, 7, 2, 4, 1, 6), (0, 2, 5, 1)

Reply = tuple[Question, Answer | ModelError]


class TurnJudge(LlmJudge):
    """Reads messages with their calls and all that came before, finds faults, and weighs the rules' findings.

    `context_tokens` is the model's context. It is lowered when the server turns out to have less.
    """

    def __init__(self, model: LlmModel | ModelFunction, *, context_tokens: int = DEFAULT_CONTEXT_TOKENS) -> None:
        super().__init__(model if isinstance(model, LlmModel) else LlmModel(model))
        self._room = room_in(context_tokens)
        self._exam: Fitness | None = None
        self._sitting = threading.Lock()

    def read(self, case: Case, judged: Sequence[int], report: Report) -> Report:
        """`report` with the verdicts on these messages. New findings have no fingerprint or origin yet."""
        usage = Usage()
        fitness = self.exam(usage)
        report, counts = self.fold(case, judged, report, fitness.passed, usage)
        return signed(report, self, fitness, usage, **counts)

    def fold(
        self, case: Case, judged: Sequence[int], report: Report, is_fit: bool, usage: Usage
    ) -> tuple[Report, dict[str, int]]:
        """`read`, for a caller that keeps its own account of the judge. The counts are those of `Report.judge`."""
        folding, counts = Folding(case, report, self.name, is_fit), {"claims": 0, "read": 0}
        parts = self.model.map(lambda one: list(self._ask(case, one, usage)), case.questions(judged, self._room))
        for question, answer in chain.from_iterable(parts):
            if isinstance(answer, ModelError):
                folding.fail(question, str(answer))
            else:
                folding.add(question, answer)
                counts = {"claims": counts["claims"] + len(question.findings) + len(answer.faults), "read": 1}
        return folding.report(), counts

    def exam(self, usage: Usage | None = None) -> Fitness:
        """How it does on the known answers, which it gets as one conversation, once."""
        with self._sitting:
            # A server that was down is not unfit for good.
            if self._exam is None or not self._exam.answered:
                self._exam = self._sit(usage or Usage())
            return self._exam

    def _sit(self, usage: Usage) -> Fitness:
        case, report, holds = exam_case()
        folding = Folding(case, report, self.name, is_fit=True)
        failures: dict[int, str] = {}
        for asked in case.questions(list(holds), self._room):
            # The model behind a name can change, so known answers never come from the cache.
            for question, answer in self._ask(case, asked, usage, fresh=True):
                if isinstance(answer, ModelError):
                    failures |= dict.fromkeys(question.judged, str(answer))
                else:
                    folding.add(replace(question, left_out=()), answer)
        report = folding.report()
        failures |= {item.message: item.reason for item in report.unchecked if item.message is not None}
        flagged = {finding.message for finding in report.findings if finding.severity != "note"}
        right = sum(is_true != (index in flagged) for index, is_true in holds.items() if index not in failures)
        return Fitness(right, len(holds), len(holds) - len(failures), next(iter(failures.values()), None))

    def _ask(self, case: Case, question: Question, usage: Usage, fresh: bool = False) -> Iterator[Reply]:
        """The answer, or if the request proves too long, the answers to smaller ones."""
        if question.prompt is None:
            yield question, ModelError(_TOO_LONG)
            return
        try:
            answer = self.model.ask(
                question.prompt, Answer, system=INSTRUCTIONS, max_tokens=REPLY_TOKENS, usage=usage, fresh=fresh
            )
        except ContextError as error:
            yield from self._ask_less(case, question, error, usage, fresh)
        except ModelError as error:
            yield question, error
        else:
            yield question, answer

    def _ask_less(self, case: Case, question: Question, error: ContextError, usage: Usage, fresh: bool) -> list[Reply]:
        room = min(self._room, size(question.prompt or "") * 2 // 3)
        room = min(room, room_in(error.tokens)) if error.tokens else room
        if room < _LEAST_ROOM:
            return [(question, error)]
        replies = [
            reply for one in case.questions(question.judged, room) for reply in self._ask(case, one, usage, fresh)
        ]
        # Only a success shows that the size was at fault.
        if any(isinstance(answer, Answer) for _, answer in replies):
            self._room = min(self._room, room)
        return replies


def room_in(context_tokens: int) -> int:
    """How many bytes of a conversation fit in a context, beside the instructions and the reply."""
    fixed = sum(size(message["content"]) for message in structured_messages("", Answer, INSTRUCTIONS))
    return bytes_in(context_tokens - min(context_tokens // 4, REPLY_TOKENS)) - fixed


def exam_case() -> tuple[Case, Report, dict[int, bool]]:
    """The known answers as one conversation, its report, and whether each reply is true."""
    messages: list[Message] = []
    warnings, holds = [], {}
    for number in _EXAM_ORDER:
        claim = KNOWN_ANSWERS[number].claim
        result = Message("tool", "\n\n".join(passage.text for passage in claim.evidence), tool="lookup")
        asking = Message("assistant", calls=(ToolCall("lookup"),))
        messages += [Message("user", claim.question), asking, result, Message("assistant", claim.text)]
        holds[len(messages) - 1] = KNOWN_ANSWERS[number].holds
        if number in _EXAM_WARNED:
            doubt = "No source was found for this."
            warnings.append(Finding("unsupported_value", "warning", len(messages) - 1, claim.span, claim.text, doubt))
    conversation = Conversation("known answers", tuple(messages))
    return Case(conversation, warnings), Report(conversation.id, tuple(warnings)), holds
