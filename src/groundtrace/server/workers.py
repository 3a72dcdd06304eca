"""Checks run in processes of their own, so that a slow or fatal one cannot hold up receiving."""

import contextlib
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.errors import GroundtraceError, InputError

T = TypeVar("T")

START_SECONDS = 120


class CheckFailed(GroundtraceError):
    """The check crashed, ran out of time, or took its process with it."""


class ProcessEnded(CheckFailed):
    """The process died during the check."""


class WorkersUnavailable(GroundtraceError):
    """No process could take the check, which is no fault of the conversation's."""


class WorkerPool:
    """Unlike `ProcessPoolExecutor`, it can end one overdue job without failing the others."""

    def __init__(self, size: int, settings: Settings, context: Mapping[str, str]) -> None:
        self._workers = [_Worker(settings, dict(context)) for _ in range(size)]
        self._idle: queue.Queue[_Worker] = queue.Queue()
        for worker in self._workers:
            worker.start()
            self._idle.put(worker)

    def run(self, job: Callable[..., T], *arguments: Any, wait: float | None = None) -> T:
        """`job(checker, *arguments)` in the next free process."""
        try:
            worker = self._idle.get(timeout=wait)
        except queue.Empty:
            raise WorkersUnavailable("every checking process is busy") from None
        try:
            result: T = worker.run(job, arguments)
            return result
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    def __init__(self, settings: Settings, context: dict[str, str]) -> None:
        self._settings, self._context = settings, context
        self._closed = False

    def start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_work, args=(theirs, self._settings, self._context), daemon=True)
        self._process.start()
        self._ready = False
        theirs.close()

    def run(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        self._await_start()
        limit = self._settings.server.check_timeout_seconds
        try:
            self._pipe.send((job, arguments))
            if not self._pipe.poll(limit):
                self._stop()
                raise CheckFailed(f"the check took over {limit:g} s; raise server.check_timeout_seconds")
            result = self._pipe.recv()
        except (EOFError, OSError):
            self._stop()
            if self._closed:
                raise WorkersUnavailable("the server is stopping") from None
            raise ProcessEnded(f"the checking process ended with status {self._process.exitcode}") from None
        if isinstance(result, GroundtraceError):
            raise result
        return result

    def _await_start(self) -> None:
        if self._closed:
            raise WorkersUnavailable("the server is stopping")
        with contextlib.suppress(EOFError, OSError):
            if not self._process.is_alive():
                self._pipe.close()
                self.start()
            self._ready = self._ready or (self._pipe.poll(START_SECONDS) and self._pipe.recv())
        if not (self._ready and self._process.is_alive()):
            self._stop()
            raise WorkersUnavailable("a checking process did not start")

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()

    def close(self) -> None:
        self._closed = True
        self._stop()


def _work(pipe: Connection, settings: Settings, context: dict[str, str]) -> None:
    # Ctrl-C and service managers signal the whole group; the server decides when its workers stop.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    checker = Checker(settings, context=context)
    with contextlib.suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            job, arguments = pipe.recv()
            try:
                pipe.send(job(checker, *arguments))
            except InputError as error:
                pipe.send(error)
            except Exception as error:
                pipe.send(CheckFailed(f"the check crashed: {type(error).__name__}: {error}"))


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
