import json
import threading
from pathlib import Path

import pytest

from tests.cli.running import groundtrace, invented, parcel, results, write_log
from tests.judges import fake_server
from tests.judges.answering import NOTHING, fault, fit, is_exam, opinion, says, served
from tests.judges.fake_server import FakeServer

pytest.importorskip("openai")

POLICY = "Every parcel is insured against theft and water damage."


def reader(prompt):
    last = int(prompt.rstrip(".").split()[-1])
    verdicts = [opinion("confirmed")] if "\n1. Message" in prompt else []
    return says(*verdicts, *[fault(last, "insured against theft")] * (POLICY in prompt))


@pytest.fixture
def server():
    with FakeServer(served(fit(reader))) as server:
        yield server


@pytest.fixture
def log():
    return write_log("log.jsonl", a=parcel(1, POLICY), b=invented(2), c=parcel(3, "I have looked it up."))


@pytest.fixture
def judged(server, log, tmp_path):
    arguments = ("check", log, "--judge=fake", "--judge-url", server.url)
    return lambda *options: groundtrace(*arguments, *options, GROUNDTRACE_CACHE=str(tmp_path / "cache"))


def test_a_scan_costs_one_call_a_conversation_and_the_summary_says_so(judged, server):
    printed = judged().stdout
    assert "warning[unsupported_claim]" in printed
    assert "Confirmed by fake" in printed
    assert len(server.requests) == 4
    assert "read 3 conversations, 4 calls, 0 more from the cache, 400 tokens in and 40 out; 8 of 8" in printed


def test_conversations_are_judged_side_by_side_and_reported_in_order(log):
    together = threading.Barrier(3, timeout=60)
    with FakeServer(served(fit(lambda prompt: (together.wait(), NOTHING)[1]))) as server:
        done = groundtrace("check", log, "--judge=m", "--judge-url", server.url, "--no-judge-cache", "--output=jsonl")
    assert [(report["id"], report["judge"]["read"]) for report in results(done)] == [("a", 1), ("b", 1), ("c", 1)]


def test_replies_are_reused_unless_that_is_turned_off(judged):
    runs = [judged("--output=jsonl", *options) for options in ((), (), ("--no-judge-cache",))]
    assert [results(run)[0]["judge"]["cached"] for run in runs] == [0, 1, 0]


def test_a_cap_on_calls_leaves_the_rest_unchecked(judged, server):
    reports = results(judged("--output=jsonl", "--judge-max-calls=2"))
    assert len(server.requests) == 2
    assert sum("cap of 2" in item["reason"] for report in reports for item in report["unchecked"]) == 2


def test_scope_and_sample_choose_what_is_read(judged, server):
    assert "read 1 conversation and skipped 2, 2 calls" in judged("--judge-scope=flagged").stdout
    assert "read 0 conversations and skipped 3." in judged("--judge-sample=0").stdout
    assert len(server.requests) == 2


def test_a_dry_run_counts_the_calls_that_the_run_then_makes(judged, server):
    before = judged("--judge-dry-run")
    assert (before.returncode, server.requests) == (0, [])
    assert "would read 3 of 3 conversations: 4 calls, 0 more from the cache" in before.stdout
    judged()
    sent = sum(len(message["content"]) for request in server.requests for message in request.body["messages"])
    assert int(before.stdout.split("about ")[1].split()[0].replace(",", "")) == pytest.approx(sent / 3.5, rel=0.01)
    assert "1 call, 3 more from the cache" in judged("--judge-dry-run").stdout


def test_a_dry_run_needs_no_key(log):
    assert groundtrace("check", log, "--judge=gemini-2.5-pro", "--judge-dry-run", GEMINI_API_KEY="").returncode == 0


def exported(log, *options):
    done = groundtrace("judge", "export", log, "--judge=openai/gpt-5", *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def output_line(request):
    body = json.loads(fake_server.says(fit(reader)(request["body"]["messages"][-1]["content"])).body)
    response = {"status_code": 200, "request_id": "r", "body": body}
    return {"id": "batch_req", "custom_id": request["custom_id"], "response": response, "error": None}


def replayed(log, *files, options=()):
    for number, lines in enumerate(files):
        text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\r\n" for line in lines)
        Path(f"{number}.out").write_text(text, "utf-8-sig")
    replies = [f"--judge-replies={number}.out" for number in range(len(files))]
    return groundtrace("check", log, "--judge=openai/gpt-5", "--output=jsonl", *replies, *options, OPENAI_API_KEY="")


def test_a_batch_asks_and_finds_what_a_live_run_does(log, judged, server):
    requests = exported(log)
    assert {(r["method"], r["url"], r["body"]["model"]) for r in requests} == {
        ("POST", "/v1/chat/completions", "gpt-5")
    }
    live = results(judged("--output=jsonl"))
    assert sorted(str(r["body"]["messages"]) for r in requests) == sorted(
        str(r.body["messages"]) for r in server.requests
    )
    batch = results(replayed(log, map(output_line, reversed(requests))))
    assert [[f["fingerprint"] for f in r["findings"]] for r in batch] == [
        [f["fingerprint"] for f in r["findings"]] for r in live
    ]
    assert [report["verdict"] for report in batch] == ["flagged", "flagged", "clean"]


def test_export_honours_the_scope_and_gives_each_id_once():
    log = write_log("twins.jsonl", a=invented(1), b=invented(1), c=parcel(3, "I have looked it up."))
    assert [is_exam(str(request)) for request in exported(log, "--judge-scope=flagged")] == [True, False]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (None, "no line for this request"),
        ('{"id": "batch_req", "custom_id": "cut o', "0.out:4 could not be read"),
        ({"response": None, "error": {"code": "batch_expired", "message": "It expired."}}, "It expired."),
        ({"response": {"status_code": 400, "body": {"error": {"message": "Too long."}}}}, "Too long."),
        ({"response": {"status_code": 400, "body": None}, "error": "No such model."}, "No such model."),
        ({"response": {"status_code": 200, "body": {"choices": []}}}, "not a chat completion"),
        ({"response": {"status_code": "503"}}, "HTTP 503"),
        ({"response": {"body": {"choices": [{"message": {"content": "Fine."}}]}}}, "not valid JSON"),
    ],
)
def test_a_missing_or_failed_line_is_unchecked(log, last, cause):
    *lines, whole = map(output_line, exported(log))
    broken = {"custom_id": whole["custom_id"]} | last if isinstance(last, dict) else last
    reports = results(replayed(log, [*lines, *filter(None, [broken])]))
    assert [report["verdict"] for report in reports] == ["flagged", "flagged", "unchecked"]
    assert cause in reports[-1]["unchecked"][0]["reason"]


def test_a_second_batch_mends_the_failures_of_the_first(log):
    *lines, whole = map(output_line, exported(log))
    failed = {"custom_id": whole["custom_id"], "error": {"code": "request_timeout"}}
    assert results(replayed(log, [whole], [*lines, failed]))[-1]["verdict"] == "clean"


def test_without_its_known_answers_a_batch_clears_nothing(log):
    _, *lines = map(output_line, exported(log))
    assert "answered none" in results(replayed(log, lines))[-1]["unchecked"][0]["reason"]


def test_the_requests_are_not_taken_for_the_replies(log):
    done = replayed(log, exported(log))
    assert (done.returncode, done.stdout) == (2, "")
    assert "0.out:1: this is not a batch's output file" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("check log.jsonl --judge-scope=flagged", "need --judge"),
        ("check log.jsonl --judge=m --judge-sample=10", "--judge-sample"),
        ("check log.jsonl --judge=m --judge-replies=none.jsonl", "cannot read these replies"),
        ("check log.jsonl --judge=local --judge-replies=log.jsonl", "for an LLM"),
        ("check log.jsonl --judge=m --judge-replies=log.jsonl --judge-dry-run", "no calls"),
        ("judge export log.jsonl --judge=local", "only an LLM judge"),
        ("judge export none.jsonl --judge=m", "none.jsonl"),
    ],
)
def test_bad_usage_names_the_fix(log, arguments, hint):
    done = groundtrace(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert hint in done.stderr
