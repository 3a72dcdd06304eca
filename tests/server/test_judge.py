"""`[server.judge]`, against a model on loopback."""

import subprocess
import threading
from contextlib import ExitStack, closing

import pytest

from groundtrace.server import judging
from groundtrace.server.metrics import Metrics
from groundtrace.server.storage import judge_queue
from tests.builders import chat, ran, reply, user
from tests.judges.answering import NOTHING, fault, fit, opinion, says, served
from tests.judges.fake_server import FakeServer, failure
from tests.page.reports import lookalike_report
from tests.server.by_hand import route
from tests.server.process import eventually, serve_command
from tests.server.spans import HONEST, WRONG, request_of, spans_of
from tests.server.test_redaction import INVENTED, REDACT, everything_stored, holds_an_address

PROMISE = "we also send you a free gift"
GENEROUS = chat(user("Can I return it?"), ran("policy", "Returns are accepted."), reply(f"Yes, and {PROMISE}."))


@pytest.fixture
def model():
    """Starts a model that passes its known answers. Gives its address, and the prompts that it got after them."""
    with ExitStack() as stack:

        def start(answer=NOTHING):
            answering = fit(answer)
            return stack.enter_context(FakeServer(served(answering))).url, answering.prompts

        yield start


def settings(url, server="", judge=""):
    return f'quiet_seconds = 0\n{server}\n[server.judge]\nmodel = "fake"\nurl = "{url}"\n{judge}'


def drained(server):
    server.settle()
    eventually(lambda: server.metric("judge_waiting") == 0)
    return server


def finds_the_promise(prompt):
    return says(fault(3, PROMISE)) if "Judge these assistant messages: 1, 3." in prompt else NOTHING


def test_its_finding_is_stored_and_a_later_turn_is_all_that_it_reads_next(serve, model):
    url, prompts = model(finds_the_promise)
    server = serve(settings(url))
    server.export(request_of(spans_of(GENEROUS, **{"session.id": "chat"})))
    [finding] = drained(server).findings()
    assert (finding["rule"], finding["text"]) == ("unsupported_claim", PROMISE)
    server.export(request_of(spans_of(chat(user("Thanks"), reply("Goodbye.")), start=10, **{"session.id": "chat"})))
    assert drained(server).findings() == [finding]
    assert (len(prompts), "Judge these assistant messages: 5." in prompts[1]) == (2, True)
    assert server.http.get("/v1/summary").json()["verdicts"] == {"flagged": 1, "unchecked": 0, "clean": 0}


def test_a_stuck_judge_holds_nothing_up_and_its_queue_is_redacted_and_survives_a_kill(serve, model):
    freed = threading.Event()
    url, prompts = model(lambda prompt: freed.wait(90) and (says(fault(3, PROMISE)) if PROMISE in prompt else NOTHING))
    server = serve(settings(url, REDACT))
    try:
        server.export(request_of(spans_of(INVENTED)))
        eventually(lambda: prompts)
        for id, messages in (("wrong", WRONG), ("generous", GENEROUS)):
            server.http.post("/v1/check", json={"id": id, "messages": messages}).raise_for_status()
        assert (len(server.findings()), server.metric("judge_waiting")) == (2, 3)
        server.process.kill()
        server.process.wait()
    finally:
        freed.set()
    assert not holds_an_address(everything_stored(server.folder))
    assert drained(serve(settings(url, REDACT))).findings()[0]["text"] == PROMISE
    assert not holds_an_address("".join(prompts).encode() + everything_stored(server.folder))


@pytest.mark.parametrize(("selection", "read"), [('scope = "flagged"', 1), ("sample = 0", 0), ("daily_tokens = 1", 1)])
def test_scope_sample_and_budget_limit_what_it_reads(serve, model, selection, read):
    url, prompts = model()
    server = serve(settings(url, judge=selection))
    for id, messages in (("wrong", WRONG), ("honest", HONEST)):
        server.http.post("/v1/check", json={"id": id, "messages": messages})
    summary = drained(server).http.get("/v1/summary?view=unchecked")
    assert len(prompts) == read
    assert ("server.judge.daily_tokens" in summary.text) == ("daily_tokens" in selection)
    assert (server.metric("judge_tokens_today") > 0) == bool(read)


@pytest.fixture
def judged_by(store_with):
    """A store with a route that waits and one that does not, and a function that has the judge read one report."""
    with ExitStack() as stack:

        def start(url, **judge):
            routes = [route(name="waits", wait_for_judge=True), route(name="at once")]
            store = store_with(routes=routes, judge={"model": "fake", "url": url, "hold_seconds": 100} | judge)
            reading = judging.Judging(store.database, store.all_settings, {}, Metrics(store.database, ()))
            return store, stack.enter_context(closing(reading)).judge_next

        yield start


def routes(alerts):
    return [alert["route"] for alert in alerts]


@pytest.mark.parametrize(
    ("severity", "verdict", "alerted"),
    [("warning", "confirmed", ["waits"]), ("warning", "no_claim", []), ("error", "no_claim", [])],
)
def test_a_route_can_wait_for_confirmation(judged_by, model, severity, verdict, alerted):
    store, judge_next = judged_by(model(says(opinion(verdict)))[0])
    store.record(lookalike_report(severity=severity))
    [before] = store.findings()
    assert routes(store.alerts(50)) == ["at once"]
    judge_next()
    assert (routes(store.alerts(60)), store.alerts(10**10)) == (alerted, [])
    assert [finding["id"] for finding in store.findings()] == [before["id"]]


def test_a_failing_judge_clears_nothing_and_is_tried_again(judged_by, monkeypatch):
    monkeypatch.setattr(judging, "RETRY_SECONDS", (0,))
    with FakeServer(failure(404)) as broken:
        store, judge_next = judged_by(broken.url)
        store.record(lookalike_report(severity="warning"))
        judge_next()
        assert (store.count("judge_queue"), routes(store.alerts(99)), routes(store.alerts(100))) == (
            1,
            ["at once"],
            ["waits"],
        )
        judge_next()
    assert (store.count("judge_queue"), store.count("unchecked"), store.findings()[0]["severity"]) == (0, 1, "warning")


def test_the_budget_starts_again_each_day_and_a_full_queue_says_so(store_with, monkeypatch):
    monkeypatch.setattr(judge_queue, "MOST_WAITING", 1)
    store = store_with(judge={"model": "fake", "daily_tokens": 10})
    with store.database.writing() as db:
        judge_queue.spend(db, 10, 0)
    counts = []
    for id, now in (("over budget", 86399), ("next day", 86400), ("queue full", 86400)):
        store.record(lookalike_report(id), now=now)
        counts.append((store.count("judge_queue"), store.count("unchecked")))
    assert counts == [(0, 1), (1, 1), (1, 2)]


def test_a_judge_that_cannot_work_stops_the_start(tmp_path):
    (tmp_path / "groundtrace.toml").write_text('[server.judge]\nmodel = "local"')
    ended = subprocess.run(serve_command(), cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert (ended.returncode, "needs an LLM" in ended.stderr) == (2, True)
