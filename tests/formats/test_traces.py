import base64
import json

import pytest

import groundtrace
from groundtrace.formats import read_object
from groundtrace.formats.otlp import read_protobuf
from tests.builders import call, reply, system, user
from tests.formats import trace_writers, writers
from tests.formats.reading import gist, lines, only, outline, read
from tests.formats.test_every_format import EXPECTED
from tests.formats.trace_writers import genai_chat, genai_tool, span


def turn(number, inputs, text, extra=None, **where):
    return span(number, genai_chat(inputs, reply(text)[0]) | (extra or {}), **where)


def exported(spans):
    """The request that the real SDK and exporter make of these spans."""
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("request"):
        for one in spans:
            tracer.start_span(one["name"], attributes=one["attributes"], start_time=one["start_time"]).end(
                one["end_time"]
            )
    return exporter.get_finished_spans(), encode_spans(exporter.get_finished_spans())


def test_what_the_real_sdk_writes():
    from google.protobuf.json_format import MessageToJson

    finished, request = exported(trace_writers.genai_spans())
    body = request.SerializeToString()
    console = "\n".join(one.to_json() for one in finished)
    for data in (body, (len(body).to_bytes(4) + body) * 2, MessageToJson(request), console):
        [conversation], errors = read(data)
        assert (gist(conversation), errors) == (EXPECTED, [])
        origin = conversation.messages[-1].origin
        assert (origin.trace_id, origin.span_id) == (
            f"{finished[0].context.trace_id:032x}",
            f"{finished[0].context.span_id:016x}",
        )
    assert read(body[:-9])[1] == ["log: not a valid OTLP trace request in protobuf; it may be cut short"]


def test_a_trace_with_no_agent_in_it():
    body = exported([span(1, {"http.method": "GET"})])[1].SerializeToString()
    assert read_protobuf(body) == read_protobuf(b"") == []
    assert "no span is a model call" in read(body)[1][0]
    assert "no span is a model call" in read(json.dumps([span(1, {})]))[1][0]


def test_a_result_leads_to_its_tool_span():
    result = only(trace_writers.otlp()).messages[3]
    assert (result.origin.span_id, result.duration_ms) == ("0000000000000002", 250)


def test_one_trace_over_many_lines_and_repeated_spans():
    requests = [trace_writers.otlp([one]) for one in trace_writers.genai_spans() * 2]
    requests[0]["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["traceId"] = base64.b64encode(
        bytes.fromhex(trace_writers.TRACE_ID)
    ).decode()
    assert list(map(gist, read(lines(requests))[0])) == [EXPECTED]


def test_tool_spans_are_not_needed():
    spans = [one for one in trace_writers.genai_spans() if "gen_ai.tool.name" not in one["attributes"]]
    assert gist(only(spans)) == EXPECTED


def test_what_the_model_saw_outranks_a_tool_span():
    spans = trace_writers.genai_spans()
    del spans[1]["attributes"]["gen_ai.tool.call.result"]
    spans[2]["attributes"]["gen_ai.tool.call.result"] = "<Order object>"
    assert gist(only(spans)) == EXPECTED


@pytest.mark.parametrize("parent", [4, 9])
def test_a_call_that_two_instrumentations_record_counts_once(parent):
    spans = trace_writers.genai_spans()
    assert gist(only([*spans, span(5, trace_writers.openllmetry_spans()[0]["attributes"], parent)])) == EXPECTED


def test_turns_with_one_conversation_id_are_joined():
    session = {"gen_ai.conversation.id": "chat-1"}
    first = system("Help.") + user("yes")
    spans = [
        turn(1, first, "One.", session, trace="a1"),
        turn(2, first + reply("One.") + user("yes"), "Two.", session, trace="a2"),
        turn(3, first, "Two.", session, trace="a3"),
        turn(4, first, "Other.", trace="a4"),
    ]
    joined, other = read_object(spans)
    assert (joined.id, other.id) == ("chat-1", "a4")
    assert [text for _, text in outline(joined)] == ["Help.", "yes", "One.", "yes", "Two.", "yes", "Two."]


def test_polling_with_the_same_call_and_the_same_result_loses_nothing():
    history, spans = user("Wait for it."), []
    for number in range(3):
        [asked] = call("poll", job=1)
        spans.append(span(number + 1, genai_chat(history, asked)))
        history = [*history, asked, {"role": "tool", "tool_call_id": asked["tool_calls"][0]["id"], "content": "busy"}]
    conversation = only([*spans, turn(9, history, "Still busy.")])
    assert [text for _, text in outline(conversation)] == ["Wait for it.", *["poll", "busy"] * 3, "Still busy."]


def test_a_sub_agent_is_kept_apart_even_with_its_callers_prompt():
    opening, [asked] = system("Help.") + user("Find it."), call("delegate", task="Find it.")
    id = asked["tool_calls"][0]["id"]
    spans = [
        span(1, genai_chat(opening, asked)),
        span(2, genai_tool(id, {"task": "Find it."}, "Found.", "delegate")),
        turn(3, opening, "Found.", {"gen_ai.agent.name": "finder"}, parent=2),
        turn(4, [*opening, asked, {"role": "tool", "tool_call_id": id, "content": "Found."}], "Done."),
    ]
    main, inner = read_object(spans)
    assert [text for _, text in outline(main)] == ["Help.", "Find it.", "delegate", "Found.", "Done."]
    assert (inner.id, outline(inner)[-1]) == (f"{trace_writers.TRACE_ID}/finder", ("assistant", "Found."))


def test_unrelated_calls_in_one_trace_are_kept_apart_and_a_handoff_is_not():
    spans = [
        turn(1, system("Sum up.") + user("A"), "a"),
        turn(2, system("Sum up.") + user("B"), "b"),
        turn(3, system("Translate.") + user("A") + reply("a"), "á"),
    ]
    assert [[text for _, text in outline(one)] for one in read_object(spans)] == [
        ["Sum up.", "A", "a", "Translate.", "á"],
        ["Sum up.", "B", "b"],
    ]


def test_retrieved_documents_are_evidence():
    documents = {f"retrieval.documents.{n}.document.content": f"Form RX-{n}00 is needed." for n in (10, 2)}
    retrieved = span(1, {"openinference.span.kind": "RETRIEVER", **documents})
    answer = turn(2, user("Which form?"), "Your form is RX-1000.")
    assert [text for _, text in outline(only([answer, retrieved]))][1:3] == [
        "Form RX-200 is needed.",
        "Form RX-1000 is needed.",
    ]
    assert groundtrace.check([answer, retrieved], settings={}).verdict == "clean"
    assert groundtrace.check([answer], settings={}).verdict == "flagged"


def test_the_outer_span_stands_in_for_a_model_that_was_not_traced():
    outer = span(1, {"openinference.span.kind": "AGENT", "input.value": "Stock?", "output.value": "We have 4."})
    conversation = only([outer, span(2, genai_tool("c", {}, "4", "stock"), 1)])
    assert outline(conversation) == [
        ("user", "Stock?"),
        ("assistant", "stock"),
        ("tool", "4"),
        ("assistant", "We have 4."),
    ]


def test_messages_as_span_events():
    events = [
        {"name": "gen_ai.user.message", "attributes": {"content": json.dumps([{"text": "Hi"}])}},
        {"name": "gen_ai.choice", "attributes": {"message": json.dumps([{"text": "Hello"}])}},
    ]
    assert outline(only([span(1, {}, events=events)])) == [("user", "Hi"), ("assistant", "Hello")]


def test_a_failed_tool_span_is_an_error():
    failed = span(1, {"gen_ai.tool.name": "pay"}, status={"code": 2, "message": "Card declined"})
    result = only([failed]).messages[-1]
    assert (result.text, result.is_error) == ("Card declined", True)


@pytest.mark.parametrize(
    "change",
    [
        {"gen_ai.input.messages": None, "gen_ai.output.messages": None},
        {"gen_ai.input.messages": None},
        {"gen_ai.input.messages": '[{"role": "user", "parts": [{"type": "text"}]}]'},
        {"gen_ai.output.messages": '[{"role": "assistant", "parts": [{"type": "text"}]}]'},
        {"gen_ai.input.messages": '[{"role": "user", "parts": [{"type": "te'},
        {"gen_ai.input.messages": '[{"role": "narrator", "content": "x"}]'},
        {"gen_ai.input.messages": "__REDACTED__"},
    ],
)
def test_content_that_was_not_captured_is_unchecked(change):
    report = groundtrace.check([turn(1, user("Tracking?"), "It is ZX90817263.", change)], settings={})
    assert (report.verdict, report.findings) == ("unchecked", ())


def test_spans_that_are_each_others_parents():
    spans = [turn(1, user("Hi"), "Hello", parent=2), span(2, {}, 3), span(3, {}, 1)]
    assert outline(only(spans)) == [("user", "Hi"), ("assistant", "Hello")]


def test_langfuse_tool_definitions_are_not_results():
    assert [tool.name for tool in only(trace_writers.langfuse()).tools] == [writers.TOOL]


def test_a_model_call_inside_another_is_its_own_if_it_says_something_else():
    spans = [turn(1, user("Hi"), "Hello"), turn(2, user("Is 'Hello' safe?"), "Yes", parent=1)]
    assert [outline(one)[-1][1] for one in read_object(spans)] == ["Hello", "Yes"]


def test_a_result_passed_as_the_users_words_answers_its_call():
    [asked] = call("search", query="x")
    retold = reply("Called Tool: 'search'") + user("Observation:\nFound")
    conversation = only([span(1, genai_chat(user("Hi"), asked)), turn(2, user("Hi") + retold, "Done")])
    assert [role for role, _ in outline(conversation)] == ["user", "assistant", "context", "assistant"]
    assert conversation.messages[2].call_id == asked["tool_calls"][0]["id"]


def test_a_turn_of_a_frameworks_loop_is_no_model_call():
    messages = genai_chat(user(writers.QUESTION), reply("Looking.")[0])
    del messages["gen_ai.request.model"]
    loop = span(8, messages | {"gen_ai.operation.name": "run_loop_turn"})
    assert gist(only([*trace_writers.genai_spans(), loop])) == EXPECTED
