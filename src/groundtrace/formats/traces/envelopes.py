"""OpenTelemetry's spans in JSON: OTLP, Tempo, Jaeger and flat lists."""

from collections.abc import Iterator, Mapping
from typing import Any

from groundtrace.conversation import Origin
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, count, dig, fields, first, is_true, items, keyword, label
from groundtrace.formats.traces.span import SPAN_ID_BYTES, TRACE_ID_BYTES, Span, hex_id, nanoseconds

# Phoenix and some exporters nest what the conventions spell with dots.
_NESTED_NAMESPACES = ("llm", "openinference", "retrieval", "tool", "session", "input", "output", "gen_ai")
_WHOLE_VALUES = ("value", "messages", "arguments", "result", "json_schema", "content", "definitions")


def is_otlp(document: Fields) -> bool:
    return "resourcespans" in document or "batches" in document or "resourcespans" in fields(document.get("trace"))


def is_jaeger(document: Fields) -> bool:
    trace = fields(next(iter(items(document.get("data"))), None)) or document
    return "spans" in trace and "operationname" in fields(next(iter(items(trace["spans"])), None))


def is_flat(document: Fields) -> bool:
    return _is_span(document) or any(_is_span(fields(span)) for span in items(document.get("spans"))[:1])


def otlp_spans(value: Any, place: Place) -> Iterator[Span]:
    document = fields(dig(value, "trace")) or fields(value)
    for resource in map(fields, items(first(document, "resourcespans", "batches"))):
        labels = _resource(resource)
        for scope in items(first(resource, "scopespans", "instrumentationlibraryspans")):
            for span in items(dig(scope, "spans")):
                yield _span(fields(span), place.origin_of(span), labels)


def flat_spans(value: Any, place: Place) -> Iterator[Span]:
    for span in [value] if _is_span(fields(value)) else items(dig(value, "spans")):
        yield _span(fields(span), place.origin_of(span), _resource(fields(span)))


def jaeger_spans(value: Any, place: Place) -> Iterator[Span]:
    for trace in items(dig(value, "data") or value):
        listed = dig(trace, "processes")
        processes = {id: _process(one) for id, one in listed.items()} if isinstance(listed, dict) else {}
        for raw in items(dig(trace, "spans")):
            span = fields(raw)
            tags = _attributes(span.get("tags"))
            logs = [_attributes(dig(log, "fields")) for log in items(span.get("logs"))]
            parent = dig(next(iter(items(span.get("references"))), None), "spanid") or span.get("parentspanid")
            start = (count(span.get("starttime")) or 0) * 1000
            failed = is_true(tags.get("error")) or keyword(tags.get("otel.status_code")) == "error"
            yield Span(
                hex_id(span.get("traceid"), TRACE_ID_BYTES),
                hex_id(span.get("spanid"), SPAN_ID_BYTES),
                hex_id(parent, SPAN_ID_BYTES) or None,
                label(span.get("operationname")) or "",
                start,
                start + (count(span.get("duration")) or 0) * 1000,
                tags,
                [(label(log.get("event")) or "", log) for log in logs],
                label(tags.get("otel.status_description")) or "" if failed else None,
                place=place.origin_of(raw),
                labels=processes.get(label(span.get("processid"))) or _process(span.get("process")),
            )


def _process(process: Any) -> dict[str, Any]:
    return {"service.name": dig(process, "servicename"), **_attributes(dig(process, "tags"))}


def _resource(holder: Fields) -> dict[str, Any]:
    resource = holder.get("resource")
    attributes = dig(resource, "attributes")
    return _attributes(resource if attributes is None else attributes)


def _is_span(span: Fields) -> bool:
    has_id = "spanid" in span or "context.spanid" in span or "spanid" in fields(span.get("context"))
    return has_id and "name" in span and "role" not in span and "messages" not in span


def _span(span: Fields, origin: Origin | None, labels: dict[str, Any]) -> Span:
    context, status = fields(span.get("context")), fields(span.get("status"))
    parent = first(span, "parentspanid", "parentid") or dig(span.get("parent"), "spanid")
    code = first(status, "code", "statuscode") or span.get("statuscode")
    message = label(first(status, "message", "description") or span.get("statusmessage"))
    return Span(
        hex_id(first(span, "traceid", "context.traceid") or context.get("traceid"), TRACE_ID_BYTES),
        hex_id(first(span, "spanid", "context.spanid") or context.get("spanid"), SPAN_ID_BYTES),
        hex_id(parent, SPAN_ID_BYTES) or None,
        label(span.get("name")) or "",
        nanoseconds(first(span, "starttimeunixnano", "starttime")),
        nanoseconds(first(span, "endtimeunixnano", "endtime")),
        _attributes(span.get("attributes")),
        [
            (label(first(event, "name", "eventname")) or "", _attributes(event.get("attributes")))
            for event in map(fields, items(first(span, "events", "spanevents")))
        ],
        message or "" if keyword(code) in ("2", "error", "status_code_error") else None,
        bool(count(span.get("droppedattributescount"))),
        origin,
        labels,
    )


def _attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        flat: dict[str, Any] = {}
        for key, item in value.items():
            flat.update(_flattened(key, item) if key in _NESTED_NAMESPACES else [(str(key), item)])
        return flat
    pairs = (fields(pair) for pair in items(value))
    return {str(pair["key"]): _any_value(pair.get("value")) for pair in pairs if "key" in pair}


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list) and key.rpartition(".")[2] not in _WHOLE_VALUES:
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{key}.{name}", item)
    else:
        yield key, value


def _any_value(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for kind, inner in fields(value).items():
        if kind == "arrayvalue":
            return [_any_value(item) for item in items(dig(inner, "values"))]
        if kind == "kvlistvalue":
            return _attributes(items(dig(inner, "values")))
        if kind == "intvalue" and isinstance(inner, str) and inner.removeprefix("-").isdecimal() and len(inner) < 21:
            return int(inner)
        return inner
    return None
