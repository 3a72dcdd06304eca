"""The pages' examples give the output that they show."""

import json
import re
from pathlib import Path

import pytest

from groundtrace.config import load_settings
from tests.builders import chat, ran, reply, user
from tests.harness.commands import run

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", [0, 1], ids=["prompts", "keys"])
def test_a_lint_example(example, tmp_path):
    command, _, shown = blocks("lint.md", "console")[example].partition("\n")
    arguments = command.split()[2:]
    (tmp_path / arguments[-1]).write_text(blocks("lint.md", "text")[example])
    assert run(tmp_path, *arguments).stdout == shown


def test_the_note(tmp_path):
    order = ran("get_order", {"order": "A-88213", "total": "$310.40"})
    messages = chat(order, user("and " * 12_000), reply("The total is $310.40."))
    (tmp_path / "long.json").write_text(json.dumps({"id": "conv-4", "model": "gpt-4o", "messages": messages}))
    assert run(tmp_path, "check", "long.json").stdout.startswith(blocks("probe.md", "text")[0])


def test_the_settings(tmp_path):
    (tmp_path / "groundtrace.toml").write_text(blocks("probe.md", "toml")[0])
    assert load_settings(tmp_path / "groundtrace.toml").recall.profiles == ("probes/acme",)


def test_the_probes_commands_and_cost(tmp_path):
    commands = [line.partition("#")[0].split()[1:] for line in blocks("probe.md", "sh")[0].splitlines()]
    runs = [run(tmp_path, *command, "--dry-run") for command in commands]
    assert [done.returncode for done in runs] == [0, 0, 0]
    assert runs[0].stdout.startswith("Cost: 360 calls, about 2,577,600 input tokens")
