"""The evidence of one conversation. It grows with each message and is never rebuilt."""

import json
import re
from collections.abc import Iterable, Sequence, Set

from msgspec.structs import replace

from groundtrace.conversation import FEEDBACK_MARKER, Message, Role, ToolDefinition
from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.clock import Clock
from groundtrace.evidence.contents import is_foreign, rates_in, read_prompt, read_result
from groundtrace.evidence.fetched import credit_keys
from groundtrace.evidence.gaps import Gap, explains, gap_in
from groundtrace.evidence.index import Index
from groundtrace.evidence.ledger import Entry, entries_of
from groundtrace.evidence.model import Content, Document, Outcome, Record
from groundtrace.evidence.outcomes import outcome_without_echoes
from groundtrace.evidence.postings import Postings
from groundtrace.evidence.verbs import Effect
from groundtrace.values.value import Kind
from groundtrace.values.words import content_stems

# Of all the results of one conversation. Indexed, records take some 25 times their size, and this fits in 8 GB.
MAX_CHARACTERS = 128_000_000
# A longer answer to a write is the record itself, and no mere receipt.
_LONGEST_RECEIPT = 400


class Evidence:
    def __init__(self, tools: Iterable[ToolDefinition] = (), key_patterns: Sequence[re.Pattern[str]] = ()) -> None:
        self.index = Index()
        self.clock = Clock()
        self.key_patterns = tuple(key_patterns)
        self.tools = {tool.name: tool for tool in tools}
        self.results: list[Document] = []
        self.questions: list[Document] = []
        """The user's messages."""
        self.prompts: list[Document] = []
        self.attempts: list[Attempt] = []
        self.gaps: list[Gap] = []
        self.has_data = self.has_echoes = False
        self.substitutes: dict[str, Record] = {}
        """By the key that a tool was asked for: the record that it returned, which has another key."""
        self._characters = 0
        self.invented: set[str | float] = set()
        """Arguments that had no source. A result that repeats them does not make them true."""
        self._turn_start = 0
        self._is_at_work = False
        self._waiting: list[Attempt] = []
        self._entries: dict[Attempt, list[Entry]] = {}
        self._passed: dict[str | float, Attempt] = {}
        self._passed_count = 0
        for tool in self.tools.values():
            parameters = json.dumps(tool.parameters, default=str, ensure_ascii=False) if tool.parameters else ""
            self._add_prompt(None, "system", f"{tool.description}\n{parameters}", tool.name)

    @property
    def question(self) -> Document | None:
        return self.questions[-1] if self.questions else None

    @property
    def this_turn(self) -> list[Attempt]:
        """The calls made since the user last spoke."""
        return self.attempts[self._turn_start :]

    @property
    def may_hide_calls(self) -> bool:
        return any(gap.hides_calls for gap in self.gaps)

    @property
    def is_multilingual(self) -> bool:
        """Whether some of it is not in English, so that a reply may have translated it."""
        return any(
            is_foreign(one.text[:20_000]) for one in (*self.prompts[:1], *self.questions[:3], *self.results[-5:])
        )

    @property
    def rates(self) -> list[tuple[frozenset[str], tuple[float, str]]]:
        """The prompt's amounts and percentages, each with the stems of its line."""
        return [rate for prompt in self.prompts for rate in rates_in(prompt.content)]

    def add(self, position: int, message: Message) -> None:
        if message.role == "assistant":
            self._is_at_work = bool(message.calls)
            for call in message.calls:
                tool = self.tools.get(call.name)
                self.attempts.append(Attempt(call, position, tool.description if tool else ""))
                self._waiting.append(self.attempts[-1])
            return
        attempt = None
        if message.role in ("tool", "context"):
            message = self._within_the_limit(message)
            attempt = self.waiting_for(message) if message.role == "tool" or message.call_id else None
            self._add_result(position, message, attempt)
        elif FEEDBACK_MARKER not in message.text:
            self._add_prompt(position, message.role, message.text)
        if message.gap:
            asked = content_stems(self.question.text[:2000]) if self.question else set()
            self.gaps.append(gap_in(position, message, asked | attempt.topic if attempt else asked))

    def _within_the_limit(self, result: Message) -> Message:
        if self._characters + len(result.text) > MAX_CHARACTERS:
            return replace(result, text="", gap=f"the results pass the limit of {MAX_CHARACTERS:,} characters")
        self._characters += len(result.text)
        return result

    def add_context(self, name: str, text: str) -> None:
        """Evidence from outside the conversation."""
        self._add_result(None, Message("context", text, tool=name), None)

    def waiting_for(self, result: Message) -> Attempt | None:
        """The call that a result answers: by id, else by the tool's name, else the oldest one unanswered."""
        waiting = self._waiting
        if result.call_id and any(attempt.call.id for attempt in waiting):
            waiting = [attempt for attempt in waiting if attempt.call.id == result.call_id]
        latest = [attempt for attempt in waiting if attempt.message == waiting[-1].message]
        named = (attempt for attempt in latest + waiting if attempt.call.name == result.tool)
        return next(named, latest[0] if latest else None)

    def entries(self, attempt: Attempt) -> list[Entry]:
        """What the ledger holds for a call."""
        if attempt not in self._entries:
            self._entries[attempt] = entries_of(attempt)
        return self._entries[attempt]

    def passed(self, value: str | float) -> Attempt | None:
        """The latest call that was given a key or a number, unless it had no source."""
        for attempt in self.attempts[self._passed_count :]:
            self._passed |= dict.fromkeys(attempt.values, attempt)
        self._passed_count = len(self.attempts)
        return None if value in self.invented else self._passed.get(value)

    def was_written(self, value: str | float) -> bool:
        """Whether a call that succeeded, and was no look-up, was given this."""
        attempt = self.passed(value)
        return attempt is not None and attempt.effect is not Effect.READ and attempt.outcome is Outcome.DATA

    def unanswered(self, message: Message) -> str | None:
        """Why a call that `message` follows has no result."""
        # In a log that records results, a call left over from an earlier turn was cancelled.
        since = (self.question.message or 0) if self.question and self.results else 0
        oldest = next((one for one in self._waiting if one.message > since), None)
        # Parallel calls may be logged one to a message, ahead of all their results.
        latest = max((one.message or 0 for one in self.results[-1:] + self.questions[-1:]), default=0)
        if oldest is None or (message.calls and latest < oldest.message):
            return None
        return f"the result of {oldest.call.name} (message {oldest.message}) is not in the log"

    def may_hide_a_deed(self, message: Message) -> bool:
        """A cut-off result hides no call, but lost turns and parts that no reader knows may."""
        return any(gap.hides_calls or "a part of" in gap.reason for gap in self.gaps) or bool(self.unanswered(message))

    def blind_spot(self, message: Message, topic: Set[str] = frozenset()) -> str | None:
        """Why the writer of `message` may have known more about `topic` than the log shows."""
        if self.gaps:
            start = (self.question.message or 0) if self.question else 0
            has_fresh_data = any(attempt.outcome is Outcome.DATA for attempt in self.this_turn)
            for gap in reversed(self.gaps):
                if explains(gap, topic, start, has_fresh_data):
                    return gap.reason
        return self.unanswered(message) if self._waiting else None

    def _add_prompt(self, position: int | None, role: Role, text: str, tool: str | None = None) -> None:
        postings = read_prompt(text, self.key_patterns, is_user=role == "user", taken=self.index.documents)
        document = Document(position, role, postings.contents[0], Outcome.DATA, tool)
        (self.questions if role == "user" else self.prompts).append(document)
        # A user who speaks while the agent is still at work adds to the turn.
        if role == "user" and not (self._is_at_work and self.results):
            self._turn_start = len(self.attempts)
        self.has_data = self.has_data or bool(postings.by_name)
        self._keep(document, postings)

    def _add_result(self, position: int | None, message: Message, attempt: Attempt | None) -> None:
        if attempt:
            self._waiting.remove(attempt)
            self._entries.pop(attempt, None)
        if FEEDBACK_MARKER in message.text:
            # The call was stopped before it ran.
            if attempt:
                attempt.result = Document(
                    position, "tool", Content(""), Outcome.FAILED, attempt.call.name, attempt.call
                )
            return
        postings = read_result(
            message.text,
            [value for _, value in attempt.arguments if isinstance(value, str) and len(value) < 200] if attempt else (),
            self.key_patterns,
            is_error=message.is_error,
            is_write=attempt is not None and attempt.effect is Effect.WRITE,
            taken=self.index.documents,
        )
        content = postings.contents[0]
        outcome = Outcome.NOT_RECORDED if message.gap and content.outcome is Outcome.EMPTY else content.outcome
        if outcome is Outcome.FAILED and attempt and not message.is_error:
            outcome = outcome_without_echoes(
                content.text, [one for _, one in attempt.arguments if isinstance(one, str)]
            )
        document = Document(position, message.role, content, outcome, message.tool)
        if attempt:
            attempt.result, document.tool, document.call = document, attempt.call.name, attempt.call
            document.echoes = self._echoes(document, attempt)
            self.has_echoes = self.has_echoes or bool(document.echoes)
        self.results.append(document)
        self.has_data = True
        self._keep(document, postings)
        if attempt and outcome is Outcome.DATA:
            if attempt.effect is Effect.READ and self.invented:
                # A guessed path that could be read exists.
                self.invented -= {one.keys[0] for one in attempt.identities if one.kind in (Kind.PATH, Kind.URL)}
            credit_keys(attempt, postings, self.index, self.substitutes, self.invented)

    def _echoes(self, document: Document, attempt: Attempt) -> frozenset[str | float]:
        if document.outcome is not Outcome.DATA:
            return attempt.values
        is_receipt = attempt.effect is not Effect.READ and len(document.text) < _LONGEST_RECEIPT
        return attempt.values & self.invented if self.invented and is_receipt else frozenset()

    def _keep(self, document: Document, postings: Postings) -> None:
        self.index.add(document, postings)
        self.clock.read(document)
