"""OTLP/HTTP bodies: a request cut into spans to store, and the answer to it."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from groundtrace.errors import InputError
from groundtrace.formats.shapes import first, label
from groundtrace.formats.traces.assembly import CONVERSATION_KEYS
from groundtrace.server.redaction import Redactor
from groundtrace.server.storage.database import digest
from groundtrace.server.storage.traces import PackedSpan

TRACE_ID_BYTES, SPAN_ID_BYTES = 16, 8
ID_FIELDS = ("traceId", "spanId", "parentSpanId")
MAX_CAUSE_CHARACTERS = 300


class Export(NamedTuple):
    spans: list[PackedSpan]
    without_ids: int
    not_otlp: bool
    """JSON with only unknown fields. The specification has us accept it, but its sender should hear."""
    originals: dict[bytes, bytes]
    """By the packed form of each span that was redacted."""


def read_export(body: bytes, is_json: bool, limit: int, redactor: Redactor) -> Export:
    """Each span as a request of its own, so that the stored form is OTLP's. Raises `InputError`."""
    request, not_otlp = ExportTraceServiceRequest(), False
    try:
        if not is_json:
            request.ParseFromString(body)
        elif body.strip():
            not_otlp = _parse_json(body, request)
    except (DecodeError, json_format.ParseError, ValueError, TypeError, RecursionError) as error:
        cause = str(error)[:MAX_CAUSE_CHARACTERS]
        raise InputError(
            f"the body is not an OTLP trace request in {'JSON' if is_json else 'protobuf'}: {cause}"
        ) from None
    spans, without_ids, total, originals = [], 0, 0, {}
    for resource in request.resource_spans:
        for scope in resource.scope_spans:
            for span in scope.spans:
                if not (_is_id(span.trace_id, TRACE_ID_BYTES) and _is_id(span.span_id, SPAN_ID_BYTES)):
                    without_ids += 1
                    continue
                alone = ExportTraceServiceRequest()
                alone.resource_spans.add(resource=resource.resource).scope_spans.add(scope=scope.scope, spans=[span])
                plain = alone.SerializeToString()
                if (total := total + len(plain)) > limit:
                    raise InputError(f"with its resource repeated, the spans take over {limit:,} bytes; send fewer")
                packed = original = zlib.compress(plain, 1)
                if redacted := redactor.mask_protobuf(alone):
                    packed = zlib.compress(alone.SerializeToString(), 1)
                    originals[packed] = original
                ids = span.trace_id.hex(), span.span_id.hex()
                spans.append(PackedSpan(*ids, packed, len(plain), _session(span), redacted))
    return Export(spans, without_ids, not_otlp, originals)


def _session(span: Any) -> str | None:
    """A digest, for the id may be a person's name or address."""
    ids = {
        pair.key: pair.value.int_value if pair.value.HasField("int_value") else pair.value.string_value
        for pair in span.attributes
        if pair.key in CONVERSATION_KEYS
    }
    return digest(id) if (id := label(first(ids, *CONVERSATION_KEYS))) else None


def joined(packed_spans: Iterable[bytes]) -> bytes:
    """One request again: protobuf messages merge when they are put end to end."""
    return b"".join(map(zlib.decompress, packed_spans))


def export_response(rejected: int, message: str, is_json: bool) -> bytes:
    response = ExportTraceServiceResponse()
    if message:
        response.partial_success.rejected_spans = rejected
        response.partial_success.error_message = message
    return json_format.MessageToJson(response, indent=None).encode() if is_json else response.SerializeToString()


def _is_id(value: bytes, size: int) -> bool:
    return len(value) == size and any(value)


def _parse_json(body: bytes, request: ExportTraceServiceRequest) -> bool:
    try:
        value = msgspec.json.decode(body)
    except ValueError:
        # An exporter that cuts long text can leave half a character, which must not cost the whole batch.
        value = json.loads(json.dumps(json.loads(body), ensure_ascii=False).encode("utf-8", "replace"))
    if not isinstance(value, dict):
        raise ValueError("it must be an object with `resourceSpans`")
    for span in _inside(value, "resourceSpans", "scopeSpans", "spans"):
        for holder in (span, *_inside(span, "links")):
            holder.update({name: _as_base64(holder[name]) for name in ID_FIELDS if name in holder})
    json_format.ParseDict(value, request, ignore_unknown_fields=True)
    return bool(value) and not {"resourceSpans", "resource_spans"} & value.keys()


def _inside(value: dict[str, Any], name: str, *deeper: str) -> Iterator[dict[str, Any]]:
    items = value.get(name)
    for item in items if isinstance(items, list) else ():
        if not isinstance(item, dict):
            raise ValueError(f"`{name}` must hold objects")
        yield from _inside(item, *deeper) if deeper else (item,)


def _as_base64(id: Any) -> Any:
    """OTLP spells ids in hex, and protobuf's JSON reader wants base64. Ids already in base64 pass as they are."""
    try:
        return base64.b64encode(bytes.fromhex(id)).decode()
    except (ValueError, TypeError):
        return id
