import json
import subprocess
import sys

from tests.builders import chat, ran, reply, user
from tests.formats import trace_writers, writers
from tests.formats.reading import lines


def show(text, *options):
    command = [sys.executable, "-m", "groundtrace", "show", "-", *options]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)


def test_it_shows_messages_calls_and_places():
    shown = show(lines(trace_writers.genai_spans()))
    assert (shown.returncode, shown.stderr) == (0, "")
    assert shown.stdout.split("\n")[:11] == [
        f"<stdin> › {trace_writers.TRACE_ID}",
        "6 messages, 2 tool calls, 2 tool results, model shop-model-1",
        "0 system  line 4, span 0000000000000001",
        f"    {writers.SYSTEM}",
        "1 user  line 4, span 0000000000000001",
        f"    {writers.QUESTION}",
        "2 assistant  line 4, span 0000000000000001",
        '    → get_order {"order_id": "B-5521"}',
        '    → get_order {"order_id": "B-7790"}',
        "3 tool get_order  line 2, span 0000000000000002",
        '    {"order_id": "B-5521", "address": "12 Mill Road", "total": 84.5}',
    ]


def test_long_messages_are_cut_unless_asked_for():
    text = json.dumps(user("\n".join(f"row {number}" for number in range(20))))
    assert "row 5\n    … 14 more lines (--full)" in show(text).stdout
    assert "row 19" in show(text, "--full").stdout


def test_a_transcript_cannot_drive_the_terminal():
    trick = "\x1b]0;title\x07\x9b2J\r\u202e!"
    conversation = {"id": trick, "model": trick, "messages": chat(ran(trick, trick, key=trick), reply(trick))}
    for options in ((), ("--full",), ("--output", "jsonl")):
        shown = show(lines([conversation, {trick: 1}]), *options)
        assert (shown.stdout + shown.stderr).replace("\n", "").isprintable()
        assert (shown.returncode, "title" in shown.stdout) == (2, True)


def test_one_conversation_as_json():
    text = lines([{"id": id, "messages": user(id)} for id in "ab"])
    shown = json.loads(show(text, "--id", "b", "--output", "jsonl").stdout)
    assert (shown["schema"], shown["id"], shown["messages"][0]["text"]) == (1, "b", "b")
    assert show(text, "--id", "c").returncode == 2
