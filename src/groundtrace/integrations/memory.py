"""What a policy keeps between model calls. Frameworks hand over the whole history each time, with no id for it."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from groundtrace.checker import Checker, Session
from groundtrace.conversation import Conversation, Message, ToolDefinition
from groundtrace.findings import Finding

MAX_SESSIONS = 32
MAX_OPEN_TURNS = 4096


@dataclass(eq=False)
class CachedSession:
    session: Session
    tools: tuple[ToolDefinition, ...]
    messages: tuple[Message, ...] = ()
    result_findings: list[Finding] = field(default_factory=list)
    """On the tool results since the model last spoke."""


class SessionCache:
    """The latest conversations' sessions, so that a model call costs its new messages and not the history."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._idle: list[CachedSession] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self, conversation: Conversation) -> Iterator[CachedSession]:
        """A session that holds exactly this conversation. One that saw a crash is not used again."""
        cached = self._take(conversation) or CachedSession(
            self._checker.session(conversation.id, tools=conversation.tools, model=conversation.model),
            conversation.tools,
        )
        for message in conversation.messages[len(cached.messages) :]:
            findings = cached.session.add(message, judge=False).findings
            cached.result_findings = [*cached.result_findings, *findings] if message.role == "tool" else []
        cached.messages = conversation.messages
        yield cached
        with self._lock:
            self._idle = [*self._idle[1 - MAX_SESSIONS :], cached]

    def _take(self, conversation: Conversation) -> CachedSession | None:
        with self._lock:
            beginnings = [
                cached
                for cached in self._idle
                if cached.messages == conversation.messages[: len(cached.messages)]
                and cached.tools == conversation.tools
            ]
            longest = max(beginnings, key=lambda cached: len(cached.messages), default=None)
            if longest:
                self._idle.remove(longest)
            return longest


@dataclass
class TurnRecord:
    """What the guard has done since the user last spoke."""

    retries: int = 0
    sent_back: set[tuple[str, str]] = field(default_factory=set)
    """The rule and words of each finding that the model was told of."""
    reasons: list[dict[str, str]] = field(default_factory=list)


class OpenTurns:
    """Carries a turn's record over its tool calls, so that the cap on retries holds for the whole turn."""

    def __init__(self) -> None:
        self._records: OrderedDict[Hashable, TurnRecord] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, key: Hashable, record: TurnRecord) -> None:
        with self._lock:
            self._records[key] = record
            if len(self._records) > MAX_OPEN_TURNS:
                self._records.popitem(last=False)

    def take(self, key: Hashable) -> TurnRecord:
        with self._lock:
            return self._records.pop(key, None) or TurnRecord()
