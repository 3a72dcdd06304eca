"""`POST /v1/traces`."""

import gzip
import json
import secrets

import pytest
from google.protobuf.json_format import MessageToDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from tests.builders import chat, ran, reply, user
from tests.server.process import eventually
from tests.server.spans import HONEST, WRONG, request_of, span, spans_of

JSON, PROTOBUF = "application/json", "application/x-protobuf"


def as_json(spans):
    value = MessageToDict(request_of(spans), use_integers_for_enums=True)
    for plain, original in zip(value["resourceSpans"][0]["scopeSpans"][0]["spans"], spans, strict=True):
        plain |= {"traceId": original.trace_id.hex().upper(), "spanId": original.span_id.hex(), "addedLater": 1}
    return json.dumps(value).encode()


def post(server, body, kind, **headers):
    return server.http.post("/v1/traces", content=body, headers={"Content-Type": kind} | headers)


def findings_on(server, spans):
    server.settle()
    return [found for found in server.findings() if found["origin"]["trace_id"] == spans[0].trace_id.hex()]


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(("kind", "success"), [(PROTOBUF, b""), (JSON, b"{}")])
def test_each_encoding_is_answered_in_kind_and_checked(server, kind, success, compressed):
    spans = spans_of(WRONG)
    body = as_json(spans) if kind == JSON else request_of(spans).SerializeToString()
    headers = {"Content-Encoding": "gzip"} if compressed else {}
    answer = post(server, gzip.compress(body) if compressed else body, kind, **headers)
    assert (answer.status_code, answer.headers["Content-Type"], answer.content) == (200, kind, success)
    [finding] = findings_on(server, spans)
    assert (finding["rule"], finding["origin"]["span_id"]) == ("wrong_record", spans[-1].span_id.hex())


@pytest.mark.parametrize(("kind", "body"), [(PROTOBUF, b""), (JSON, b"{}"), (JSON, b'{"resourceSpans": [{}]}')])
def test_an_empty_request_succeeds(server, kind, body):
    answer = post(server, body, kind)
    assert (answer.status_code, answer.content.strip(b"{}")) == (200, b"")


@pytest.mark.parametrize(
    ("kind", "body", "headers", "status", "cause"),
    [
        (PROTOBUF, b"\x0a\xff", {}, 400, "not an OTLP trace request"),
        (JSON, b'{"resourceSpans": [', {}, 400, "not an OTLP trace request"),
        (JSON, b'{"resourceSpans": [1]}', {}, 400, "must hold objects"),
        (JSON, b'{"resourceSpans": {"a": 1}}', {}, 400, "resourceSpans"),
        (JSON, b"[]", {}, 400, "must be an object"),
        (JSON, b"[" * 100_000, {}, 400, "not an OTLP trace request"),
        (JSON, b"{}", {"Content-Encoding": "gzip"}, 400, "cannot be decompressed"),
        (JSON, b"{}", {"Content-Encoding": "br"}, 415, "use gzip"),
        ("text/plain", b"{}", {}, 415, "Content-Type must be"),
        (PROTOBUF, bytes(2**21), {}, 413, "max_body_mb"),
        (JSON, [b" " * 2**19] * 4, {}, 413, "max_body_mb"),
        (JSON, gzip.compress(b" " * 2**24), {"Content-Encoding": "gzip"}, 413, "max_body_mb"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_a_status_message(server, kind, body, headers, status, cause):
    answer = post(server, iter(body) if isinstance(body, list) else body, kind, **headers)
    assert answer.status_code == status
    assert cause in (Status.FromString(answer.content).message if kind == PROTOBUF else answer.json()["message"])


def test_spans_without_ids_are_a_partial_success(server):
    spans = spans_of(WRONG)
    answer = server.export(request_of([*spans, span(bytes(16), 0, "all zeros", {}), span(b"short", 0, "short", {})]))
    assert ExportTraceServiceResponse.FromString(answer.content).partial_success.rejected_spans == 2
    assert len(findings_on(server, spans)) == 1


def test_a_chat_sent_to_the_wrong_path_is_told_so(server):
    assert "/v1/check" in post(server, json.dumps({"messages": WRONG}), JSON).json()["partialSuccess"]["errorMessage"]


def test_half_a_character_does_not_cost_the_batch(server):
    spans = spans_of(WRONG)
    assert post(server, as_json(spans).replace(b"chat scripted", rb"cut \ud83d"), JSON).json() == {}
    assert len(findings_on(server, spans)) == 1


def test_a_trace_with_no_agent_in_it_is_no_conversation(server):
    server.settle()
    before = server.metric("checks_total"), server.metric("traces_without_conversation_total")
    server.export(request_of([span(secrets.token_bytes(16), 0, "GET /cart", {"http.request.method": "GET"})]))
    eventually(lambda: server.metric("traces_without_conversation_total") == before[1] + 1)
    assert server.metric("checks_total") == before[0]


def test_spans_that_come_late_twice_and_out_of_order_raise_one_alert(serve, webhook):
    route = f'{{name = "all", url = "{webhook.url}", group_wait_seconds = 0, group_interval_seconds = 0}}'
    server = serve(f"quiet_seconds = 0.1\nroutes = [{route}]")
    spans = spans_of(WRONG)
    for late in (spans[2], spans[0], spans[2], spans[1], spans[0]):
        assert server.export(request_of([late])).status_code == 200
        server.settle()
    assert (server.metric("spans_total", outcome="new"), server.metric("spans_total", outcome="repeated")) == (3, 2)
    # Alerts go out in order, so any repeat would have come before this one.
    last = spans_of(WRONG)
    server.export(request_of(last))
    eventually(lambda: last[0].trace_id.hex() in str(webhook.alerts()))
    traces = [found["origin"]["trace_id"] for alert in webhook.alerts() for found in alert["findings"]]
    assert traces == [spans[0].trace_id.hex(), last[0].trace_id.hex()]


def without_history(model_span):
    [history] = [item for item in model_span.attributes if item.key == "gen_ai.input.messages"]
    history.value.string_value = json.dumps(json.loads(history.value.string_value)[:1])


BALANCE = chat(user("What is my balance?"), ran("balance", {"balance": 1874.25}), reply("Your balance is $1,874.25."))


def test_a_late_tool_span_withdraws_the_finding_that_it_clears(server):
    *earlier, last = spans_of(BALANCE)
    without_history(last)
    server.export(request_of([last]))
    [finding] = findings_on(server, [last])
    server.export(request_of(earlier))
    assert findings_on(server, [last]) == []
    assert server.http.get(f"/v1/findings/{finding['id']}").json()["withdrawn"]


def test_a_span_later_than_the_rest_were_kept_is_no_false_alarm(serve):
    server = serve("quiet_seconds = 0\nlate_seconds = 0")
    *earlier, last = spans_of(BALANCE)
    without_history(last)
    server.export(request_of(earlier))
    eventually(lambda: server.rows("spans") == 0)
    server.export(request_of([last]))
    assert findings_on(server, [last]) == []
    assert "no longer holds" in server.http.get("/v1/summary?view=unchecked").text


def test_only_flagged_traces_are_kept(serve):
    server = serve("quiet_seconds = 0\nlate_seconds = 0")
    flagged = spans_of(WRONG)
    server.export(request_of([*flagged, *spans_of(HONEST)]))
    server.settle()
    eventually(lambda: server.rows("spans") == len(flagged))
    assert server.rows("conversations") == 1


def test_a_trace_that_outgrows_its_limit_is_told_so(serve):
    server = serve("max_trace_mb = 0.01")
    trace = secrets.token_bytes(16)
    answer = server.export(request_of([span(trace, step, "step", {"text": "x" * 4000}) for step in range(5)]))
    partial = ExportTraceServiceResponse.FromString(answer.content).partial_success
    assert (partial.rejected_spans, partial.error_message) == (3, "a trace has outgrown server.max_trace_mb")
