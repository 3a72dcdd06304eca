"""Findings as OpenTelemetry `gen_ai.evaluation.result` events: log records in the context of the judged span."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, InstrumentationScope, KeyValue
from opentelemetry.proto.logs.v1 import logs_pb2 as logs
from opentelemetry.proto.resource.v1.resource_pb2 import Resource

from groundtrace.server.storage.database import storable

EVENT_NAME = "gen_ai.evaluation.result"
SEVERITY_NUMBERS = {
    "error": logs.SEVERITY_NUMBER_ERROR,
    "warning": logs.SEVERITY_NUMBER_WARN,
    "note": logs.SEVERITY_NUMBER_INFO,
}


def evaluation_events(findings: Iterable[dict[str, Any]]) -> bytes:
    """The body of an OTLP/HTTP logs request."""
    scope = logs.ScopeLogs(scope=InstrumentationScope(name="groundtrace"), log_records=map(_event, findings))
    resource = Resource(attributes=_attributes({"service.name": "groundtrace"}))
    request = ExportLogsServiceRequest(resource_logs=[logs.ResourceLogs(resource=resource, scope_logs=[scope])])
    return bytes(request.SerializeToString())


def _event(finding: dict[str, Any]) -> logs.LogRecord:
    origin = finding["origin"] or {}
    nanoseconds = round(datetime.fromisoformat(finding["time"]).timestamp() * 1000) * 10**6
    attributes = {
        "gen_ai.evaluation.name": finding["rule"],
        "gen_ai.evaluation.score.label": finding["severity"],
        "gen_ai.evaluation.explanation": finding["summary"],
        "gen_ai.tool.name": finding["tool"],
        "groundtrace.finding.text": finding["text"],
        "groundtrace.finding.url": finding["url"],
    }
    return logs.LogRecord(
        event_name=EVENT_NAME,
        time_unix_nano=nanoseconds,
        observed_time_unix_nano=nanoseconds,
        severity_number=SEVERITY_NUMBERS[finding["severity"]],
        trace_id=_id(origin.get("trace_id"), 16),
        span_id=_id(origin.get("span_id"), 8),
        attributes=_attributes(attributes),
    )


def _id(text: str | None, size: int) -> bytes:
    """Nothing for an id that is not OpenTelemetry's: a posted conversation can come from any tracing tool."""
    try:
        value = bytes.fromhex(text or "")
    except ValueError:
        return b""
    return value if len(value) == size else b""


def _attributes(values: dict[str, str | None]) -> list[KeyValue]:
    return [KeyValue(key=key, value=AnyValue(string_value=storable(text))) for key, text in values.items() if text]
