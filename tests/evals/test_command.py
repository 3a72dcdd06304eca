import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.audit.logs import groundtrace, write_lines
from tests.judges.answering import NOTHING, fit
from tests.judges.fake_server import FakeServer

RUN = ("eval", "shop.jsonl", "--agent", "shop_agent:answer")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(Path(__file__).parents[2] / "examples/evals", tmp_path / "evals")


def test_a_failing_case_fails_the_gate_in_every_output(folder):
    done = groundtrace(folder, *RUN, "--json", "out/results.json", "--junit", "out/junit.xml", "--save", "runs.jsonl")
    assert done.returncode == 1
    results = json.loads((folder / "out/results.json").read_text())
    metrics = [case["invocations"][0]["metrics"]["HallucinationMetric"] for case in results["cases"]]
    assert [(m["score"], m["status"]) for m in metrics] == [(1, "passed"), (0.25, "failed"), (1, "passed")]
    assert (results["passed"], results["metrics"][0]["mean"]["estimate"]) == (False, 0.75)
    suite = ElementTree.parse(folder / "out/junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "0"]
    assert "wrong_record" in suite.find("testcase[@name='unknown-order']/failure").get("message")

    assert groundtrace(folder, "eval", "shop.jsonl", "--results", "runs.jsonl").stdout == done.stdout
    assert "wrong_record" in groundtrace(folder, "check", "runs.jsonl").stdout


@pytest.mark.parametrize(
    ("options", "status"),
    [("--threshold 0.25", 0), ("--threshold 0.5", 1), ("--gate mean --threshold 0.75", 0), ("--gate mean", 1)],
)
def test_the_threshold(folder, options, status):
    assert groundtrace(folder, *RUN, *options.split()).returncode == status


def test_claims_that_a_score_does_not_cover_are_shown_beside_it_and_can_fail_the_gate(folder):
    expected = "You can return it within 30 days."
    outputs = {
        "padded": "You can return it within 30 days, and we also pay for shipping and send you a free gift.",
        "polite": f"{expected} Anything else?",
    }
    lines = [
        {"id": id, "input": f"Returns, {id}?", "expected": expected, "output": text} for id, text in outputs.items()
    ]
    write_lines(folder / "both.jsonl", lines)
    run = ("eval", "both.jsonl", "--results", "both.jsonl", "--junit", "junit.xml", "--max-unevaluated")
    lenient, strict = groundtrace(folder, *run, "1"), groundtrace(folder, *run, "0")
    rows = [line.split() for line in lenient.stdout.splitlines()[1:3]]
    assert rows == [["padded", "1.00", "1", "passed"], ["polite", "1.00", "0", "passed"]]
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert "1 claim not evaluated" in strict.stdout
    assert ElementTree.parse(folder / "junit.xml").getroot().get("failures") == "1"


def test_repeated_runs_do_not_narrow_the_error_bar(folder):
    assert "0.75 (0.26–0.96)" in groundtrace(folder, *RUN, "--runs", "5").stdout


def test_what_was_not_evaluated_fails_any_gate_and_its_text_stays_text(folder):
    (folder / "broken.py").write_text(
        "def answer(text):\n    print('chatter')\n    raise ValueError('<a>\\x1b[2J\\uffff')\n"
    )
    options = ["--agent", "broken.py:answer", "--threshold", "0", "--gate", "mean", "--junit", "junit.xml"]
    done = groundtrace(folder, "eval", "shop.jsonl", *options)
    assert done.returncode == 1
    assert "chatter" not in done.stdout
    assert "ValueError: <a>\\x1b[2J" in done.stdout
    assert ElementTree.parse(folder / "junit.xml").getroot().get("errors") == "3"


def test_an_unreadable_case_is_status_2_and_the_rest_is_scored(folder):
    with (folder / "shop.jsonl").open("a") as file:
        file.write("{oops\n")
    done = groundtrace(folder, *RUN)
    assert done.returncode == 2
    assert "shop.jsonl:4: not valid JSON" in done.stderr
    assert "0.75" in done.stdout


@pytest.mark.parametrize(
    ("judge", "status", "closing"), [(fit(), 0, "8 of 8 known answers"), (lambda prompt: NOTHING, 1, "is unfit")]
)
def test_a_judge_that_passes_everything_fails_the_gate(folder, judge, status, closing):
    pytest.importorskip("openai")
    write_lines(folder / "both.jsonl", [{"input": "The capital of France?", "output": "Paris."}])
    with FakeServer(lambda request: judge(request.prompt)) as server:
        done = groundtrace(
            folder, "eval", "both.jsonl", "--results", "both.jsonl", "--judge", "fake", "--judge-url", server.url
        )
    assert done.returncode == status
    assert closing in done.stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give --agent"),
        ("--agent shop_agent", "module:function"),
        ("--agent shop_agent:anwser", "it defines answer"),
        ("--agent nowhere:answer", "cannot import nowhere"),
        ("--agent shop_agent:answer --json shop.jsonl", "would be overwritten"),
        ("--results nowhere.jsonl", "nowhere.jsonl: cannot read"),
    ],
)
def test_bad_usage(folder, options, cause):
    done = groundtrace(folder, "eval", "shop.jsonl", *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
