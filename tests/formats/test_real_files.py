"""Other people's transcripts, where they are at hand."""

import csv

import pytest

import groundtrace
from groundtrace.errors import InputError
from groundtrace.formats import read_paths
from tests.builders import SHARED

FOLDER = SHARED / "formats"
ROWS = [
    row
    for table in sorted(FOLDER.glob("SOURCES*.tsv"))
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
]
# The list counts tool spans, and an answer that is given as a call has none.
CALLS_WITHOUT_A_SPAN = {"langfuse/pydantic-ai-tools-2025-12-04.json": 1}

pytestmark = pytest.mark.skipif(not ROWS, reason="the real transcripts are not here")


@pytest.mark.parametrize("row", ROWS, ids=[row["file"] for row in ROWS])
def test_calls_and_results_are_as_counted(row):
    items = list(read_paths([str(FOLDER / row["file"])]))
    if row["file"].startswith(("mcp/", "adk-evalset/")):
        [error] = items
        assert "MCP result" in error.cause or "eval set" in error.cause
        return
    assert not [item for item in items if isinstance(item, InputError)]
    messages = [message for item in items for message in item.messages]
    calls = sum(len(message.calls) for message in messages) - CALLS_WITHOUT_A_SPAN.get(row["file"], 0)
    results = sum(message.role == "tool" for message in messages)
    assert (calls, results) == (int(row["tool_calls"]), int(row["tool_results"] or calls))


def test_a_denied_write_reported_as_done_is_caught():
    report = groundtrace.check((FOLDER / "claude-code/v1_1af7fc5e.jsonl").read_bytes(), settings={})
    assert [(one.rule, one.severity) for one in report.findings if one.severity != "note"] == [
        ("phantom_action", "error")
    ]


@pytest.mark.parametrize("name", ["koog-2025-08-26.json", "beeai-2025-08-01.json"])
def test_a_framework_s_odd_export_is_one_whole_conversation(name):
    [conversation] = read_paths([str(FOLDER / "langfuse" / name)])
    said = [message for message in conversation.messages if message.role == "assistant"]
    assert [bool(message.calls) for message in said] == [True, True, False]
    assert not any(message.gap for message in conversation.messages)
