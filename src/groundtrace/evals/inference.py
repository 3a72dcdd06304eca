"""Takes an agent through one case, turn by turn."""

import asyncio
import inspect
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.errors import InputError
from groundtrace.evals.agent_base import Agent
from groundtrace.evals.cases import EvalCase, InferenceResult, Invocation, is_feedback
from groundtrace.evals.outputs import opening, read_output, user_message
from groundtrace.judges.replies import excerpt
from groundtrace.tools.executions import ExecutionRecord

T = TypeVar("T")


class _OutOfTimeError(Exception):
    """Apart from `TimeoutError`, which the agent's own code may raise."""


class _Dialogue:
    def __init__(self, case: EvalCase) -> None:
        self._case, self._error = case, case.problem
        self._conversation = Conversation(case.id, opening(case))
        self._starts: list[int] = []

    @property
    def history(self) -> tuple[Message, ...]:
        return self._conversation.messages

    def add(self, invocation: Invocation, output: Any, executions: ExecutionRecord) -> None:
        returned = read_output(output)
        messages = list(returned.messages)
        # An agent may return the whole conversation. What is new follows the user's turn.
        asked = [n for n, message in enumerate(messages) if message.role == "user" and not is_feedback(message)]
        repeats = sum(m.role == "user" and m.text == invocation.input for m in self.history)
        quoting = [n for n in asked if messages[n].text == invocation.input]
        turn = quoting[min(repeats, len(quoting) - 1)] if quoting else max(asked, default=-1)
        known = {(m.text, m.gap) for m in self.history if m.role in ("system", "context")}
        given = [
            m for m in messages[: max(turn, 0)] if m.role in ("system", "context") and (m.text, m.gap) not in known
        ]
        new = [m for m in messages[turn + 1 :] if not (m.role == "system" and (m.text, m.gap) in known)]
        if not any(message.role == "tool" or message.calls for message in new):
            new[:0] = _guarded_runs(executions, len(self.history))
        # The agent's own wording of the turn may hold retrieved documents.
        question = messages[turn] if turn >= 0 else user_message(invocation)
        self._starts.append(len(self.history))
        self._conversation = replace(
            self._conversation,
            messages=(*self.history, *given, question, *new),
            tools=returned.tools or self._conversation.tools,
            model=returned.model or self._conversation.model,
        )

    @contextmanager
    def surviving(self, faults: tuple[type[BaseException], ...] = (Exception, SystemExit)) -> Iterator[None]:
        try:
            yield
        except _OutOfTimeError as error:
            self._error = str(error)
        except faults as error:
            self._error = _crash(error)

    def result(self) -> InferenceResult:
        return InferenceResult(self._case.id, self._conversation, tuple(self._starts), self._error)


def run_case(agent: Agent, case: EvalCase) -> InferenceResult:
    """On this thread, to which a plain function's connections may be bound."""
    dialogue = _Dialogue(case)
    with dialogue.surviving((Exception, SystemExit, asyncio.CancelledError)):
        ask = agent.begin(case)
        for invocation in () if case.problem else case.invocations:
            with ExecutionRecord() as executions:
                output = _collected(ask(invocation, dialogue.history))
                if inspect.isawaitable(output) or isinstance(output, AsyncIterator):
                    output = run_to_end(_awaited(output))
            dialogue.add(invocation, output, executions)
    return dialogue.result()


async def run_case_async(agent: Agent, case: EvalCase, timeout: float | None) -> InferenceResult:
    dialogue = _Dialogue(case)
    with dialogue.surviving():
        ask = agent.begin(case)
        for invocation in () if case.problem else case.invocations:
            with ExecutionRecord() as executions:
                output = await _answer(partial(ask, invocation, dialogue.history), agent.is_async, timeout)
            dialogue.add(invocation, output, executions)
    return dialogue.result()


async def _answer(ask: Callable[[], Any], is_async: bool, timeout: float | None) -> Any:
    try:
        async with asyncio.timeout(timeout) as deadline:
            output = ask() if is_async else await asyncio.wrap_future(_in_thread(lambda: _collected(ask())))
            return await _awaited(output)
    except TimeoutError:
        if deadline.expired():
            raise _OutOfTimeError(f"the agent gave no answer within {timeout:g} s") from None
        raise
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RuntimeError("one of its own tasks was cancelled") from error


def _collected(output: Any) -> Any:
    return list(output) if isinstance(output, Iterator) else output


async def _awaited(output: Any) -> Any:
    output = await output if inspect.isawaitable(output) else output
    return [item async for item in output] if isinstance(output, AsyncIterator) else _collected(output)


def _in_thread(work: Callable[[], T]) -> Future[T]:
    """A thread that does not keep the process alive, because a function that hangs can only be left behind."""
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
        return _in_thread(partial(asyncio.run, coroutine)).result()
    return asyncio.run(coroutine)


def _guarded_runs(executions: ExecutionRecord, position: int) -> Iterator[Message]:
    """For an agent that returns only its words, the calls and results that its `@guard` tools saw."""
    for run in executions:
        id, text = f"call_{position}_{run.number}", run.error or run.result
        yield Message("assistant", calls=(ToolCall(run.tool, run.arguments, id),))
        gap = "too long to keep" if text is None else None
        yield Message("tool", text or "", call_id=id, tool=run.tool, is_error=run.error is not None, gap=gap)


def _crash(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    if isinstance(error, InputError) and Path(frame.filename).parent == Path(__file__).parent:
        return str(error)
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return f"the agent raised {type(error).__name__}: {excerpt(str(error), 300)} ({place})"
