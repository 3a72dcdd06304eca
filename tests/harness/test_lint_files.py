"""Where the lint finds prompts, and where it says that they are."""

import json

import pytest

from groundtrace.harness.lint.files import lint_paths
from tests.builders import chat, ran, reply, system, user
from tests.harness.commands import lines, run

TASK, FORCE, WAY_OUT = "Look up the invoice.", "Answer with the number only.", "If it is missing, say so."
BOTH = f"{TASK} {FORCE}"
LOG = {"messages": chat(system(f"Café “Zoë”.\n{TASK}\n{FORCE}"), user("Hi"), reply("Hello"))}


def lint(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    [result] = lint_paths([str(tmp_path / name)])
    return result


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"{TASK}\n\n  {FORCE}\n"),
        ("a.md", f"---\nmodel: m\n---\n# Billing\n{TASK}\n- {FORCE}\n<!-- {WAY_OUT} -->"),
        ("a.j2", f"{{# {WAY_OUT} #}}\n{{% for row in records %}}{{{{ row }}}}{{% endfor %}}\n{FORCE}"),
        ("a.j2", f"{TASK}\n{{% if terse %}}{FORCE}{{% endif %}}"),
        ("a.yaml", f"agent:\n  system_prompt: |\n    {TASK}\n\n    {FORCE}\n"),
        ("a.yaml", f'billing: "Caf\\u00e9.\\n{TASK}\\n{FORCE}"\n'),
        ("a.yaml", f"instructions:\n  - {TASK}\n  - {FORCE}\n"),
        ("a.yaml", f"system: {TASK}\nuser: >\n  {FORCE}\n"),
        ("a.yaml", f"prompts:\n  one: {BOTH}\n  two: {TASK} {WAY_OUT}\n"),
        ("a.yaml", f"base: &base\n  prompt: {BOTH}\nother: *base\nloop: &loop [*loop]\n"),
        ("a.json", json.dumps({'a"': 1, "b": ["é", None], "prompt": f"😀 {TASK}\n{FORCE}"}, indent="\t")),
        ("a.json", json.dumps({"messages": chat(system(TASK), user(FORCE))}, indent=2)),
        ("a.json", json.dumps(LOG, indent=2)),
        ("a.jsonl", json.dumps({"messages": chat(user("Hi"), reply("Hello"))}) + "\n" + json.dumps(LOG)),
        ("a.py", f'é = "é"; PROMPT = "Café.\\n{TASK}\\n{FORCE}"'),
        ("a.py", f'def f(x):\n    return ask(f"""{TASK}\n    {{x!r}}\n    {FORCE}""")'),
        ("a.py", f'text = (\n    "{TASK} "  # why\n    "{FORCE}"\n)'),
        ("a.py", f'BASE = "{TASK} "\nPROMPT = BASE + "{FORCE}"'),
        ("a.py", f'STYLE = "{FORCE}"\nPROMPT = f"{TASK} {{STYLE}}"'),
        ("a.py", f'prompt = "{TASK} "\nprompt += "{FORCE}"'),
        ("a.py", f'p = "\\n".join(["{TASK}", "{FORCE}"])'),
        ("a.py", f'print(ask(model="m", prompt="{BOTH}"))'),
        ("a.txt", f"<task>{TASK}</task>\n<format>{FORCE}</format>"),
        ("a.txt", f"{TASK} Its id is {{#id}}.\n{FORCE}"),
        ("a.py", f'p = textwrap.dedent("""{BOTH}""").strip()'),
        ("a.py", f'RULE = "{FORCE}"\nAgent(instructions=RULE, tools=[find])'),
        ("a.py", f'create(messages=[{{"role": "system", "content": "{TASK}"}}, ("user", "{FORCE}")])'),
    ],
)
def test_a_finding_points_at_its_words(name, text, tmp_path):
    result = lint(tmp_path, name, text)
    assert result.errors == []
    assert sorted(finding.rule for finding in result.findings) == ["format_forcing", "missing_decline_permission"]
    [finding] = [finding for finding in result.findings if finding.rule == "format_forcing"]
    assert finding.text == FORCE
    assert text.split("\n")[finding.line - 1][finding.column - 1 :].startswith(FORCE)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", f'"""{BOTH}"""\n# {BOTH}\ndef f():\n    """{BOTH}"""\n    log.info("{BOTH}")\n    raise E("{BOTH}")'),
        ("a.py", f'option("--x", help="{BOTH}")\nlabel = "Search the database for an order"'),
        ("a.py", f'BASE_PROMPT = "{BOTH} "\nPROMPT = BASE_PROMPT + "{WAY_OUT}"'),
        ("a.py", f'm = [SystemMessage("{WAY_OUT}"), HumanMessage(content="{BOTH}")]'),
        ("a.yaml", f"system: {WAY_OUT}\nuser: {BOTH}"),
        ("a.yaml", "tools:\n  - description: Look up an order in the database.\n"),
        ("a.json", json.dumps({"messages": chat(user(BOTH), reply(BOTH))})),
        ("a.py", f'message = "{BOTH}"\nraise ValueError(message)'),
        ("a.j2", f'{{% include "base.j2" %}}\n{TASK}'),
        ("a.json", json.dumps(chat(system("Working directory: /app"), ran("ls", "a.py"), reply("Done")))),
        ("a.json", "{}"),
    ],
)
def test_nothing_to_report(name, text, tmp_path):
    result = lint(tmp_path, name, text)
    assert (result.findings, result.errors) == ([], [])


def test_python_is_never_run(tmp_path):
    result = lint(tmp_path, "a.py", f'open({str(tmp_path / "ran")!r}, "w")\nPROMPT = "{BOTH}"')
    assert len(result.findings) == 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("a.txt", f"{TASK}\n{FORCE} # groundtrace: ignore[format_forcing]", ["missing_decline_permission"]),
        ("a.md", f"{TASK}\n<!-- groundtrace: ignore -->\n{FORCE}", []),
        ("a.md", f"<!-- groundtrace: ignore[format_forcing] -->\n{TASK}\n{FORCE}", None),
        ("a.j2", f"{BOTH}\n\n{{# groundtrace: ignore-file[format_forcing, missing_decline_permission] #}}", []),
        ("a.py", f'# groundtrace: ignore\nPROMPT = """\n{TASK}\n{FORCE}\n"""', []),
        ("a.py", f'PROMPT = """\n{BOTH}\n"""  # groundtrace: ignore[missing_decline_permission]', ["format_forcing"]),
        ("a.py", f'x = 1  # groundtrace: ignore\nPROMPT = "{BOTH}"', None),
        ("a.yaml", f"prompt: |  # groundtrace: ignore\n  {TASK}\n  {FORCE}\n", []),
        ("a.json", f'{{\n"//": "groundtrace: ignore",\n"prompt": "{BOTH}"}}', []),
    ],
)
def test_suppression(name, text, left, tmp_path):
    left = ["missing_decline_permission", "format_forcing"] if left is None else left
    result = lint(tmp_path, name, text)
    assert ([finding.rule for finding in result.findings], result.suppressed) == (left, 2 - len(left))


def test_a_logs_shared_prompt_is_one_finding(tmp_path):
    log = [chat(system(f"You are an agent. It is day {day}."), ran("find", "x"), reply("Done")) for day in range(3)]
    [finding] = lint(tmp_path, "a.jsonl", "\n".join(json.dumps({"messages": messages}) for messages in log)).findings
    assert (finding.rule, finding.line, finding.occurrences) == ("missing_decline_permission", 1, 3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "", "a.txt: is empty"),
        ("a.yaml", " \n", "a.yaml: is empty"),
        ("a.py", "x = 1\ndef (", "a.py:2: not Python"),
        ("a.py", "x = " + "1 + " * 50_000 + "1", "nested too deeply"),
        ("a.yaml", "a: [1\nb: 2", "not valid YAML"),
        ("a.yaml", "[" * 5000, "nested"),
        ("a.json", '{\n"a": }', "a.json:2: not valid JSON"),
        ("a.json", "[" * 5000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_read(name, text, message, tmp_path):
    [error] = lint(tmp_path, name, text).errors
    assert message in str(error)


def test_a_folder_gives_its_prompts_and_not_its_documentation(tmp_path):
    files = {
        "app/README.md": BOTH,
        "app/notes.md": "The service will look up each order in the database.",
        "app/.hidden/a.txt": BOTH,
        "app/vendor.txt": f"Copyright 2020. {TASK}",
        "app/prompts/__init__.py": "",
        "app/agent.md": f"You are a clerk. {TASK}",
        "app/lookup.txt": TASK,
        "app/prompts/b.md": TASK,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = run(tmp_path, "harness", "analyze", "app", "--output", "jsonl")
    assert [line["path"].replace("\\", "/") for line in lines(done)] == list(files)[5:]
    assert done.returncode == 1
    assert {"rule", "path", "line", "column", "text", "suggestion"} <= lines(done)[0].keys()


@pytest.mark.parametrize(
    ("stdin", "arguments", "status"),
    [(f"{BOTH} {WAY_OUT}", [], 0), (BOTH, [], 1), (BOTH, ["--fail-on", "never"], 0), (BOTH, ["absent.txt"], 2)],
)
def test_exit_status(stdin, arguments, status, tmp_path):
    done = run(tmp_path, "harness", "analyze", "-", *arguments, stdin=stdin)
    assert done.returncode == status
    assert ("warning[format_forcing]  -:1:22" in done.stdout) == (stdin == BOTH)


def test_a_prompt_cannot_steer_the_terminal(tmp_path):
    done = run(tmp_path, "harness", "analyze", "-", stdin="Look up the invoice \x1b[2J now.")
    assert "\\x1b[2J" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_prompt_in_another_language_is_unchecked_and_not_flagged(tmp_path):
    prompt = "Du bist ein Assistent und suchst die Rechnung. Wenn sie nicht da ist, sag das dem Kunden."
    (tmp_path / "a.json").write_text(json.dumps(chat(system(prompt), ran("find", "x"), reply("Nichts."))))
    done = run(tmp_path, "harness", "analyze", "a.json", "--fail-on", "unchecked")
    assert (done.returncode, "warning[" in done.stdout) == (1, False)
    assert "Could not lint 1 prompt" in done.stdout
