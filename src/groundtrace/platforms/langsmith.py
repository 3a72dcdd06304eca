"""LangSmith: runs in, feedback out."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from langsmith import APIConnectionError, Client, utils
from urllib3.util import Retry

from groundtrace.platforms.base import FINDINGS_SCORE, TIMEOUT_SECONDS, VERDICT_SCORE, Page, Record, Scores, StoreError

PAGE_SIZE = 250
SELECTS: list[Any] = [
    *("ID", "TRACE_ID", "PARENT_RUN_IDS", "DOTTED_ORDER", "NAME", "RUN_TYPE", "START_TIME", "END_TIME"),
    *("INPUTS", "OUTPUTS", "ERROR", "EXTRA", "METADATA", "TAGS", "PROMPT_TOKENS"),
]
VERDICT_VALUES = {"clean": 1, "flagged": 0, "unchecked": None}


class LangSmith:
    title, format = "LangSmith", "langsmith"
    url_variable, key_variables = "LANGSMITH_ENDPOINT", "LANGSMITH_API_KEY"
    traces_a_write = 1
    connection_errors: tuple[type[Exception], ...] = (OSError, utils.LangSmithConnectionError, APIConnectionError)

    def __init__(self) -> None:
        # The SDK logs a traceback for each error that it also raises, the expected conflicts included.
        logging.getLogger("langsmith.client").setLevel(logging.CRITICAL)
        self._client = Client(
            auto_batch_tracing=False,
            retry_config=Retry(total=0, raise_on_status=False),
            timeout_ms=1000 * TIMEOUT_SECONDS,
            # The rate that the agent's environment sets would drop feedback too.
            tracing_sampling_rate=1,
        )
        self.url = self._client.api_url
        self._loop = asyncio.Runner()

    def find_project(self, name: str) -> str:
        try:
            return str(self._client.read_project(project_name=name).id)
        except utils.LangSmithNotFoundError:
            fix = f"check the name, {self.url_variable} and LANGSMITH_WORKSPACE_ID"
            raise StoreError(f"LangSmith has no project {name!r} for this key; {fix}") from None

    def page(self, project: str, start: datetime, end: datetime, cursor: str | None) -> Page:
        async def query() -> Any:
            where: dict[str, Any] = {"cursor": cursor} if cursor else {}
            return await self._client.runs.query(
                project_ids=[project],
                min_start_time=start,
                max_start_time=end,
                selects=SELECTS,
                page_size=PAGE_SIZE,
                **where,
            )

        found = self._loop.run(query())
        return Page([_record(run) for run in found.items or ()], found.next_cursor)

    def write(self, project: str, batch: Sequence[Scores]) -> None:
        for one in batch:
            self._put(project, one, VERDICT_SCORE, score=VERDICT_VALUES[one.verdict], value=one.verdict)
            self._put(project, one, FINDINGS_SCORE, score=one.findings, comment=one.comment)

    def _put(self, project: str, scores: Scores, key: str, **feedback: Any) -> None:
        id = scores.id_of(key)
        # What a repeated id does on creation is not documented, so feedback that is known to exist is updated.
        if scores.written_before:
            with suppress(utils.LangSmithNotFoundError):
                self._client.update_feedback(id, **feedback)
                return
        try:
            self._client.create_feedback(
                scores.trace_id,
                key,
                feedback_id=id,
                session_id=project,
                start_time=scores.start,
                # Longer retention is billed.
                extend_trace_retention=False,
                stop_after_attempt=1,
                **feedback,
            )
        except utils.LangSmithConflictError:
            self._client.update_feedback(id, **feedback)

    def close(self) -> None:
        self._loop.close()


def _record(run: Any) -> Record:
    """This route lists a run's ancestors and keeps its metadata apart; an export does neither."""
    content = run.model_dump(mode="json", exclude_none=True, warnings=False)
    extra, parents = content.get("extra", {}), content.pop("parent_run_ids", None) or [None]
    metadata = (extra.get("metadata") or {}) | content.pop("metadata", {})
    content |= {"parent_run_id": parents[-1], "extra": extra | {"metadata": metadata}}
    return Record(run.id, run.trace_id, run.id == run.trace_id, run.start_time, run.end_time, content)


connect = LangSmith
