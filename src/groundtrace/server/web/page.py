"""The page, and the data that it asks for. This may change with the page, and is no part of the API."""

import json
import sqlite3
import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import Field

from groundtrace.config.server import DAY_SECONDS
from groundtrace.reporting.html import live_page
from groundtrace.server.alerts.status import status
from groundtrace.server.service import Service
from groundtrace.server.storage import findings, tallies, traces, trend, unchecked
from groundtrace.server.storage.database import scalar
from groundtrace.server.storage.filters import Filter, Listing
from groundtrace.server.web.access import Access, credentials
from groundtrace.server.web.browsing import existing
from groundtrace.server.web.queries import PageOfFindings
from groundtrace.server.web.refusals import Refusal, json_response

LISTINGS = {"findings": findings.LISTING, "unchecked": unchecked.LISTING, "trend": trend.LISTING}


class View(PageOfFindings):
    view: Literal["findings", "unchecked", "trend"] = "findings"
    reason: str | None = None
    around: str | None = None
    by: str | None = None
    offset: int = Field(0, gt=-DAY_SECONDS, lt=DAY_SECONDS)


def routes(service: Service, access: Access) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    database = service.database

    @router.get("/")
    def page() -> Response:
        return HTMLResponse(live_page())

    @router.get("/findings/{id}")
    def finding_page(id: str) -> Response:
        with database.reading() as db:
            return RedirectResponse(f"../#finding={existing(db, id, service)['id']}")

    @router.get("/findings/{id}/view")
    def finding_view(id: str) -> Response:
        with database.reading() as db:
            return json_response(findings.view(db, existing(db, id, service)))

    @router.get("/findings/{id}/ignore")
    def reach_of_ignore(id: str) -> Response:
        with database.reading() as db:
            return json_response(findings.reach_of_ignore(db, existing(db, id, service)))

    @router.get("/unchecked/{id}/view")
    def unchecked_view(id: str) -> Response:
        with database.reading() as db:
            if view := unchecked.view(db, id):
                return json_response(view)
        raise Refusal(404, "this conversation is no longer unchecked, or has been deleted")

    @router.get("/v1/summary")
    def summary(query: Annotated[View, Query()], request: Request) -> Response:
        filter, listing, now = query.chosen(), LISTINGS[query.view], time.time()
        with database.reading() as db:
            answer = listing.counts(db, filter) | tallies.totals(db, filter)
            if query.view == "trend":
                answer["trend"] = trend.trend(db, filter, query.by, query.offset, now)
            else:
                answer["page"] = _page(db, listing, filter, query)
            return json_response(
                answer
                | status(db, service.settings, now)
                | {
                    "counted_only": unchecked.counted_only(db) if query.view == "unchecked" else [],
                    "waiting": traces.backlog(db)[0],
                    "has_traffic": bool(scalar(db, "SELECT 1 FROM tallies WHERE count > 0 LIMIT 1")),
                    "retention_days": service.settings.retention_days,
                    "token_variable": access.sending_variable,
                    "signed_in_as": credentials(request.headers)[0],
                }
            )

    return router


def _page(db: sqlite3.Connection, listing: Listing, filter: Filter, query: View) -> dict[str, Any]:
    place = listing.place(db, filter, query.limit, query.cursor, query.around)
    rows, following = listing.page(db, filter, query.limit, place["cursor"])
    shown = [findings.described(row, "") if listing is findings.LISTING else _unchecked_row(row) for row in rows]
    return place | {"rows": shown, "next": following}


def _unchecked_row(row: sqlite3.Row) -> dict[str, Any]:
    named = {"id": row["id"], "conversation": row["name"], "time": findings.timestamp(row["time"])}
    return named | {"verdict": row["verdict"]} | {name: json.loads(row[name]) for name in ("reason", "dimensions")}
