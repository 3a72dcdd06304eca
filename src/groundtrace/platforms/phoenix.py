"""Arize Phoenix: spans in, trace annotations out."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import httpx
from phoenix.client import Client
from phoenix.client.utils.config import get_base_url, get_env_client_headers

from groundtrace.config import unknown_name
from groundtrace.platforms.base import FINDINGS_SCORE, TIMEOUT_SECONDS, VERDICT_SCORE, Page, Record, Scores, StoreError

PAGE_SIZE = 500
VERDICT_VALUES = {"clean": {"score": 1}, "flagged": {"score": 0}, "unchecked": {}}


class Phoenix:
    title, format = "Phoenix", "spans"
    url_variable, key_variables = "PHOENIX_COLLECTOR_ENDPOINT", "PHOENIX_API_KEY"
    traces_a_write = 50
    connection_errors: tuple[type[Exception], ...] = (httpx.TransportError,)

    def __init__(self) -> None:
        self.url = str(get_base_url())
        self._http = httpx.Client(base_url=self.url, headers=get_env_client_headers(), timeout=TIMEOUT_SECONDS)
        self._client = Client(http_client=self._http)

    def find_project(self, name: str) -> str:
        # Asking for one by name would fail on a name that holds / ? or #.
        projects = {project["name"]: str(project["id"]) for project in self._client.projects.list()}
        if name not in projects:
            raise StoreError(unknown_name("Phoenix project", name, sorted(projects)))
        return projects[name]

    def page(self, project: str, start: datetime, end: datetime, cursor: str | None) -> Page:
        # The client's `get_spans` keeps its cursor to itself, so it could not be resumed.
        query = {"start_time": start.isoformat(), "end_time": end.isoformat(), "limit": str(PAGE_SIZE)}
        response = self._http.get(f"v1/projects/{project}/spans", params=query | ({"cursor": cursor} if cursor else {}))
        body = response.raise_for_status().json()
        return Page([_record(span) for span in body["data"]], body.get("next_cursor"))

    def write(self, project: str, batch: Sequence[Scores]) -> None:
        annotations: list[Any] = [
            {"trace_id": one.trace_id, "name": name, "annotator_kind": "CODE", "identifier": "groundtrace"}
            | {"result": result}
            for one in batch
            for name, result in (
                (VERDICT_SCORE, {"label": one.verdict, **VERDICT_VALUES[one.verdict]}),
                (FINDINGS_SCORE, {"score": one.findings, "explanation": one.comment}),
            )
        ]
        # Without `sync`, Phoenix answers 200 even for what it then drops.
        self._client.traces.log_trace_annotations(trace_annotations=annotations, sync=True)

    def close(self) -> None:
        self._http.close()


def _record(span: dict[str, Any]) -> Record:
    context, end = span["context"], span.get("end_time")
    # Phoenix moves the kind out of the attributes.
    kind = {} if span.get("span_kind") in (None, "UNKNOWN") else {"openinference.span.kind": span["span_kind"]}
    return Record(
        context["span_id"],
        context["trace_id"],
        not span.get("parent_id"),
        datetime.fromisoformat(span["start_time"]),
        datetime.fromisoformat(end) if end else None,
        span | {"attributes": kind | (span.get("attributes") or {})},
    )


connect = Phoenix
