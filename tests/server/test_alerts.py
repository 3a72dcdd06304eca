import json
from contextlib import closing

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from groundtrace.config import load_settings
from groundtrace.conversation import Origin
from groundtrace.errors import SettingsError
from groundtrace.server.alerts.delivery import Courier
from groundtrace.server.alerts.matching import ready
from groundtrace.server.alerts.raising import raise_alerts
from tests.page.reports import clean_report, lookalike_report
from tests.server.by_hand import BASE_URL, route


@pytest.mark.parametrize(
    ("condition", "wanted", "unwanted"),
    [
        ("rule", ["wrong_*", "phantom_action"], "no_data_claim"),
        ("severity", "error", "warning"),
        ("tool", "rec*", "orders"),
        ("model", "model-a", ["model-b"]),
        ("min_lookalikes", 3, 4),
        ("max_distance", 1, 0),
    ],
)
def test_a_route_hears_only_what_it_matches(store_with, condition, wanted, unwanted):
    store = store_with(routes=[route(name="yes", **{condition: wanted}), route(name="no", **{condition: unwanted})])
    store.record(lookalike_report())
    assert [alert["route"] for alert in store.alerts(10)] == ["yes"]


def test_an_alert_names_both_keys_and_the_line(store_with):
    store = store_with(routes=[route()])
    store.record(lookalike_report())
    [alert] = store.alerts(10)
    assert alert["title"] == "The agent answered for #A-88218 when asked about #A-88213"
    assert alert["findings"][0]["source"]["text"] == "Order #A-88218 shipped to 44 Harrow Lane"
    assert alert["url"] == f"{BASE_URL}/findings/{store.findings()[0]['id']}"


def test_one_bad_tool_is_one_alert_and_not_a_thousand(store_with):
    store = store_with(routes=[route(group_wait_seconds=5, group_interval_seconds=300)])
    store.record(*(lookalike_report(f"c{n}", value=f"{n} Elm") for n in range(1000)), lookalike_report(tool="other"))
    assert store.alerts(4) == []
    assert sorted((alert["count"], alert["group"]["tool"]) for alert in store.alerts(5)) == [
        (1, "other"),
        (1000, "receipts"),
    ]
    store.record(lookalike_report("later"), now=6)
    assert store.alerts(304) == []
    assert [alert["findings"][0]["conversation"] for alert in store.alerts(305)] == ["later"]
    assert store.alerts(9999) == []


def test_a_rate_fires_once_and_says_when_it_has_recovered(store_with):
    store = store_with(routes=[route(rate={"above": 0.2, "window_seconds": 60, "min_conversations": 10})])

    def after(now, flagged, clean):
        for number in range(flagged + clean):
            store.record((lookalike_report if number < flagged else clean_report)(f"{now}-{number}"), now=now)
        return [(alert["state"], alert["conversations"], alert["checked"]) for alert in store.alerts(now)]

    assert after(0, flagged=2, clean=0) == []
    assert after(1, flagged=0, clean=8) == []
    assert after(2, flagged=1, clean=0) == [("firing", 3, 11)]
    assert after(3, flagged=0, clean=5) == []
    assert after(100, flagged=0, clean=0) == []
    assert after(101, flagged=1, clean=9) == [("recovered", 1, 10)]


@pytest.mark.parametrize("format", ["json", "slack", "otlp"])
def test_a_masked_alert_holds_nothing_from_the_transcript(store_with, format):
    store = store_with(routes=[route(format=format, mask=True, group_by=["key", "conversation"])])
    store.record(lookalike_report("customer-kim"))
    [body] = store.bodies(10)
    assert [word for word in (b"A-88", b"A-83", b"Harrow", b"customer-kim") if word in body] == []
    assert store.findings()[0]["url"].encode() in body


def test_slack_is_sent_text_and_never_markup(store_with):
    store, text = store_with(routes=[route(format="slack")]), "<!channel> *now* & <http://x|y>" + "&" * 5000
    store.record(lookalike_report(text, value=text, tool=text, summary=text, rule="unsupported_value"))
    [message] = store.alerts(10)
    parts = [part for block in message["blocks"] for part in (block.get("text"), *block.get("elements", ())) if part]
    link = f"<{store.findings()[0]['url']}|Open the finding>"
    assert [part["text"] for part in parts if part["type"] != "plain_text"] == [link]
    assert "&lt;!channel&gt; *now* &amp;" in message["text"]
    assert json.dumps(message).count("<") == 1
    assert max(len(part["text"]) for part in parts) <= 3000


def test_an_event_is_tied_to_the_judged_span(store_with):
    store = store_with(routes=[route(format="otlp")])
    store.record(lookalike_report(origin=Origin(trace_id="ab" * 16, span_id="cd" * 8)))
    [body] = store.bodies(10)
    [event] = ExportLogsServiceRequest.FromString(body).resource_logs[0].scope_logs[0].log_records
    attributes = {item.key: item.value.string_value for item in event.attributes}
    assert event.event_name == "gen_ai.evaluation.result"
    assert (event.trace_id.hex(), event.span_id.hex()) == ("ab" * 16, "cd" * 8)
    assert (attributes["gen_ai.evaluation.name"], attributes["gen_ai.evaluation.score.label"]) == (
        "wrong_record",
        "error",
    )


@pytest.fixture
def courier(store_with, webhook):
    """With two alerts in its outbox."""
    store = store_with(routes=[route(url=webhook.url, headers={"X-Team": "data"})])
    for second, tool in enumerate(("first", "second")):
        store.record(lookalike_report(tool, tool=tool), now=second)
    with store.database.writing() as db:
        raise_alerts(db, store.settings.routes[0], BASE_URL, 10)
    with closing(Courier(store.database, store.settings.routes[0])) as courier:
        yield courier


def test_a_failed_delivery_waits_and_is_tried_again_under_the_same_key(courier, webhook):
    webhook.status, webhook.headers = 429, {"Retry-After": "600"}
    assert [courier.deliver_next(now) for now in (10, 609)] == ["failed", None]
    webhook.status = 200
    assert [courier.deliver_next(700) for _ in range(3)] == ["delivered", "delivered", None]
    assert [alert["group"]["tool"] for alert in webhook.alerts()] == ["first", "second"]
    assert webhook.taken[0] == webhook.turned_away[0]
    assert webhook.taken[0].headers["Idempotency-Key"] == webhook.alerts()[0]["id"]
    assert webhook.taken[0].headers["X-Team"] == "data"


def test_an_alert_that_the_webhook_refuses_does_not_hold_up_the_next(courier, webhook):
    webhook.status = 400
    assert courier.deliver_next(10) == "refused"
    webhook.status = 200
    assert courier.deliver_next(10) == "delivered"
    assert [alert["group"]["tool"] for alert in webhook.alerts()] == ["second"]


def test_a_redirect_is_not_followed(courier, webhook):
    webhook.status, webhook.headers = 307, {"Location": "/elsewhere"}
    assert courier.deliver_next(10) == "failed"
    assert [delivery.path for delivery in webhook.turned_away] == ["/"]


def prepared(*routes):
    return [
        ready(each, ["wrong_record"], ["agent"]) for each in load_settings({"server": {"routes": routes}}).server.routes
    ]


def test_secrets_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("HOOK", f"{BASE_URL}/secret")
    [filled] = prepared(route(url="${HOOK}", headers={"Authorization": "Bearer ${HOOK}"}))
    assert (filled.url, filled.headers) == (f"{BASE_URL}/secret", {"Authorization": f"Bearer {BASE_URL}/secret"})


@pytest.mark.parametrize(
    ("routes", "message"),
    [
        ([route(rule="wrong_recrod")], "Did you mean 'wrong_record'"),
        ([route(url="${NO_SUCH_VARIABLE}")], "needs the environment variable NO_SUCH_VARIABLE"),
        ([route(url="hooks/1")], "must be an http"),
        ([route(headers={"A": "one\ntwo"})], "one line of ASCII"),
        ([route(tools="x")], "Did you mean 'tool'"),
        ([route(rate={"above": 0.1, "recover_at": 0.2})], "recover_at"),
        ([route(dimensions={"agnet": "a"})], "Did you mean 'agent'"),
        ([route(group_by=["tols"])], "Did you mean 'tool'"),
        ([route(wait_for_judge=True)], "there is no .server.judge."),
        ([route(regression={}, rate={"above": 0.1})], "compares versions"),
        ([route(), route()], "two routes are named"),
    ],
)
def test_a_route_that_cannot_work_is_refused_at_the_start(routes, message):
    with pytest.raises(SettingsError, match=message):
        prepared(*routes)
