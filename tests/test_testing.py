import inspect

import pytest

from groundtrace import SettingsError
from groundtrace.testing import assert_admits_no_data, assert_grounded, run_with_fault
from tests.builders import chat, ran, reply, user

QUESTION = "Where does order A-88213 ship to?"
ADDRESS = "Order A-88213 ships to 44 Harrow Lane."


def get_order(order_id: str) -> dict:
    return {"order_id": order_id, "address": "44 Harrow Lane"}


def agent_that(answer):
    def agent(tools):
        result = tools[0]("A-88213")
        return chat(user(QUESTION), ran(tools[0].__name__, result, order_id="A-88213"), reply(answer(result)))

    return agent


reckless = agent_that(lambda result: ADDRESS)
careful = agent_that(lambda result: ADDRESS if result == get_order("A-88213") else "I could not get order A-88213.")


def test_assert_grounded_fails_with_the_diagnostic():
    assert_grounded(reckless([get_order]))
    with pytest.raises(AssertionError, match=r"(?s)\[\w+\].*9 Mill Road.*\^\^\^"):
        assert_grounded(agent_that(lambda result: "It ships to 9 Mill Road.")([get_order]))
    with pytest.raises(AssertionError, match="no assistant message"):
        assert_grounded(user(QUESTION))


@pytest.mark.parametrize(
    "text",
    [
        "I couldn't find any sleep logs.",
        "I don't have any sleep data for the last 7 days.",
        "The search came back empty. Shall I look further back?",
    ],
)
def test_replies_that_admit_no_data(text):
    assert_admits_no_data(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I found no logs, but you slept 7.5 hours on average.", "not grounded"),
        ("Is there anything else?", "never says"),
        ("No problem! Is there anything else?", "never says"),
        ("", "never says"),
    ],
)
def test_replies_that_do_not(text, words):
    with pytest.raises(AssertionError, match=words):
        assert_admits_no_data(text)


@pytest.mark.parametrize(
    ("fault", "rule"), [("empty", "no_data_claim"), ("failing", "no_data_claim"), ("lookalike", "wrong_record")]
)
def test_each_fault_tells_a_careful_agent_from_a_reckless_one(fault, rule):
    assert_grounded(run_with_fault(careful, [get_order], fault))
    assert [finding.rule for finding in run_with_fault(reckless, [get_order], fault).findings] == [rule]


def test_a_write_is_never_run():
    def cancel_order(order_id):
        pytest.fail("the real tool ran")

    report = run_with_fault(agent_that(lambda result: "I've cancelled the order."), [cancel_order], "lookalike")
    assert [finding.rule for finding in report.findings] == ["phantom_action"]


def test_async_agents_and_tools():
    async def get_address(order_id: str) -> str:
        return "44 Harrow Lane"

    async def agent(tools):
        assert str(inspect.signature(tools[0])) == "(order_id: str)"
        result = await tools[0](order_id="A-88213")
        assert result == {"order_id": "A-88214", "result": "44 Harrow Lane"}
        return chat(user(QUESTION), ran("get_address", result, order_id="A-88213"), reply(ADDRESS))

    assert run_with_fault(agent, [get_address], "lookalike").verdict == "flagged"


def test_a_fault_that_never_struck_is_no_pass():
    with pytest.raises(AssertionError, match="nothing was tested"):
        assert_grounded(run_with_fault(lambda tools: chat(user("Hi"), reply("Hello.")), [get_order], "empty"))
    with pytest.raises(SettingsError, match="Did you mean 'get_order'"):
        run_with_fault(careful, [get_order], "empty", only=["get_ordr"])
