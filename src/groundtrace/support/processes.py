"""A pool of worker processes that end when their parent does, however it ends."""

import os
import re
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from groundtrace.errors import GroundtraceError
from groundtrace.support.collector import collect_seldom

T = TypeVar("T")


class WorkerDied(GroundtraceError):
    """A process of the pool ended, and the pool takes no more work."""


class Pool:
    """Its processes start with the first task, and each calls `prepare` before its first."""

    def __init__(self, size: int, fork: bool = False, prepare: Callable[[], None] | None = None) -> None:
        from multiprocessing import get_context

        from loky import ProcessPoolExecutor

        # loky replaces a worker that has grown large, which after a large conversation is no news.
        warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
        context = get_context("fork" if fork else "spawn")
        self._executor = ProcessPoolExecutor(size, context=context, initializer=_start, initargs=(prepare,))

    def submit(self, function: Callable[..., T], *arguments: Any, timeout: float | None = None) -> Callable[[], T]:
        """Start a task. Calling what is returned waits for its result, and raises `TimeoutError` after `timeout`."""
        with _unless_broken():
            future = self._executor.submit(function, *arguments)

        def result() -> T:
            with _unless_broken():
                value: T = future.result(timeout)
            return value

        return result

    def close(self) -> None:
        """End the processes at once, with whatever they are doing."""
        self._executor.shutdown(kill_workers=True)


def usable_cores() -> int:
    """The cores that this process may use, which under a container's CPU quota are fewer than the machine has."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def _unless_broken() -> Iterator[None]:
    from loky.process_executor import BrokenProcessPool, ShutdownExecutorError

    try:
        yield
    except (BrokenProcessPool, ShutdownExecutorError) as error:
        status = re.search(r"\((-?\d+)\)}", str(error))
        raise WorkerDied(f"ended with status {status[1]}" if status else "ended") from None


def _start(prepare: Callable[[], None] | None) -> None:
    from multiprocessing import parent_process

    def wait_and_end() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # Ctrl-C and service managers signal the whole group; the parent decides when its workers stop.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=wait_and_end, daemon=True).start()
    collect_seldom()
    if prepare:
        prepare()
