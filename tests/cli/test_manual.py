"""docs/cli.md is true: its examples run, with `...` for any text, and it names every option."""

import doctest
import re
import shlex
import shutil

import pytest

from tests.cli.running import ROOT, groundtrace

MANUAL = (ROOT / "docs/cli.md").read_text("utf-8")


@pytest.mark.parametrize(
    "block", re.findall(r"```console\n(.*?)```", MANUAL, re.DOTALL), ids=lambda block: block[14:80]
)
def test_example(block):
    shutil.copytree(ROOT / "examples/conversations", "examples/conversations")
    for step in block.split("$ groundtrace ")[1:]:
        command, expected = step.split("\n", 1)
        done = groundtrace(*shlex.split(command))
        assert done.returncode in (0, 1), done.stderr
        assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), done.stdout


@pytest.mark.parametrize("command", ["check", "rules", "stats", "compare", "sync"])
def test_every_option_is_described(command):
    options = set(re.findall(r"--[a-z-]+", groundtrace(command, "--help").stdout)) - {"--help", "--colour"}
    assert options and options <= set(re.findall(r"`(--[a-z-]+)", MANUAL))
