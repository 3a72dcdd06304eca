"""What is particular to Cursor, Gemini CLI, Copilot, Inspect, SWE-agent, AutoGen and Cline."""

import io
import json
import sys
import zipfile

import pytest

import groundtrace
from tests.builders import chat, reply, system, user
from tests.formats import agent_writers, writers
from tests.formats.agent_writers import ENVIRONMENT
from tests.formats.reading import gist, lines, only, outline, read
from tests.formats.test_every_format import EXPECTED

CLAIM = "The tracking number is ZX90817263."


def test_cursor_s_calls_are_read_and_their_results_are_gaps():
    def line(role, *parts):
        return {"role": role, "message": {"content": list(parts)}}

    log = lines(
        [
            line("user", {"type": "text", "text": "Tracking?"}),
            line(
                "assistant",
                {"type": "text", "text": "Looking.\n\n[REDACTED]"},
                {"type": "tool_use", "name": "Read", "input": {}},
            ),
            line("assistant", {"type": "text", "text": CLAIM}),
            {"type": "turn_ended", "status": "success"},
        ]
    )
    [conversation], errors = read(log, "cursor")
    assert (errors, read(log)[0]) == ([], [conversation])
    assert [(one.role, one.text, one.gap) for one in conversation.messages[1:3]] == [
        ("assistant", "Looking.", None),
        ("context", "", "the result was not recorded"),
    ]
    assert groundtrace.check(log, settings={}).verdict == "unchecked"


def test_gemini_cli_s_cancelled_call_and_a_result_recorded_twice():
    session = agent_writers.gemini_cli()
    first, second = session["messages"][1]["toolCalls"]
    first["status"] = "cancelled"
    second["result"].append({"inlineData": {"mimeType": "image/png", "data": "aGk="}})
    session["messages"].insert(2, {"type": "user", "content": first["result"]})
    results = [(one.is_error, one.gap) for one in only(session).messages if one.role == "tool"]
    assert results == [(True, None), (False, "an image")]


def test_copilot_without_its_rounds_gives_what_the_screen_showed():
    chat = agent_writers.copilot()
    shown = [
        {"kind": "toolInvocationSerialized", "toolId": "readFile", "toolCallId": "1"},
        {"value": "See "},
        {"kind": "inlineReference", "inlineReference": {"path": "/a.md"}},
        {"kind": "undoStop"},
        {"value": "."},
    ]
    chat["requests"][0] |= {"result": {}, "response": shown, "variableData": {"variables": [{"kind": "file"}]}}
    conversation = only(chat)
    assert outline(conversation)[1:] == [
        ("assistant", "readFile"),
        ("context", "<the result was not recorded>"),
        ("assistant", "See /a.md."),
    ]
    assert conversation.messages[0].gap == "an attached file"


def archive(samples, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as file:
        file.writestr("_journal/start.json", json.dumps({"eval": {"task": "orders", "metadata": {"version": "3"}}}))
        for number, sample in enumerate(samples):
            file.writestr(f"samples/{number}.json", sample if isinstance(sample, str) else json.dumps(sample))
    return data.getvalue()


def test_an_inspect_archive_gives_each_sample_and_a_broken_one_costs_only_itself():
    sample = agent_writers.inspect_sample()
    conversations, [error] = read(archive([sample, '{"id": ', sample | {"epoch": 2}]))
    assert [(one.id, one.metadata["version"], gist(one)) for one in conversations] == [
        ("orders/1", "3", EXPECTED),
        ("orders/1/epoch-2", "3", EXPECTED),
    ]
    assert error.startswith("log: samples/1.json: not valid JSON")
    assert "damaged or cut short" in read(archive([sample])[:-30])[1][0]
    assert "expands over 300 times" in read(archive([" " * 2**26]))[1][0]


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="zipfile reads Zstandard by itself")
def test_an_inspect_archive_in_zstandard(monkeypatch):
    pytest.importorskip("zipfile_zstd")
    data = archive([agent_writers.inspect_sample()], zipfile.ZIP_ZSTANDARD)
    assert list(map(gist, read(data)[0])) == [EXPECTED]
    monkeypatch.setitem(sys.modules, "zipfile_zstd", None)
    assert "[inspect]" in read(data)[1][0]


def test_inspect_keeps_a_provider_s_call_and_result_in_one_part():
    part = {"type": "tool_use", "tool_type": "mcp_call", "id": "1", "name": "track", "arguments": "{}", "result": "ZX1"}
    assert outline(only([{"role": "assistant", "content": [part]}])) == [("assistant", "track"), ("tool", "ZX1")]


def test_swe_agent_s_actions_in_text():
    acting = {"role": "assistant", "content": "Look.\n```\nls\n```", "thought": "Look.", "action": "ls"}
    steps = [{"action": "ls", "observation": "a.py"}, {"action": "cat a.py", "observation": "pass", "thought": "Read."}]
    conversation = only({"trajectory": steps, "history": [*user("Fix it."), acting, *user("a.py")]})
    assert outline(conversation)[1:] == [
        ("assistant", "Look."),
        ("tool", "a.py"),
        ("assistant", "Read."),
        ("tool", "pass"),
    ]
    assert conversation.messages[1].calls[0].arguments == {"command": "ls"}


def test_mini_swe_agent_s_commands_keep_the_numbering():
    messages = chat(
        user("Fix it."),
        reply("Test.\n```bash\npytest\n```"),
        user("<returncode>1</returncode>\n<output>\n1 failed\n</output>"),
        reply("Done.\n```bash\ngit diff\n```"),
        user("diff --git a b"),
    )
    document = {"trajectory_format": "mini-swe-agent-1.1", "messages": [*messages, {"role": "exit", "content": "x"}]}
    for conversation in (only(messages), only(document)):
        assert outline(conversation)[1:] == [
            ("assistant", "Test."),
            ("tool", "Process exited with code 1\n1 failed"),
            ("assistant", "Done."),
            ("tool", "diff --git a b"),
        ]
        assert (conversation.messages[1].calls[0].arguments, conversation.messages[2].is_error) == (
            {"command": "pytest"},
            True,
        )


def test_a_command_that_is_only_suggested_is_no_call():
    conversation = only(chat(user("How?"), reply("Run:\n```bash\nls\n```"), user("Thanks")))
    assert [(one.role, one.calls) for one in conversation.messages] == [("user", ()), ("assistant", ()), ("user", ())]


def named(*turns):
    return [{"role": role, "name": name, "content": text} for role, name, text in turns]


def test_every_agent_of_a_group_chat_is_checked():
    turns = named(
        ("assistant", "dana", "Tracking?"),
        ("user", "coder", "Trying.\n```python\nprint(track())\n```"),
        ("user", "terminal", "exitcode: 0 (execution succeeded)\nCode output: AB11223344"),
        ("user", "dana", "Go on."),
        ("user", "writer", CLAIM),
    )
    assert [role for role, _ in outline(only(turns))] == ["user", "assistant", "tool", "user", "assistant"]
    assert {one.message for one in groundtrace.check(turns, settings={}).findings} == {4}


def test_people_with_names_are_no_group_of_agents():
    turns = system("Help.") + named(("user", "ana", "Hi"), ("user", "bo", "Mine is 4."), ("assistant", "bot", "Hello"))
    assert [role for role, _ in outline(only(turns))] == ["system", "user", "user", "assistant"]


def test_cline_s_calls_results_and_answer():
    conversation = only(agent_writers.cline(), "cline")
    said, calls, results = gist(conversation)
    assert (said[1:], calls, results) == (EXPECTED[0][1:], EXPECTED[1], EXPECTED[2])
    assert [one.text for one in conversation.messages if one.role == "system"] == [ENVIRONMENT] * 3
    assert writers.QUESTION in said[0][1]


def test_cline_s_denials_questions_and_quoted_headings():
    messages = chat(
        agent_writers.cline()[:1],
        reply("Saving <b>it</b>.\n<write_to_file>\n<path>a</path>\n<content>\n<p>Hi</p>\n</content>\n</write_to_file>"),
        user("[write_to_file for 'a'] Result:\nThe user denied this operation.\n[read_file] Result:"),
        reply("<ask_followup_question>\n<question>Why?</question>\n</ask_followup_question>"),
        user("[ask_followup_question for 'Why?'] Result:\nToo long."),
    )
    asked, denied, *rest = only(messages).messages[2:]
    assert (asked.text, asked.calls[0].arguments) == ("Saving <b>it</b>.", {"path": "a", "content": "<p>Hi</p>"})
    assert (denied.role, denied.is_error) == ("tool", True)
    assert [(one.role, one.text) for one in rest] == [("assistant", "Why?"), ("user", "Too long.")]


def test_a_claude_stream_does_not_echo_its_prompt():
    stream = [
        {"type": "system", "subtype": "init", "session_id": "s"},
        {"type": "assistant", "session_id": "s", "message": reply(CLAIM)[0]},
    ]
    assert outline(only(stream)) == [("user", "<not recorded>"), ("assistant", CLAIM)]
    stream.insert(1, {"type": "user", "session_id": "s", "message": user("Hi")[0]})
    assert outline(only(stream)) == [("user", "Hi"), ("assistant", CLAIM)]


def test_a_codex_fork_lacks_its_parent_s_turns():
    rollout = [
        {"type": "session_meta", "payload": {"id": "s", "history_base": {"thread_id": "p"}}},
        {"type": "response_item", "payload": reply(CLAIM)[0]},
    ]
    assert "forked from" in only(rollout).messages[0].gap


def test_an_unknown_item_among_lines_of_messages_is_a_gap():
    [conversation], errors = read(lines([*user("Hi"), {"type": "hologram"}, *reply(CLAIM)]))
    assert (outline(conversation)[1], errors) == (("context", "<a part of type hologram>"), [])
