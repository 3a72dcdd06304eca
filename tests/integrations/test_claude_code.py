import json
import subprocess
import sys

import pytest

from groundtrace import Policy
from groundtrace.integrations.claude_code import answer_stop
from tests.integrations.shop import HONEST, INVENTED, QUESTION

TURN = [
    ("user", QUESTION),
    ("assistant", [{"type": "tool_use", "id": "t1", "name": "Read", "input": {"file_path": "orders.json"}}]),
    ("user", [{"type": "tool_result", "tool_use_id": "t1", "content": '{"id": "A-88213", "tracking": "ZX4471902"}'}]),
]


def write(folder, turn):
    lines = [
        {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": "s"}
        | (
            {"attachment": {"type": "hook_system_message", "content": content}}
            if role == "attachment"
            else {"message": {"role": role, "content": content}}
        )
        for n, (role, content) in enumerate(turn)
    ]
    (path := folder / "session.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return str(path)


@pytest.fixture
def hook(tmp_path):
    def run(*options, logged=(), turn=TURN, stdin=None, **event):
        path = write(tmp_path, [*turn, *logged])
        done = subprocess.run(
            [sys.executable, "-m", "groundtrace", "hook", "claude-code", *options],
            input=json.dumps({"transcript_path": path} | event) if stdin is None else stdin,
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


def cut_short(text):
    return [*TURN[:2], ("user", [{"type": "tool_result", "tool_use_id": "t1", "content": text}])]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (cut_short("... [412 lines truncated] ..."), "truncated"),
        (TURN[:1], "does not hold this turn yet"),
        ([*TURN[:1], ("assistant", "Let me look.")], "does not hold this turn yet"),
    ],
)
def test_an_answer_whose_source_may_be_missing_is_shown_as_unchecked_or_fails_closed(hook, turn, cause):
    [(kind, notice)] = hook(turn=turn, last_assistant_message=HONEST).items()
    assert (kind, "could not check" in notice, cause in notice) == ("systemMessage", True, True)
    answer = hook("--fail-closed", turn=turn, last_assistant_message=HONEST)
    assert (answer["decision"], cause in answer["reason"]) == ("block", True)
    assert "decision" not in hook("--fail-closed", turn=turn, last_assistant_message=HONEST, stop_hook_active=True)


def test_an_answer_with_no_look_up_is_sent_back_once_the_file_holds_it(hook):
    assert hook(turn=[*TURN[:1], ("assistant", INVENTED)], last_assistant_message=INVENTED)["decision"] == "block"


def test_it_waits_for_a_file_that_lags(tmp_path, monkeypatch):
    path = write(tmp_path, TURN[:1])
    monkeypatch.setattr("time.sleep", lambda seconds: write(tmp_path, [*TURN, ("assistant", HONEST)]))
    assert answer_stop({"transcript_path": path, "last_assistant_message": HONEST}, Policy()) == {}


def test_its_own_notice_is_no_evidence_and_a_lag_excuses_no_repeat(hook):
    notice = hook("--action", "log", last_assistant_message=INVENTED)["systemMessage"]
    logged = [("assistant", INVENTED), ("attachment", notice), ("user", "Give me the number again.")]
    assert hook(last_assistant_message=INVENTED, logged=logged)["decision"] == "block"


@pytest.mark.parametrize("closing", [{}, {"last_assistant_message": "That is all."}])
@pytest.mark.parametrize(("report", "expected"), [(HONEST, None), (INVENTED, "block")])
def test_a_sub_agents_report_is_its_answer(hook, closing, report, expected):
    logged = [
        ("assistant", [{"type": "tool_use", "id": "t2", "name": "SubagentHandback", "input": {"message": report}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t2", "content": "Report delivered."}]),
    ]
    assert hook(logged=logged, **closing).get("decision") == expected


def test_a_limit_that_holds_for_every_answer_is_told_once(hook):
    answer = "注文はすでに発送されましたので、キャンセルすることはできません。申し訳ございません。"
    notice = hook(last_assistant_message=answer)["systemMessage"]
    again = {"last_assistant_message": answer, "logged": [("assistant", answer), ("attachment", notice)]}
    assert (hook(**again), hook("--fail-closed", **again)["decision"]) == ({}, "block")
