"""What a worker does: read its pieces of the input, and check them."""

import io
import threading
import uuid
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from groundtrace.batch.inputs import Input, unreadable
from groundtrace.batch.pieces import Item, Lines, Mark, Parsed, Piece
from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.findings import Report, Unchecked
from groundtrace.formats import read_lines, read_stream

Result = Report | InputError

# A Dask worker has several threads, and a checker's caches are not made to be shared.
_thread = threading.local()


class Job(Struct, frozen=True):
    """How to read and check. Plain data, from which each worker builds the same checker once."""

    settings: Settings
    format: str | None = None
    context: dict[str, str] = {}
    model: str | None = None
    judge: str | None = None
    judge_options: dict[str, Any] = {}
    judge_scope: str = "all"
    judge_sample: float = 1.0
    explain: bool = False
    dimensions: dict[str, str] = {}
    keep_conversations: bool = True
    """Whether a report that has something to show comes back with its conversation."""
    keep_every_conversation: bool = False
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def build_checker(self) -> Checker:
        judge = None
        if self.judge:
            from groundtrace.batch.judging import shared_judge

            judge = shared_judge(self.token, self.judge, self.judge_options)
        return Checker(
            self.settings,
            judge=judge,
            judge_scope=self.judge_scope,
            judge_sample=self.judge_sample,
            context=self.context,
            model=self.model,
            explain=self.explain,
            dimensions=self.dimensions,
        )

    def checker(self) -> Checker:
        if getattr(_thread, "token", None) != self.token:
            _thread.checker, _thread.token = self.build_checker(), self.token
        checker: Checker = _thread.checker
        return checker


class Checked(Struct, frozen=True):
    """The results of one piece. `mark` is None if it could not be opened, so that a resumed run tries it again."""

    name: str
    results: list[Result]
    mark: Mark | None
    size: int
    """How many of the input's bytes this accounts for."""


def check_pieces(job: Job, pieces: list[Piece]) -> list[Checked]:
    return [_check_piece(job, piece) for piece in pieces]


def _check_piece(job: Job, piece: Piece) -> Checked:
    if isinstance(piece, Parsed):
        return Checked(piece.name, _check_all(job, piece.items), piece.mark, piece.size)
    if isinstance(piece, Lines):
        return _check_lines(job, piece)
    return _check_file(job, piece)


def _check_lines(job: Job, piece: Lines) -> Checked:
    name = piece.input.name
    try:
        with piece.input.open() as file:
            mark = Mark.at(file, piece.end, line=piece.next_line)
            file.seek(piece.start)
            lines = io.BufferedReader(_Slice(file, piece.end - piece.start))
            results = _check_all(job, read_lines(lines, name, job.format, piece.first_line))
    except OSError as error:
        # Ends the run: going on would leave a hole in this file that resuming could not fill.
        raise unreadable(name, error) from None
    return Checked(name, results, mark, piece.end - piece.start)


def _check_file(job: Job, piece: Input) -> Checked:
    try:
        with piece.open() as file:
            mark = Mark.at(file, piece.size or 0)
            file.seek(0)
            results = _check_all(job, read_stream(file, piece.name, job.format))
    except OSError as error:
        return Checked(piece.name, [unreadable(piece.name, error)], None, piece.size or 0)
    return Checked(piece.name, results, mark, piece.size or 0)


def _check_all(job: Job, items: Iterable[Item]) -> list[Result]:
    return [item if isinstance(item, InputError) else check_conversation(job, item) for item in items]


def check_conversation(job: Job, conversation: Conversation) -> Report:
    checker = job.checker()
    try:
        report = checker.check(conversation)
    except Exception as error:
        # The checker catches a rule's crash. Whatever else goes wrong must not cost the other conversations.
        crash = Unchecked(f"the check crashed: {type(error).__name__}: {error}", crashed=True)
        report = Report(conversation.id, unchecked=(crash,), conversation=conversation, dimensions=job.dimensions)
    shown = job.keep_conversations and (report.findings or report.unchecked or report.supports)
    return report if shown or job.keep_every_conversation else replace(report, conversation=None)


class _Slice(io.RawIOBase):
    """The next `size` bytes of a file, as a stream, so that the reader's limit on a line's length still holds."""

    def __init__(self, file: Any, size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        wanted = min(len(buffer), self._left)
        data = self._file.read(wanted)
        if wanted and not data:
            raise OSError("it became shorter while it was being read")
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)
