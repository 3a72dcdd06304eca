"""OTLP's protobuf form, as an exporter posts it and as the Collector writes it to a file."""

import re
from collections.abc import Iterator
from typing import Any

from groundtrace.conversation import Conversation, Origin
from groundtrace.errors import InputError, MissingExtraError
from groundtrace.formats.traces.assembly import conversations_of
from groundtrace.formats.traces.span import Span

# A request opens with field 1 and its length, then field 1 or 2; the Collector puts each one's size before it.
_OPENING = re.compile(rb"(?:[\0-\x10].{3})??\n[\x80-\xff]{0,4}[\0-\x7f][\n\x12]", re.DOTALL)
_TRACE_ID_FIELD = b"\n\x10"
_SIZE_BYTES = 4
_STATUS_ERROR = 2


def is_protobuf(head: bytes) -> bool:
    return bool(_OPENING.match(head)) and _TRACE_ID_FIELD in head


def read_protobuf(data: bytes, name: str | None = None) -> list[Conversation]:
    """The conversations in an `ExportTraceServiceRequest`: none if no span is a model's or a tool's."""
    try:
        from google.protobuf.message import DecodeError
        from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    except ImportError:
        raise InputError(str(MissingExtraError("Reading OTLP protobuf", "otlp")), name) from None
    try:
        requests = [ExportTraceServiceRequest.FromString(body) for body in _bodies(data)]
    except DecodeError:
        raise InputError("not a valid OTLP trace request in protobuf; it may be cut short", name) from None
    return conversations_of(span for request in requests for span in _spans(request, name))


def _spans(request: Any, name: str | None) -> Iterator[Span]:
    for resource in request.resource_spans:
        labels = _attributes(resource.resource.attributes)
        yield from (_span(span, name, labels) for scope in resource.scope_spans for span in scope.spans)


def _bodies(data: bytes) -> Iterator[bytes]:
    if data[:1] == b"\n":
        yield data
        return
    position = 0
    while position < len(data):
        start = position + _SIZE_BYTES
        position = start + int.from_bytes(data[position:start])
        if position == start or position > len(data):
            raise InputError("not a valid OTLP trace request in protobuf; it may be cut short")
        yield data[start:position]


def _span(span: Any, name: str | None, labels: dict[str, Any]) -> Span:
    return Span(
        span.trace_id.hex(),
        span.span_id.hex(),
        span.parent_span_id.hex() or None,
        span.name,
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        _attributes(span.attributes),
        [(event.name, _attributes(event.attributes)) for event in span.events],
        span.status.message if span.status.code == _STATUS_ERROR else None,
        bool(span.dropped_attributes_count),
        Origin(name),
        labels,
    )


def _attributes(pairs: Any) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_value(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    return getattr(value, kind) if kind else None
