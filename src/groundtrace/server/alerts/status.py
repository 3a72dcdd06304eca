"""What the page should say of alerts and the judge: what is firing, and what is failing."""

import sqlite3
from typing import Any

from groundtrace.config.server import ServerSettings
from groundtrace.server.storage import judge_queue, releases
from groundtrace.server.storage.database import scalar
from groundtrace.support.intervals import percent


def status(db: sqlite3.Connection, settings: ServerSettings, now: float) -> dict[str, Any]:
    firing, failing = [], []
    running = {release["number"] for release in releases.current(db)}
    for route in settings.routes:
        since = scalar(db, "SELECT since FROM firing WHERE route = ?", route.name)
        if route.rate and since is not None:
            title = f"Findings in more than {percent(route.rate.above)} of conversations"
            firing.append({"route": route.name, "since": since, "title": title})
        worse = db.execute("SELECT * FROM regressions WHERE route = ?", (route.name,))
        firing += [
            {name: row[name] for name in ("route", "since", "title")} for row in worse if row["release"] in running
        ]
        query = (
            "SELECT route, time AS since, problem FROM outbox WHERE route = ? AND problem IS NOT NULL ORDER BY number"
        )
        if failure := db.execute(f"{query} LIMIT 1", (route.name,)).fetchone():
            failing.append(
                dict(failure) | {"waiting": scalar(db, "SELECT count(*) FROM outbox WHERE route = ?", route.name)}
            )
    judge = settings.judge and {
        "waiting": judge_queue.length(db),
        "retrying": scalar(db, "SELECT count(*) FROM judge_queue WHERE due > ?", now),
        "over_budget": judge_queue.is_over_budget(db, settings.judge, now),
    }
    return {"firing": firing, "failing": failing, "judge": judge}
