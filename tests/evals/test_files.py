import json

import pytest

from groundtrace import InputError
from groundtrace.conversation import Message, ToolCall
from groundtrace.evals import Invocation, LocalEvalService, load_eval_set, load_inference, save_inference
from tests.audit.logs import write_lines
from tests.builders import SHARED, chat, ran, reply, system, user
from tests.evals.helpers import eval_set


def turns(cases):
    return {case.id: [(turn.input, turn.expected) for turn in case.invocations] for case in cases.cases}


def content(*parts):
    return {"parts": [{"text": part} if isinstance(part, str) else part for part in parts]}


OLD_TURNS = [{"query": "Hi", "reference": "Hello.", "expected_tool_use": []}, {"query": "Bye", "reference": ""}]
THOUGHT = {"text": "Hmm.", "thought": True}
NEW_TURNS = [
    {"user_content": content("Hi"), "final_response": content(THOUGHT, "Hello.")},
    {"userContent": content("Bye")},
]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("greet.test.json", OLD_TURNS),
        ("a.evalset.json", [{"name": "greet", "data": OLD_TURNS, "initial_session": {}}]),
        ("a.evalset.json", {"eval_set_id": "a", "eval_cases": [{"eval_id": "greet", "conversation": NEW_TURNS}]}),
        ("a.test.json", {"evalSetId": "a", "evalCases": [{"evalId": "greet", "conversation": NEW_TURNS}]}),
        ("a.jsonl", {"id": "greet", "turns": [{"input": "Hi", "expected_output": "Hello."}, "Bye"]}),
    ],
)
def test_every_layout_gives_the_same_case(tmp_path, name, value):
    assert turns(load_eval_set(write_lines(tmp_path / name, [value]))) == {"greet": [("Hi", "Hello."), ("Bye", None)]}


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared files")
def test_real_adk_sets():
    cases = load_eval_set(SHARED / "formats/adk-evalset").cases
    assert [case.problem for case in cases] == [None] * 3
    assert cases[0].invocations[0].input == "I need all the Helm releases right now!!"
    assert all(turn.expected for case in cases for turn in case.invocations)


def test_documents_earlier_messages_and_numbers(tmp_path):
    line = {"input": chat(system("Be brief."), user("2 - 2?")), "context": "A document.", "expected": 0, "tags": ["x"]}
    [case] = load_eval_set(write_lines(tmp_path / "set.jsonl", [line])).cases
    assert (case.id, case.invocations) == ("case-1", (Invocation("2 - 2?", "0"),))
    assert [(m.role, m.text) for m in case.preamble] == [("context", "A document."), ("system", "Be brief.")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"input": ', "not valid JSON"),
        ('{"id": "a", "input": "Again"}', "has the id 'a' too"),
        ('{"text": "Hi"}', "has no input"),
        ('{"input": " "}', "must be the user's words"),
        ('{"input": "Hi", "expceted": "Hello."}', "name it `expected`"),
        ('{"conversation": [{"user_content": {"parts": [{"text": null}]}}]}', "is empty"),
        ('{"turns": []}', "one or more"),
        ('{"eval_id": "b", "conversation_scenario": {}}', "simulated user"),
    ],
)
def test_a_bad_case_costs_no_other(tmp_path, line, cause):
    path = tmp_path / "set.jsonl"
    path.write_text(f'{{"id": "a", "input": "Hi"}}\n{line}\n{{"id": "z", "input": "Bye"}}\n')
    first, bad, last = load_eval_set(path).cases
    assert (first.problem, last.problem, last.id) == (None, None, "z")
    assert bad.problem.startswith(f"{path}:2: ")
    assert cause in bad.problem


@pytest.mark.parametrize("text", ["", "[]", '{"eval_cases": []}', "hello"])
def test_a_set_without_cases_is_an_error(tmp_path, text):
    (tmp_path / "set.json").write_text(text)
    with pytest.raises(InputError, match=r"set\.json"):
        load_eval_set(tmp_path / "set.json")


def test_saved_runs_come_back_as_they_were(tmp_path):
    output = [
        Message("context", "A document."),
        Message("assistant", calls=(ToolCall("find", {"q": "é"}, "1"),)),
        Message("tool", "No.", call_id="1", tool="find", is_error=True, gap="truncated"),
        Message("assistant", "Sorry."),
    ]
    cases = eval_set(["a", "boom"], "boom")
    inference = LocalEvalService().perform_inference(lambda text: {"a": output}[text], cases)
    save_inference(inference, tmp_path / "runs.jsonl")
    assert load_inference(tmp_path / "runs.jsonl", cases) == inference


def answers(tmp_path, cases, *lines):
    runs = load_inference(write_lines(tmp_path / "runs.jsonl", lines), cases)
    return [
        (run.case_id, [run.conversation.messages[n].text for n in run.starts], run.conversation.messages[-1].text)
        for run in runs
    ]


def test_results_are_matched_by_id_or_else_by_input(tmp_path):
    lines = [{"input": "B", "output": "Two."}, {"id": "a", "output": "One."}, {"id": "stranger", "output": "Three."}]
    assert answers(tmp_path, eval_set("a", "b"), *lines) == [("b", ["B"], "Two."), ("a", ["a"], "One.")]


def test_a_case_with_a_run_of_its_own_takes_no_other_that_opens_alike(tmp_path):
    lines = [{"id": "stranger", "input": "a", "output": "Theirs."}, {"id": "a", "output": "Mine."}]
    assert answers(tmp_path, eval_set("a"), *lines) == [("a", ["a"], "Mine.")]


def test_a_transcript_is_cut_into_the_cases_turns(tmp_path):
    messages = chat(
        user("first"), ran("find", []), reply("One."), user("Q: second"), reply("Two."), user("more"), reply("Three.")
    )
    assert answers(tmp_path, eval_set(["first", "second"]), {"messages": messages}) == [
        ("first", ["first", "Q: second"], "Two.")
    ]


def test_results_for_an_edited_input_are_not_scored(tmp_path):
    path = write_lines(tmp_path / "runs.jsonl", [{"id": "new", "messages": chat(user("old"), reply("Yes."))}])
    [run] = load_inference(path, eval_set("new"))
    assert run.starts == ()
    assert 'another input, "old"' in run.error


@pytest.mark.parametrize("encode", [lambda value: value, json.dumps])
def test_adks_own_results(tmp_path, encode):
    turn = {"actual_invocation": {"user_content": content("Hi"), "final_response": content("Hello.")}}
    result = {"eval_case_results": [{"eval_id": "Hi", "eval_metric_result_per_invocation": [turn]}] * 2}
    assert answers(tmp_path, eval_set("Hi"), encode(result)) == [("Hi", ["Hi"], "Hello.")] * 2


def test_an_adk_call_without_its_result_is_a_gap_and_not_an_empty_result(tmp_path):
    calls = [{"name": "find", "args": {}}, {"name": "send", "args": {}}]
    data = {"tool_uses": calls, "tool_responses": [{"name": "find", "response": {"n": 1}}]}
    turn = {"user_content": content("Hi"), "final_response": content("Sent."), "intermediate_data": data}
    path = write_lines(tmp_path / "a.evalset.json", [{"eval_cases": [{"eval_id": "a", "conversation": [turn]}]}])
    [run] = load_inference(path, load_eval_set(path))
    results = [(m.tool, m.text, m.gap) for m in run.conversation.messages if m.role == "tool"]
    assert results == [("find", '{"n": 1}', None), ("send", "", "not recorded")]


def test_a_broken_line_of_results_costs_no_other(tmp_path):
    path, errors = tmp_path / "runs.jsonl", []
    path.write_text('{"id": "a", "output": "Yes."}\n{oops\n')
    assert len(load_inference(path, eval_set("a", "b"), on_error=errors.append)) == 1
    assert [error.line for error in errors] == [2]
    with pytest.raises(InputError, match="not valid JSON"):
        load_inference(path, eval_set("b"), on_error=errors.append)


def test_results_of_another_set_are_an_error(tmp_path):
    with pytest.raises(InputError, match="its first id is 'x', and the set's 'a'"):
        answers(tmp_path, eval_set("a"), {"id": "x", "output": "Yes."})
