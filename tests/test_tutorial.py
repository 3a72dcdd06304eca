"""docs/tutorial.md, followed from top to bottom. `...` stands for any text, and a scripted server for the judge."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

from tests.harness.commands import run
from tests.judges.answering import NOTHING, fault, fit, says, served
from tests.judges.fake_server import FakeServer

ROOT = Path(__file__).resolve().parents[1]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text("utf-8")
INVENTION = "Return shipping is always free"


def spots_the_invention(prompt):
    return says(fault(3, INVENTION)) if INVENTION in prompt else NOTHING


def follow(session):
    status = None
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, shown = step.split("\n", 1)
        if command == "echo $?":
            assert status == int(shown)
            continue
        command, _, file = command.partition(" > ")
        program, *arguments = shlex.split(command)
        done = run(Path.cwd(), *arguments)
        status = done.returncode
        assert program == "groundtrace"
        assert status in (0, 1), done.stderr
        if file:
            Path(file).write_text(done.stdout, "utf-8")
        else:
            assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), done.stdout


def test_each_step_gives_what_the_page_shows(tmp_path, monkeypatch, capsys):
    [folder] = re.findall(r"^cd (.*)", TUTORIAL, re.MULTILINE)
    # A reader who has followed the page has left files there.
    left = shutil.ignore_patterns("*.toml", "*.json", "*.html")
    monkeypatch.chdir(shutil.copytree(ROOT / folder, tmp_path / "tutorial", ignore=left))
    monkeypatch.setenv("GROUNDTRACE_CACHE", str(tmp_path / "cache"))
    with FakeServer(served(fit(spots_the_invention))) as server:
        for language, block in re.findall(r"```(console|toml|python)\n(.*?)```", TUTORIAL, re.DOTALL):
            if language == "console":
                follow(re.sub(r"(?<=--judge-url )\S+", server.url, block))
            elif language == "toml":
                Path("groundtrace.toml").write_text(block, "utf-8")
            else:
                exec(block, {})
                assert capsys.readouterr().out.splitlines() == re.findall(r"^# > (.*)", block, re.MULTILINE)
    assert server.requests
    assert "INV-3377" in Path("report.html").read_text("utf-8")
