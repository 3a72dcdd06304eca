"""Where the work runs: in this process, or in a pool of local ones."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from groundtrace.errors import GroundtraceError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

T = TypeVar("T")

# Enough to keep every worker busy behind one slow task, and few enough to keep memory flat.
TASKS_A_WORKER = 4
WORTH_A_POOL_BYTES = 2**20
GRACE_SECONDS = 2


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
        self._jobs, self._wanted = jobs or usable_cores(), jobs is not None
        self._method = "fork" if may_fork and sys.platform == "linux" else "spawn"
        self._pool: ProcessPoolExecutor | None = None

    def expect(self, size: int) -> None:
        self._wanted = self._wanted or size >= WORTH_A_POOL_BYTES

    def capacity(self) -> int:
        return self._jobs * TASKS_A_WORKER if self._pool else 1

    def submit(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        if self._jobs == 1 or not self._wanted:
            return super().submit(function, *arguments)
        if self._pool is None:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            self._pool = ProcessPoolExecutor(self._jobs, get_context(self._method), _follow_parent)
        return partial(_unless_broken, _unless_broken(partial(self._pool.submit, function, *arguments)).result)

    def close(self) -> None:
        if self._pool:
            from multiprocessing import active_children

            # Ctrl-C should not wait for a long task, but a worker ended as it sends a result would hang the pool.
            closing = threading.Thread(target=partial(self._pool.shutdown, cancel_futures=True), daemon=True)
            closing.start()
            closing.join(GRACE_SECONDS)
            for worker in active_children() if closing.is_alive() else ():
                worker.terminate()
            closing.join(GRACE_SECONDS)


def usable_cores() -> int:
    """The cores that this process may use, which in a container are fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        with open("/sys/fs/cgroup/cpu.max") as limit:
            quota, period = map(int, limit.read().split())
    except (OSError, ValueError):
        return cores
    return min(cores, -(-quota // period))


def _unless_broken(action: Callable[[], T]) -> T:
    from concurrent.futures import BrokenExecutor

    try:
        return action()
    except BrokenExecutor:
        raise GroundtraceError(
            "a worker process died, perhaps for lack of memory. Try fewer --jobs; with --out DIR a run can be resumed"
        ) from None


def _follow_parent() -> None:
    """In a worker: leave Ctrl-C to the parent, and end when it does, even if it was killed."""
    from multiprocessing import parent_process

    def wait_and_end() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_and_end, daemon=True).start()
