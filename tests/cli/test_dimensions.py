import json
from pathlib import Path

import pytest

from tests.builders import reply
from tests.cli.running import groundtrace, results, spawned, use_plugin, write_long_log


@pytest.fixture
def log():
    use_plugin("Marked")
    rows = [("billing", "1", "Fine."), ("billing", "2", "«a!» «b»"), ("billing", "2", "Fine."), ("sales", "1", "«c»")]
    lines = [
        {"messages": reply(said), "metadata": {"agent": agent, "version": version}} for agent, version, said in rows
    ]
    Path("log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in [*lines, {"messages": reply("Fine.")}]))
    return "log.jsonl"


def test_stats_groups_by_a_dimension_or_by_several(log):
    groundtrace("check", log, "--out=kept")
    assert "--by also takes: agent, version" in groundtrace("stats", "kept").stdout
    assert groundtrace("stats", "kept", "--by", "Agent", "--examples=0").stdout.split("\n\n")[1].splitlines() == [
        "agent           errors  warnings  notes  conversations  unchecked  flagged    share flagged",
        "billing              1         1      0              3          0        1   33% (6.1%–79%)",
        "sales                0         1      0              1          0        1  100% (21%–100%)",
        "(not recorded)       0         0      0              1          0        0      0% (0%–79%)",
    ]
    rows = json.loads(groundtrace("stats", "kept", "--by", "agent, version", "--output=json").stdout)[
        "by_agent,version"
    ]
    assert [(row["agent,version"], row["flagged"], row["conversations"]) for row in rows[:2]] == [
        ("billing, 2", 1, 2),
        ("sales, 1", 1, 1),
    ]


@pytest.mark.parametrize(("by", "said"), [("verson", "Did you mean 'version'?"), ("agent,rule", "a --by of its own")])
def test_stats_refuses_what_it_cannot_group_by(log, by, said):
    groundtrace("check", log, "--out=kept")
    done = groundtrace("stats", "kept", "--by", by)
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr


@pytest.mark.parametrize(
    ("pairs", "said"),
    [(["version"], "has no value"), (["=2"], "cannot name"), (["model=x"], "cannot name"), (["a=1", "A=2"], "twice")],
)
def test_a_bad_dimension_is_refused(log, pairs, said):
    done = groundtrace("check", log, *(f"--dimension={pair}" for pair in pairs))
    assert done.returncode == 2 and said in done.stderr


def test_dimensions_and_claims_come_through_workers_and_a_resumed_folder():
    log, options = write_long_log("log.jsonl", 60), ("--output=jsonl", "--dimension", "version=a=b")
    alone = results(groundtrace("check", log, "--jobs=1", *options))
    assert [line["dimensions"] for line in alone] == [{"version": "a=b"}] * 60
    assert results(spawned("check", log, "--jobs=2", "--out=kept", *options)) == alone
    assert results(groundtrace("check", log, "--jobs=1", "--out=kept", *options)) == alone
    assert "differs in --dimension" in groundtrace("check", log, "--out=kept").stderr
