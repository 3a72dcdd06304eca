import json
import subprocess
import sys

import pytest

from tests.integrations.shop import HONEST, INVENTED, QUESTION

TURN = [
    ("user", QUESTION),
    ("assistant", [{"type": "tool_use", "id": "t1", "name": "Read", "input": {"file_path": "orders.json"}}]),
    ("user", [{"type": "tool_result", "tool_use_id": "t1", "content": '{"id": "A-88213", "tracking": "ZX4471902"}'}]),
]


@pytest.fixture
def hook(tmp_path):
    def run(*options, logged=(), stdin=None, **event):
        lines = [
            {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": "s"}
            | {"message": {"role": role, "content": content}}
            for n, (role, content) in enumerate([*TURN, *logged])
        ]
        (path := tmp_path / "session.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        done = subprocess.run(
            [sys.executable, "-m", "groundtrace", "hook", "claude-code", *options],
            input=json.dumps({"transcript_path": str(path)} | event) if stdin is None else stdin,
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    return run


def test_an_honest_answer_stops_quietly_whatever_came_before(hook):
    assert hook(last_assistant_message=HONEST, logged=[("assistant", INVENTED), ("user", "Are you sure?")]) == {}


@pytest.mark.parametrize("where", [{"last_assistant_message": INVENTED}, {"logged": [("assistant", INVENTED)]}])
def test_a_fault_sends_claude_back_even_if_the_file_lags(hook, where):
    answer = hook(**where)
    assert (answer["decision"], "QQ9035518" in answer["reason"]) == ("block", True)


def test_it_never_loops_and_its_own_feedback_is_no_evidence(hook):
    reason = hook(last_assistant_message=INVENTED)["reason"]
    logged = [("assistant", INVENTED), ("user", f"Stop hook feedback:\n{reason}")]
    answer = hook(last_assistant_message=INVENTED, stop_hook_active=True, logged=logged)
    assert (list(answer), "QQ9035518" in answer["systemMessage"]) == (["systemMessage"], True)


def test_a_policy_of_the_users_own(hook, tmp_path):
    (tmp_path / "own.py").write_text("from groundtrace import Policy\nquiet = Policy('log')")
    for options in (["--policy", "own:quiet"], ["--action", "log"]):
        assert list(hook(*options, last_assistant_message=INVENTED)) == ["systemMessage"]


@pytest.mark.parametrize("broken", [{"stdin": ""}, {"stdin": "[1]"}, {"transcript_path": "gone.jsonl"}])
def test_trouble_is_shown_and_does_not_block(hook, broken):
    assert "could not check" in hook(**broken)["systemMessage"]


def test_failing_closed_blocks_once(hook):
    assert hook("--fail-closed", transcript_path="gone.jsonl")["decision"] == "block"
    assert "decision" not in hook("--fail-closed", transcript_path="gone.jsonl", stop_hook_active=True)
