"""The requests that a judge would send, worked out without a model."""

from collections.abc import Iterable, Iterator

from groundtrace.findings import Report
from groundtrace.judges.client import LlmModel, structured_messages
from groundtrace.judges.judging import Selection
from groundtrace.judges.prompt import INSTRUCTIONS, Answer
from groundtrace.judges.questions import Case
from groundtrace.judges.replies import json_schema
from groundtrace.judges.transcript import Context
from groundtrace.judges.transports import Request
from groundtrace.judges.turns import DEFAULT_CONTEXT_TOKENS, REPLY_TOKENS, exam_case, room_in


class Plan:
    """Counts what it plans. What is in the cache of `model` is counted apart, and not asked."""

    def __init__(
        self, selection: Selection, context: Context, context_tokens: int | None, model: LlmModel | None = None
    ) -> None:
        self._selection, self._context, self._model = selection, context, model
        self._room = room_in(context_tokens or DEFAULT_CONTEXT_TOKENS)
        self.conversations = self.read = self.cached = self.too_long = 0

    def requests(self, reports: Iterable[Report]) -> Iterator[Request]:
        """The known answers, then each conversation's requests. The reports must hold their conversations."""
        for report in reports:
            self.conversations += 1
            if not (report.conversation and self._selection.takes(report)):
                continue
            case = Case(report.conversation, report.findings, self._context)
            if not (judged := case.agents_messages()):
                continue
            if not self.read:
                exam, _, holds = exam_case()
                yield from (_request(one.prompt) for one in exam.questions(list(holds), self._room) if one.prompt)
            self.read += 1
            for question in case.questions(judged, self._room):
                if question.prompt is None:
                    self.too_long += 1
                elif self._is_cached(question.prompt):
                    self.cached += 1
                else:
                    yield _request(question.prompt)

    def _is_cached(self, prompt: str) -> bool:
        model = self._model
        return model is not None and model.is_cached(prompt, Answer, system=INSTRUCTIONS, max_tokens=REPLY_TOKENS)


def _request(prompt: str) -> Request:
    return Request(structured_messages(prompt, Answer, INSTRUCTIONS), schema=json_schema(Answer))
