"""A project's sync on disk: the pull in hand, which a killed run goes on from, and what has been written."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from groundtrace.errors import InputError
from groundtrace.platforms.base import Page, Scores

STATE_VERSION = 1
# Forgetting a score costs one more write, and makes no duplicate.
REMEMBERED_SECONDS = 90 * 86400

TABLES = f"""
BEGIN;
CREATE TABLE pull (state BLOB NOT NULL);
CREATE TABLE records (
    trace TEXT, id TEXT, is_root INTEGER, started REAL, ended REAL, content TEXT, PRIMARY KEY (trace, id)
);
CREATE TABLE written (trace TEXT PRIMARY KEY, digest TEXT NOT NULL, at REAL NOT NULL);
PRAGMA user_version = {STATE_VERSION};
COMMIT;
"""
TRACES = """
SELECT trace, min(started), min(CASE WHEN is_root THEN started END), max(coalesce(ended, started)),
    max(is_root AND ended IS NOT NULL)
FROM records GROUP BY trace ORDER BY 2, 1
"""


class Pull(Struct, frozen=True):
    since: str
    """As it was typed: only the same command goes on from here."""
    start: datetime
    read_from: datetime
    """The cursor pages from here to `end`."""
    end: datetime
    cursor: str | None = None
    records: int = 0
    is_whole: bool = False


class Trace(NamedTuple):
    id: str
    start: datetime
    last_active: datetime
    has_ended: bool


class SyncState:
    def __init__(self, folder: Path, identity: Iterable[str]) -> None:
        self.path = folder / f"{hashlib.sha256(ascii([*identity]).encode()).hexdigest()[:24]}.sqlite"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # It holds transcripts until the sync ends.
            self.path.touch(mode=0o600)
            self._database = sqlite3.connect(self.path, timeout=1)
            self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            [version] = self._database.execute("PRAGMA user_version").fetchone()
            if not version:
                self._database.executescript(TABLES)
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError("another sync of this project is running; wait for it to end") from None
            fix = "delete it, or set GROUNDTRACE_CACHE to a folder that can be written"
            raise InputError(f"cannot keep the sync's state here ({error}); {fix}", str(self.path)) from None
        if version not in (0, STATE_VERSION):
            self.close()
            cause = f"its version is {version}, and this groundtrace reads {STATE_VERSION}; upgrade, or delete it"
            raise InputError(cause, str(self.path))

    def unfinished(self) -> Pull | None:
        row = self._database.execute("SELECT state FROM pull").fetchone()
        return msgspec.json.decode(row[0], type=Pull) if row else None

    def add(self, page: Page, pull: Pull) -> None:
        """The page and the cursor after it are kept together or not at all."""
        rows = [
            (
                one.trace_id,
                one.id,
                one.is_root,
                _seconds(one.start),
                one.end and _seconds(one.end),
                json.dumps(one.content),
            )
            for one in page.records
        ]
        with self._database:
            self._database.executemany("REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)", rows)
            self._database.execute("REPLACE INTO pull (rowid, state) VALUES (1, ?)", (msgspec.json.encode(pull),))

    def traces(self) -> Iterator[Trace]:
        """Oldest first."""
        for id, first, root_start, last, has_ended in self._database.execute(TRACES):
            start, last_active = (datetime.fromtimestamp(moment, UTC) for moment in (root_start or first, last))
            yield Trace(id, start, last_active, bool(has_ended))

    def contents(self, trace_id: str) -> list[Any]:
        rows = self._database.execute("SELECT content FROM records WHERE trace = ? ORDER BY started, id", (trace_id,))
        return [json.loads(content) for (content,) in rows]

    def unwritten(self, scores: Scores) -> Scores | None:
        """None if the store was already given just these."""
        row = self._database.execute("SELECT digest FROM written WHERE trace = ?", (scores.trace_id,)).fetchone()
        return None if row == (_digest(scores),) else msgspec.structs.replace(scores, written_before=bool(row))

    def mark_written(self, batch: Iterable[Scores]) -> None:
        with self._database:
            rows = [(scores.trace_id, _digest(scores), time.time()) for scores in batch]
            self._database.executemany("REPLACE INTO written VALUES (?, ?, ?)", rows)

    def forget_pull(self) -> None:
        with self._database:
            self._database.execute("DELETE FROM pull")
            self._database.execute("DELETE FROM records")
            self._database.execute("DELETE FROM written WHERE at < ?", (time.time() - REMEMBERED_SECONDS,))
        self._database.execute("VACUUM")

    def close(self) -> None:
        self._database.close()


def _seconds(moment: datetime) -> float:
    """A store's time without an offset is UTC."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _digest(scores: Scores) -> str:
    return hashlib.sha256(ascii((scores.verdict, scores.findings, scores.comment)).encode()).hexdigest()
