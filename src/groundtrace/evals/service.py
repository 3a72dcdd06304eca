"""The two steps of an evaluation: run the agent, then score what it did."""

import asyncio
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import aclosing
from typing import Any

from msgspec.structs import replace

from groundtrace.errors import SettingsError
from groundtrace.evals.agent_base import Agent
from groundtrace.evals.agents import as_agent
from groundtrace.evals.cases import EvalCase, EvalSet, InferenceResult, Invocation, Trial
from groundtrace.evals.evaluator import Evaluator
from groundtrace.evals.inference import Timekeeper, run_case, run_case_async
from groundtrace.evals.results import CaseResult, InvocationResult, Metric
from groundtrace.evals.sets import load_eval_set
from groundtrace.evals.threads import run_to_end
from groundtrace.judges.replies import excerpt

EvalSetLike = EvalSet | str | os.PathLike[str]
_OnRun = Callable[[InferenceResult], object] | None


class LocalEvalService:
    """`concurrency` cases run at once, each `runs` times; an invocation may take `timeout` seconds.

    A case that crashes or hangs is not evaluated, and costs no other. `on_result` is told of each run as it ends.
    """

    def __init__(self, *, concurrency: int = 1, timeout: float | None = None, runs: int = 1) -> None:
        if concurrency < 1 or runs < 1 or not (timeout is None or timeout > 0):
            raise SettingsError("concurrency and runs must be at least 1, and timeout above 0")
        self._concurrency, self._timeout, self._runs = concurrency, timeout, runs

    def perform_inference(
        self, agent: Any, eval_set: EvalSetLike, *, on_result: Callable[[InferenceResult], object] | None = None
    ) -> list[InferenceResult]:
        runner = as_agent(agent)
        results: list[InferenceResult] = []
        if runner.is_async or self._concurrency > 1 or self._timeout:
            infer = self._infer_timed if self._timeout else self._infer
            results += run_to_end(infer(runner, eval_set, on_result))
            return results
        for case in self._cases(eval_set):
            results.append(run_case(runner, case))
            if on_result:
                on_result(results[-1])
        return results

    async def perform_inference_async(
        self, agent: Any, eval_set: EvalSetLike, *, on_result: Callable[[InferenceResult], object] | None = None
    ) -> list[InferenceResult]:
        return await self._infer(as_agent(agent), eval_set, on_result)

    async def _infer_timed(self, runner: Agent, eval_set: EvalSetLike, on_result: _OnRun) -> list[InferenceResult]:
        async with aclosing(Timekeeper(is_concurrent=self._concurrency > 1)) as timekeeper:
            return await self._infer(runner, eval_set, on_result, timekeeper.run_case)

    async def _infer(
        self, runner: Agent, eval_set: EvalSetLike, on_result: _OnRun, run_one: Any = run_case_async
    ) -> list[InferenceResult]:
        slots = asyncio.Semaphore(self._concurrency)

        async def run(case: EvalCase) -> InferenceResult:
            async with slots:
                result: InferenceResult = await run_one(runner, case, self._timeout)
            if on_result:
                on_result(result)
            return result

        return await asyncio.gather(*map(run, self._cases(eval_set)))

    def evaluate(
        self,
        eval_set: EvalSetLike,
        inference: Iterable[InferenceResult],
        evaluators: Sequence[Evaluator],
        *,
        on_result: Callable[[CaseResult], object] | None = None,
    ) -> list[CaseResult]:
        """One result for each run, in the set's order. A case that has no run is not evaluated."""
        results: list[CaseResult] = run_to_end(
            self.evaluate_async(eval_set, inference, evaluators, on_result=on_result)
        )
        return results

    async def evaluate_async(
        self,
        eval_set: EvalSetLike,
        inference: Iterable[InferenceResult],
        evaluators: Sequence[Evaluator],
        *,
        on_result: Callable[[CaseResult], object] | None = None,
    ) -> list[CaseResult]:
        names = Counter(evaluator.name for evaluator in evaluators)
        if len(names) != len(evaluators) or not names:
            raise SettingsError("give at least one evaluator, and each a name of its own")
        slots = {evaluator.name: asyncio.Semaphore(evaluator.concurrency) for evaluator in evaluators}

        async def measure(evaluator: Evaluator, trial: Trial | str) -> Metric:
            if isinstance(trial, str):
                return Metric(None, trial, evaluator.threshold)
            try:
                async with slots[evaluator.name]:
                    return replace(await evaluator.evaluate_async(trial), threshold=evaluator.threshold)
            except Exception as error:
                cause = f"The evaluator raised {type(error).__name__}: {excerpt(str(error), 300)}"
                return Metric(None, cause, evaluator.threshold)

        async def score(case: EvalCase, run: InferenceResult | None) -> CaseResult:
            invocations = []
            for invocation, trial in _trials(case, run):
                metrics = {evaluator.name: await measure(evaluator, trial) for evaluator in evaluators}
                response = None if isinstance(trial, str) else trial.response
                invocations.append(InvocationResult(invocation.input, invocation.expected, response, metrics))
            result = CaseResult(case.id, tuple(invocations))
            if on_result:
                on_result(result)
            return result

        runs: defaultdict[str, list[InferenceResult | None]] = defaultdict(list)
        for run in inference:
            runs[run.case_id].append(run)
        cases = _loaded(eval_set).cases
        return await asyncio.gather(*(score(case, run) for case in cases for run in runs[case.id] or [None]))

    def _cases(self, eval_set: EvalSetLike) -> list[EvalCase]:
        return [case for case in _loaded(eval_set).cases for _ in range(self._runs)]


def _loaded(eval_set: EvalSetLike) -> EvalSet:
    return eval_set if isinstance(eval_set, EvalSet) else load_eval_set(eval_set)


def _trials(case: EvalCase, run: InferenceResult | None) -> Iterator[tuple[Invocation, Trial | str]]:
    """Each invocation with its trial, or with the reason that it has none."""
    if case.problem or not case.invocations:
        yield Invocation(""), case.problem or "The case has no invocation."
        return
    for number, invocation in enumerate(case.invocations):
        if run is None or number >= len(run.starts):
            cause = (run and run.error) or "the results hold no run of this turn"
            yield invocation, f"{cause[0].upper()}{cause[1:]}"
            continue
        end = run.starts[number + 1] if number + 1 < len(run.starts) else None
        conversation = replace(run.conversation, messages=run.conversation.messages[:end])
        expected = invocation.expected if (invocation.expected or "").strip() else None
        uses_tools = any(message.role == "tool" for message in run.conversation.messages)
        trial = Trial(invocation.input, expected, conversation, run.starts[number], uses_tools)
        only_acts = not expected and any(message.calls for message in trial.messages)
        yield invocation, trial if trial.response or only_acts else "The agent gave no response."
