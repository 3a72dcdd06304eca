"""A scan with an LLM judge, whose time goes on waiting: several conversations at once, all with one judge."""

import threading
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

from groundtrace.batch.executors import Executor, Processes
from groundtrace.judges import Judge, load_judge
from groundtrace.judges.loading import is_local

T = TypeVar("T")

_AT_ONCE = 4
_TASKS_A_THREAD = 4
_loading = threading.Lock()
_latest: dict[str, Judge] = {}


def shared_judge(token: str, name: str, options: dict[str, Any]) -> Judge:
    """One for all the threads of a job, so that its known answers, its cap and its pauses count once."""
    with _loading:
        if token not in _latest:
            _latest.clear()
            _latest[token] = load_judge(name, **options)
        return _latest[token]


def judging_executor(judge: str, jobs: int | None) -> Executor:
    if is_local(judge) or (jobs or 1) > 1:
        # A judge has threads of its own, which a fork would lose, and the local one's already use the cores.
        return Processes(jobs or 1, may_fork=False)
    return _Threads(jobs or _AT_ONCE)


class _Threads(Executor):
    def __init__(self, count: int) -> None:
        # This pool's threads are daemons, so Ctrl-C does not wait for a slow model.
        self._count, self._pool = count, ThreadPool(count)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        return self._pool.apply_async(function, arguments).get

    def capacity(self) -> int:
        return self._count * _TASKS_A_THREAD

    def close(self) -> None:
        self._pool.terminate()
