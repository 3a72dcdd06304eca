"""What can be read: findings, labels, health and metrics."""

import sqlite3
import time
from typing import Annotated, Any

import msgspec
from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from prometheus_client.exposition import choose_encoder

from groundtrace.audit.labels import Answer
from groundtrace.server.export import transcript_lines
from groundtrace.server.service import Service
from groundtrace.server.storage import findings
from groundtrace.server.web import shapes
from groundtrace.server.web.access import credentials
from groundtrace.server.web.bodies import read_body
from groundtrace.server.web.queries import PageOfFindings
from groundtrace.server.web.refusals import JSON_LINES, RETRY_AFTER, Refusal, json_response

MAX_LABEL_BYTES = 4096


def existing(db: sqlite3.Connection, id: str, service: Service) -> sqlite3.Row:
    if (row := findings.by_id(db, id)) is None:
        days = service.settings.retention_days
        raise Refusal(404, f"there is no such finding; findings are deleted after {days:g} days")
    return row


def routes(service: Service) -> APIRouter:
    router = APIRouter()
    database = service.database

    def save_label(id: str, answer: Answer | None, labeller: str) -> Response:
        with database.writing() as db:
            row = existing(db, id, service)
            latest = findings.set_label(db, row, answer, labeller, time.time())
            return json_response({"label": latest})

    @router.get("/v1/findings", **shapes.FINDINGS)
    def list_findings(query: Annotated[PageOfFindings, Query()]) -> Response:
        """Findings that match every filter given, newest first."""
        with database.reading() as db:
            return json_response(findings.page(db, query.chosen(), query.limit, query.cursor, service.base_url))

    @router.get("/v1/findings/{id}", **shapes.FINDING)
    def get_finding(id: str) -> Response:
        with database.reading() as db:
            return json_response(findings.described(existing(db, id, service), service.base_url))

    @router.put("/v1/findings/{id}/label", **shapes.PUT_LABEL)
    async def put_label(id: str, request: Request) -> Response:
        """Say whether a finding is correct. Each labeller has one answer."""
        try:
            given = msgspec.json.decode(await read_body(request, MAX_LABEL_BYTES), type=shapes.NewLabel)
        except ValueError as error:
            raise Refusal(400, f'send {{"label": "correct"}} or {{"label": "false_alarm"}}: {error}') from None
        return await to_thread.run_sync(save_label, id, given.label, given.labeller or credentials(request.headers)[0])

    @router.delete("/v1/findings/{id}/label", **shapes.DELETE_LABEL)
    def delete_label(id: str, request: Request, labeller: str = "") -> Response:
        """Take an answer back."""
        return save_label(id, None, labeller or credentials(request.headers)[0])

    @router.get("/v1/labels", **shapes.LINES)
    def export_labels() -> Response:
        """Every answer, one a line, for `groundtrace audit score`."""
        with database.reading() as db:
            return Response("".join(f"{label}\n" for label in findings.labels(db)), media_type=JSON_LINES)

    @router.get("/v1/conversations", **shapes.LINES)
    def export_conversations() -> Response:
        """The conversations that were kept, one a line, in a form that every command reads."""
        return StreamingResponse(transcript_lines(database), media_type=JSON_LINES)

    @router.get("/healthz")
    def health() -> dict[str, Any]:
        """200 while traces can be stored and checked, else 503. It needs no token."""
        if not (service.loops.healthy and database.writable):
            raise Refusal(503, "the server cannot store or check; its log has the cause", RETRY_AFTER)
        return {"status": "ok"}

    @router.get("/metrics", response_class=Response)
    def metrics(request: Request) -> Response:
        """Prometheus metrics."""
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(service.metrics.registry), headers={"Content-Type": content_type})

    return router
