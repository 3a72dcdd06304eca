"""What can be sent: traces, and conversations to check at once."""

import json
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Query, Request, Response

from groundtrace.server import otlp
from groundtrace.server.service import Service
from groundtrace.server.storage.traces import MEGABYTE
from groundtrace.server.web import shapes
from groundtrace.server.web.bodies import Gate, read_body
from groundtrace.server.web.refusals import JSON, JSON_LINES, PROTOBUF, TRACES_PATH, Refusal, media_type

EXPORTS_AT_ONCE = 64
# A decoded request is many times its size, and only one can be written at a time anyway.
EXPORTS_DECODED_AT_ONCE = 2
CHECKS_AT_ONCE = 32
# How far a request may grow when each of its spans is stored with a copy of the resource.
MAX_GROWTH = 16


def routes(service: Service) -> APIRouter:
    router = APIRouter()
    limit = int(service.settings.max_body_mb * MEGABYTE)
    # Each has its own places and threads, so that checks which wait for a process never hold up an export or a page.
    exports, decoding = Gate(EXPORTS_AT_ONCE), CapacityLimiter(EXPORTS_DECODED_AT_ONCE)
    checks, checking = Gate(CHECKS_AT_ONCE), CapacityLimiter(CHECKS_AT_ONCE)

    def store(body: bytes, is_json: bool) -> bytes:
        export = otlp.read_export(body, is_json, limit * MAX_GROWTH, service.redactor)
        arrival = service.receive(export)
        rejected = export.without_ids + arrival.too_large
        for outcome, count in (("new", arrival.new), ("repeated", arrival.repeated), ("rejected", rejected)):
            service.metrics.spans.labels(outcome).inc(count)
        problems = {
            "a span needs a traceId of 16 bytes and a spanId of 8": export.without_ids,
            "a trace has outgrown server.max_trace_mb": arrival.too_large,
            "there is no `resourceSpans` here, so nothing was read; other formats go to /v1/check": export.not_otlp,
        }
        return otlp.export_response(rejected, "; ".join(text for text, found in problems.items() if found), is_json)

    @router.post(TRACES_PATH, **shapes.EXPORT)
    async def export_traces(request: Request) -> Response:
        """OTLP/HTTP, in protobuf or JSON. The spans are on disk when the answer is 200."""
        kind = media_type(request)
        if kind not in (JSON, PROTOBUF):
            raise Refusal(415, f"Content-Type must be {PROTOBUF} or {JSON}")
        with exports.place():
            body = await read_body(request, limit)
            return Response(await to_thread.run_sync(store, body, kind == JSON, limiter=decoding), media_type=kind)

    @router.post("/v1/check", **shapes.CHECK)
    async def check(
        request: Request, format: Annotated[str | None, Query(description="By default it is detected.")] = None
    ) -> Response:
        """Check a conversation in any supported format. Several give one report a line."""
        with checks.place():
            body = await read_body(request, limit)
            reports = await to_thread.run_sync(service.check, body, format, limiter=checking)
        lines = "".join(json.dumps(report.to_dict()) + "\n" for report in reports)
        return Response(lines, media_type=JSON if len(reports) == 1 else JSON_LINES)

    return router
