from pathlib import Path

import pytest

from tests.builders import reply, user
from tests.cli.running import groundtrace
from tests.formats.reading import lines


@pytest.mark.parametrize("command", ["check", "show"])
def test_a_scan_says_which_files_it_passed_over(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    for name in ("a.jsonl", "old/b.log", ".hidden", "node_modules/x.js", *(f"z{number}.md" for number in range(6))):
        path = Path("logs", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lines([user("Hi") + reply("Hello")]))
    scan = groundtrace(command, "logs")
    assert (scan.returncode, scan.stderr.replace("\\", "/")) == (
        0,
        "logs: passed over 7 files whose names do not end as a transcript's: old/b.log, z0.md, z1.md, z2.md, z3.md"
        " and 2 more. Name a file to have it read\n",
    )
    assert groundtrace(command, "logs/a.jsonl", "logs/old/b.log").stderr == ""
