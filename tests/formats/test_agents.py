import json

import groundtrace
from groundtrace.formats import read_object
from tests.formats.reading import lines, only, outline, read


def line(id, parent, role, content, **rest):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": id, "parentUuid": parent, "sessionId": "s", "message": message, **rest}


def texts(conversation):
    return [text for _, text in outline(conversation)]


def use(id):
    return [{"type": "tool_use", "id": id, "name": "Read", "input": {}}]


def returned(id, text):
    return [{"type": "tool_result", "tool_use_id": id, "content": text}]


def test_claude_code_sub_agents_and_branches_are_kept_apart():
    log = [
        line("1", None, "user", "Start"),
        line("2", "1", "assistant", "Started"),
        line("a", None, "user", "Side task", isSidechain=True),
        line("b", "a", "assistant", "Side answer", isSidechain=True),
        line("3", "2", "user", "Go left"),
        line("4", "3", "assistant", "Left"),
        line("5", "2", "user", "Typo"),
        line("6", "2", "user", "Go right"),
        line("7", "6", "assistant", "Right"),
    ]
    assert {one.id: texts(one) for one in read_object(log)} == {
        "s": ["Start", "Started", "Go right", "Right"],
        "s/branch": ["Start", "<None>", "Go left", "Left"],
        "s/agent": ["Side task", "Side answer"],
    }


def test_claude_code_parallel_results_are_no_branch():
    log = [
        line("1", None, "user", "Read both"),
        line("2", "1", "assistant", use("x")),
        line("3", "2", "assistant", use("y")),
        line("4", "2", "user", returned("x", "X")),
        line("5", "3", "user", returned("y", "Y")),
        line("6", "5", "assistant", "Done"),
    ]
    assert texts(only(log)) == ["Read both", "Read", "Read", "X", "Y", "Done"]


def test_claude_code_summary_is_no_evidence_and_stands_for_a_gap_only_without_the_history():
    boundary = {
        "type": "system",
        "subtype": "compact_boundary",
        "uuid": "3",
        "sessionId": "s",
        "logicalParentUuid": "2",
    }
    after = [line("4", "3", "user", "Summary", isCompactSummary=True), line("5", "4", "assistant", "On")]
    before = [line("1", None, "user", "Start"), line("2", "1", "assistant", "Started")]
    assert texts(only([*before, boundary, *after])) == ["Start", "Started", "On"]
    assert texts(only([boundary, *after]))[-2:] == ["<earlier turns were compacted away>", "On"]


def test_claude_code_gives_what_the_missing_system_prompt_told():
    first = line("1", None, "user", "Hi", cwd="/srv/app", gitBranch="main", timestamp="2026-05-01T10:00:00Z")
    assert texts(only([first]))[0] == "Working directory: /srv/app\nGit branch: main\nToday's date: 2026-05-01"


def test_claude_code_with_a_broken_line_goes_on_with_a_gap():
    text = (
        lines([line("1", None, "user", "Hi")]) + '{"type": "user", "uu\n' + lines([line("3", "2", "assistant", "Yo")])
    )
    [conversation], [error] = read(text)
    assert texts(conversation) == ["Hi", "<earlier lines are not in this file>", "Yo"]
    assert error.startswith("log:2: not valid JSON")


def test_claude_code_stream_json():
    def event(role, content, parent=None):
        return {
            "type": role,
            "session_id": "s",
            "parent_tool_use_id": parent,
            "message": {"role": role, "content": content},
        }

    log = [
        {"type": "system", "subtype": "init", "session_id": "s"},
        event("assistant", use("x")),
        event("assistant", "Inner", "x"),
        event("user", returned("x", "X")),
        {"type": "result", "subtype": "success", "session_id": "s", "result": "X"},
    ]
    main, inner = read(lines(log))[0]
    assert (texts(main)[-2:], texts(inner)[-1]) == (["Read", "X"], "Inner")


def codex(*payloads):
    return only([{"type": "response_item", "payload": payload} for payload in payloads])


def test_codex_exit_codes():
    outputs = [
        "Chunk ID: 1f\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nv22\n",
        "Exit code: 2\nWall time: 0 seconds\nOutput:\nno such file",
        json.dumps({"output": "", "metadata": {"exit_code": 1}}),
    ]
    conversation = codex(*({"type": "function_call_output", "call_id": "c", "output": text} for text in outputs))
    assert [(message.text, message.is_error) for message in conversation.messages] == [
        ("v22\n", False),
        ("Process exited with code 2\nno such file", True),
        ("Process exited with code 1", True),
    ]


def test_codex_injected_turns_are_not_the_user():
    said = ["<environment_context>x</environment_context>", "<subagent_notification>y</subagent_notification>", "Hi"]
    conversation = codex(*({"type": "message", "role": "user", "content": text} for text in said))
    assert [message.role for message in conversation.messages] == ["system", "context", "user"]


def test_atif_actions_written_as_text_are_not_fabrications():
    steps = [
        {"source": "user", "message": "Make a folder."},
        {"source": "agent", "message": "<run>mkdir out/x1</run>", "observation": {"results": [{"content": "ok"}]}},
    ]
    inner = {"trajectory_id": "helper", "steps": steps[:1]}
    trajectory = {"schema_version": "ATIF-v1.7", "session_id": "s", "steps": steps}
    assert [one.id for one in read_object(trajectory | {"subagent_trajectories": [inner]})] == ["s", "s/helper"]
    assert groundtrace.check(trajectory, settings={}).findings == ()


def test_react_episodes_in_the_papers_style():
    episode = (
        "Question: Who?\nThought 1: Hm.\nAction 1: Search[Ada]\nObservation 1: Born\nin 1815.\nAction 2: Finish[Ada]\n"
    )
    first, second = read(f"{episode}Observation 2: reward = 1\n\n{episode}")[0]
    assert texts(first) == texts(second) == ["Who?", "Search", "Born\nin 1815.", "Ada"]
    assert (second.id, second.messages[2].origin.line) == ("log:9", 12)


def test_a_react_result_may_hold_a_line_that_starts_as_a_question():
    [conversation], _ = read("Action: faq\nObservation: FAQ\nQuestion: Open?\nAt 9.\nFinal\xa0Answer: At 9.")
    assert texts(conversation) == ["faq", "FAQ\nQuestion: Open?\nAt 9.", "At 9."]
