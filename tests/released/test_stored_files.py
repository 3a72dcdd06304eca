"""What version 0.1.0 stored opens whole, and gives the figures that it gave then."""

import json
import tomllib
from pathlib import Path

import pytest
from msgspec import to_builtins

from groundtrace import HallucinationDetector
from groundtrace.audit.labels import decode_label
from groundtrace.config import load_settings
from groundtrace.evals import load_eval_set
from groundtrace.rules.recall.lookup import find_profile
from tests.cli.running import groundtrace, results
from tests.released.write_files import ORDER, PROBE


def stored(name):
    text = Path(name).read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()] if name.endswith(".jsonl") else json.loads(text)


def assert_holds(now, then):
    """Keys may have been added."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def test_settings():
    assert_holds(to_builtins(load_settings("settings.toml")), tomllib.loads(Path("settings.toml").read_text()))
    assert len(results(groundtrace("check", "log.jsonl", "--config=settings.toml", "--output=jsonl"))) == 7


def test_a_learned_tool_profile():
    detector = HallucinationDetector(settings="learned.toml")
    assert not detector.verify("get order", None, ORDER | {"n": 12}).is_hallucinated
    assert detector.verify("get order", None, ORDER).signals == ["missing_fields"]


def test_a_recall_profile():
    assert_holds(to_builtins(find_profile("acme", load_settings("settings.toml"))), stored("probe/profile.json"))


def test_probe_replies_are_scored_as_before_without_a_call():
    profile = stored("probe/profile.json")
    done = groundtrace(*PROBE.split(), "--out=probe", "--output=jsonl")
    assert "Cost: none. All 8 replies are kept" in done.stderr
    assert_holds(results(done), stored("probe-rows.jsonl"))
    assert_holds(stored("probe/profile.json"), profile)


def test_labels():
    assert_holds([to_builtins(decode_label(line)) for line in stored("labels.jsonl")], stored("labels.jsonl"))
    done = groundtrace("audit", "score", "labels.jsonl", "--output=json")
    assert_holds(json.loads(done.stdout), stored("labels-score.json"))


def test_an_audits_key_and_sheets():
    done = groundtrace("audit", "score", "audit", "--output=json")
    assert_holds(json.loads(done.stdout), stored("audit-score.json"))


def test_an_eval_set_and_its_saved_runs():
    assert len(load_eval_set("cases.jsonl").cases) == 3
    done = groundtrace("eval", "cases.jsonl", "--results=runs.jsonl", "--json=scores.json")
    assert done.returncode < 2
    scores = json.dumps(stored("scores.json"))
    assert all(run["id"] in scores and run["messages"][-1]["content"] in scores for run in stored("runs.jsonl"))
