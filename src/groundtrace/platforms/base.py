"""What `sync` needs of a trace store."""

import importlib
import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Protocol

from msgspec import Struct

from groundtrace.errors import GroundtraceError, MissingExtraError
from groundtrace.findings import Verdict

VERDICT_SCORE, FINDINGS_SCORE = "groundtrace.verdict", "groundtrace.findings"
TIMEOUT_SECONDS = 60


class StoreError(GroundtraceError):
    """A trace store could not be used."""


class Refusal(StoreError):
    """The store turned this request down for what it holds. Another may succeed."""


class Record(Struct, frozen=True):
    """One span, observation or run."""

    id: str
    trace_id: str
    is_root: bool
    start: datetime
    end: datetime | None
    content: dict[str, Any]
    """As the store's export has it."""


class Page(Struct, frozen=True):
    records: list[Record]
    next_cursor: str | None


class Scores(Struct, frozen=True):
    """What one trace is given. It is always the same two scores, so a later run leaves no stale one behind."""

    trace_id: str
    start: datetime
    environment: str | None
    verdict: Verdict
    findings: int
    comment: str
    written_before: bool = False

    def id_of(self, name: str) -> uuid.UUID:
        """The same on every machine, which makes a second write an update."""
        return uuid.uuid5(uuid.NAMESPACE_OID, f"{name}/{self.trace_id}")


class Store(Protocol):
    title: str
    format: str
    """The input format that its records are in."""
    url: str
    url_variable: str
    key_variables: str
    traces_a_write: int
    connection_errors: tuple[type[Exception], ...]

    def find_project(self, name: str) -> str:
        """The project's id."""

    def page(self, project: str, start: datetime, end: datetime, cursor: str | None) -> Page: ...

    def write(self, project: str, batch: Sequence[Scores]) -> None: ...

    def close(self) -> None: ...


def open_store(platform: str) -> Store:
    try:
        store: Store = importlib.import_module(f"{__package__}.{platform}").connect()
    except ImportError as error:
        raise MissingExtraError(f"`sync {platform}`", platform) from error
    return store
