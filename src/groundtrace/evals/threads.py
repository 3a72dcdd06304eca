"""Threads that an agent can be left behind in. None of them keeps the process alive."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

# How long a loop may take to answer before it counts as blocked.
_PATIENCE_SECONDS = 0.5


def in_thread(work: Callable[[], T]) -> Future[T]:
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except StopIteration as error:
            # An asyncio future cannot hold this one, and would never finish.
            outcome.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return outcome


def run_to_end(coroutine: Any) -> Any:
    """`asyncio.run`, also where a loop is running already, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return in_thread(partial(asyncio.run, coroutine)).result()
    return asyncio.run(coroutine)


class _DaemonExecutor(ThreadPoolExecutor):
    """For `asyncio.to_thread`. Python would wait at exit for the usual executor's threads."""

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return in_thread(partial(function, *args, **kwargs))


class AgentLoop:
    """An event loop on another thread, so that the clock still runs while an `async def` agent blocks."""

    def __init__(self) -> None:
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._loop.set_default_executor(_DaemonExecutor())
        self._ended = in_thread(self._serve)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())

    async def run(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        async def contained() -> T | BaseException:
            try:
                return await work()
            # Neither may cross to the caller's loop as it is: one would end a loop, the other cancel the caller.
            except (SystemExit, asyncio.CancelledError) as error:
                return error

        outcome = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(contained(), self._loop))
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    async def is_blocked(self) -> bool:
        ping = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), self._loop))
        answered, _ = await asyncio.wait([ping], timeout=_PATIENCE_SECONDS)
        ping.cancel()
        return not answered

    async def aclose(self) -> None:
        """Gives the agent's tasks a moment to clean up."""
        self._loop.call_soon_threadsafe(self._closing.set)
        await asyncio.wait([asyncio.wrap_future(self._ended)], timeout=_PATIENCE_SECONDS)
