import re
import subprocess
import sys
from pathlib import Path

from groundtrace.formats import FORMATS, inputs, limits, tables

PAGE = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8")


def test_the_example_prints_what_the_page_shows(tmp_path):
    transcript, session = re.findall(r"```(?:console|json)\n(.*?)```", PAGE, re.DOTALL)
    (tmp_path / "run.json").write_text(transcript)
    command, _, output = session.partition("\n")
    arguments = [sys.executable, "-X", "utf8", "-m", *command.split()[1:]]
    assert subprocess.run(arguments, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout == output


def test_the_page_lists_what_the_code_takes():
    assert tuple(re.findall(r"^\| `(\w[\w-]+)` \|", PAGE, re.MULTILINE)) == FORMATS
    for part, names in (("question", tables.QUESTION), ("context", tables.CONTEXT), ("answer", tables.ANSWER)):
        assert f"| {part} | `{'`, `'.join(names)}` |" in PAGE.replace("_", "")
    assert all(f"`{suffix}`" in PAGE for suffix in inputs.SUFFIXES)
    for limit in (f"{limits.MAX_BYTES >> 20} MiB", f"{limits.MAX_DEPTH} levels", f"{limits.MAX_EXPANSION} times"):
        assert f"| {limit} |" in PAGE
