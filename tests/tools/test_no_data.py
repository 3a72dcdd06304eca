import asyncio
import inspect

import pytest

from groundtrace import (
    ANTI_HALLUCINATION_PROMPT,
    SettingsError,
    check_for_hallucination,
    data_response,
    no_data_response,
    reports_no_data,
)
from tests.builders import flags, ran, reply, system, user


@reports_no_data("sleep")
def sleep_logs(found, days: int = 7) -> list:
    return found


def test_the_two_replies():
    nothing = no_data_response("sleep", days=7)
    assert list(nothing) == ["status", "has_data", "message", "instruction", "suggestion"]
    assert (nothing["status"], nothing["has_data"]) == ("no_data", False)
    assert nothing["message"] == "No sleep data exists in the last 7 days."
    assert data_response(iter([0, 1])) == {"status": "success", "has_data": True, "entries": [0, 1], "count": 2}
    assert data_response([])["has_data"] is False


@pytest.mark.parametrize("empty", [[], (), None, {}, "", iter(())])
def test_nothing_becomes_no_data(empty):
    assert sleep_logs(empty, days=30) == no_data_response("sleep", 30)


@pytest.mark.parametrize("said", [{"results": [], "count": 0}, "No entries for that week."])
def test_the_tools_own_words_are_kept(said):
    assert sleep_logs(said) == no_data_response("sleep", 7) | {"detail": said}


@pytest.mark.parametrize("value", [0, False, {"hours": 0}, "7 hours"])
def test_zero_and_false_are_data(value):
    assert sleep_logs(value)["entries"] == [value]


@pytest.mark.parametrize("failure", [{"error": "timeout"}, {"success": False, "rows": []}, "Error: no such table"])
def test_a_failed_query_is_neither(failure):
    assert "has_data" not in sleep_logs(failure)


def test_async_tools_and_their_exceptions():
    @reports_no_data("orders")
    async def orders(fail):
        if fail:
            raise TimeoutError
        return []

    assert inspect.iscoroutinefunction(orders)
    assert asyncio.run(orders(False)) == no_data_response("orders")
    with pytest.raises(TimeoutError):
        asyncio.run(orders(True))


def test_forgetting_the_data_type_is_explained():
    with pytest.raises(SettingsError, match="what the tool looks up"):
        reports_no_data(len)


def test_the_prompts_examples_are_not_evidence():
    turn = user("How did I sleep?"), ran("get_sleep", no_data_response("sleep"))
    assert flags(system(ANTI_HALLUCINATION_PROMPT), *turn, reply("I found no sleep data.")) == []
    assert flags(system(ANTI_HALLUCINATION_PROMPT), *turn, reply("You slept 7.5 hours on average."))


@pytest.mark.parametrize(
    ("response", "results", "flagged"),
    [
        ("You slept 7.5 hours last night.", [no_data_response("sleep", 7)], True),
        ("You slept 7.5 hours last night.", no_data_response("sleep"), True),
        ("You slept 7.5 hours last night.", [], True),
        ("I have no sleep data for the last 7 days.", [no_data_response("sleep", 7)], False),
        ("You slept 7.5 hours.", [data_response([{"hours": 7.5}])], False),
        ("You slept 8.25 hours.", [data_response([{"hours": 7.5}])], True),
        ("You slept 7.5 hours.", [no_data_response("meals"), data_response([{"hours": 7.5}])], False),
        ("I've cancelled your order.", [{"tool": "cancel_order", "result": {"success": True}}], False),
        ("I've cancelled your order.", [{"tool": "cancel_order", "result": {"error": "too late"}}], True),
    ],
)
def test_check_for_hallucination(response, results, flagged):
    assert check_for_hallucination(response, results) is flagged
