"""Langfuse: observations in, scores out."""

import os
from collections.abc import Sequence
from datetime import datetime

import httpx
from langfuse.api import CreateScoreBatchResults, CreateScoreRequest, LangfuseAPI, ScoreDataType

from groundtrace.platforms.base import (
    FINDINGS_SCORE,
    TIMEOUT_SECONDS,
    VERDICT_SCORE,
    Page,
    Record,
    Refusal,
    Scores,
    StoreError,
)

CLOUD = "https://cloud.langfuse.com"
PAGE_SIZE = 500
FIELDS = "core,basic,io,metadata,model,usage,trace_context"
# Langfuse keeps this prefix for the environments of its own evaluators and experiments.
OWN_ENVIRONMENTS = "langfuse"


class Langfuse:
    title, format = "Langfuse", "langfuse"
    url_variable, key_variables = "LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY"
    # With the longest comments this stays under the 1 MiB that a request may hold.
    traces_a_write = 40
    connection_errors: tuple[type[Exception], ...] = (httpx.TransportError,)

    def __init__(self) -> None:
        public, secret = os.environ.get("LANGFUSE_PUBLIC_KEY"), os.environ.get("LANGFUSE_SECRET_KEY")
        if not (public and secret):
            raise StoreError(f"set {self.key_variables} to the project's keys")
        self.url = os.environ.get(self.url_variable) or os.environ.get("LANGFUSE_HOST") or CLOUD
        self._http = httpx.Client(timeout=TIMEOUT_SECONDS)
        # `Langfuse()` would also start a tracer, and it only logs a score that fails.
        self._api = LangfuseAPI(
            base_url=self.url.rstrip("/"),
            username=public,
            password=secret,
            timeout=TIMEOUT_SECONDS,
            httpx_client=self._http,
        )

    def find_project(self, name: str) -> str:
        projects = self._api.projects.get(request_options={"max_retries": 0}).data
        for project in projects:
            if name in (project.name, project.id):
                return str(project.id)
        theirs = ", ".join(repr(project.name) for project in projects) or "no project"
        raise StoreError(f"{self.key_variables} belong to {theirs}; set them to the keys of {name!r}")

    def page(self, project: str, start: datetime, end: datetime, cursor: str | None) -> Page:
        found = self._api.observations.get_many(
            from_start_time=start,
            to_start_time=end,
            fields=FIELDS,
            # A span's own attributes are here, and would be cut at 200 characters.
            expand_metadata="attributes",
            limit=PAGE_SIZE,
            cursor=cursor,
            request_options={"max_retries": 0},
        )
        records = [
            Record(
                one.id,
                one.trace_id,
                bool(one.is_root_observation or not one.parent_observation_id),
                one.start_time,
                one.end_time,
                one.model_dump(mode="json", by_alias=True),
            )
            for one in found.data
            if one.trace_id and not (one.environment or "").startswith(OWN_ENVIRONMENTS)
        ]
        return Page(records, found.meta.cursor)

    def write(self, project: str, batch: Sequence[Scores]) -> None:
        scores = [
            score
            for one in batch
            for score in (
                _score(one, VERDICT_SCORE, one.verdict, ""),
                _score(one, FINDINGS_SCORE, one.findings, one.comment),
            )
        ]
        answer = self._api.scores.create(request=scores, request_options={"max_retries": 0})
        if isinstance(answer, CreateScoreBatchResults) and answer.rejected:
            why = "; ".join(dict.fromkeys(error.message for error in answer.errors))
            raise Refusal(f"Langfuse rejected {answer.rejected} of {len(scores)} scores: {why}")

    def close(self) -> None:
        self._http.close()


def _score(scores: Scores, name: str, value: str | int, comment: str) -> CreateScoreRequest:
    return CreateScoreRequest(
        id=str(scores.id_of(name)),
        trace_id=scores.trace_id,
        name=name,
        value=value,
        data_type=ScoreDataType("CATEGORICAL" if isinstance(value, str) else "NUMERIC"),
        comment=comment,
        environment=scores.environment or "default",
        # A score is replaced only by one with the same id, name and date.
        timestamp=scores.start,
    )


connect = Langfuse
