"""The examples in the README and in the pages on rules, settings and the library are true."""

import contextlib
import io
import json
import re
import runpy
import tomllib
from pathlib import Path

import pytest

import groundtrace
from groundtrace.rules import RULES
from tests.builders import ran

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def conversation(example):
    messages, tools = [], []
    for line in example.strip().split("\n"):
        kind, text = line.split(": ", 1)
        if kind == "tool":
            name, schema = text.split(" ", 1)
            tools.append({"type": "function", "function": {"name": name, "parameters": json.loads(schema)}})
        elif kind == "call":
            tool, arguments = text.split(" ", 1)
            request, result = ran(tool, "", **json.loads(arguments))
            messages.append(request)
        else:
            messages.append(result | {"content": text} if kind == "result" else {"role": kind, "content": text})
    return {"messages": messages, "tools": tools} if tools else messages


def test_the_rules_page_matches_the_docstrings():
    script = runpy.run_path(str(ROOT / "scripts/rules_page.py"))
    assert script["PAGE"].read_text("utf-8") == script["render"](), "run: python scripts/rules_page.py"


@pytest.mark.parametrize("name", [rule.name for rule in RULES if rule.severity != "note"])
def test_a_rules_bad_example_is_flagged_and_its_good_one_passes(name):
    section = (ROOT / "docs/rules.md").read_text("utf-8").split(f"## {name}\n")[1].split("\n## ")[0]
    bad, good = re.findall(r"```text\n(.*?)```", section, re.DOTALL)
    found = groundtrace.check(conversation(bad)).findings
    assert {finding.rule for finding in found if finding.severity != "note"} == {name}
    assert groundtrace.check(conversation(good)).verdict == "clean"


@pytest.mark.parametrize("page", ["README.md", "docs/library.md", "docs/settings.md"])
def test_python_examples_print_what_they_say(page):
    code = "\n".join(blocks(page, "python"))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    assert printed.getvalue().splitlines() == re.findall(r"^# > (.*)", code, re.MULTILINE) != []


def test_the_architectures_claim_ends_as_the_page_says():
    _, example = blocks("docs/architecture.md", "text")
    [finding] = groundtrace.check(conversation(example)).findings
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    assert f'`{finding.severity}[{finding.rule}]`, "{finding.summary}"' in page


def test_the_settings_example_is_valid():
    [example] = blocks("docs/settings.md", "toml")
    assert groundtrace.Checker(tomllib.loads(example)).settings.rules["stale_recall"] == "off"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
