"""Checking a posted conversation, and reading findings back."""

import json
import re
import subprocess
import sys

import msgspec
import pytest

import groundtrace
from groundtrace.server.web import shapes
from tests.server.spans import HONEST, WRONG, about_order


def check(server, id, messages, **more):
    return server.http.post("/v1/check", json={"id": id, "messages": messages} | more).raise_for_status().json()


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "groundtrace", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(("messages", "verdict"), [(WRONG, "flagged"), (HONEST, "clean")])
def test_check_returns_the_librarys_report(server, messages, verdict):
    report = check(server, verdict, messages)
    expected = json.loads(json.dumps(groundtrace.check({"id": verdict, "messages": messages}, settings={}).to_dict()))
    for finding in (*report["findings"], *expected["findings"]):
        del finding["origin"]
    assert report == expected
    assert msgspec.convert(report, shapes.Report).verdict == verdict


def test_several_conversations_give_a_report_a_line(server):
    body = "".join(json.dumps({"id": id, "messages": HONEST}) + "\n" for id in "ab")
    answer = server.http.post("/v1/check", content=body)
    assert answer.headers["Content-Type"] == "application/x-ndjson"
    assert [json.loads(line)["id"] for line in answer.text.splitlines()] == ["a", "b"]


def test_a_retry_stores_nothing_twice(server):
    assert check(server, "retried", WRONG) == check(server, "retried", WRONG)
    assert len(server.findings(conversation="retried")) == 1


@pytest.mark.parametrize("body", [b"", b'{"messages": [', b'{"weather": 1}', b"\xff\xfe\x00", b"groundtrace.toml"])
def test_what_cannot_be_read_is_refused(server, body):
    answer = server.http.post("/v1/check", content=body)
    assert (answer.status_code, list(answer.json())) == (400, ["error"])


def test_an_unknown_format_lists_the_known(server):
    assert "openai-chat" in server.http.post("/v1/check?format=nope", json=WRONG).json()["error"]


def test_an_oversized_conversation_gets_413(server):
    assert server.http.post("/v1/check", content=b" " * 2**21).status_code == 413


def test_findings_are_filtered(server):
    check(server, "filter-1", about_order("#A-88213", "left"), model="filter-model")
    check(server, "filter-2", about_order("#A-88213", "right"), model="filter-model")
    for filters, expected in [
        ({}, ["filter-2", "filter-1"]),
        ({"tool": "left", "rule": "wrong_record", "severity": "error"}, ["filter-1"]),
        ({"q": "FILTER-2", "min_lookalikes": 2, "max_distance": 1, "since": "2020-01-01"}, ["filter-2"]),
        ({"severity": "warning"}, []),
        ({"min_lookalikes": 3}, []),
        ({"max_distance": 0}, []),
        ({"until": "2020-01-01T00:00:00Z"}, []),
    ]:
        assert [found["conversation"] for found in server.findings(model="filter-model", **filters)] == expected


def test_findings_carry_their_dimensions_and_are_filtered_by_them(server):
    for id, metadata in {"a": {"agent": "billing", "version": "7"}, "b": {"agent": "billing"}, "c": {}}.items():
        assert check(server, id, WRONG, model="by-dimension", metadata=metadata).get("dimensions", {}) == metadata
    for pairs, expected in [
        (["agent=billing"], [{"agent": "billing"}, {"agent": "billing", "version": "7"}]),
        (["Agent=billing", "version=7"], [{"agent": "billing", "version": "7"}]),
        (["agent="], [{}]),
        (["agent=other"], []),
    ]:
        assert [found["dimensions"] for found in server.findings(model="by-dimension", dimension=pairs)] == expected


def test_new_findings_do_not_shift_the_pages(server):
    for number in range(5):
        check(server, f"page-{number}", WRONG, model="paged")
    query, pages = {"model": "paged", "limit": 2}, []
    while query.get("cursor", 0) is not None:
        page = msgspec.json.decode(server.http.get("/v1/findings", params=query).content, type=shapes.Findings)
        pages.append([finding.conversation[-1] for finding in page.findings])
        query["cursor"] = page.next
        check(server, f"newer-{len(pages)}", WRONG, model="paged")
    assert pages == [["4", "3"], ["2", "1"], ["0"]]


@pytest.mark.parametrize(
    "query", ["rules=x", "limit=0", "cursor=" + "9" * 30, "since=soon", "severity=fatal", "dimension=agent"]
)
def test_a_bad_filter_is_named(server, query):
    answer = server.http.get(f"/v1/findings?{query}")
    assert answer.status_code == 400
    assert f"query.{query.partition('=')[0]}" in answer.json()["error"]


def test_labels_feed_audit_score(serve):
    server = serve()
    for id, label in (("a", "correct"), ("b", "correct"), ("c", "false_alarm"), ("d", "correct")):
        check(server, id, WRONG)
        path = f"/v1/findings/{server.findings()[0]['id']}/label"
        assert server.http.put(path, json={"label": label}).json() == {"label": label}
    assert server.http.put(path, json={"label": "maybe"}).status_code == 400
    assert server.http.delete(path).json() == {"label": None}
    assert [finding["conversation"] for finding in server.findings(label="false_alarm")] == ["c"]
    (server.folder / "labels.jsonl").write_text(server.http.get("/v1/labels").text)
    for name in ("labels.jsonl", "groundtrace.db"):
        scored = run("audit", "score", str(server.folder / name))
        assert re.search(r"wrong_record .*\b(67|66\.7)%", scored.stdout), scored


def test_kept_conversations_can_be_checked_again(serve):
    server = serve('keep = "all"')
    reports = [check(server, "wrong", WRONG), check(server, "honest", HONEST)]
    again = server.http.post("/v1/check", content=server.http.get("/v1/conversations").content)
    assert list(map(json.loads, again.text.splitlines())) == reports


def test_health_metrics_and_description(server):
    before = server.metric("findings_total", rule="wrong_record")
    check(server, "counted", WRONG)
    assert server.metric("findings_total", rule="wrong_record") == before + 1
    assert server.http.get("/healthz").json() == {"status": "ok"}
    description = server.http.get("/openapi.json")
    assert {"/v1/traces", "/v1/check", "/v1/findings"} <= description.json()["paths"].keys()
    referred = set(re.findall(r'"#/components/schemas/(\w+)"', description.text))
    assert {"Report"} <= referred <= description.json()["components"]["schemas"].keys()


def test_a_missing_finding_says_why_it_may_be_gone(server):
    answer = server.http.get("/findings/0123")
    assert (answer.status_code, "deleted after 30 days" in answer.text) == (404, True)
