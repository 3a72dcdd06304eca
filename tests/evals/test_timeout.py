"""`timeout` for an `async def` agent, which may block its event loop."""

import asyncio
import json
import subprocess
import sys
import threading

import pytest

from groundtrace import guard
from groundtrace.evals import LocalEvalService
from tests.evals.helpers import eval_set


def errors(agent, *cases, **options):
    return [run.error for run in LocalEvalService(**options).perform_inference(agent, eval_set(*cases))]


@pytest.mark.parametrize("concurrency", [1, 3])
@pytest.mark.parametrize("is_declared", [True, False])
def test_an_agent_that_blocks_costs_no_other_case(concurrency, is_declared):
    release = threading.Event()

    async def agent(text):
        await asyncio.sleep(0.01)
        return release.wait() if text == "hang" else await asyncio.sleep(0.05, text)

    given = agent if is_declared else lambda text: agent(text)
    found = errors(given, "a", "hang", "b", "c", timeout=2, concurrency=concurrency)
    release.set()
    assert found == [None, "the agent gave no answer within 2 s", None, None]


def test_cases_share_one_loop_and_one_that_waits_too_long_is_cancelled():
    loops, cancelled = set(), threading.Event()

    async def agent(text):
        loops.add(asyncio.get_running_loop())
        try:
            return await asyncio.sleep(600 if text == "wait" else 0, text)
        except asyncio.CancelledError:
            cancelled.set()
            raise

    assert errors(agent, "a", "b", "wait", timeout=2) == [None, None, "the agent gave no answer within 2 s"]
    assert (len(loops), cancelled.wait(60)) == (1, True)


@pytest.mark.parametrize("error", [SystemExit(3), asyncio.CancelledError(), TimeoutError("its own"), KeyError("k")])
def test_a_crash_is_still_told_apart(error):
    async def agent(text):
        if text == "boom":
            raise error
        return text

    crashed, fine = errors(agent, "boom", "a", timeout=60)
    assert (crashed.startswith("the agent raised"), fine) == (True, None)


def test_guarded_tools_are_still_recorded():
    @guard
    def get_price():
        return {"price": 20}

    async def agent(text):
        return f"It costs ${(await asyncio.to_thread(get_price))['price']}."

    [run] = LocalEvalService(timeout=60).perform_inference(agent, eval_set("a"))
    assert [message.tool for message in run.conversation.messages if message.role == "tool"] == ["get_price"]


@pytest.mark.parametrize("body", ["time.sleep(3600)", "await asyncio.to_thread(time.sleep, 3600)"])
def test_the_command_ends_though_the_agent_never_does(tmp_path, body):
    (tmp_path / "stuck.py").write_text(f"import asyncio, time\n\nasync def agent(text):\n    {body}\n")
    (tmp_path / "set.jsonl").write_text(json.dumps({"input": "Hello?"}))
    command = [sys.executable, "-m", "groundtrace", "eval", "set.jsonl", "--agent", "stuck:agent", "--timeout", "0.5"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, "no answer within 0.5 s" in done.stdout, "Traceback" in done.stderr) == (1, True, False)
