"""Totals, the flagged rate over time, and alerts by dimension and version."""

import itertools
import random
from datetime import UTC, datetime

import pytest

from groundtrace.config.server import DAY_SECONDS
from groundtrace.server.alerts.regressions import is_worse
from groundtrace.server.alerts.status import status
from groundtrace.server.storage import releases, trend, unchecked
from groundtrace.server.storage.filters import Filter
from tests.page.reports import clean_report, lookalike_report, unchecked_report
from tests.server.by_hand import route, traffic

HOUR = 3600


def drawn(store, by=None, now=10 * HOUR, offset=0):
    with store.database.reading() as db:
        return trend.trend(db, Filter({}), by, offset, now)


def test_totals_follow_the_period_the_dimensions_and_retention(store_with):
    store = store_with(retention_days=2)
    traffic(store, 1, 4, agent="a")
    traffic(store, 2, 3, DAY_SECONDS, agent="b")
    since = datetime.fromtimestamp(HOUR, UTC)
    chosen = [store.totals(), store.totals(since=since), store.totals(until=since), store.totals({"agent": "b"})]
    assert [(one["verdicts"]["flagged"], one["verdicts"]["clean"]) for one in chosen] == [
        (3, 4),
        (2, 1),
        (1, 3),
        (2, 1),
    ]
    store.sweep(2 * DAY_SECONDS)
    assert (store.totals()["verdicts"], len(store.findings())) == ({"flagged": 2, "unchecked": 0, "clean": 1}, 2)


def test_a_kept_trace_that_is_checked_again_days_later_counts_once(store_with):
    store = store_with()
    store.record(lookalike_report())
    store.sweep(3 * DAY_SECONDS)
    store.record(lookalike_report(), now=3 * DAY_SECONDS)
    assert store.totals()["verdicts"]["flagged"] == 1


def test_the_trend_has_a_line_for_each_value_and_marks_changes_of_version(store_with):
    store = store_with()
    traffic(store, 1, 10, agent="a", version="1")
    traffic(store, 5, 10, 2 * HOUR, agent="a", version="2")
    traffic(store, 0, 5, 2 * HOUR, agent="b", version="9")
    chart = drawn(store, "dimension.agent")
    points = {line["value"]: [(point["time"], point["rate"]) for point in line["points"]] for line in chart["lines"]}
    assert points == {"a": [(0, 0.1), (2 * HOUR, 0.5)], "b": [(2 * HOUR, 0)]}
    assert [(one["started"], one["previous"], one["version"]) for one in chart["changes"]] == [(2 * HOUR, "1", "2")]
    assert [(line["flagged"], line["conversations"]) for line in drawn(store)["lines"]] == [(6, 25)]
    assert drawn(store, now=50 * DAY_SECONDS, offset=HOUR)["start"] == -HOUR


def test_the_rarest_values_share_one_line(store_with):
    store = store_with()
    for number in range(1, 10):
        traffic(store, 0, number, tenant=f"t{number}")
    chart = drawn(store, "dimension.tenant")
    assert (chart["others"], chart["lines"][-1]["value"], chart["lines"][-1]["conversations"]) == (4, None, 10)


def test_a_gradual_release_is_one_change_and_a_rollback_another(store_with):
    store = store_with()
    with store.database.writing() as db:
        for hours, version in ((0, 1), (1, 2), (1.1, 1), (1.2, 2), (1.3, 1), (5, 2), (6, 1), (6.1, 2), (9, 1)):
            releases.note(db, {"version": str(version)}, hours * HOUR)
        assert [(row["started"] / HOUR, row["version"]) for row in releases.changes(db, 0, 99 * HOUR)] == [
            (1, "2"),
            (6, "1"),
        ]


def test_every_unchecked_conversation_is_listed_and_the_newest_keep_their_messages(store_with):
    store = store_with(keep_unchecked=2)
    for id in "abc":
        store.record(unchecked_report(id))
    store.sweep(0)
    with store.database.reading() as db:
        views = [unchecked.view(db, row["id"]) for row in unchecked.LISTING.page(db, Filter({}), 9, None)[0]]
    assert [(view["id"], len(view["messages"])) for view in views] == [("c", 2), ("b", 2), ("a", 0)]
    assert views[-1]["unchecked"][0]["rules"] == ["phantom_action", "false_absence"]
    store.record(clean_report("c"))
    assert store.count("unchecked") == 2


def test_a_route_chooses_groups_and_masks_by_dimension(store_with):
    store = store_with(routes=[route(dimensions={"agent": "bill*"}, group_by=["version", "tenant"], mask=True)])
    for agent, version in (("billing", "1"), ("billing", "1"), ("billing", "2"), ("search", "1")):
        traffic(store, 1, 1, agent=agent, version=version, tenant="acme")
    alerts = store.alerts(10)
    assert sorted((alert["group"]["version"], alert["count"]) for alert in alerts) == [("1", 2), ("2", 1)]
    assert ("dimension.version=1" in str(alerts), "acme" in str(alerts)) == (True, False)


def test_a_rate_counts_only_its_own_agents_conversations(store_with):
    store = store_with(routes=[route(dimensions={"agent": "a"}, rate={"above": 0.2})])
    traffic(store, 5, 20, agent="a")
    traffic(store, 0, 100, agent="b")
    assert [(alert["conversations"], alert["checked"]) for alert in store.alerts(1)] == [(5, 20)]


@pytest.mark.parametrize("format", ["json", "slack"])
def test_a_worse_version_alerts_once_and_shows_until_the_next(store_with, format):
    before = store_with()
    traffic(before, 10, 200, agent="a", version="1")
    store = store_with(routes=[route(regression={}, format=format)])
    traffic(store, 10, 20, 1, agent="a", version="2")
    assert store.alerts(2) == []
    traffic(store, 40, 180, 2, agent="a", version="2")
    [alert] = store.alerts(3)
    title = "Version 2 of a is worse than 1: findings in 50 of 200 (25%) conversations, up from 10 of 200 (5.0%)"
    assert title in alert["title" if format == "json" else "text"]
    assert store.alerts(4) == []
    with store.database.writing() as db:
        assert [firing["title"] for firing in status(db, store.settings, 4)["firing"]] == [title]
        releases.note(db, {"agent": "a", "version": "3"}, 5)
        assert status(db, store.settings, 5)["firing"] == []


@pytest.mark.parametrize(
    ("flagged", "changes", "conditions"),
    [
        (12, {}, {}),
        (50, {"agent": "b"}, {}),
        (50, {"environment": "staging"}, {}),
        (50, {}, {"rule": "phantom_action"}),
    ],
)
def test_noise_other_agents_and_other_rules_are_no_regression(store_with, flagged, changes, conditions):
    store = store_with(routes=[route(regression={}, **conditions)])
    traffic(store, 10, 200, agent="a", version="1")
    traffic(store, flagged, 200, 1, **{"agent": "a", "version": "2"} | changes)
    assert store.alerts(2) == []


def test_looking_after_every_conversation_seldom_calls_an_equal_version_worse():
    chance, alarms, runs = random.Random(1), 0, 400
    for _ in range(runs):
        old, new = (list(itertools.accumulate(chance.random() < 0.05 for _ in range(2000))) for _ in range(2))
        alarms += any(is_worse((old[-1], len(old)), (new[n - 1], n)) for n in range(50, len(new)))
    assert alarms / runs < 0.05
