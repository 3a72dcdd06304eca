import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from groundtrace.audit.feedback import read_labels
from groundtrace.audit.labels import DATABASE_VERSION
from groundtrace.config import Settings
from groundtrace.errors import InputError
from groundtrace.server.storage import findings, results
from groundtrace.server.storage.database import Database, DatabaseError, scalar
from groundtrace.server.storage.filters import Filter
from groundtrace.server.storage.schema import MIGRATIONS
from tests.page.reports import lookalike_report


@pytest.fixture
def path(tmp_path):
    """A database in today's format that holds one finding."""
    path = tmp_path / "new folder" / "findings.db"
    with closing(Database(path)) as database, database.writing() as db:
        results.record(db, "trace 1", [lookalike_report()], Settings(), 0)
    return path


def state(path, migrations=MIGRATIONS):
    with closing(Database(path, migrations)) as database, database.reading() as db:
        page = findings.page(db, Filter({}), 10, None, "")
        return scalar(db, "PRAGMA user_version"), [finding["text"] for finding in page["findings"]]


def test_a_new_database_is_versioned_in_wal_mode_and_private(path):
    assert state(path) == (len(MIGRATIONS), ["44 Harrow Lane"])
    with closing(sqlite3.connect(path)) as db:
        assert scalar(db, "PRAGMA journal_mode") == "wal"
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("version", range(len(MIGRATIONS)))
def test_every_earlier_format_is_brought_up_to_date(tmp_path, version):
    Database(tmp_path / "old.db", MIGRATIONS[:version]).close()
    assert state(tmp_path / "old.db") == (len(MIGRATIONS), [])


def test_a_migration_that_rebuilds_a_table_keeps_what_refers_to_it_and_runs_once(path):
    rebuild = """CREATE TABLE next (id INTEGER PRIMARY KEY, subject, digest, time, current, packed, place, added);
                 INSERT INTO next SELECT *, 1 FROM conversations; DROP TABLE conversations;
                 ALTER TABLE next RENAME TO conversations"""
    for _ in range(2):
        assert state(path, (*MIGRATIONS, rebuild)) == (len(MIGRATIONS) + 1, ["44 Harrow Lane"])


def test_a_migration_that_fails_changes_nothing(path):
    with pytest.raises(DatabaseError, match="no such table: missing"):
        Database(path, (*MIGRATIONS, "DELETE FROM findings; DROP TABLE missing"))
    assert state(path) == (len(MIGRATIONS), ["44 Harrow Lane"])


def test_a_newer_format_is_refused(path):
    state(path, (*MIGRATIONS, "CREATE TABLE later (x)"))
    with pytest.raises(DatabaseError, match="from a newer groundtrace"):
        Database(path)


def test_the_audit_reads_only_the_formats_that_it_knows(path, tmp_path):
    assert len(MIGRATIONS) == DATABASE_VERSION
    state(path, (*MIGRATIONS, "CREATE TABLE later (x)"))
    with pytest.raises(InputError, match=f"format {DATABASE_VERSION + 1}.*Upgrade"):
        read_labels(path)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE labels (label)")
    with pytest.raises(InputError, match="another program's"):
        read_labels(tmp_path / "other.db")


def test_other_files_are_refused_and_left_as_they_were(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be read as one\n" * 9)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE theirs (x)")
    for name, cause in (("notes.txt", "not a database"), ("other.db", "another program's")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(DatabaseError, match=cause):
            Database(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_one_server_at_a_time(path):
    with closing(Database(path)), pytest.raises(DatabaseError, match="another server is using"):
        Database(path)


def test_a_full_disk_undoes_the_whole_write_and_is_reported(path):
    with closing(Database(path)) as database:
        with pytest.raises(sqlite3.OperationalError, match="full"), database.writing() as db:
            db.execute("PRAGMA max_page_count = 1")
            db.execute("INSERT INTO labels VALUES ('small', '', '')")
            db.execute("INSERT INTO labels VALUES ('large', '', zeroblob(1000000))")
        assert not database.writable
        with database.writing() as db:
            assert findings.labels(db) == []
            db.execute("INSERT INTO labels VALUES ('small', '', '')")
        assert database.writable
