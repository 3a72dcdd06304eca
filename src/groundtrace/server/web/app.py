"""The application: its routes, and what every request passes through."""

import logging
import sqlite3
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from groundtrace.errors import GroundtraceError, InputError
from groundtrace.server.service import BacklogFull, Service
from groundtrace.server.web import browsing, page, receiving, shapes
from groundtrace.server.web.access import Access
from groundtrace.server.web.refusals import OTHER_SIGNALS, RETRY_AFTER, Refusal, refusal_response
from groundtrace.server.workers import WorkersUnavailable

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

log = logging.getLogger(__name__)


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return shapes.completed(super().openapi())


def create_app(service: Service, access: Access) -> FastAPI:
    # FastAPI's documentation pages load scripts from another site, so only the description itself is served.
    app = _Application(title="groundtrace", version=version("groundtrace"), docs_url=None, redoc_url=None)
    app.include_router(receiving.routes(service))
    app.include_router(browsing.routes(service))
    app.include_router(page.routes(service, access))

    async def refuse(request: Request, error: Exception) -> Response:
        refusal = _as_refusal(request, error)
        service.metrics.refusals.labels(refusal.status).inc()
        return refusal_response(request, refusal)

    for kind in (GroundtraceError, HTTPException, RequestValidationError, sqlite3.Error, Exception):
        app.add_exception_handler(kind, refuse)

    # Older Starlettes pass it by this name.
    def guarded(app: ASGIApp) -> ASGIApp:
        async def handle(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_privately(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(PRIVATE_HEADERS)
                await send(message)

            request, answer = Request(scope), app
            try:
                access.admit(request.method, scope["path"], request.headers)
            except Refusal as refusal:
                answer = await refuse(request, refusal)
            await answer(scope, receive, send_privately)

        return handle

    app.add_middleware(guarded)
    return app


def _as_refusal(request: Request, error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case InputError():
            return Refusal(400, str(error))
        case RequestValidationError():
            problems = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
            return Refusal(400, f"{'; '.join(problems)}. See /openapi.json")
        case HTTPException() if request.scope["path"] in OTHER_SIGNALS:
            return Refusal(404, "only traces are read here; send logs and metrics elsewhere, or turn them off")
        case HTTPException():
            return Refusal(error.status_code, f"{error.detail}. See /openapi.json", error.headers)
        case BacklogFull():
            return Refusal(429, str(error), RETRY_AFTER)
        case WorkersUnavailable():
            return Refusal(503, f"{error}; try again shortly", RETRY_AFTER)
        case sqlite3.Error():
            log.error("the database failed: %s", error)
            return Refusal(503, f"the database failed ({error}), so nothing was stored; try again", RETRY_AFTER)
        case GroundtraceError():
            return Refusal(500, str(error))
    return Refusal(500, "the server failed; its log has the cause")
