import pytest

from tests.cli.running import groundtrace, parcel, results, write_log
from tests.judges.fake_server import FakeServer

pytest.importorskip("openai")

POLICY = "Every parcel is insured against theft and water damage."


@pytest.fixture
def server():
    with FakeServer({"reason": "No policy says so.", "verdict": "unsupported"}) as server:
        yield server


@pytest.fixture
def judged(server, tmp_path):
    log = write_log("log.jsonl", a=parcel(1, POLICY))
    arguments = ("check", log, "--judge=fake", "--judge-url", server.url)
    return lambda *options: groundtrace(*arguments, *options, XDG_CACHE_HOME=str(tmp_path / "cache"))


def test_the_summary_gives_the_judges_cost(judged, server):
    printed, calls = judged().stdout, len(server.requests)
    assert "warning[unsupported_claim]" in printed
    assert f"1 claim, {calls} calls, 0 more from the cache, {100 * calls:,} tokens in" in printed


def test_replies_are_reused_unless_that_is_turned_off(judged):
    runs = [judged("--output=jsonl", *options) for options in ((), (), ("--no-judge-cache",))]
    assert [results(run)[0]["judge"]["cached"] for run in runs] == [0, 1, 0]


def test_a_cap_on_calls_leaves_the_rest_unchecked(judged, server):
    [report] = results(judged("--output=jsonl", "--judge-max-calls=2"))
    assert (len(server.requests), report["verdict"]) == (2, "unchecked")
