"""The same run gives the same messages and the same findings in every format, however its file was saved."""

import gzip
import json

import pytest

import groundtrace
from groundtrace.formats import FORMATS
from tests.formats import cases, writers
from tests.formats.reading import gist, lines, only, read

EXPECTED = (
    [("user", writers.QUESTION, None), ("assistant", writers.REPLY, None)],
    [(writers.TOOL, arguments) for _, arguments, _ in writers.CALLS],
    [(writers.TOOL, writers.dumps(result), False, None) for _, _, result in writers.CALLS],
)
CASES = {name: (format, write()) for name, (format, write) in cases.JSON_WRITERS.items()}
CASES["react"] = ("react", writers.react())

SAVED = {
    "plain": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in two members, of UTF-16": lambda text: b"".join(
        gzip.compress(half) for half in (text.encode("utf-16")[:51], text.encode("utf-16")[51:])
    ),
}


def test_every_format_has_a_case():
    # Cursor records no results, and Cline wraps the question, so they have tests of their own.
    assert {format for format, _ in CASES.values()} == set(FORMATS) - {"cursor", "cline"}


@pytest.mark.parametrize("case", CASES)
def test_messages_are_the_same_detected_or_named(case):
    format, value = CASES[case]
    assert gist(only(value)) == gist(only(value, format)) == EXPECTED


@pytest.mark.parametrize("case", CASES)
def test_findings_are_the_same(case):
    report = groundtrace.check(CASES[case][1], settings={})
    assert [(finding.rule, finding.text) for finding in report.findings] == [
        ("wrong_record", "9 Café Street"),
        ("unsupported_value", "ZX90817263"),
    ]
    assert (report.unchecked, report.tool_calls, report.tool_results) == ((), 2, 2)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("case", CASES)
def test_files_as_people_save_them(case, saved):
    value = CASES[case][1]
    texts = [value] if isinstance(value, str) else [lines([value]), json.dumps(value, indent=2, ensure_ascii=False)]
    if isinstance(value, list):
        texts += [lines(value), "".join(json.dumps(item, indent=1) for item in value)]
    for text in texts:
        conversations, errors = read(SAVED[saved](text))
        assert (list(map(gist, conversations)), errors) == ([EXPECTED], [])


@pytest.mark.parametrize("case", ["chat", "responses", "anthropic", "gemini", "bedrock"])
def test_tools_model_and_prompt_size_are_kept(case):
    conversation = only(CASES[case][1])
    [tool] = conversation.tools
    assert (tool.name, tool.description, tool.parameters) == tuple(writers.DEFINITION.values())
    assert (conversation.model, conversation.messages[-1].input_tokens) == (writers.MODEL, 321)
    assert conversation.messages[0].text == writers.SYSTEM


@pytest.mark.parametrize("case", ["langchain dumpd", "pydantic-ai", "atif", "claude-code", "codex", "otlp"])
def test_the_model_is_kept(case):
    assert only(CASES[case][1]).model == writers.MODEL


@pytest.mark.parametrize("case", [case for case in CASES if case != "react"])
def test_a_message_leads_back_to_its_line(case):
    text = json.dumps(CASES[case][1], indent=2, ensure_ascii=False)
    [conversation], _ = read(text)
    first, *rest = text.split("\n")[conversation.messages[-1].origin.line - 1 :]
    indent = len(first) - len(first.lstrip())
    end = next(number for number, line in enumerate(rest) if len(line) - len(line.lstrip()) <= indent)
    assert "Its tracking number is" in "".join(rest[:end])
    assert conversation.messages[-1].origin.file == "log"


def test_a_named_format_is_the_only_one_tried():
    _, [error] = read(json.dumps(writers.gemini()), "langchain")
    assert error.startswith("log:1: this is not the langchain format: saw an object with the keys 'request'")
    with pytest.raises(groundtrace.InputError, match="Did you mean 'anthropic'"):
        only([], "antropic")


def test_other_letter_case_in_keys_and_roles():
    conversation = only(
        {"ID": 7, "Messages": [{"Role": " USER", "Content": "hi"}, {"role": "Assistant", "content": "yo"}]}
    )
    assert (conversation.id, gist(conversation)[0]) == ("7", [("user", "hi", None), ("assistant", "yo", None)])
