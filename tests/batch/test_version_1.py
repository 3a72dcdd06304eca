"""What the first release stored still opens. The files in `version_1` were written by it."""

import json
import shutil
from pathlib import Path

import pytest

from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.results import read_results
from tests.cli.running import groundtrace, invented, results, write_log

COMMAND = ("check", "logs", "--out", "kept", "--explain", "--model", "gpt-4o", "--output", "jsonl")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("version_1"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Path("kept/results.jsonl").read_text()


def test_its_reports_open_whole(stored):
    assert "".join(map(report_line, read_results(["kept"]))) == stored


def test_its_results_give_the_same_stats_and_no_count_of_claims(stored):
    now, then = (
        json.loads(groundtrace("stats", "kept", "--output=json").stdout),
        json.loads(Path("stats.json").read_text()),
    )
    assert {key: now[key] for key in then} == then
    assert "claim" not in groundtrace("stats", "kept", "--examples=0").stdout


def test_its_folder_resumes_under_a_later_version(stored, monkeypatch):
    monkeypatch.setattr("groundtrace.batch.digests.version", lambda name: "9.0")
    write_log("logs/tuesday.jsonl", later=invented(4))
    done = groundtrace(*COMMAND)
    assert "Resuming after 5 conversations" in done.stderr and "matched nothing" not in done.stderr
    assert done.stdout.startswith(stored) and results(done)[-1]["id"] == "later"
    assert Path("kept/results.jsonl").read_text() == done.stdout


def test_its_folder_still_refuses_other_options(stored):
    assert "differs in --dimension" in groundtrace(*COMMAND, "--dimension", "agent=a").stderr
    settings = Path("groundtrace.toml")
    settings.write_text('dimensions = ["plan"]\n' + settings.read_text("utf-8"), "utf-8")
    assert "differs in its settings" in groundtrace(*COMMAND).stderr


@pytest.mark.parametrize(("path", "flagged"), [("kept", 2), ("eval.json", 1)])
def test_its_results_can_be_compared(stored, path, flagged):
    done = groundtrace("compare", path, path, "--output=json")
    assert (done.returncode, json.loads(done.stdout)["flagged"]["old"]["count"]) == (0, flagged)
