"""Takes an agent through one case, turn by turn."""

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolCall
from groundtrace.errors import InputError
from groundtrace.evals.agent_base import Agent
from groundtrace.evals.cases import EvalCase, InferenceResult, Invocation, is_feedback
from groundtrace.evals.outputs import opening, read_output, user_message
from groundtrace.evals.threads import AgentLoop, in_thread, run_to_end
from groundtrace.judges.replies import excerpt
from groundtrace.tools.executions import ExecutionRecord


class _OutOfTimeError(Exception):
    """Apart from `TimeoutError`, which the agent's own code may raise."""


class _Dialogue:
    def __init__(self, case: EvalCase) -> None:
        self._case, self._error = case, case.problem
        self._conversation = Conversation(case.id, opening(case))
        self._starts: list[int] = []
        self.ran_out_of_time = False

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
            self._error, self.ran_out_of_time = str(error), True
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
    """On the running loop, to which an async agent's connections may be bound."""
    return (await _converse(agent, case, timeout, None)).result()


class Timekeeper:
    """Runs cases on one loop apart from the clock, and takes a new one when an agent blocks it."""

    def __init__(self, *, is_concurrent: bool) -> None:
        self._is_concurrent, self._loop = is_concurrent, AgentLoop()

    async def run_case(self, agent: Agent, case: EvalCase, timeout: float | None) -> InferenceResult:
        dialogue = await _converse(agent, case, timeout, loop := self._loop)
        if dialogue.ran_out_of_time and await loop.is_blocked():
            if loop is self._loop:
                self._loop = AgentLoop()
                await loop.aclose()
            if self._is_concurrent:
                # Another case may be the one that blocked.
                async with aclosing(AgentLoop()) as alone:
                    dialogue = await _converse(agent, case, timeout, alone)
        return dialogue.result()

    async def aclose(self) -> None:
        await self._loop.aclose()


async def _converse(agent: Agent, case: EvalCase, timeout: float | None, loop: AgentLoop | None) -> _Dialogue:
    dialogue = _Dialogue(case)
    with dialogue.surviving():
        ask = agent.begin(case)
        for invocation in () if case.problem else case.invocations:
            with ExecutionRecord() as executions:
                work = partial(_output_of, partial(ask, invocation, dialogue.history), agent.is_async)
                output = await _within(timeout, loop.run(work) if loop else work())
            dialogue.add(invocation, output, executions)
    return dialogue


async def _output_of(ask: Callable[[], Any], is_async: bool) -> Any:
    return await _awaited(ask() if is_async else await asyncio.wrap_future(in_thread(lambda: _collected(ask()))))


async def _within(timeout: float | None, output: Awaitable[Any]) -> Any:
    try:
        async with asyncio.timeout(timeout) as deadline:
            return await output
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
