"""`check --output sarif` and `--output junit`."""

import json
from pathlib import Path

import junitparser
import pytest

from tests.builders import reply
from tests.cli.plugins import TRAP
from tests.cli.running import groundtrace, use_plugin, write_log


@pytest.fixture
def log():
    Path("groundtrace.toml").write_text('plugins = ["tests.cli.plugins:Marked", "tests.cli.plugins:Shrug"]\n')
    said = {"fine": "Hello.", "noted": "«so?»", "warned": "«late»", "wrong": "«lost!»", "unknown": TRAP}
    return write_log("logs/day one.jsonl", **{id: reply(text) for id, text in said.items()})


def sarif(*arguments):
    done = groundtrace("check", *arguments, "--output=sarif")
    whole = json.loads(done.stdout)
    assert whole["version"] == "2.1.0" and whole["$schema"]
    [run] = whole["runs"]
    return done, run


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


def junit(*arguments):
    done = groundtrace("check", *arguments, "--output=junit")
    [suite] = junitparser.JUnitXml.fromstring(done.stdout.encode("ascii"))
    return done, suite, {case.name: "".join(type(one).__name__ for one in case.result) for case in suite}


def test_sarif_has_each_finding_at_its_line_and_each_rule(log):
    done, run = sarif(log, "--dimension", "agent=parcels")
    assert done.returncode == 1
    assert [(one["ruleId"], one["level"], *place(one)) for one in run["results"]] == [
        ("marked", level, "logs/day%20one.jsonl", line) for level, line in (("error", 4), ("warning", 3), ("note", 2))
    ]
    assert len({one["partialFingerprints"]["primaryLocationLineHash"] for one in run["results"]}) == 3
    assert run["results"][0]["properties"]["dimensions"] == {"agent": "parcels"}
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert {"marked", "wrong_record", "unsupported_claim"} <= rules.keys()
    for rule in rules.values():
        assert rule["help"]["text"] and all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription")
        )
    [invocation] = run["invocations"]
    assert invocation["executionSuccessful"] and "no way to tell" in str(invocation["toolExecutionNotifications"])


def test_sarif_paths_start_at_the_repository_and_text_makes_no_link(log, monkeypatch):
    Path(".git").mkdir()
    monkeypatch.chdir("logs")
    write_log("link.jsonl", a=reply("«[here](7) {0}»"))
    [result] = sarif(Path("link.jsonl").absolute())[1]["results"]
    assert place(result) == ("logs/link.jsonl", 1) and r"\[here\](7) {{0}}" in result["message"]["text"]


def test_sarif_keeps_the_gravest_when_there_are_too_many_and_says_so(log, monkeypatch):
    monkeypatch.setattr("groundtrace.reporting.sarif.MAX_RESULTS", 1)
    done, run = sarif(log)
    assert [one["level"] for one in run["results"]] == ["error"]
    assert "1 gravest of 3" in done.stderr and "1 gravest of 3" in str(run["invocations"])


@pytest.mark.parametrize(
    ("fail_on", "warned", "unknown", "status"),
    [
        ("warning", "Failure", "Skipped", 1),
        ("error", "", "Skipped", 1),
        ("unchecked", "Failure", "Failure", 1),
        ("never", "Failure", "Skipped", 0),
    ],
)
def test_junit_has_a_case_for_each_conversation(log, fail_on, warned, unknown, status):
    done, suite, outcomes = junit(log, "--fail-on", fail_on)
    assert outcomes == {"fine": "", "noted": "", "warned": warned, "wrong": "Failure", "unknown": unknown}
    assert (done.returncode, suite.tests, suite.failures) == (status, 5, [*outcomes.values()].count("Failure"))
    assert "error[marked]" in next(case for case in suite if case.name == "wrong").result[0].text


def test_junit_holds_any_text(log):
    write_log(log, **{"<a>\x00é": reply("«]]>&\x1b\uffff»")})
    assert junit(log)[2] == {"<a>\\x00é": "Failure"}


def test_a_crash_or_unreadable_input_is_no_success_in_either(log):
    use_plugin("Crash")
    assert junit(log)[2]["unknown"] == "Error" and not sarif(log)[1]["invocations"][0]["executionSuccessful"]
    assert junit("missing")[2] == {"reading the input": "Error"}
    done, run = sarif("missing")
    assert done.returncode == 2 and not run["invocations"][0]["executionSuccessful"]


def test_a_resumed_folder_gives_the_whole_run(log):
    first = sarif(log, "--out=kept")[1]
    assert sarif(log, "--out=kept")[1] == first and len(junit(log, "--out=kept")[2]) == 5
