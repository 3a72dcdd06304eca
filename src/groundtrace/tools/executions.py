"""The record of what guarded tools really did. A decorator cannot see a call that never ran; this can."""

import contextlib
import hashlib
import json
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any, Self

from msgspec import Struct

from groundtrace.errors import SettingsError
from groundtrace.tools.response import Response

DEFAULT_LIMIT = 1000
MAX_KEPT_CHARACTERS = 50_000
MAX_ARGUMENT_CHARACTERS = 200

GUARDED_TOOLS: set[str] = set()
"""The names of all guarded tools: of any other, a record can say nothing."""

_current: ContextVar[tuple["ExecutionRecord", ...]] = ContextVar("groundtrace_executions", default=())
_open: list["ExecutionRecord"] = []
_lock = threading.Lock()


class Execution(Struct, frozen=True):
    """One run of a guarded tool. The result is a snapshot: changing the object later does not change it."""

    number: int
    tool: str
    arguments: dict[str, Any]
    """Those that are short text or numbers."""
    result: str | None
    """As JSON text, or the text that was returned. None if the tool raised, or the result is too long to keep."""
    is_text: bool
    digests: tuple[bytes, ...]
    """Of the usual ways to write the result into a message."""
    error: str | None
    duration_ms: float


def digest(text: str) -> bytes:
    """Blind to white space, in which writers of JSON differ."""
    return hashlib.blake2b("".join(text.split()).encode(errors="replace"), digest_size=16).digest()


class ExecutionRecord:
    """Inside `with`, collects the runs of guarded tools by this task and by the tasks that it starts.

    It keeps the latest `limit`. Enter the same record again for each turn of one conversation.
    """

    def __init__(self, limit: int = DEFAULT_LIMIT) -> None:
        if limit < 1:
            raise SettingsError(f"an execution record's limit must be 1 or more, not {limit}")
        self._kept: deque[Execution] = deque(maxlen=limit)
        self._count = 0
        self._incomplete: dict[str, str] = {}

    def __enter__(self) -> Self:
        _current.set((*_current.get(), self))
        with _lock:
            _open.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.set(_current.get()[:-1])
        with _lock:
            _open.remove(self)

    def __iter__(self) -> Iterator[Execution]:
        with _lock:
            return iter(tuple(self._kept))

    def __len__(self) -> int:
        return len(self._kept)

    def blind_spot(self, tool: str) -> str | None:
        """Why a run of this tool may be missing from the record, if one may."""
        if tool not in GUARDED_TOOLS:
            return f"{tool} has no @guard, so its runs are not recorded"
        return self._incomplete.get(tool)

    def _append(self, tool: str, *rest: Any) -> None:
        if len(self._kept) == self._kept.maxlen:
            dropped = self._kept[0].tool
            self._incomplete[dropped] = f"runs of {dropped} fell out of the record, which keeps {len(self._kept)}"
        self._kept.append(Execution(self._count, tool, *rest))
        self._count += 1


def record_executions(limit: int = DEFAULT_LIMIT) -> ExecutionRecord:
    """`with record_executions() as executions:` run the agent, then `check(messages, executions=executions)`."""
    return ExecutionRecord(limit)


def is_recording() -> bool:
    return bool(_open or _current.get())


def note_execution(
    tool: str, arguments: Mapping[str, Any], value: Any, error: BaseException | None, milliseconds: float
) -> None:
    records = dict.fromkeys(_current.get())
    if not records:
        # A plain thread does not inherit its starter's context, so this run may belong to any open record.
        with _lock:
            for record in _open:
                record._incomplete[tool] = f"{tool} also ran in a thread or task outside every record"
        return
    simple = {
        name: item
        for name, item in arguments.items()
        if type(item) in (int, float) or (type(item) is str and len(item) <= MAX_ARGUMENT_CHARACTERS)
    }
    if error is None:
        response = Response(value)
        kept = response.text if len(response.text) <= MAX_KEPT_CHARACTERS else None
        outcome: tuple[Any, ...] = (kept, response.is_text, _digests(value, response), None)
    else:
        outcome = (None, False, (), f"{type(error).__name__}: {error}"[:MAX_KEPT_CHARACTERS])
    with _lock:
        for record in records:
            record._append(tool, simple, *outcome, milliseconds)


def _digests(value: Any, response: Response) -> tuple[bytes, ...]:
    spellings = [response.text]
    if not response.is_text:
        spellings.append(str(value))
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            spellings += [json.dumps(value, default=str, ensure_ascii=escaped) for escaped in (True, False)]
    return tuple(map(digest, set(spellings)))
