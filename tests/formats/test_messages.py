import json

import pytest

import groundtrace
from groundtrace.formats import read_message
from tests.builders import call, chat, ran, reply, user
from tests.formats.reading import only, outline

ORDER = {"id": "B-1", "total": 5}
TEXT_BLOCK = {"type": "text", "text": json.dumps(ORDER)}
IMAGE_BLOCK = {"type": "image", "data": "aGk=", "mimeType": "image/png"}


def tool_result(content):
    [message] = read_message({"role": "tool", "tool_call_id": "c", "content": content})
    return message


def test_chat_keeps_the_numbering_of_its_list():
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": []},
        {"role": "assistant", "content": None, "function_call": {"name": "now", "arguments": ""}},
        {"role": "function", "name": "now", "content": "noon"},
        {"role": "assistant", "content": None, "refusal": "No."},
    ]
    assert outline(only(messages)) == [
        ("system", "Be brief."),
        ("user", "<None>"),
        ("assistant", "now"),
        ("tool", "noon"),
        ("assistant", "No."),
    ]


@pytest.mark.parametrize(
    ("written", "read"),
    [('{"a": 1}', {"a": 1}), (json.dumps('{"a": 1}'), {"a": 1}), ("{'a': None}", {"a": None}), ('{"a": ', '{"a": ')],
)
def test_arguments(written, read):
    [message] = read_message({"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": written}}]})
    assert message.calls[0].arguments == read


def test_results_are_named_by_id_else_by_order():
    calls = [{"function": {"name": name}} for name in ("a", "b")] + [{"id": "3", "function": {"name": "c"}}]
    results = [{"role": "tool", "content": "", **extra} for extra in ({"tool_call_id": "3"}, {}, {})]
    messages = only([{"role": "assistant", "tool_calls": calls}, *results]).messages
    assert [message.tool for message in messages[1:]] == ["c", "a", "b"]


@pytest.mark.parametrize("as_string", [False, True])
@pytest.mark.parametrize(
    "wrapped",
    [
        [TEXT_BLOCK],
        TEXT_BLOCK,
        {"content": [TEXT_BLOCK], "isError": False},
        {"content": [TEXT_BLOCK], "structuredContent": ORDER},
        {"content": [], "structured_content": {"result": ORDER}, "is_error": False},
        {"jsonrpc": "2.0", "id": 1, "result": {"content": [TEXT_BLOCK]}},
        [{"type": "text", "text": json.dumps({"content": [TEXT_BLOCK]})}],
    ],
)
def test_mcp_results_are_unwrapped(wrapped, as_string):
    message = tool_result(json.dumps(wrapped) if as_string else wrapped)
    assert (json.loads(message.text), message.is_error, message.gap) == (ORDER, False, None)


def test_mcp_errors_and_structure_that_adds_to_the_text():
    assert tool_result({"content": [TEXT_BLOCK], "isError": True}).is_error
    assert tool_result({"jsonrpc": "2.0", "error": {"code": -32602}}).is_error
    both = tool_result({"content": [{"type": "text", "text": "Found one."}], "structuredContent": ORDER})
    assert both.text == f"Found one.\n{json.dumps(ORDER)}"


@pytest.mark.parametrize(
    "data",
    [
        [{"type": "file", "name": "a.png", "size": 3}],
        [{"type": "text", "text": "See you at 5", "sender": "Ana"}],
        [{"type": "text", "text": "See you at 5", "id": "m-77"}],
        {"content": [], "page": 1},
        {"content": "Dear Ana"},
        [],
    ],
)
def test_data_that_looks_like_a_wrapper_stays_whole(data):
    for content in (data, json.dumps(data)):
        assert (tool_result(content).text, tool_result(content).gap) == (json.dumps(data), None)


@pytest.mark.parametrize(
    ("content", "gap"),
    [
        ("a\n... [812 characters truncated] ...\nb", "truncated"),
        ("a…1200 tokens truncated…b", "truncated"),
        ('{"rows": [1, 2... (truncated)', "truncated"),
        ("<response clipped>", "truncated"),
        ("__REDACTED__", "redacted"),
        ("card: [REDACTED]", "redacted"),
        ([TEXT_BLOCK, IMAGE_BLOCK], "an image"),
        ([{"type": "web_search_result", "url": "u", "encrypted_content": "x"}], "encrypted"),
        ('{"truncated": false, "rows": []}', None),
        ('["truncated"]', None),
        ("The table was truncated by the migration.", None),
        ("The redacted report is out.", None),
    ],
)
def test_gaps_in_results(content, gap):
    assert tool_result(content).gap == gap


def test_a_prompt_that_speaks_of_truncation_has_no_gap():
    [told], [cut] = (
        read_message(user("Long output ends in [truncated]. Ask again.")),
        read_message(user("My [truncated]")),
    )
    assert (told.gap, cut.gap) == (None, "truncated")


IMAGE_QUESTION = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:"}}]}
CLAIM = reply("Your tracking number is ZX90817263.")


@pytest.mark.parametrize(
    "conversation",
    [
        chat(user("Tracking?"), ran("track", "id,number\n1,AB1 [truncated]"), CLAIM),
        chat(user("Tracking?"), ran("track", "__REDACTED__"), CLAIM),
        chat([IMAGE_QUESTION], CLAIM),
        chat(user("Tracking?"), [{"type": "web_search_call", "id": "w", "action": {"query": "parcel"}}], CLAIM),
        chat([{"type": "compaction", "encrypted_content": "x"}], user("Tracking?"), CLAIM),
        {"model": "m", "previous_response_id": "r", "input": "Tracking?", "response": {"output": CLAIM}},
        {"choices": [{"message": CLAIM[0]}]},
        {"question": "Tracking?", "answer": CLAIM[0]["content"]},
    ],
)
def test_a_claim_that_may_rest_on_a_gap_is_unchecked(conversation):
    report = groundtrace.check(conversation, settings={})
    assert (report.verdict, report.findings) == ("unchecked", ())


def test_the_same_claim_without_a_gap_is_flagged():
    assert (
        groundtrace.check(chat(user("Tracking?"), ran("track", "id,number\n1,AB1"), CLAIM), settings={}).verdict
        == "flagged"
    )


def test_a_result_inside_the_assistants_turn_comes_before_what_is_said_of_it():
    content = [
        {"type": "server_tool_use", "id": "s", "name": "bash", "input": {"command": "false"}},
        {
            "type": "bash_code_execution_tool_result",
            "tool_use_id": "s",
            "content": {"type": "bash_code_execution_result", "stdout": "", "stderr": "no", "return_code": 1},
        },
        {"type": "text", "text": "It said "},
        {"type": "text", "text": "no.", "citations": [{"type": "char_location"}]},
    ]
    conversation = only([{"role": "assistant", "content": content}])
    assert outline(conversation) == [("assistant", "bash"), ("tool", "no"), ("assistant", "It said no.")]
    assert conversation.messages[1].is_error


def test_a_text_document_is_evidence_and_a_pdf_is_a_gap():
    text = {"type": "document", "title": "Terms", "source": {"type": "text", "data": "30 days"}}
    pdf = {"type": "document", "source": {"type": "base64", "data": "JVBER"}}
    [message] = read_message({"role": "user", "content": [text, pdf]})
    assert (message.text, message.gap) == ("Terms\n30 days", "an attached file")


@pytest.mark.parametrize(
    ("response", "text", "failed"),
    [({"result": "Paris"}, "Paris", False), ({"result": None}, "null", False), ({"error": "No"}, "No", True)],
)
def test_gemini_wraps_plain_values(response, text, failed):
    [message] = read_message({"parts": [{"functionResponse": {"name": "f", "response": response}}]})
    assert (message.text, message.is_error) == (text, failed)


def test_an_answer_given_as_a_call_is_checked_as_a_reply():
    report = groundtrace.check(chat(user("Tracking?"), call("final_answer", answer=CLAIM[0]["content"])), settings={})
    assert [finding.text for finding in report.findings] == ["ZX90817263"]


def test_langchain_calls_are_read_once_and_invalid_ones_too():
    use = {"type": "tool_use", "id": "1", "name": "f", "input": {}}
    message = {"type": "ai", "content": [use], "tool_calls": [{"id": "1", "name": "f", "args": {}}]}
    [read] = read_message(message | {"invalid_tool_calls": [{"id": "2", "name": "g", "args": "{oops"}]})
    assert [(one.name, one.arguments) for one in read.calls] == [("f", {}), ("g", "{oops")]


def test_a_pydantic_ai_retry_of_a_tool_is_its_failure():
    parts = [{"part_kind": "retry-prompt", "tool_name": "f", "tool_call_id": "1", "content": "No such city."}]
    [message] = read_message({"kind": "request", "parts": parts})
    assert (message.role, message.tool, message.is_error) == ("tool", "f", True)


def test_an_adk_session_gives_only_the_state_that_no_event_wrote():
    event = {"author": "a", "actions": {"stateDelta": {"draft": "x"}}, "content": {"parts": [{"text": "Hi"}]}}
    conversation = only({"state": {"plan": "gold", "draft": "x"}, "events": [event]})
    assert outline(conversation) == [("system", '{"plan": "gold"}'), ("assistant", "Hi")]
