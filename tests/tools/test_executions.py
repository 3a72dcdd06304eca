import asyncio
import datetime
import decimal
import json
import threading

import pytest

from groundtrace import check, guard, record_executions
from groundtrace.conversation import Conversation, Message, ToolCall
from tests.builders import chat, ran, user

ORDER = {
    "id": "A-1",
    "city": "Zürich",
    "total": decimal.Decimal("12.50"),
    "placed": datetime.datetime(2026, 3, 1, 9, 30),
    "gift": None,
}
WRITTEN = {"id": "A-1", "city": "Zürich", "total": 12.5, "placed": "2026-03-01T09:30:00"}
recorded = guard(detect_hallucination=False)


@recorded
def get_order(order_id):
    return dict(ORDER) if order_id == "A-1" else {}[order_id]


@recorded
def send_note(to):
    return "sent"


def faults(executions, *parts, **settings):
    report = check(chat(user("Order A-1, B-2, ann, bob"), *parts), executions=executions, settings=settings)
    found = [finding.summary for finding in report.findings if finding.rule == "fabricated_result"]
    return found + [f"unchecked: {item.reason}" for item in report.unchecked]


@pytest.fixture
def one_lookup():
    with record_executions() as executions:
        get_order("A-1")["total"] = 99
    return executions


@pytest.mark.parametrize(
    "shown", [WRITTEN, str(ORDER), json.dumps(ORDER, default=str, indent=2, sort_keys=True), {"result": WRITTEN}]
)
def test_a_real_result_passes_however_it_is_written(one_lookup, shown):
    assert faults(one_lookup, ran("get_order", shown, order_id="A-1")) == []


def test_an_altered_result_names_the_field(one_lookup):
    assert faults(one_lookup, ran("get_order", WRITTEN | {"total": 99}, order_id="A-1")) == [
        "This result was altered: at total, get_order returned 12.5, and the transcript has 99."
    ]
    assert "at refunded" in faults(one_lookup, ran("get_order", WRITTEN | {"refunded": True}, order_id="A-1"))[0]


def test_a_call_that_never_ran(one_lookup):
    never = ["No execution produced this result: get_order never ran for this call."]
    assert faults(one_lookup, ran("get_order", WRITTEN, order_id="B-2")) == never
    assert faults(record_executions(), ran("get_order", WRITTEN, order_id="A-1")) == never


@pytest.mark.parametrize("shown", ["Error: order_id is required", "Tool execution was not approved."])
def test_a_refusal_needs_no_execution(shown):
    assert faults(record_executions(), ran("get_order", shown)) == []


def test_data_in_place_of_an_exception():
    with record_executions() as executions, pytest.raises(KeyError):
        get_order("B-2")
    assert faults(executions, ran("get_order", "KeyError: 'B-2'", order_id="B-2")) == []
    for shown in (WRITTEN, {"id": "B-2", "total": 4}, "{'id': 'B-2', 'total': 4}"):
        assert "raised KeyError" in faults(executions, ran("get_order", shown, order_id="B-2"))[0]


def test_one_write_cannot_stand_for_two_but_a_lookup_can(one_lookup):
    with one_lookup:
        send_note("ann")
    assert faults(one_lookup, *(ran("get_order", WRITTEN, order_id="A-1") for _ in range(2))) == []
    assert len(faults(one_lookup, *(ran("send_note", "sent", to="ann") for _ in range(2)))) == 1


def test_each_task_has_its_own_record():
    async def task(to):
        with record_executions() as executions:
            await asyncio.sleep(0)
            await asyncio.to_thread(send_note, to)
        return [run.arguments for run in executions]

    async def both():
        return await asyncio.gather(task("ann"), task("bob"))

    assert asyncio.run(both()) == [[{"to": "ann"}], [{"to": "bob"}]]


def test_what_the_record_cannot_know_is_unchecked():
    with record_executions(limit=1) as executions:
        send_note("ann")
        send_note("bob")
        thread = threading.Thread(target=get_order, args=["A-1"])
        thread.start()
        thread.join()
    assert len(executions) == 1
    results = ran("send_note", "sent", to="ann"), ran("get_order", WRITTEN, order_id="A-1"), ran("get_rates", "1.2")
    assert faults(executions, *results) == [
        "unchecked: runs of send_note fell out of the record, which keeps 1",
        "unchecked: get_order also ran in a thread or task outside every record",
        "unchecked: get_rates has no @guard, so its runs are not recorded",
    ]


@pytest.mark.parametrize(("took", "signals"), [(0.3, [["latency_anomaly"]]), (250, []), (None, [])])
def test_profiles_in_the_settings_use_the_traces_timings(took, signals):
    call = Message("assistant", calls=(ToolCall("get_rate", {}, "1"),))
    trace = Conversation("t", (call, Message("tool", '{"rate": 1.13}', call_id="1", duration_ms=took)))
    report = check(trace, settings={"tools": {"get_rate": {"expected_latency_ms": [100, 5000]}}})
    assert [finding.details["signals"] for finding in report.findings] == signals
