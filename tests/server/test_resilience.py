"""Crashes, overload and checks that go wrong."""

import contextlib
import itertools
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from groundtrace.server.web.receiving import CHECKS_AT_ONCE
from tests.builders import chat, reply, user
from tests.server.process import eventually
from tests.server.spans import WRONG, request_of, spans_of


def alert_per_finding(webhook):
    waits = "group_wait_seconds = 0, group_interval_seconds = 0"
    return f'routes = [{{name = "all", url = "{webhook.url}", group_by = ["conversation"], {waits}}}]'


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_nothing_acknowledged_is_lost_when_the_server_is_killed_under_load(serve, webhook):
    settings = f"quiet_seconds = 0.3\n{alert_per_finding(webhook)}"
    acknowledged, numbers = [], itertools.count(1)

    def send(server, as_traces):
        with contextlib.suppress(httpx.TransportError):
            while True:
                id = next(numbers).to_bytes(16)
                if as_traces:
                    answer = server.export(request_of(spans_of(WRONG, id)))
                else:
                    answer = server.http.post("/v1/check", json={"id": id.hex(), "messages": WRONG})
                if answer.status_code == 200:
                    acknowledged.append(id.hex())

    # In the second life the webhook is down, so that the kill also finds alerts waiting in the outbox.
    for webhook.status in (200, 503, 200):
        server, target = serve(settings), len(acknowledged) + 100
        tries = len(webhook.taken) + len(webhook.turned_away)
        with ThreadPoolExecutor(3) as pool:
            senders = [pool.submit(send, server, as_traces) for as_traces in (True, True, False)]
            try:
                eventually(lambda n=target: len(acknowledged) >= n)
                eventually(lambda n=tries: len(webhook.taken) + len(webhook.turned_away) > n)
                children = psutil.Process(server.process.pid).children()
            finally:
                server.process.kill()
        assert [sender.result() for sender in senders] == [None] * 3
        server.process.wait()
        eventually(lambda left=children: all(map(has_ended, left)))
        assert server.rows("traces WHERE due IS NOT NULL") > 0, "the kill must find work unfinished"

    server = serve(settings)
    server.settle()
    eventually(lambda: server.rows("matches WHERE NOT sent") == 0 and server.rows("outbox") == 0)
    # An alert that was on its way at the kill is sent again, under the same id.
    alerts = {alert["id"]: alert for alert in webhook.alerts()}.values()
    alerted = [finding["conversation"] for alert in alerts for finding in alert["findings"]]
    assert len(alerted) == len(set(alerted)) == server.rows("findings")
    assert set(acknowledged) <= set(alerted)


def test_a_full_backlog_gets_429_and_what_was_taken_is_checked(serve):
    server = serve("quiet_seconds = 2\nmax_backlog_mb = 0.01")
    answers = [server.export(request_of(spans_of(WRONG))) for _ in range(30)]
    taken = sum(answer.status_code == 200 for answer in answers)
    assert {(answer.status_code, answer.headers.get("Retry-After")) for answer in answers} == {(200, None), (429, "2")}
    server.settle()
    assert len(server.findings()) == taken
    eventually(lambda: server.export(request_of(spans_of(WRONG))).status_code == 200)


def test_a_database_that_cannot_be_written_gets_503(serve):
    server, request = serve("quiet_seconds = 0"), request_of(spans_of(WRONG))
    with contextlib.closing(sqlite3.connect(server.folder / "groundtrace.db", timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        answer = server.export(request)
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "2")
        assert server.http.get("/healthz").status_code == 503
    assert server.export(request).status_code == 200
    eventually(lambda: server.findings() and server.http.get("/healthz").status_code == 200)


@pytest.fixture
def troubled(serve, tmp_path):
    shutil.copy(Path(__file__).with_name("troublesome_rule.py"), tmp_path)
    return lambda more="": serve(f'plugins = ["troublesome_rule:Troublesome"]\n[server]\nquiet_seconds = 0\n{more}')


def saying(text):
    return chat(user("Hello"), reply(text))


def test_checking_does_not_block_receiving(troubled):
    server = troubled()
    server.export(request_of(spans_of(saying("hang"))))
    eventually((server.folder / "hanging").exists)
    crowd = threading.Barrier(CHECKS_AT_ONCE + 8)

    def ask(_):
        crowd.wait()
        return server.http.post("/v1/check", json=WRONG)

    with ThreadPoolExecutor(crowd.parties) as pool:
        answers = pool.map(ask, range(crowd.parties))
        assert [server.export(request_of(spans_of(WRONG))).status_code for _ in range(10)] == [200] * 10
        assert {(answer.status_code, answer.headers["Retry-After"]) for answer in answers} == {(503, "2")}
    assert server.findings() == []
    (server.folder / "release").touch()
    server.settle()
    assert len(server.findings()) == 10


@pytest.mark.parametrize(("text", "reason"), [("hang", "took over 3 s"), ("die", "ended with status 9")])
def test_a_check_that_goes_wrong_is_unchecked_and_the_next_goes_on(troubled, text, reason):
    server = troubled("check_timeout_seconds = 3")
    for messages in (saying(text), WRONG):
        server.export(request_of(spans_of(messages)))
    server.settle()
    summary = server.http.get("/v1/summary?view=unchecked").json()
    assert summary["verdicts"] == {"flagged": 1, "unchecked": 1, "clean": 0}
    assert reason in summary["counts"]["reason"][0]["value"]
    answer = server.http.post("/v1/check", json=saying(text))
    assert (answer.status_code, reason in answer.json()["error"]) == (500, True)


def test_stopping_during_a_check_leaves_the_trace_for_the_next_start(troubled):
    server = troubled()
    server.export(request_of(spans_of([*WRONG, *saying("hang")])))
    eventually((server.folder / "hanging").exists)
    server.close()
    assert (server.process.returncode, server.log.count("\n")) == (0, 2), server.log
    (server.folder / "release").touch()
    assert [finding["rule"] for finding in eventually(troubled().findings)] == ["wrong_record"]
