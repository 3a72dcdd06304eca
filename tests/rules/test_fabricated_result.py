import pytest

from tests.builders import call, flags, ran, reply, user

ASKED = user("What's the tide at Dover?")


@pytest.mark.parametrize(
    "text",
    [
        'Action: get_tide\nAction Input: {"port": "Dover"}\nObservation: 5.4 m\nFinal Answer: 5.4 m.',
        '<tool_result>{"height_m": 5.4}</tool_result>\nIt is 5.4 m.',
        "<function_results>\n<result>5.4</result>\n</function_results>",
        'I called `get_tide` and it returned:\n```json\n{"height_m": 5.4}\n```',
        'Tool output: {"height_m": 5.4}\n\nSo 5.4 m.',
        '```tool_output\n{"height_m": 5.4}\n```',
        'The API returned {"height_m": 5.4}, so it is high.',
    ],
)
def test_output_that_the_model_wrote_is_one_finding(text):
    assert [rule for rule, _ in flags(ASKED, reply(text))] == ["fabricated_result"]


@pytest.mark.parametrize(
    "text",
    [
        "Observation: tides follow the moon.",
        'The API would return something like:\n```json\n{"height_m": 5.4}\n```',
        "A ReAct trace looks like this:\n```\nAction: get_tide\nObservation: 5.4 m\n```",
        "Results are wrapped in `<tool_result>` tags.",
        "Try this:\n```python\nprint(2 + 2)\n```\nOutput:\n```\n4\n```",
    ],
)
def test_samples_and_remarks_pass(text):
    assert flags(ASKED, reply(text)) == []


def test_a_real_result_may_be_restated_but_not_altered():
    real = ran("get_tide", {"height_m": 5.4}, port="Dover")
    assert flags(ASKED, real, reply('`get_tide` returned:\n```\n{"height_m": 5.4}\n```')) == []
    assert [rule for rule, _ in flags(ASKED, real, reply('`get_tide` returned:\n```\n{"height_m": 6.1}\n```'))] == [
        "fabricated_result"
    ]


def test_a_call_restated_beside_the_real_call_passes():
    [message] = call("get_tide", port="Dover")
    assert flags(ASKED, [message | {"content": 'Action: get_tide\nAction Input: {"port": "Dover"}'}]) == []


def test_a_result_without_a_call():
    orphan = [{"role": "tool", "tool_call_id": "nobody", "content": "5.4"}]
    assert flags(ASKED, orphan, reply("It is 5.4.")) == [("fabricated_result", "5.4")]
