"""A database that the first release wrote, and what that release answered from it."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from groundtrace.audit.feedback import read_labels, score_feedback
from groundtrace.conversation import Message
from groundtrace.server.storage import findings, unchecked
from groundtrace.server.storage.database import Database, stored_report
from tests.server.by_hand import Store, route
from tests.server.process import eventually
from tests.server.spans import request_of, span

FOLDER = Path(__file__).with_name("version_1")
ANSWERS = json.loads((FOLDER / "answers.json").read_text())
LABELLED = ANSWERS["findings"][-1]
FOR_EVER = 36500


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(tmp_path / "groundtrace.db")) as db:
        db.executescript((FOLDER / "database.sql").read_text())
        # Its waiting trace is due, whatever today's date.
        db.executescript("UPDATE traces SET due = 0 WHERE due IS NOT NULL")
    return tmp_path / "groundtrace.db"


@pytest.fixture
def store(path):
    with closing(Database(path)) as database:
        yield Store(database, routes=[route(name="all", group_interval_seconds=0)])


def test_findings_totals_and_reasons_are_as_they_were(store):
    for before, after in zip(ANSWERS["findings"], store.findings(), strict=True):
        assert before.items() <= after.items()
    assert (store.totals()["verdicts"], store.totals()["undated"]) == (ANSWERS["verdicts"], 2)
    assert store.view(ANSWERS["withdrawn"])["withdrawn"] == "a later check did not find it"
    assert len(store.findings(q="ships harrow")) == len(ANSWERS["findings"])
    with store.database.reading() as db:
        assert [(one["count"], one["example"]) for one in unchecked.counted_only(db)] == [(1, "silent")]


def test_the_audit_reads_it_without_upgrading_it(path):
    assert [label.labeller for label in read_labels(path)] == ["day shift", "night shift"]


def test_a_server_finishes_its_work_and_a_labelled_trace_can_be_checked_again(path, serve, webhook):
    routes = f'routes = [{{name = "all", url = "{webhook.url}", group_by = ["conversation"], group_wait_seconds = 0}}]'
    server = serve(f"quiet_seconds = 0\nretention_days = {FOR_EVER}\n{routes}")
    server.settle()
    assert server.http.get("/v1/conversations").text.count("\n") == ANSWERS["conversations"].count("\n") + 1
    checks = server.metric("checks_total")
    server.export(request_of([span((1).to_bytes(16), 9, "late", {})]))
    eventually(lambda: server.metric("checks_total") > checks)
    [kept] = server.findings(conversation=LABELLED["conversation"])
    assert [kept[name] for name in ("id", "label", "fingerprint")] == [
        LABELLED["id"],
        "false_alarm",
        LABELLED["fingerprint"],
    ]
    assert server.http.get("/v1/labels").text == ANSWERS["labels"]
    eventually(lambda: len(webhook.alerts()) == 2)
    assert [alert["group"]["conversation"][-1] for alert in webhook.alerts()] == ["1", "3"]


def as_newer_rules_find_it(store, **changes):
    with store.database.reading() as db:
        report = stored_report(db, findings.by_id(db, LABELLED["id"])["conversation"])
    [finding] = report.findings
    moved = replace(finding, span=(finding.span[0] + 3, finding.span[1]), text=finding.text[3:], fingerprint="new")
    return replace(report, findings=(replace(moved, **changes),))


def test_labels_keep_their_finding_when_the_rules_move_its_span(store):
    now = time.time()
    store.alerts(now)
    assert store.record(as_newer_rules_find_it(store), subject=f"trace {LABELLED['conversation']}", now=now).new == []
    [kept] = store.findings(conversation=LABELLED["conversation"])
    assert (kept["id"], kept["text"], kept["fingerprint"]) == (LABELLED["id"], "Harrow Lane", LABELLED["fingerprint"])
    assert (store.alerts(now + 1000), store.totals()["verdicts"]) == ([], ANSWERS["verdicts"])
    store.label(kept["id"], "correct", "weekend shift")
    score = score_feedback(read_labels(store.database.path))
    assert (score.answered, len(score.to_settle[0].answers)) == (1, 3)


@pytest.mark.parametrize("changes", [{"rule": "contradicted_value"}, {"span": (0, 5), "text": "Order"}])
def test_a_label_never_passes_to_another_fault(store, changes):
    store.record(as_newer_rules_find_it(store, **changes), subject=f"trace {LABELLED['conversation']}")
    assert [finding["label"] for finding in store.findings(conversation=LABELLED["conversation"])] == [None]
    old = store.view(LABELLED["id"])
    assert (old["text"], len(old["answers"]), "rules have changed" in old["withdrawn"]) == (LABELLED["text"], 2, True)


def test_a_later_turn_does_not_bring_a_moved_fault_again(store):
    report = as_newer_rules_find_it(store)
    longer = replace(report.conversation, messages=(*report.conversation.messages, Message("user", "Thanks")))
    assert store.record(replace(report, conversation=longer), subject="the next turn").new == []
