"""Opens the database, brings its format up to date, and hands out connections."""

import hashlib
import json
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock, Timeout

from groundtrace.audit.labels import DATABASE_ID
from groundtrace.errors import GroundtraceError
from groundtrace.findings import Report
from groundtrace.reporting.html.rows import finding_words
from groundtrace.server.storage.schema import MIGRATIONS

T = TypeVar("T")

BUSY_SECONDS = 5
DOUBT_SECONDS = 30
READER_CACHE_KILOBYTES = 256
MAX_LOG_BYTES = 64 * 2**20


class DatabaseError(GroundtraceError):
    """The database cannot be used."""


class Database:
    """One writer at a time, whose commits are on disk when they return, and any number of readers beside it."""

    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path.resolve()
        self._turn = threading.Lock()
        self._idle_readers: list[sqlite3.Connection] = []
        self._failed_at: float | None = None
        self._owner = FileLock(f"{self.path}.lock", timeout=0, thread_local=False)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._owner.acquire()
            # Transcripts are for this user's eyes only. SQLite gives its side files the same mode.
            os.close(os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600))
            self._writer = connect(self.path)
            try:
                self._prepare(migrations)
            except BaseException:
                self._writer.close()
                raise
        except Timeout:
            raise DatabaseError(f"another server is using {path}; stop it, or give this one another --db") from None
        except (OSError, sqlite3.Error, DatabaseError) as error:
            self._owner.release()
            cause = error.strerror if isinstance(error, OSError) else error
            raise DatabaseError(f"cannot use {path}: {cause}; give another file with --db") from None

    def _prepare(self, migrations: Sequence[str]) -> None:
        db = self._writer
        version = scalar(db, "PRAGMA user_version")
        if scalar(db, "PRAGMA application_id") != DATABASE_ID and scalar(db, "SELECT count(*) FROM sqlite_master"):
            raise DatabaseError("it is another program's database")
        if version > len(migrations):
            raise DatabaseError(f"it has format {version}, from a newer groundtrace; this one reads {len(migrations)}")
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")
        db.execute(f"PRAGMA journal_size_limit = {MAX_LOG_BYTES}")
        db.create_function("words_of", 2, _words_of)
        for number, script in enumerate(migrations[version:], version + 1):
            stamp = f"PRAGMA application_id = {DATABASE_ID}; PRAGMA user_version = {number}"
            db.executescript(f"BEGIN IMMEDIATE; {script}; {stamp}; COMMIT")
        # Only now: a migration that rebuilds a table must not set off its cascades.
        db.execute("PRAGMA foreign_keys = ON")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._turn:
            changes = self._writer.total_changes
            try:
                with self._writer:
                    self._writer.execute("BEGIN IMMEDIATE")
                    yield self._writer
            except sqlite3.OperationalError:
                self._failed_at = time.monotonic()
                raise
            if self._writer.total_changes > changes:
                self._failed_at = None

    @property
    def writable(self) -> bool:
        """False after a failed write, until one succeeds or it is time to let traffic try again."""
        failed_at = self._failed_at
        return failed_at is None or time.monotonic() - failed_at > DOUBT_SECONDS

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._idle_readers.pop()
        except IndexError:
            db = connect(self.path)
            db.execute(f"PRAGMA cache_size = -{READER_CACHE_KILOBYTES}")
        try:
            with db:
                db.execute("BEGIN")
                yield db
        except BaseException:
            db.close()
            raise
        self._idle_readers.append(db)

    def empty_log(self) -> bool:
        """Deleted text stays in the write-ahead log until that is written over. False if a reader is in the way."""
        with self._turn:
            self._writer.execute("PRAGMA busy_timeout = 0")
            try:
                return not scalar(self._writer, "PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self._writer.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def close(self) -> None:
        while self._idle_readers:
            self._idle_readers.pop().close()
        with self._turn:
            self._writer.close()
        self._owner.release()


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


def scalar(db: sqlite3.Connection, query: str, *parameters: Any) -> Any:
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def insert(db: sqlite3.Connection, table: str, columns: Mapping[str, Any]) -> int:
    query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    return db.execute(query, tuple(columns.values())).lastrowid or 0


def storable(text: str | None) -> str:
    """SQLite takes only valid UTF-8, and JSON input can hold half a surrogate pair."""
    return (text or "").encode("utf-8", "replace").decode()


def to_json(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=str)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(value, enc_hook=str, str_keys=True)).encode()


def digest(*parts: Any) -> str:
    return hashlib.blake2b(to_json(parts), digest_size=16).hexdigest()


def dimensions_text(dimensions: Mapping[str, str]) -> str:
    """The same text for the same dimensions, so that rows can be grouped by it."""
    return storable(json.dumps(dimensions, ensure_ascii=False, sort_keys=True, separators=(",", ":")))


def pack(value: Any) -> bytes:
    return zlib.compress(to_json(value), 1)


def unpack(packed: bytes, shape: type[T]) -> T:
    return msgspec.convert(json.loads(zlib.decompress(packed)), shape)


def stored_report(db: sqlite3.Connection, conversation: int) -> Report:
    return unpack(scalar(db, "SELECT packed FROM conversations WHERE id = ?", conversation), Report)


def _words_of(packed: bytes, position: int) -> str:
    report = unpack(packed, Report)
    return storable(finding_words(report, report.findings[position]))
