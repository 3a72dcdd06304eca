import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from groundtrace.errors import GroundtraceError
from groundtrace.platforms.window import start_of
from tests.cli.plugins import TRAP
from tests.cli.running import groundtrace, results
from tests.platforms.traces import health_check, history_of, trace

FAULTY = "It is «lost»."
CLEAN = [("groundtrace.findings", 0, ""), ("groundtrace.verdict", "clean", "")]
FLAGGED = [("groundtrace.findings", 1, 'warning[marked] "lost": It is marked.'), ("groundtrace.verdict", "flagged", "")]


def stores(*names):
    return pytest.mark.parametrize("store", names or ("phoenix", "langfuse", "langsmith"), indirect=True)


stand_ins = stores("langfuse", "langsmith")


def sync(store, *options, **variables):
    return groundtrace("sync", store.platform, "--project", store.project, *options, **store.variables | variables)


def ignore_all():
    with open("groundtrace.toml", "a") as settings:
        settings.write('[[ignore]]\nreason = "Known."\nrule = "marked"\n')


@stores()
def test_traces_are_checked_and_only_write_gives_them_scores(store):
    good, bad, unknown = trace(agent="parcels"), trace(FAULTY, minutes_ago=20), trace(TRAP, minutes_ago=15)
    store.add(good, bad, unknown, trace(FAULTY, minutes_ago=25 * 60 - 30), trace(FAULTY, minutes_ago=48 * 60))
    done = sync(store, "--since", "24h", "--output", "jsonl", "--dimension", "version=2")
    assert (done.returncode, [line["verdict"] for line in results(done)]) == (1, ["clean", "flagged", "unchecked"])
    first = results(done)[0]
    assert (first["tool_calls"], first["tool_results"]) == (1, 1)
    assert first["dimensions"].items() >= {"agent": "parcels", "version": "2"}.items()
    assert "Found 3 traces" in done.stderr and store.scores(bad) == []

    done = sync(store, "--write", "--fail-on", "never", "--progress")
    assert done.returncode == 0 and "warning[marked]" in done.stdout and "pulled " in done.stderr
    assert (store.scores(good), store.scores(bad)) == (CLEAN, FLAGGED)
    assert store.scores(unknown) == [
        ("groundtrace.findings", 0, "could not check: no way to tell"),
        ("groundtrace.verdict", "unchecked", ""),
    ]


@stores()
def test_later_runs_write_no_duplicates_and_leave_nothing_stale(store):
    store.add(bad := trace(FAULTY))
    assert "Wrote the scores of 1 trace; 0 already" in sync(store, "--write").stderr
    assert "Wrote the scores of 0 traces; 1 already" in sync(store, "--write").stderr
    shutil.rmtree("cache")
    assert sync(store, "--write").returncode == 1
    assert store.scores(bad) == FLAGGED
    ignore_all()
    shutil.rmtree("cache")
    assert sync(store, "--write").returncode == 0
    assert store.scores(bad) == CLEAN


@stores()
def test_a_session_is_one_conversation_and_each_trace_gets_its_own_findings(store):
    first = trace(FAULTY, minutes_ago=40, session=(session := f"s-{store.project}"))
    second = trace(minutes_ago=20, session=session, history=history_of(first), asked="And the other?")
    store.add(first, second)
    assert [line["id"] for line in results(sync(store, "--write", "--output=jsonl"))] == [session]
    assert (store.scores(first), store.scores(second)) == (FLAGGED, CLEAN)
    # The first turn has left the period, but the second one's prompt still repeats its fault.
    done = sync(store, "--write", "--since=30m")
    assert (done.returncode, store.scores(first), store.scores(second)) == (0, FLAGGED, CLEAN)


@stores()
def test_a_running_trace_waits_and_one_without_an_agent_is_passed_over(store):
    running, rootless, plain = trace(FAULTY, minutes_ago=1), trace(FAULTY, minutes_ago=40)[1:], health_check()
    running[0].end = None
    store.add(running, rootless, plain)
    done = sync(store, "--write")
    assert "1 still running" in done.stderr and "Passed over: 1 with no model call" in done.stderr
    assert (store.scores(running), store.scores(rootless), store.scores(plain)) == ([], FLAGGED, [])


@stores()
def test_a_quiet_period_passes_but_one_with_nothing_to_read_does_not(store):
    done = sync(store)
    assert (done.returncode, done.stdout) == (0, "") and "Found 0 traces" in done.stderr
    store.add(health_check())
    done = sync(store)
    assert done.returncode == 2 and "no span is a model call" in done.stderr


@stores()
def test_an_unknown_project_is_named(store):
    done = groundtrace("sync", store.platform, "--project", "shop/2", **store.variables)
    assert done.returncode == 2 and "'shop/2'" in done.stderr


@stores("phoenix")
def test_more_spans_than_a_page_holds(store, monkeypatch):
    monkeypatch.setattr("groundtrace.platforms.phoenix.PAGE_SIZE", 3)
    monkeypatch.setattr("groundtrace.platforms.phoenix.Phoenix.traces_a_write", 2)
    store.add(*(traces := [trace(FAULTY) for _ in range(5)]))
    done = sync(store, "--write", "--output=jsonl")
    assert [(line["tool_results"], line["verdict"]) for line in results(done)] == [(1, "flagged")] * 5
    assert store.scores(traces[0]) == store.scores(traces[-1]) == FLAGGED


@stand_ins
def test_rate_limits_and_passing_faults_are_waited_out(store, waits):
    store.add(bad := trace(FAULTY))
    store.faults = {("project", 1): (429, {"Retry-After": "7"}, {}), ("write", 1): (503, {}, {})}
    store.faults |= {("write", 2): (429, {"Retry-After": "31"}, {})}
    done = sync(store, "--write")
    assert (waits, store.scores(bad)) == ([7, 1, 31], FLAGGED)
    assert "limits the rate; waiting 31 s" in done.stderr


@stand_ins
def test_a_limit_on_reading_is_waited_out_and_a_wait_of_hours_is_not(store, waits):
    store.add(trace(FAULTY))
    store.faults = {("read", number): (429, {"Retry-After": "0.01"}, {}) for number in range(1, 6)}
    assert sync(store).returncode == 1 and set(waits) == {0.01}
    store.faults = {("write", 1): (429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, {})}
    done = sync(store, "--write")
    assert done.returncode == 2 and "asks for a wait of" in done.stderr and set(waits) == {0.01}


@stand_ins
def test_a_stopped_pull_goes_on_from_its_page_and_then_keeps_no_transcript(store):
    store.add(*(trace(FAULTY, minutes_ago=300) for _ in range(7)))
    store.faults = {("read", 4): (403, {}, {})}
    assert sync(store).returncode == 2
    [state] = Path("cache/sync").iterdir()
    assert b"Where is it?" in state.read_bytes() and state.stat().st_mode & 0o077 == 0
    store.add(trace(minutes_ago=5))
    done = sync(store, "--output=jsonl")
    assert "Resuming" in done.stderr and [line["tool_results"] for line in results(done)] == [1] * 8
    # The period once, then the last hour for what has come since.
    assert store.pages_given == [0, 1, 2, 3, 4, 5, 0, 1]
    assert all(b"Where is it?" not in file.read_bytes() for file in state.parent.iterdir())


@stores("langsmith")
def test_stopped_writing_goes_on_where_it_was(store, waits):
    store.add(*(traces := [trace(FAULTY) for _ in range(3)]))
    store.faults = {("write", number): (502, {}, {}) for number in range(3, 8)}
    done = sync(store, "--write")
    assert (done.returncode, waits) == (2, [1, 2, 4, 8]) and "Run the same command to go on" in done.stderr
    assert "scores of 2 traces; 1 already" in sync(store, "--write").stderr
    assert [store.scores(one) for one in traces] == [FLAGGED] * 3


@stand_ins
def test_a_refused_cursor_does_not_stop_the_next_run(store):
    store.add(trace(FAULTY))
    store.faults = {("read", 2): (400, {}, {"message": "cursor expired"})}
    assert "cursor expired" in sync(store).stderr
    done = sync(store)
    assert done.returncode == 1 and "Resuming" not in done.stderr


@stores("langfuse")
def test_scores_that_were_partly_rejected_are_reported_and_sent_by_the_next_run(store):
    store.add(bad := trace(FAULTY))
    store.faults = {("write", 1): (207, {}, {"accepted": 1, "rejected": 1, "errors": [{"message": "too long"}]})}
    done = sync(store, "--write")
    assert (done.returncode, store.requests["write"]) == (2, 1) and "rejected 1 of 2 scores: too long" in done.stderr
    sync(store, "--write")
    assert store.scores(bad) == FLAGGED and {score["environment"] for score in store.stored} == {"staging"}


@stores("langsmith")
def test_feedback_is_not_sampled_keeps_retention_and_is_updated_without_a_conflict(store):
    store.add(bad := trace(FAULTY))
    store.conflicts = False
    sync(store, "--write", LANGSMITH_TRACING_SAMPLING_RATE="0")
    assert [one["extend_trace_retention"] for one in store.stored] == [False, False]
    ignore_all()
    sync(store, "--write")
    assert store.scores(bad) == CLEAN


@stand_ins
def test_a_wrong_key_names_its_variable(store):
    done = sync(store, LANGFUSE_SECRET_KEY="sk-wrong", LANGSMITH_API_KEY="sk-wrong")
    assert done.returncode == 2 and "denied access" in done.stderr and "_KEY" in done.stderr
    assert "sk-wrong" not in done.stderr


@stand_ins
def test_a_server_that_is_no_store_or_is_gone_is_told_at_once(store, waits):
    store.faults = {("project", 1): (200, {}, b"<html>Sign in</html>")}
    done = sync(store)
    assert done.returncode == 2 and f"check {next(iter(store.variables))}" in done.stderr
    store.close()
    assert "cannot reach Lang" in sync(store).stderr and not waits


@stores("langfuse")
def test_a_second_sync_at_once_and_a_later_state_are_refused(store):
    sync(store)
    [state] = Path("cache/sync").iterdir()
    with closing(sqlite3.connect(state)) as database:
        database.execute("PRAGMA user_version = 2")
        assert "its version is 2" in sync(store).stderr
        database.execute("BEGIN EXCLUSIVE")
        assert "another sync of this project is running" in sync(store).stderr


def test_a_missing_sdk_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "groundtrace.platforms.langfuse", raising=False)
    monkeypatch.setitem(sys.modules, "langfuse.api", None)
    done = groundtrace("sync", "Langfuse", "--project", "shop")
    assert done.returncode == 2 and "pip install '.[langfuse]'" in done.stderr


NOW = datetime(2027, 3, 5, 12, tzinfo=UTC)


@pytest.mark.parametrize("since", ["24h", "24 H", "1d", "1 day ago", "1440m", "1440 mins", "2027-03-04T13:00+01:00"])
def test_a_period_may_be_written_in_many_ways(since):
    assert start_of(since, NOW) == NOW - timedelta(days=1)


@pytest.mark.parametrize("since", ["", "24", "1mo", "04/03/2027", "2028-01-01", "0h", "9999999999d", "9999w"])
def test_a_period_that_is_unclear_or_empty_is_refused(since):
    with pytest.raises(GroundtraceError, match="--since"):
        start_of(since, NOW)
