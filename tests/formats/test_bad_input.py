import gzip
import io
import json
import os
import zlib

import pytest

import groundtrace
from groundtrace.formats import (
    encodings,
    is_line_by_line,
    json_values,
    list_inputs,
    read_lines,
    read_paths,
    read_stream,
)
from tests.builders import chat, ran, reply, user
from tests.formats import trace_writers, writers
from tests.formats.reading import lines, only, outline, read

GOOD = json.dumps({"messages": chat(user("Hi"), reply("Hello"))})
BROKEN_LINES = {
    '{"messages": [{"role": "us': "cut short",
    '{"messages": [': "cut short",
    '{"messages": [{"role": "user"},': "cut short",
    '{"messages": [],}': "remove the comma",
    "{'messages': []}": "double quotes",
    "INFO starting up": "near 'INFO starting up'",
    "42": "saw a number",
    '{"level": "info"}': "saw an object with the keys 'level'. Supported: openai-chat,",
    '{"messages": 3}': "'messages' must be a list, not a number",
    '{"messages": [{"role": "user", "content": ""}, 3]}': "message 1: expected a message",
    '{"messages": [{"role": "robot", "content": ""}]}': "message 0: the role is the text 'robot'",
    '{"messages": [{"role": "assistant", "body": "Hi"}]}': "put it under 'content'",
    '{"messages": [{"role": "assistant", "tool_calls": [{"id": "1"}]}]}': "a tool call has no name",
    '{"content": [{"type": "text", "text": "3"}], "isError": false}': "one MCP result, not a conversation",
    '{"eval_cases": []}': "this is an eval set",
    '{"messages": ' + "[" * 300 + "]" * 300 + "}": "more than 200 levels deep",
    "[" * 100_000: "more than 200 levels deep",
    '{"n": ' + "9" * 5000 + "}": "thousands of digits",
}


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("broken", BROKEN_LINES, ids=range(len(BROKEN_LINES)))
def test_a_broken_line_costs_only_itself(broken, position):
    rows = [GOOD, GOOD]
    rows.insert(position, broken)
    conversations, [error] = read("\n".join(rows))
    assert [one.id for one in conversations] == [f"log:{number + 1}" for number in range(3) if number != position]
    assert error.startswith(f"log:{position + 1}: ")
    assert BROKEN_LINES[broken] in error


def test_a_fault_in_a_pretty_printed_file_is_one_error_at_its_line():
    text = json.dumps(json.loads(GOOD), indent=2)
    conversations, [error] = read(text.replace("},", "}") + "\n" + text)
    assert (len(conversations), error) == (1, "log:7: not valid JSON at column 5, near '{': expected ',' delimiter")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (b" \n\n", "holds no conversation"),
        (b"Dear diary", "unknown format: saw the text 'Dear diary'"),
        (b"PK\x03\x04\0\0", "save the sheet as CSV"),
        (bytes(range(256)), "binary data"),
        (GOOD.replace("Hi", "é").encode("latin-1"), "byte 0xe9 is not UTF-8"),
        (GOOD.encode("utf-16")[:-1], "starts as UTF-16"),
        (gzip.compress(GOOD.encode())[:-12], "gzip data is cut short"),
        (b"\x1f\x8b" + b"x" * 20, "gzip data is damaged"),
    ],
)
def test_unreadable_files(data, cause):
    conversations, [error] = read(data)
    assert (conversations, cause in error) == ([], True)


def test_what_only_a_lenient_parser_takes():
    [conversation], _ = read('[{"role": "user", "content": "cut \\ud83d, whole \\ud83d\\ude00\t", "score": NaN}]')
    assert outline(conversation) == [("user", "cut \ufffd, whole 😀\t")]


def test_conversations_run_together_have_their_own_ids():
    conversations, _ = read(f"{GOOD}{GOOD} {GOOD}\n\ufeff{GOOD}\n[{GOOD}, {GOOD}]")
    assert [one.id for one in conversations] == ["log:1", "log:1#2", "log:1#3", "log:2", "log:3#1", "log:3#2"]


def test_a_gzip_bomb_is_refused_from_its_first_block():
    packer = zlib.compressobj(wbits=31)
    bomb = io.BytesIO(b"".join([*(packer.compress(b"\n" * 2**20) for _ in range(100)), packer.flush()]))
    [error] = read_stream(bomb, "bomb")
    assert "expands over 300 times" in error.cause
    assert bomb.tell() == encodings.CHUNK_BYTES


@pytest.mark.parametrize("text", ['{"a": "' + "x" * 2**18, "[\n" + "1,\n" * 2**17, "word\n" * 2**16])
def test_the_limit_on_size(monkeypatch, text):
    for module in (encodings, json_values):
        monkeypatch.setattr(module, "MAX_BYTES", 2**17)
    assert "is over the limit" in read(text)[1][0]


def test_a_two_million_token_conversation_is_within_the_limits():
    messages = chat(*(ran("read", f"page {page} " + "lorem ipsum " * 800) for page in range(1000)))
    [conversation], errors = read(gzip.compress(json.dumps(messages).encode(), 1))
    assert (len(conversation.messages), errors) == (2000, [])


def test_an_object_that_contains_itself():
    message = {"role": "tool"}
    message["content"] = [message, message]
    with pytest.raises(groundtrace.InputError, match="levels deep"):
        only([message])


def test_nothing_in_the_input_is_run(tmp_path):
    code = f"[__import__('os').mkdir({str(tmp_path / 'ran')!r})]"
    conversations, _ = read(f'question,contexts,answer\nq,"{code}",a\n')
    groundtrace.check(conversations[0], settings={})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("value", [[], {"messages": []}, user("Hi")])
def test_no_assistant_message_is_never_clean(value):
    assert groundtrace.check(value, settings={}).verdict == "unchecked"


def test_folders(tmp_path):
    for name in ("b/2.JSON", "a.jsonl.gz", "notes.md", ".git/x.json", "node_modules/x.json", "empty/.keep"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(GOOD)
    paths = [str(tmp_path / name) for name in ("", "a.jsonl.gz", "notes.md", "empty", "absent")]
    *files, empty, absent = list_inputs(paths)
    assert [os.path.relpath(file, tmp_path) for file in files] == [
        "a.jsonl.gz",
        os.path.join("b", "2.JSON"),
        "notes.md",
    ]
    assert (empty.cause.startswith("the folder holds no transcripts"), absent.cause) == (True, "no such file or folder")
    assert [item.id for item in read_paths(paths[:1])] == [f"{file}:1" for file in files[:2]]


def test_a_pipe_gives_each_line_as_it_comes():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with open(reading, "rb") as source, open(writing, "wb", buffering=0) as sink:
        items = read_stream(source, "pipe")
        for number in (1, 2):
            sink.write(f"{GOOD}\n".encode())
            assert next(items).id == f"pipe:{number}"


def test_a_file_read_in_parts_gives_what_it_gives_whole():
    rows = [f"{row}\n".encode() for row in (GOOD, "", *BROKEN_LINES, GOOD, '{"type": "note"}', GOOD)]
    whole = list(map(repr, read_stream(io.BytesIO(b"".join(rows)), "log")))
    for cut in range(1, len(rows)):
        first, second = (io.BytesIO(b"".join(part)) for part in (rows[:cut], rows[cut:]))
        assert list(map(repr, [*read_lines(first, "log", None, 1), *read_lines(second, "log", None, cut + 1)])) == whole


def test_only_whole_conversations_on_plain_lines_may_be_read_in_parts():
    text = f"{GOOD}\n{GOOD}\n"
    assert is_line_by_line(text.encode()) and is_line_by_line(text.encode("utf-8-sig"))
    others = [
        lines(writers.claude_code()),
        lines([trace_writers.otlp()] * 2),
        lines(user("a") * 2),
        json.dumps([1], indent=1),
    ]
    assert not any(
        map(is_line_by_line, [*map(str.encode, others), text.encode("utf-16"), gzip.compress(text.encode())])
    )


def test_json_pasted_with_its_markdown_fence():
    conversations, errors = read(f"```json\n{json.dumps(json.loads(GOOD), indent=2)}\n```\n")
    assert (len(conversations), errors) == (1, [])
