"""Traces that lose, cut, double or reshape what the model saw and said."""

import json

import pytest

from groundtrace.formats import read_object
from tests.builders import call, reply, system, user
from tests.formats import trace_writers
from tests.formats.reading import only, outline
from tests.formats.test_traces import turn
from tests.formats.trace_writers import genai_chat, genai_tool, span

ASKED = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"order": 7}'}}
RAN = [("user", "Hi"), ("assistant", "track"), ("tool", "ZX1"), ("assistant", "Done")]


def llm(number, inputs=(), outputs=(), start=0, extra=None, **where):
    attributes = {"openinference.span.kind": "LLM", **(extra or {})}
    for side, messages, first in (("input", inputs, 0), ("output", outputs, start)):
        for index, message in enumerate(messages, first):
            attributes |= {f"llm.{side}_messages.{index}.message.{key}": value for key, value in message.items()}
    return span(number, attributes, **where)


def tool(text):
    return [{"role": "tool", "content": text}]


@pytest.mark.parametrize(
    "written", [[ASKED], ASKED, [{"toolCallId": "c1", "toolName": "track", "input": '{"order": 7}'}]]
)
@pytest.mark.parametrize("role", ["assistant", "tool"])
def test_a_call_written_as_json_is_a_call(written, role):
    text = json.dumps(written)
    spans = [
        llm(1, user("Hi"), reply(text)),
        span(2, genai_tool("c1", {"order": 7}, "ZX1", "track")),
        llm(3, [*user("Hi"), {"role": role, "content": text}, *tool("ZX1")], reply("Done")),
    ]
    assert outline(only(spans)) == RAN


def test_an_answer_in_json_stays_an_answer():
    answer = json.dumps({"name": "Ana", "arguments": ["cost", "time"]})
    assert outline(only([llm(1, user("Hi"), reply(answer))]))[-1] == ("assistant", answer)


def test_parallel_calls_that_the_prompt_retells_one_by_one():
    other = {"id": "c2", "function": {"name": "weigh", "arguments": "{}"}}
    first, second = reply(json.dumps([ASKED])), reply(json.dumps([other]))
    spans = [
        llm(1, user("Hi"), first + second),
        span(2, genai_tool("c2", {}, "3 kg", "weigh")),
        span(3, genai_tool("c1", {"order": 7}, "ZX1", "track")),
        llm(4, user("Hi") + first + tool("ZX1") + second + tool("3 kg"), reply("Done")),
    ]
    assert [text for _, text in outline(only(spans))] == ["Hi", "track", "weigh", "3 kg", "ZX1", "Done"]


@pytest.mark.parametrize(
    "executions",
    [[("other-id", "track")], [(None, "tools.track.run")], [("c1", "track"), ("c1", "track")]],
    ids=["another id", "a longer name", "two instrumentations"],
)
def test_a_tool_span_does_not_double_its_call(executions):
    asked = {"role": "assistant", "content": None, "tool_calls": [ASKED]}
    ran = [span(2 + number, genai_tool(id, {"order": 7}, "ZX1", name)) for number, (id, name) in enumerate(executions)]
    history = [*user("Hi"), asked, {"role": "tool", "tool_call_id": "c1", "content": "ZX1"}]
    assert outline(only([span(1, genai_chat(user("Hi"), asked)), *ran, turn(9, history, "Done")])) == RAN


def test_a_prompt_that_changes_with_each_call_is_one_conversation():
    spans = [
        turn(1, system("It is 9:00.") + user("Hi"), "Let me see."),
        turn(2, system("It is 9:01.") + user("Hi") + reply("Earlier: let me see") + user("Go on"), "Done"),
    ]
    assert len(read_object(spans)) == 1


def test_a_wrapper_that_prints_the_reply_with_its_role_is_the_same_call():
    spans = [turn(1, user("Hi"), "assistant: Hello"), turn(2, system("Help.") + user("Hi"), "Hello", parent=1)]
    assert outline(only(spans)) == [("system", "Help."), ("user", "Hi"), ("assistant", "Hello")]


TOKENS = [message for token in ("It", " is", " ZX", "1", ".") for message in reply(token)]


@pytest.mark.parametrize(("start", "gap"), [(0, None), (200, "truncated")])
def test_streamed_tokens_are_one_reply(start, gap):
    [_, said] = only([llm(1, user("Hi"), TOKENS, start)]).messages
    assert (said.text, said.gap) == ("It is ZX1.", gap)


@pytest.mark.parametrize("outputs", [[], TOKENS])
def test_the_run_s_answer_stands_in_for_a_lost_reply(outputs):
    run = span(1, {"openinference.span.kind": "AGENT", "input.value": "Hi", "output.value": "Yes. It is ZX1."})
    assert outline(only([run, llm(2, user("Hi"), outputs, 200, parent=1)]))[-1] == ("assistant", "Yes. It is ZX1.")


def test_a_reply_that_its_span_lacks_is_a_gap_unless_the_next_prompt_holds_it():
    lost = llm(1, user("Hi"))
    assert outline(only([lost])) == [("user", "Hi"), ("assistant", "<not recorded>")]
    told = llm(2, user("Hi") + reply("Hello") + user("Bye"), reply("Bye now"))
    assert [text for _, text in outline(only([lost, told]))] == ["Hi", "Hello", "Bye", "Bye now"]
    untold = llm(2, user("Hi") + user("Bye"), reply("Bye now"))
    assert [text for _, text in outline(only([lost, untold]))] == ["Hi", "<not recorded>", "Bye", "Bye now"]
    assert outline(only([llm(1, user("Hi"), status={"code": 2})])) == [("user", "Hi")]


STEP = 'Thought: Look.\nAction: track\nAction Input: {"order": 7}'


def test_results_that_the_framework_wrote_into_a_reply_are_evidence():
    retold = user("Hi") + reply(f"{STEP}\nObservation: ZX1")
    events = [
        span(2, {"openinference.span.kind": "TOOL"}, name="start"),
        span(3, genai_tool(None, {}, "ZX1", "success")),
    ]
    conversation = only([llm(1, user("Hi")), *events, llm(4, retold, reply("Done"))])
    assert outline(conversation) == [("user", "Hi"), ("assistant", "Thought: Look."), *RAN[2:]]
    assert conversation.messages[1].calls[0].arguments == {"order": 7}


@pytest.mark.parametrize("ending", ["", "\nThought: So."])
def test_a_result_that_the_model_wrote_itself_is_no_evidence(ending):
    invented = f"{STEP}\nObservation: ZX1"
    spans = [llm(1, user("Hi"), reply(invented + ending)), llm(2, user("Hi") + reply(invented), reply("Done"))]
    assert not any("ZX1" in one.text for one in only(spans).messages if one.role != "assistant")


@pytest.mark.parametrize(
    ("result", "gap"),
    [
        (json.dumps({"notes": "word " * 99})[:300], "truncated"),
        (("word " * 300)[:1024], "truncated"),
        (json.dumps({"notes": "w" * 1011}), None),
        ("word " * 70 + "end", None),
    ],
)
def test_a_length_limit_leaves_no_mark(result, gap):
    asked = reply(json.dumps(ASKED))
    assert only([llm(1, user("Hi") + asked + tool(result), reply("Done"))]).messages[2].gap == gap
    [asked] = call("track")
    ran = span(2, genai_tool(asked["tool_calls"][0]["id"], {}, "", "track") | {"gen_ai.tool.call.result": result})
    assert only([span(1, genai_chat(user("Hi"), asked)), ran]).messages[2].gap == gap


def test_history_on_the_server_is_named_only_among_the_parameters():
    parameters = {"llm.invocation_parameters": '{"previous_response_id": "r1"}'}
    assert (
        "held on the provider's server" in only([llm(1, user("Hi"), reply("Hello"), extra=parameters)]).messages[0].gap
    )


def test_a_model_call_of_a_new_kind_keeps_its_reply():
    export = trace_writers.langfuse()
    assert outline(only(json.dumps(export).replace("GENERATION", "INFERENCE"))) == outline(only(export))
    new_kind = {"openinference.span.kind": "INFERENCE", "llm.model_name": "m"}
    assert outline(only([llm(1, user("Hi"), reply("Hello"), extra=new_kind)]))[-1] == ("assistant", "Hello")
