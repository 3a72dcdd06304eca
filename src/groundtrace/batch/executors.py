"""Where the work runs: in this process, or in a pool of local ones."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from groundtrace.errors import GroundtraceError
from groundtrace.support.processes import Pool, WorkerDied, usable_cores

T = TypeVar("T")

# Enough to keep every worker busy behind one slow task, and few enough to keep memory flat.
TASKS_A_WORKER = 4
WORTH_A_POOL_BYTES = 2**20


class Executor:
    """Runs each task in this process, when its result is asked for."""

    remote = False
    """Whether the workers see other files than this process does."""

    def submit(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Start a task. Calling what is returned waits for its result."""
        return partial(function, *arguments)

    def beside_files(self) -> "Executor":
        """Where to run a quick look at the input files."""
        return self if self.remote else Executor()

    def capacity(self) -> int:
        """How many tasks to have under way."""
        return 1

    def expect(self, size: int) -> None:
        """Hear that the input holds at least this many bytes."""

    def close(self) -> None:
        """Drop whatever is still under way."""

    def map(self, function: Callable[..., T], calls: Iterable[tuple[Any, ...] | None]) -> Iterator[T]:
        """Results in the order of the calls. None in place of a call says that the next may be long in coming."""
        waiting: deque[Callable[[], T]] = deque()
        for arguments in calls:
            if arguments is not None:
                waiting.append(self.submit(function, *arguments))
            while waiting and (arguments is None or len(waiting) >= self.capacity()):
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


class Processes(Executor):
    """Local processes. Without a number: one a core, from the moment that the input is large enough to pay for them."""

    def __init__(self, jobs: int | None, may_fork: bool = True) -> None:
        self._jobs, self._fork = jobs, may_fork and sys.platform == "linux"
        self._pool: Pool | None = None

    def expect(self, size: int) -> None:
        if self._jobs is None and size >= WORTH_A_POOL_BYTES:
            self._jobs = usable_cores()

    def capacity(self) -> int:
        return self._jobs * TASKS_A_WORKER if self._jobs and self._pool else 1

    def submit(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        if self._jobs is None or self._jobs == 1:
            return super().submit(function, *arguments)
        self._pool = self._pool or Pool(self._jobs, self._fork)
        return partial(_unless_died, _unless_died(partial(self._pool.submit, function, *arguments)))

    def close(self) -> None:
        if self._pool:
            self._pool.close()


def _unless_died(action: Callable[[], T]) -> T:
    try:
        return action()
    except WorkerDied:
        raise GroundtraceError(
            "a worker process died, perhaps for lack of memory. Try fewer --jobs; with --out DIR a run can be resumed"
        ) from None
