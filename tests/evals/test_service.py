import asyncio
import sqlite3
import sys
import threading

import pytest

import groundtrace
from groundtrace.evals import EvalCase, EvalSet, Evaluator, HallucinationEvaluator, Invocation, LocalEvalService, Metric
from tests.builders import chat, ran, reply, system, user
from tests.evals.helpers import PASS, eval_set, fit


class Echoes(Evaluator):
    def evaluate(self, trial):
        return Metric({"high": 7}.get(trial.response, 1.0), trial.response)


def reasons(agent, cases, **options):
    service = LocalEvalService(**options)
    results = service.evaluate(cases, service.perform_inference(agent, cases), [Echoes("echo")])
    return [invocation.metrics["echo"].reason for result in results for invocation in result.invocations]


async def coroutine(text):
    await asyncio.sleep(0)
    return "Yes."


async def stream(text):
    for piece in ("Y", "es."):
        yield piece


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize(
    "agent",
    [
        lambda text, /: "Yes.",
        lambda text: reply("Yes."),
        lambda text: reply("Yes.")[0],
        lambda text: iter(["Y", "es."]),
        lambda text: {"output": "Yes.", "context": ["A document."]},
        lambda messages, verbose=False: {"messages": messages + reply("Yes.")},
        lambda text: asyncio.run(coroutine(text)),
        lambda text: coroutine(text),
        coroutine,
        stream,
    ],
)
def test_every_shape_of_agent(agent, concurrency):
    assert reasons(agent, eval_set(["a", "b"], "c"), concurrency=concurrency) == ["Yes."] * 3


def test_a_returned_history_is_not_counted_twice():
    def agent(messages):
        return chat(system("Be brief."), [m for m in messages if m["role"] != "system"], reply(f"{len(messages)}"))

    [run] = LocalEvalService().perform_inference(agent, eval_set(["yes", "yes"]))
    assert [message.text for message in run.conversation.messages] == ["Be brief.", "yes", "1", "yes", "4"]
    assert run.starts == (0, 3)


def test_each_run_has_a_state_of_its_own():
    def agent(text, state, case_id):
        state["seen"].append(text)
        return f"{case_id} {''.join(state['seen'])}"

    cases = EvalSet("set", [EvalCase("c", [Invocation("a"), Invocation("b")], state={"seen": []})])
    assert reasons(agent, cases, runs=2) == ["c a", "c ab"] * 2


def test_a_plain_function_runs_on_the_callers_thread():
    database = sqlite3.connect(":memory:")
    assert reasons(lambda text: database.execute("SELECT 'Yes.'").fetchone()[0], eval_set("a")) == ["Yes."]
    database.close()


def cancelled():
    raise asyncio.CancelledError


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: 1 / 0, "The agent raised ZeroDivisionError: division by zero (test_service.py:"),
        (sys.exit, "The agent raised SystemExit"),
        (lambda: next(iter(())), "StopIteration"),
        (cancelled, "The agent raised"),
        (lambda: None, "The agent returned None"),
        (lambda: {"weather": "fine"}, "cannot be read"),
    ],
)
def test_a_crash_costs_only_the_rest_of_its_case(fault, cause, concurrency):
    cases = eval_set(["a", "boom", "b"], "c")
    first, second, third, other = reasons(
        lambda text: fault() if text == "boom" else text, cases, concurrency=concurrency
    )
    assert (first, other) == ("a", "c")
    assert cause in second
    assert third == second


def test_an_agent_that_hangs_is_left_behind():
    release = threading.Event()
    found = reasons(lambda text: text if text == "a" else release.wait(), eval_set("hang", "a"), timeout=1)
    release.set()
    assert found == ["The agent gave no answer within 1 s", "a"]


def test_an_evaluators_crash_costs_only_its_metric():
    broken, fine = reasons(lambda text: text, eval_set("high", "fine"))
    assert broken.startswith("The evaluator raised ValueError: a score is from 0 to 1")
    assert fine == "fine"


def test_a_case_without_a_run_is_not_evaluated():
    [result] = LocalEvalService().evaluate(eval_set("a"), [], [Echoes("echo")])
    assert (result.status, result.passed) == ("not_evaluated", False)


def test_a_fault_belongs_to_its_own_turn_and_evidence_carries_over():
    first = chat(ran("price", {"price": 20}), reply("It costs $35.75."))
    cases, service = eval_set(["first", "second"]), LocalEvalService()
    inference = service.perform_inference(lambda text: first if text == "first" else "Sorry, it costs $20.", cases)
    [result] = service.evaluate(cases, inference, [HallucinationEvaluator(name="m")])
    assert [invocation.metrics["m"].score for invocation in result.invocations] == [0.5, 1.0]


@pytest.mark.parametrize(("opening", "score"), [("What is your email?", 1.0), ("Your order A-99120 is ready.", 0.5)])
def test_rules_score_the_turns_before_a_look_up_and_those_that_only_act(opening, score):
    cases, service = eval_set(["first", "second"]), LocalEvalService()
    inference = service.perform_inference(lambda text: opening if text == "first" else ran("lock_doors", "ok"), cases)
    [result] = service.evaluate(cases, inference, [HallucinationEvaluator(name="m")])
    assert [invocation.metrics["m"].score for invocation in result.invocations] == [score, 1.0]


def test_guarded_tools_are_evidence_for_an_agent_that_returns_only_text():
    @groundtrace.guard
    def balance(account):
        return {"account": account, "balance": 120.5}

    def agent(text):
        balance(text)
        return f"Your balance is ${'120.50' if text == 'AC-1001' else '87.13'}."

    cases, service = eval_set("AC-1001", "AC-2002"), LocalEvalService(concurrency=2)
    results = service.evaluate(cases, service.perform_inference(agent, cases), [HallucinationEvaluator()])
    assert [result.status for result in results] == ["passed", "failed"]


def test_the_async_twins_use_the_callers_loop_and_bound_the_concurrency():
    async def main():
        loop, running, peaks, judge = asyncio.get_running_loop(), set(), [], fit(PASS)

        async def agent(text):
            running.add(text)
            await asyncio.sleep(0)
            peaks.append(len(running))
            running.remove(text)
            return "Yes."

        async def model(prompt):
            assert asyncio.get_running_loop() is loop
            return judge(prompt)

        cases, service = eval_set(*"abcde"), LocalEvalService(concurrency=2)
        inference = await service.perform_inference_async(agent, cases)
        results = await service.evaluate_async(cases, inference, [HallucinationEvaluator(model)])
        return max(peaks), [(result.id, result.passed) for result in results]

    assert asyncio.run(main()) == (2, [(id, True) for id in "abcde"])


def test_the_plain_methods_work_inside_a_running_loop():
    async def notebook():
        return reasons(coroutine, eval_set("a"))

    assert asyncio.run(notebook()) == ["Yes."]


def test_documents_in_the_agents_own_wording_of_the_turn_are_kept():
    [run] = LocalEvalService().perform_inference(lambda text: chat(user(f"Doc.\n{text}"), reply("Yes.")), eval_set("a"))
    assert [message.text for message in run.conversation.messages] == ["Doc.\na", "Yes."]


@pytest.mark.parametrize("agent", [lambda: "", lambda text, key: "", "an agent"])
def test_an_agent_that_cannot_be_called_is_refused_at_once(agent):
    with pytest.raises(groundtrace.GroundtraceError, match="the user's text"):
        LocalEvalService().perform_inference(agent, eval_set("a"))
