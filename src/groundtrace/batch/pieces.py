"""Cuts the input into pieces that can be checked apart, in the order in which their results are given."""

import hashlib
import select
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import BinaryIO

from msgspec import Struct
from msgspec.structs import replace

from groundtrace.batch.executors import Executor
from groundtrace.batch.inputs import Input, unreadable
from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats import is_line_by_line, read_stream

Item = Conversation | InputError

# A fraction of a second's work: long beside the cost of a task, and short enough to leave no core idle at the end.
PIECE_BYTES = 2**18
# Each of a cluster's tasks also pays for the scheduler and for opening a remote file.
REMOTE_PIECE_BYTES = 2**20
PIECES_A_SURVEY = 32
HEAD_BYTES = 2**20
LONGEST_HEAD_BYTES = 2**26
SEAL_BYTES = 2**15
ITEM_OVERHEAD_BYTES = 200


class Mark(Struct, frozen=True, omit_defaults=True):
    """How far a run has come in one input."""

    offset: int
    seal: str
    """A digest of what was read, which shows whether the input is still the same."""
    line: int | None = None
    """In a file that is read in parts: the number of the line at `offset`."""
    items: int | None = None
    """In an input that is read from start to end, until the end: how many conversations and errors are done."""

    @classmethod
    def at(cls, file: BinaryIO, offset: int, line: int | None = None) -> "Mark":
        digest = hashlib.sha256()
        for start in sorted({0, max(offset - SEAL_BYTES, 0)}):
            file.seek(start)
            digest.update(file.read(min(offset, SEAL_BYTES)))
        return cls(offset, digest.hexdigest()[:32], line)


class Lines(Struct, frozen=True):
    """Whole lines of a JSON Lines file that holds one conversation a line."""

    input: Input
    start: int
    end: int
    first_line: int
    next_line: int

    @property
    def size(self) -> int:
        return self.end - self.start


class Parsed(Struct, frozen=True):
    """What this process read, because a worker could not, or could not without holding all its results at once."""

    name: str
    items: list[Item]
    mark: Mark | None = None
    size: int = 0
    weight: int = 0


Piece = Input | Lines | Parsed


class Planner:
    """Gives the pieces that are still to do. None in place of one says that a pipe has nothing more for now."""

    def __init__(self, executor: Executor, format: str | None, marks: Mapping[str, Mark], eager: bool = False) -> None:
        self._executor, self._format, self._marks = executor, format, marks
        self._surveyor = executor.beside_files()
        self._piece_bytes = REMOTE_PIECE_BYTES if executor.remote else PIECE_BYTES
        self._eager = eager

    def tasks(self, inputs: Iterable[Input | InputError]) -> Iterator[list[Piece] | None]:
        """The pieces, with small ones grouped."""
        task: list[Piece] = []
        weight = seen = 0
        for piece in (piece for item in inputs for piece in self._pieces(item)):
            if piece is not None:
                task.append(piece)
                weight += ITEM_OVERHEAD_BYTES + (piece.weight if isinstance(piece, Parsed) else piece.size or 0)
            if task and (piece is None or self._eager or weight >= self._piece_bytes // 2):
                seen += weight
                self._executor.expect(seen)
                yield task
                task, weight = [], 0
            if piece is None:
                yield None
        if task:
            yield task

    def _pieces(self, item: Input | InputError) -> Iterator[Piece | None]:
        if isinstance(item, InputError):
            yield Parsed(item.file or "", [item])
            return
        mark = self._marks.get(item.name)
        try:
            if item.size is None or (mark and mark.items is not None):
                yield from self._read_here(item, mark)
            elif mark:
                yield from self._parts(item, mark.offset, mark.line) if mark.line else ()
            elif self._eager and not self._executor.remote:
                yield from self._read_here(item, None)
            elif item.size <= self._piece_bytes:
                yield item
            elif self._surveyor.submit(_can_split, item, self._format)():
                yield from self._parts(item, 0, 1)
            elif self._executor.remote:
                yield item
            else:
                yield from self._read_here(item, None)
        except OSError as error:
            yield Parsed(item.name, [unreadable(item.name, error)])

    def _parts(self, item: Input, start: int, line: int) -> Iterator[Lines]:
        size, step = item.size or 0, self._piece_bytes
        stretches = (
            (item, range(first, min(first + step * PIECES_A_SURVEY, size), step))
            for first in range(start, size, step * PIECES_A_SURVEY)
        )
        for blocks in self._surveyor.map(_survey, stretches):
            for end, count in blocks:
                yield Lines(item, start, end, line, line + count)
                start, line = end, line + count
        if start < size:
            yield Lines(item, start, size, line, line)

    def _read_here(self, item: Input, earlier: Mark | None) -> Iterator[Parsed | None]:
        with item.open() as file:
            whole = None
            if item.size is not None:
                whole = Mark.at(file, item.size)
                file.seek(0)
            items, position, seal = read_stream(file, item.name, self._format), 0, ""
            done = earlier.items or 0 if earlier else 0
            for read in islice(items, done):
                seal = "" if whole else _seal_with(seal, read)
            if earlier and not whole and seal != earlier.seal:
                raise changed(item.name)
            if not whole:
                yield None
            for number, read in enumerate(items, done + 1):
                seal = "" if whole else _seal_with(seal, read)
                mark = replace(whole or Mark(0, seal), items=number)
                size = file.tell() - position if whole else 0
                position += size
                yield Parsed(item.name, [read], mark, size, _weight(read))
                if not whole and not _has_more(file):
                    yield None
            if whole:
                yield Parsed(item.name, [], whole, whole.offset - position)


def changed(name: str) -> InputError:
    cause = "has changed since the run in the --out folder read it. Put it back as it was, or name a new folder"
    return InputError(cause, name)


def is_unchanged(item: Input, mark: Mark) -> bool:
    """Whether a run may go on from `mark`. A file that is read in parts may have grown."""
    if item.size is None:
        return mark.offset == 0
    if item.size < mark.offset or (item.size > mark.offset and mark.line is None):
        return False
    try:
        with item.open() as file:
            file.seek(max(mark.offset - 1, 0))
            # The earlier run may have met a line that was still being written.
            between_lines = item.size == mark.offset or not {*file.read(2)}.isdisjoint(b"\r\n")
            return between_lines and Mark.at(file, mark.offset).seal == mark.seal
    except OSError as error:
        raise unreadable(item.name, error) from None


def _can_split(item: Input, format: str | None) -> bool:
    try:
        with item.open() as file:
            head = file.read(HEAD_BYTES)
            while head.count(b"\n") < 2 and len(head) < LONGEST_HEAD_BYTES and (more := file.read(len(head))):
                head += more
    except OSError:
        return False  # Reading it whole reports the cause.
    return is_line_by_line(head, format)


def _survey(item: Input, starts: range) -> list[tuple[int, int]]:
    """For each block that holds a line's end: where the last such line ends, and how many there are."""
    blocks = []
    try:
        with item.open() as file:
            file.seek(starts.start)
            for start in starts:
                block = file.read(min(starts.step, starts.stop - start))
                if count := block.count(b"\n"):
                    blocks.append((start + block.rindex(b"\n") + 1, count))
    except OSError as error:
        raise unreadable(item.name, error) from None
    return blocks


def _seal_with(seal: str, item: Item) -> str:
    """A pipe cannot be read again, so its seal grows with each item."""
    return hashlib.sha256(ascii((seal, item)).encode()).hexdigest()[:32]


def _weight(item: Item) -> int:
    messages = () if isinstance(item, InputError) else item.messages
    return sum(len(message.text) + ITEM_OVERHEAD_BYTES for message in messages)


def _has_more(pipe: BinaryIO) -> bool:
    try:
        return bool(select.select([pipe], [], [], 0)[0])
    except (OSError, ValueError):
        return True  # Windows cannot ask this of a pipe.
