"""Checks run in processes of their own, so that a slow or fatal one cannot hold up receiving."""

import os
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from groundtrace.errors import GroundtraceError, InputError
from groundtrace.support.processes import Pool, WorkerDied

T = TypeVar("T")
Tool = TypeVar("Tool")

START_SECONDS = 120

_tool: Any = None


class CheckFailed(GroundtraceError):
    """The check crashed, ran out of time, or took its process with it."""


class ProcessEnded(CheckFailed):
    """The process died during the check."""


class WorkersUnavailable(GroundtraceError):
    """No process could take the check, which is no fault of the conversation's."""


class Workers(Generic[Tool]):
    """Each process builds its tool once, and is a pool of its own, so that ending an overdue job fails no other."""

    def __init__(self, size: int, build: Callable[[], Tool], timeout: float, setting: str) -> None:
        """`setting` is what the user must raise when a job runs out of time."""
        self._timeout, self._setting = timeout, setting
        self._workers = [_Worker(build) for _ in range(size)]
        self._idle: queue.Queue[_Worker] = queue.Queue()
        for worker in self._workers:
            self._idle.put(worker)

    def run(self, job: Callable[..., T], *arguments: Any, wait: float | None = None) -> T:
        """`job(tool, *arguments)` in the next free process."""
        try:
            worker = self._idle.get(timeout=wait)
        except queue.Empty:
            raise WorkersUnavailable("every checking process is busy") from None
        try:
            result: T = worker.submit(job, arguments, self._timeout)()
            return result
        except TimeoutError:
            worker.restart()
            raise CheckFailed(f"the check took over {self._timeout:g} s; raise {self._setting}") from None
        except WorkerDied as death:
            worker.restart()
            raise ProcessEnded(f"the checking process {death}") from None
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    def __init__(self, build: Callable[[], Any]) -> None:
        self._build, self._changing, self._closed = build, threading.Lock(), False
        self._start()

    def _start(self) -> None:
        self._pool = Pool(1, prepare=partial(_prepare, self._build))
        self._ready = self._pool.submit(os.getpid, timeout=START_SECONDS)

    def submit(self, job: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Callable[[], Any]:
        """The time that a process takes to start is not the job's."""
        try:
            self._ready()
        except (TimeoutError, WorkerDied):
            self.restart()
            raise WorkersUnavailable("a checking process did not start") from None
        try:
            return self._pool.submit(_work, job, arguments, timeout=timeout)
        except WorkerDied:
            # It died while idle, which is not this job's doing.
            self.restart()
            return self.submit(job, arguments, timeout)

    def restart(self) -> None:
        with self._changing:
            if self._closed:
                raise WorkersUnavailable("the server is stopping")
            self._pool.close()
            self._start()

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self._pool.close()


def _prepare(build: Callable[[], Any]) -> None:
    global _tool
    _tool = build()


def _work(job: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    try:
        return job(_tool, *arguments)
    except InputError:
        raise
    except Exception as error:
        raise CheckFailed(f"the check crashed: {type(error).__name__}: {error}") from None
