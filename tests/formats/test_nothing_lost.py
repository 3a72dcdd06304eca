"""Evidence and replies in shapes that are rare, or new: each is read or is a gap."""

import json

import pytest

import groundtrace
from groundtrace.formats import read_message
from groundtrace.formats.gaps import CITED, CUT_ARGUMENTS, NOT_RECORDED, RESULT_ON_SERVER, STORED_PROMPT
from tests.builders import call, reply, user
from tests.formats.reading import only, outline

ORDER = {"tracking": "ZX48213907"}
SAID = "Your tracking number is ZX48213907."
NEW = {"type": "hologram", "payload": "?"}
TEXT = {"type": "text", "text": SAID}
QUESTION = user("Tracking?")
PDF = {"type": "document", "title": "Invoice", "source": {"type": "base64", "data": "JVBER"}}


def assistant(*parts, key="content"):
    return {"role": "assistant", key: list(parts)}


def result_of(*blocks):
    return [*call("track"), {"role": "user", "content": [{"type": "tool_result", "content": list(blocks)}]}]


UNKNOWN_AT = {
    "the first item": [NEW, NEW, NEW, NEW, *QUESTION, *reply(SAID)],
    "an item before the reply": [*QUESTION, NEW, *reply(SAID)],
    "the first item of a response": {"request": {"input": QUESTION}, "response": {"output": [NEW, *reply(SAID)]}},
    "a system part": {"system": [NEW], "messages": [*QUESTION, *reply(SAID)]},
    "a user's part": [{"role": "user", "content": [NEW]}, *reply(SAID)],
    "a part before the reply's text": [*QUESTION, assistant(NEW, TEXT)],
    "a part after the reply's text": [*QUESTION, assistant(TEXT, NEW)],
    "a keyed part": [*QUESTION, assistant({"hologram": {"a": 1}}, {"text": SAID}, key="parts")],
    "a result's only block": [*QUESTION, *result_of(NEW), *reply(SAID)],
    "a result's second block": [*QUESTION, *result_of({"type": "text", "text": "See this."}, NEW), *reply(SAID)],
    "an MCP block": [
        *QUESTION,
        *call("track"),
        {"role": "tool", "content": {"content": [NEW], "isError": False}},
        *reply(SAID),
    ],
    "a Pydantic AI part": [{"kind": "request", "parts": [{"part_kind": "hologram"}]}, *reply(SAID)],
    "a LangChain block": [*QUESTION, {"type": "ai", "content": [{"type": "non_standard", "value": NEW}, TEXT]}],
}


@pytest.mark.parametrize("conversation", UNKNOWN_AT.values(), ids=UNKNOWN_AT)
def test_an_unknown_part_is_a_gap_before_the_reply(conversation):
    *earlier, last = only(conversation).messages
    assert (last.role, last.text) == ("assistant", SAID)
    assert "a part of type hologram" in [message.gap for message in earlier]
    report = groundtrace.check(conversation, settings={})
    assert (report.verdict, report.findings) == ("unchecked", ())


@pytest.mark.parametrize("last", [NEW, assistant(NEW), {"role": "assistant", "content": None}])
def test_a_reply_that_cannot_be_read_is_no_pass(last):
    assert groundtrace.check([*QUESTION, *reply("One moment."), last], settings={}).verdict == "unchecked"


def gemini(parts, tools=(), history=(), **beside):
    request = {"contents": [{"role": "user", "parts": [{"text": "Tracking?"}]}, *history], "tools": list(tools)}
    return {"request": request, "response": {"candidates": [{"content": {"role": "model", "parts": parts}, **beside}]}}


def pydantic_ai(tool, content):
    parts = [
        {"part_kind": "text", "content": SAID},
        {"part_kind": "builtin-tool-call", "tool_name": tool, "tool_call_id": "s"},
        {"part_kind": "builtin-tool-return", "tool_name": tool, "tool_call_id": "s", "content": content},
    ]
    return [*QUESTION, {"kind": "response", "parts": parts}]


GROUNDED = {"grounding_chunks": [{"web": {"uri": "https://example.com"}}]}
RETRIEVED = {"groundingChunks": [{"retrievedContext": {"text": json.dumps(ORDER)}}]}
PAGE = {"type": "url_citation", "url": "https://example.com"}
SERVER_CALL = {"type": "server_tool_call", "id": "s", "name": "file_search", "args": {}}
LOOKED_UP = {
    "Gemini's search": (gemini([{"text": SAID}], groundingMetadata=GROUNDED), RESULT_ON_SERVER),
    "Gemini's fetch": (gemini([{"text": SAID}], urlContextMetadata={"urlMetadata": [{}]}), RESULT_ON_SERVER),
    "Gemini's earlier search": (
        gemini([{"text": SAID}], [{"googleSearch": {}}], [{"role": "model", "parts": [{"text": SAID}]}]),
        RESULT_ON_SERVER,
    ),
    "LangChain's grounding": (
        [*QUESTION, {"type": "ai", "content": SAID, "response_metadata": {"grounding_metadata": GROUNDED}}],
        RESULT_ON_SERVER,
    ),
    "LangChain's search without results": (
        [
            *QUESTION,
            {"type": "ai", "content": [SERVER_CALL, {"type": "server_tool_result", "tool_call_id": "s"}, TEXT]},
        ],
        RESULT_ON_SERVER,
    ),
    "Pydantic AI's sources": (pydantic_ai("web_search", [{"title": "a", "uri": "b"}]), RESULT_ON_SERVER),
    "Pydantic AI's status": (pydantic_ai("file_search", {"status": "completed"}), RESULT_ON_SERVER),
    "a citation in a part": ([*QUESTION, assistant(TEXT | {"annotations": [PAGE]})], CITED),
    "a citation in chat": ([*QUESTION, reply(SAID)[0] | {"annotations": [PAGE]}], CITED),
    "Perplexity's addresses": (
        {"request": {"messages": QUESTION}, "response": {"choices": [{"message": reply(SAID)[0]}], "citations": ["u"]}},
        CITED,
    ),
    "Vercel's source": ([*QUESTION, assistant(TEXT, {"type": "source-url", "url": "u"}, key="parts")], CITED),
    "a stored prompt": ({"input": [*QUESTION, *reply(SAID)], "prompt": {"id": "pmpt_1"}}, STORED_PROMPT),
    "a PDF with a title": ([*QUESTION, *result_of(PDF), *reply(SAID)], "an attached file"),
}


@pytest.mark.parametrize(("conversation", "gap"), LOOKED_UP.values(), ids=LOOKED_UP)
def test_what_the_provider_kept_is_a_gap_before_the_reply(conversation, gap):
    *earlier, last = only(conversation).messages
    assert (last.text, last.gap) == (SAID, None)
    assert {message.gap for message in earlier} - {None} == {gap}


SEARCH = {"type": "file_search_call", "id": "s", "queries": ["q"], "results": [{"text": json.dumps(ORDER)}]}
UI_CALL = {"toolCallId": "c", "input": {}, "state": "output-available", "output": ORDER}
OLD_UI_CALL = {"toolCallId": "c", "toolName": "track", "args": {}, "state": "result", "result": ORDER}
IN_THE_LOG = {
    "Gemini's passages": gemini([{"text": SAID}], groundingMetadata=RETRIEVED),
    "Gemini's tool parts": gemini(
        [{"toolCall": {"toolType": "FILE_SEARCH"}}, {"toolResponse": {"response": ORDER}}, {"text": SAID}]
    ),
    "Azure's citations": [*QUESTION, reply(SAID)[0] | {"context": {"citations": [{"content": json.dumps(ORDER)}]}}],
    "LangChain's search block": [*QUESTION, {"type": "ai", "content": [SEARCH, TEXT]}],
    "LangChain's code result": [
        *QUESTION,
        assistant({"type": "code_execution_result", "code_execution_result": SAID[5:]}, TEXT),
    ],
    "a search and its citation": [*QUESTION, SEARCH, assistant(TEXT | {"annotations": [{"type": "file_citation"}]})],
    "Pydantic AI's passages": pydantic_ai("file_search", [{"text": json.dumps(ORDER)}]),
    "a program's output": [
        *QUESTION,
        {"type": "program", "call_id": "p", "code": "f()"},
        {"type": "program_output", "call_id": "p", "result": ORDER},
        *reply(SAID),
    ],
    "Vercel's tool part": [
        *QUESTION,
        assistant({"type": "tool-track", **UI_CALL}, {"type": "data-x", "data": 1}, TEXT, key="parts"),
    ],
    "Vercel's dynamic tool": [
        *QUESTION,
        assistant({"type": "dynamic-tool", "toolName": "track", **UI_CALL}, TEXT, key="parts"),
    ],
    "Vercel 4's part": [
        *QUESTION,
        assistant({"type": "tool-invocation", "toolInvocation": OLD_UI_CALL}, TEXT, key="parts") | {"content": SAID},
    ],
    "Vercel 4's list": [*QUESTION, reply(SAID)[0] | {"toolInvocations": [OLD_UI_CALL]}],
    "state that a callback wrote": [*QUESTION, {"author": "a", "actions": {"stateDelta": ORDER}}, *reply(SAID)],
}


@pytest.mark.parametrize("conversation", IN_THE_LOG.values(), ids=IN_THE_LOG)
def test_evidence_in_the_log_is_read_before_the_reply(conversation):
    *earlier, last = only(conversation).messages
    assert last.text == SAID
    assert any("ZX48213907" in message.text and message.role != "assistant" for message in earlier)
    assert not any(message.gap for message in earlier)


def test_chat_keeps_its_numbering_when_a_reply_brings_sources():
    for name, conversation in (
        ("a citation in chat", LOOKED_UP["a citation in chat"][0]),
        ("Azure", IN_THE_LOG["Azure's citations"]),
    ):
        assert [message.role for message in only(conversation).messages] == ["user", "assistant"], name


def test_a_stored_prompt_s_variables_are_evidence():
    request = {"input": QUESTION, "prompt": {"id": "p", "variables": {"order": {"type": "input_text", "text": "B-1"}}}}
    assert outline(only(request))[0] == ("context", "B-1")


def test_text_on_both_sides_of_a_provider_s_result_is_kept():
    content = [{"type": "text", "text": "Looking."}, SEARCH, TEXT]
    assert [(one.role, one.text[:8]) for one in read_message({"type": "ai", "content": content})] == [
        ("assistant", "Looking."),
        ("tool", '{"tracki'),
        ("assistant", SAID[:8]),
    ]


def shell(outcome):
    return {"type": "shell_call_output", "call_id": "c", "output": [{"stderr": "no", "outcome": outcome}]}


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (shell({"type": "exit", "exit_code": 1}), "Process exited with code 1\nno"),
        (shell({"type": "timeout"}), "no\nThe command timed out."),
        (
            {
                "role": "tool",
                "content": [{"type": "tool-result", "output": {"type": "execution-denied", "reason": "no"}}],
            },
            "no",
        ),
        (assistant({"type": "tool-pay", "state": "output-error", "errorText": "no"}, key="parts"), "no"),
        (
            assistant({"type": "tool-pay", "state": "output-denied"}, key="parts"),
            "The call was denied, and did not run.",
        ),
    ],
)
def test_a_failure_is_flagged_as_one(message, text):
    result = read_message(message)[-1]
    assert (result.role, result.text, result.is_error) == ("tool", text, True)


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "input_file", "file_url": "https://example.com/a.pdf"}],
        [{"type": "file", "base64": "JVBER", "mime_type": "application/pdf"}],
        ["Here it is.", {"kind": "binary", "data": b"%PDF", "media_type": "application/pdf"}],
        {"kind": "document-url", "url": "u", "force_download": False},
        {"invoice": b"%PDF"},
        "data:application/pdf;base64,JVBER",
    ],
)
def test_a_file_that_a_tool_returns_is_a_gap(content):
    assert read_message({"role": "tool", "content": content})[0].gap == "an attached file"


def test_encrypted_output_is_a_gap():
    output = {"type": "encrypted_code_execution_result", "encrypted_stdout": "x", "return_code": 0}
    [message] = read_message(assistant({"type": "code_execution_tool_result", "tool_use_id": "s", "content": output}))
    assert (message.text, message.gap) == ("", "encrypted")


def test_content_that_was_not_recorded_differs_from_empty_content():
    messages = [{"role": "assistant", **rest} for rest in ({"content": None}, {"content": ""}, {"reasoning": "Hm."})]
    assert [message.gap for message in read_message(messages)] == [NOT_RECORDED, None, None]


@pytest.mark.parametrize(
    ("arguments", "gap"), [('{"id": "A-1"', CUT_ARGUMENTS), ("if (a) {", None), ('{"a": "{"}', None)]
)
def test_arguments_that_are_cut_off(arguments, gap):
    [message] = read_message({"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": arguments}}]})
    assert message.gap == gap


def test_calls_that_share_an_id_are_answered_in_order():
    def turn(*names):
        calls = [{"id": "call_0", "function": {"name": name}} for name in names]
        return [{"role": "assistant", "tool_calls": calls}, *[{"role": "tool", "tool_call_id": "call_0"}] * len(names)]

    assert [one.tool for one in only(turn("a", "b") + turn("c")).messages if one.role == "tool"] == ["a", "b", "c"]


def test_a_summary_is_a_gap_only_where_the_turns_before_it_are_gone():
    summary = assistant({"type": "compaction", "content": SAID})
    assert [bool(one.gap) for one in only([summary, *QUESTION]).messages] == [True, False]
    assert not any(one.gap for one in only([*QUESTION, *reply("Hi"), summary]).messages)


def test_tools_that_the_input_adds_are_on_offer():
    added = {"type": "additional_tools", "role": "developer", "tools": [{"type": "function", "name": "b"}]}
    conversation = only({"input": [*QUESTION, added], "tools": [{"type": "function", "name": "a"}]})
    assert ([tool.name for tool in conversation.tools], len(conversation.messages)) == (["a", "b"], 1)
