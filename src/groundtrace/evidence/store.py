"""The evidence of one conversation. It grows with each message and is never rebuilt."""

import gc
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from functools import lru_cache

from groundtrace.conversation import FEEDBACK_MARKER, Message, ToolDefinition
from groundtrace.decoding import decode
from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.index import RECENT, Index
from groundtrace.evidence.model import Document, Outcome, Record
from groundtrace.evidence.places import passage_of
from groundtrace.evidence.prompts import read_prompt, system_prompt
from groundtrace.evidence.readings import without
from groundtrace.evidence.records import add_own_keys, build_records
from groundtrace.evidence.results import read_result
from groundtrace.evidence.verbs import Effect
from groundtrace.findings import Passage
from groundtrace.values.dates import as_date
from groundtrace.values.quotations import wording
from groundtrace.values.value import Kind, Value

_PRESENT = re.compile(r"today|current[ _]?(?:date|time|day)|\bnow\b|\bdate is\b", re.IGNORECASE)
_YEAR = re.compile(r"20\d\d")
_LARGE_RESULT = 200_000
_PARTIAL = re.compile(r"image|attach|file|audio|video|document|truncated|redacted")


class Evidence:
    def __init__(self, tools: Iterable[ToolDefinition] = (), key_patterns: Sequence[re.Pattern[str]] = ()) -> None:
        self.index = Index()
        self._key_patterns = key_patterns
        self.tools = {tool.name: tool for tool in tools}
        self.documents: list[Document] = []
        self.results: list[Document] = []
        self.attempts: list[Attempt] = []
        self.writes: list[Attempt] = []
        """The attempts that may have changed something."""
        self.question: Document | None = None
        """The user's last message."""
        self.today: date | None = None
        self.gap: str | None = None
        """Why the model may have seen more than the log holds."""
        self.may_hide_calls = False
        """Whether whole turns are missing from the log, and not only a part of some result."""
        self.has_data = False
        self.substitutes: dict[str, Record] = {}
        """By the key that a tool was asked for: the record that it returned, which has another key."""
        self._turn_start = 0
        self._waiting: list[Attempt] = []
        self._invented: set[str] = set()
        self._passages: list[Passage] = []
        self._passage_by_record: dict[Record, Passage | None] = {}
        self._passages_done = 0
        self._wordings: dict[Document, str] = {}
        for tool in self.tools.values():
            text = f"{tool.description}\n{json.dumps(tool.parameters, default=str) if tool.parameters else ''}"
            self._add_prompt(Document(None, "system", text, tool.name))

    @property
    def this_turn(self) -> list[Attempt]:
        """The calls made since the user last spoke."""
        return self.attempts[max(self._turn_start, len(self.attempts) - 100) :]

    @property
    def recent_writes(self) -> list[Attempt]:
        return self.writes[-RECENT:]

    def add(self, position: int, message: Message) -> None:
        if message.gap and message.role != "assistant":
            self.gap = f"message {position} is incomplete in the log ({message.gap})"
            self.may_hide_calls = self.may_hide_calls or (message.role != "tool" and not _PARTIAL.search(message.gap))
        if message.role == "assistant":
            for call in message.calls:
                tool = self.tools.get(call.name)
                attempt = Attempt(call, position, tool.description if tool else "")
                self.attempts.append(attempt)
                self._waiting.append(attempt)
                # Prose in place of a name is a call that could not be parsed.
                if attempt.effect is not Effect.READ and call.name.count(" ") < 5:
                    self.writes.append(attempt)
        elif message.role in ("tool", "context"):
            with _collector_paused() if len(message.text) > _LARGE_RESULT else nullcontext():
                self._add_result(position, message)
        elif message.role == "system" and not self._key_patterns:
            if FEEDBACK_MARKER not in message.text:
                self._keep(system_prompt(position, message.text))
        elif FEEDBACK_MARKER not in message.text:
            document = Document(position, message.role, message.text)
            self._add_prompt(document)
            if message.role == "user":
                self.question, self._turn_start = document, len(self.attempts)

    def add_context(self, name: str, text: str) -> None:
        """Evidence from outside the conversation."""
        document = Document(None, "context", text, name)
        build_records(document, decode(text))
        self._keep(document)

    def distrust(self, keys: Iterable[str]) -> None:
        """Arguments that had no source. A result that repeats them does not make them true."""
        self._invented.update(keys)

    def waiting_for(self, result: Message) -> Attempt | None:
        """The call that a result answers: by id, else by the tool's name, else the oldest one unanswered."""
        waiting = self._waiting
        if result.call_id and any(attempt.call.id for attempt in waiting):
            return next((attempt for attempt in reversed(waiting) if attempt.call.id == result.call_id), None)
        latest = [attempt for attempt in waiting if attempt.message == waiting[-1].message]
        named = (attempt for attempt in latest + waiting if attempt.tool == result.tool)
        return next(named, latest[0] if latest else None)

    def blind_spot(self, message: Message) -> str | None:
        """Why the writer of `message` may have known more than the log shows."""
        if self.gap or not self._waiting:
            return self.gap
        # In a log that records results, a call left over from an earlier turn was cancelled.
        since = (self.question.message or 0) if self.question and self.results else 0
        oldest = next((one for one in self._waiting[-RECENT:] if one.message > since), None)
        if oldest is None:
            return None
        # Parallel calls may be logged one to a message, ahead of all their results.
        if message.calls and not any((one.message or 0) > oldest.message for one in self.documents[-1:]):
            return None
        return f"the result of {oldest.tool} (message {oldest.message}) is not in the log"

    def passages(self) -> tuple[Passage, ...]:
        for document in self.documents[self._passages_done :]:
            self._passages += filter(None, map(self.passage, document.records))
        self._passages_done = len(self.documents)
        return tuple(self._passages)

    def passage(self, record: Record) -> Passage | None:
        if record not in self._passage_by_record:
            self._passage_by_record[record] = passage_of(record)
        return self._passage_by_record[record]

    def wording_of(self, document: Document) -> str:
        if document not in self._wordings:
            texts = (field.text for record in document.records for field in record.fields)
            self._wordings[document] = wording(" ".join(texts) if document.is_result else document.text)
        return self._wordings[document]

    def _add_prompt(self, document: Document) -> None:
        read_prompt(document)
        self._keep(document)

    def _add_result(self, position: int, message: Message) -> None:
        attempt = self.waiting_for(message) if message.role == "tool" or message.call_id else None
        if attempt:
            self._waiting.remove(attempt)
        if FEEDBACK_MARKER in message.text:
            # The call was stopped before it ran.
            if attempt:
                attempt.result = Document(position, "tool", "", attempt.tool, attempt.call, Outcome.FAILED)
            return
        tool, call = (attempt.tool, attempt.call) if attempt else (message.tool, None)
        document = Document(position, message.role, message.text, tool, call)
        texts = {value for _, value in attempt.arguments if isinstance(value, str)} if attempt else set()
        read_result(document, texts, is_error=message.is_error, is_write=attempt is not None and attempt.is_write)
        if message.gap and document.outcome is Outcome.EMPTY:
            document.outcome = Outcome.NOT_RECORDED
        outcome = document.outcome
        if outcome is not Outcome.DATA:
            for record in document.records:
                record.is_data = False
        if attempt:
            attempt.result = document
            self._drop_echoes(document, attempt)
        self._keep(document)
        if attempt and outcome is not Outcome.FAILED and not (outcome is Outcome.EMPTY and len(message.text) > 8):
            self._credit_arguments(document, attempt)

    def _drop_echoes(self, document: Document, attempt: Attempt) -> None:
        if document.outcome is not Outcome.DATA:
            echoes = attempt.keys
        elif self._invented and attempt.effect is not Effect.READ and len(document.text) < 400:
            echoes = self._invented & attempt.keys
        else:
            return
        for record in document.records:
            for field in record.fields:
                if not echoes.isdisjoint(field.reading.keys):
                    field.reading = without(field.reading, echoes)

    def _credit_arguments(self, result: Document, attempt: Attempt) -> None:
        """A record takes the key that it was fetched by, and a write that succeeded vouches for what it was given."""
        if result.outcome is Outcome.DATA:
            if attempt.effect is Effect.READ:
                # A guessed path that could be read exists.
                self._invented -= {one.keys[0] for one in attempt.identities if one.kind is Kind.PATH}
            for identity in attempt.identities:
                self._credit_key(identity, result, attempt)
        if attempt.effect is not Effect.READ and attempt.arguments:
            text = "\n".join(str(value) for _, value in attempt.arguments)
            document = Document(attempt.message, "assistant", text, attempt.tool, attempt.call)
            build_records(document, attempt.call.arguments)
            for record in document.records:
                record.is_data = False
                record.fields = [field for field in record.fields if self._invented.isdisjoint(field.reading.keys[:1])]
            self.documents.append(document)
            self.index.add(document)

    def _credit_key(self, identity: Value, result: Document, attempt: Attempt) -> None:
        key = identity.keys[0]
        if any(field.record.document is result for field in self.index.fields(key)[-1:]):
            self.substitutes.pop(key, None)
            return
        has_keys = any(record.keys for record in result.records[:200])
        for other, _ in self.index.lookalikes(identity) if has_keys else ():
            record = self.index.owners(other.keys[0])[-1]
            if record.document is result and other.keys[0] not in attempt.keys:
                self.substitutes[key] = record
                return
        tops = [record for record in result.records[:50] if record.parent is None]
        if len(tops) == 1 or (tops and not any(record.keys for record in tops)):
            for record in tops:
                if not any(_is_same_kind(identity, one) for field in record.fields for one in field.reading.identities):
                    record.keys.setdefault(key, identity.text)
                    if key not in self._invented or attempt.effect is Effect.READ:
                        self.index.add_owner(identity, record)

    def _keep(self, document: Document) -> None:
        if self._key_patterns and document.outcome is Outcome.DATA:
            add_own_keys(document, self._key_patterns)
        self.documents.append(document)
        self.index.add(document)
        if document.is_result:
            self.results.append(document)
        self.has_data = self.has_data or document.is_result or any(record.is_data for record in document.records)
        may_tell = len(document.text) < 200 or (document.role == "system" and self.today is None)
        if may_tell and (
            _may_tell_the_date(document.tool, document.text)
            if len(document.text) >= 200
            else _YEAR.search(document.text)
        ):
            self._note_today(document)

    def _note_today(self, document: Document) -> None:
        for record in document.records:
            for field in record.fields:
                for value in field.reading.values:
                    if value.kind is Kind.DATE:
                        lead = f"{document.tool} {field.name} {field.text[max(0, value.start - 30) : value.start]}"
                        if _PRESENT.search(lead):
                            self.today = as_date(value.keys[0]) or self.today


def _is_same_kind(asked: Value, own: Value) -> bool:
    """Whether two keys are built alike, as two order numbers are."""
    return asked.kind is own.kind is Kind.ID and len(own.text) > 3 and form_of(asked.text) == form_of(own.text)


@lru_cache(maxsize=2048)
def form_of(key: str) -> str:
    """A key with its digits and letters masked."""
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "0", key.lstrip("#")))


@lru_cache(maxsize=64)
def _may_tell_the_date(tool: str | None, text: str) -> bool:
    return bool(_PRESENT.search(f"{tool} {text}"))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large result makes millions of objects that live on, which the cycle collector would visit repeatedly."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
