"""When each version of an agent went live, in each environment."""

import sqlite3
from collections.abc import Mapping

from groundtrace.server.storage.database import insert, storable

# A version that is seen again after this long, while a newer one ran, has been rolled back to.
ABSENCE_SECONDS = 3600

STREAM = "agent = :agent AND environment = :environment"


def note(db: sqlite3.Connection, dimensions: Mapping[str, str], now: float) -> None:
    """Hear of a new conversation."""
    release = {name: storable(dimensions.get(name)) for name in ("agent", "environment", "version")}
    if not release["version"]:
        return
    last = "SELECT * FROM releases WHERE number = (SELECT max(number) FROM releases WHERE {})"
    own = db.execute(last.format(f"{STREAM} AND version = :version"), release).fetchone()
    if own is None or now - own["time"] > ABSENCE_SECONDS:
        newest = db.execute(last.format(STREAM), release).fetchone()
        if own is None or newest["time"] - own["time"] > ABSENCE_SECONDS:
            insert(db, "releases", release | {"previous": newest and newest["version"], "started": now, "time": now})
            return
    db.execute("UPDATE releases SET time = ? WHERE number = ?", (now, own["number"]))


def current(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """The newest release of each agent in each environment, where it followed another and still runs."""
    query = """SELECT releases.* FROM releases
               JOIN (SELECT max(number) AS number, max(time) AS seen FROM releases GROUP BY agent, environment)
               USING (number) WHERE previous IS NOT NULL AND time >= seen - ?"""
    return db.execute(query, (ABSENCE_SECONDS,)).fetchall()


def changes(db: sqlite3.Connection, start: float, end: float) -> list[sqlite3.Row]:
    query = "SELECT * FROM releases WHERE previous IS NOT NULL AND started >= ? AND started < ? ORDER BY number"
    return db.execute(query, (start, end)).fetchall()
