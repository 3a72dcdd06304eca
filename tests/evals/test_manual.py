"""docs/evals.md and docs/audits.md are true: their examples run, and they name every option."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from groundtrace.evals import load_eval_set
from tests.audit.logs import fill, groundtrace

ROOT = Path(__file__).parents[2]
EVALS, AUDITS = ((ROOT / "docs" / name).read_text("utf-8") for name in ("evals.md", "audits.md"))


def blocks(manual, language):
    return re.findall(f"```{language}\n(.*?)```", manual, re.DOTALL)


def run_as_shown(folder, block):
    command, expected = block.removeprefix("$ groundtrace ").split("\n", 1)
    done = groundtrace(folder, *command.split())
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(expected, done.stdout, options), done.stdout + done.stderr


def test_the_eval_examples(tmp_path):
    folder = shutil.copytree(ROOT / "examples/evals", tmp_path / "evals")
    run_as_shown(folder, *blocks(EVALS, "console"))
    for code in blocks(EVALS, "python"):
        subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
    (folder / "set.jsonl").write_text(*blocks(EVALS, "json"))
    assert [len(case.invocations) for case in load_eval_set(folder / "set.jsonl").cases] == [1, 2]


def test_the_audit_examples(tmp_path):
    shutil.copytree(ROOT / "examples/conversations", tmp_path / "examples/conversations")
    sample, score = blocks(AUDITS, "console")
    run_as_shown(tmp_path, sample)
    for sheet in tmp_path.glob("audit/sheet-*.csv"):
        fill(sheet, lambda message: "ok" if "calls" in message else "fault")
    run_as_shown(tmp_path, score)


@pytest.mark.parametrize(
    ("command", "manual"),
    [("eval", EVALS), ("audit sample", AUDITS), ("audit score", AUDITS)],
    ids=lambda text: text[:12],
)
def test_every_option_is_described(tmp_path, command, manual):
    listed = re.findall(
        r"^  (?:-\w, )?(--[a-z-]+)", groundtrace(tmp_path, *command.split(), "--help").stdout, re.MULTILINE
    )
    assert set(listed) - set(re.findall(r"`(--[a-z-]+)", manual)) == {"--help"}
