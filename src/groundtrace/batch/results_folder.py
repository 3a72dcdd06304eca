"""The folder of `--out`: a run's results, and the record from which a killed run goes on."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import msgspec

from groundtrace.batch.digests import OUR_VERSION
from groundtrace.batch.pieces import Mark
from groundtrace.batch.work import Checked, Result
from groundtrace.errors import InputError
from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.results import RESULTS_FILE, read_results

FOLDER_VERSION = 2
"""Version 1 has the same tables, but its results do not say which ignores matched."""
PROGRESS_FILE = "progress.sqlite"
CHECKPOINT_SECONDS = 0.5
START_AFRESH = "name a new folder for --out, or delete this one"

# Names are stored as bytes, for a file's name need not be valid Unicode.
TABLES = (
    "CREATE TABLE options (name TEXT PRIMARY KEY, digest TEXT NOT NULL)",
    "CREATE TABLE marks (input BLOB PRIMARY KEY, mark BLOB NOT NULL)",
    "CREATE TABLE unreadable (input BLOB NOT NULL, line INTEGER, cause BLOB NOT NULL)",
    "CREATE TABLE results (bytes INTEGER NOT NULL)",
)


class ResultsFolder:
    """Results are appended and synced first; then one transaction records their length and each input's mark.

    Resuming cuts the results back to the recorded length and goes on from the marks, so whenever the run was killed,
    the two agree.
    """

    def __init__(self, path: Path, options: Mapping[str, str]) -> None:
        """`options`: a digest of each thing that the results depend on, by the name that the user knows it by."""
        self.path, self.results_path = path, path / RESULTS_FILE
        self._due, self._recorded_bytes = 0.0, 0
        self.version = FOLDER_VERSION
        with ExitStack() as opened:
            try:
                self._open(options, opened)
            except (sqlite3.Error, msgspec.DecodeError) as error:
                if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                    raise InputError("another run is writing here; wait for it to end", str(path)) from None
                raise InputError(f"cannot use {PROGRESS_FILE} ({error}); {START_AFRESH}", str(path)) from None
            except OSError as error:
                raise InputError(f"cannot keep results in this folder: {error.strerror}", str(path)) from None
            self._opened = opened.pop_all()

    def _open(self, options: Mapping[str, str], opened: ExitStack) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        held = self.results_path.stat().st_size if self.results_path.exists() else 0
        self._database = database = sqlite3.connect(self.path / PROGRESS_FILE, timeout=1)
        opened.callback(database.close)
        # The lock lasts until the process ends, which keeps a second run out.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        [version] = database.execute("PRAGMA user_version").fetchone()
        if not version:
            if held:
                raise InputError(f"holds a {RESULTS_FILE} with no record of its run; {START_AFRESH}", str(self.path))
            for statement in (*TABLES, "INSERT INTO results VALUES (0)", f"PRAGMA user_version = {FOLDER_VERSION}"):
                database.execute(statement)
        elif version in (1, FOLDER_VERSION):
            self.version = version
        else:
            cause = f"its version is {version}, and this groundtrace reads up to {FOLDER_VERSION}; {START_AFRESH}"
            raise InputError(cause, str(self.path))
        rows = database.execute("SELECT input, mark FROM marks")
        self.marks = {os.fsdecode(name): msgspec.json.decode(mark, type=Mark) for name, mark in rows}
        self._require_same(options)
        [self._recorded_bytes] = database.execute("SELECT bytes FROM results").fetchone()
        if held < self._recorded_bytes:
            raise InputError(f"{RESULTS_FILE} has been cut short; {START_AFRESH}", str(self.path))
        database.commit()
        self._results = opened.enter_context(self.results_path.open("ab"))
        self._results.truncate(self._recorded_bytes)

    def _require_same(self, options: Mapping[str, str]) -> None:
        stored = dict(self._database.execute("SELECT name, digest FROM options"))
        differing = [name for name in {**options, **stored} if stored.get(name) != options.get(name)]
        if self.version == 1:
            # An upgrade must not cost a long scan its finished part.
            differing = [name for name in differing if name != OUR_VERSION]
        if self.marks and differing:
            cause = f"holds a run that differs in {' and '.join(differing)}. Repeat its command, or {START_AFRESH}"
            raise InputError(cause, str(self.path))
        self._database.execute("DELETE FROM options")
        self._database.executemany("INSERT INTO options VALUES (?, ?)", options.items())

    def earlier_results(self) -> Iterator[Result]:
        """What the interrupted run found. Take all of it before adding more."""
        for name, line, cause in self._database.execute("SELECT input, line, cause FROM unreadable ORDER BY rowid"):
            yield InputError(cause.decode(errors="surrogatepass"), os.fsdecode(name), line)
        if self._recorded_bytes:
            yield from read_results([str(self.results_path)])

    def add(self, checked: Checked) -> None:
        if checked.mark is None:
            return
        name = os.fsencode(checked.name)
        for result in checked.results:
            if isinstance(result, InputError):
                row = (name, result.line, result.cause.encode(errors="surrogatepass"))
                self._database.execute("INSERT INTO unreadable VALUES (?, ?, ?)", row)
            else:
                self._results.write(report_line(result).encode("ascii"))
        self._database.execute("REPLACE INTO marks VALUES (?, ?)", (name, msgspec.json.encode(checked.mark)))
        if time.monotonic() >= self._due:
            self.checkpoint()

    def checkpoint(self) -> None:
        self._results.flush()
        os.fsync(self._results.fileno())
        self._database.execute("UPDATE results SET bytes = ?", (os.fstat(self._results.fileno()).st_size,))
        self._database.commit()
        self._due = time.monotonic() + CHECKPOINT_SECONDS

    def close(self) -> None:
        """What came after the last checkpoint may be half done, so it is left for the next run to do again."""
        self._opened.close()
