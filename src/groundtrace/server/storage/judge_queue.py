"""What waits for the judge, what it has already said, and the tokens that it has used today."""

import json
import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from groundtrace.config import Settings
from groundtrace.config.server import DAY_SECONDS, JudgeSettings
from groundtrace.findings import JUDGES_RULE, Finding, Report, Unchecked
from groundtrace.judges import Selection
from groundtrace.judges.marks import VERDICT
from groundtrace.rules.ignores import apply_settings
from groundtrace.server.storage.database import insert, pack, scalar, unpack
from groundtrace.server.storage.identity import history_digests

MOST_WAITING = 10_000
OVER_BUDGET = "the judge did not read this: it has used its tokens for the day (server.judge.daily_tokens)"
QUEUE_FULL = f"the judge did not read this: {MOST_WAITING:,} conversations were waiting for it (server.judge.jobs)"


class Waiting(NamedTuple):
    number: int
    subject: str
    position: int
    attempts: int
    report: Report
    """The rules' report, with the judge's word on the messages before `start`."""
    start: int


def has_verdict(finding: Finding) -> bool:
    return VERDICT in finding.details


def has_news(report: Report, start: int) -> bool:
    messages = report.conversation.messages if report.conversation else ()
    return any(message.role == "assistant" for message in messages[start:])


def unread(report: Report, reason: str) -> Report:
    return replace(report, unchecked=(*report.unchecked, Unchecked(reason, rule=JUDGES_RULE)))


def offer(
    db: sqlite3.Connection, subject: str, position: int, report: Report, settings: Settings, now: float
) -> tuple[Report, bool]:
    """The report as far as it is judged, and whether the rest now waits for the judge."""
    judge = settings.server.judge
    if judge is None:
        return report, False
    known, start = _as_far_as_judged(db, report, settings)
    news = replace(report, findings=tuple(finding for finding in report.findings if finding.message >= start))
    if not (has_news(report, start) and Selection(judge.scope, judge.sample).takes(news)):
        return known, False
    if is_over_budget(db, judge, now):
        return unread(known, OVER_BUDGET), False
    if length(db) >= MOST_WAITING:
        return unread(known, QUEUE_FULL), False
    insert(
        db, "judge_queue", {"subject": subject, "position": position, "time": now, "due": now, "packed": pack(report)}
    )
    return known, True


def forget(db: sqlite3.Connection, subject: str) -> None:
    db.execute("DELETE FROM judge_queue WHERE subject = ?", (subject,))


def length(db: sqlite3.Connection) -> int:
    return int(scalar(db, "SELECT count(*) FROM judge_queue"))


def next_due(db: sqlite3.Connection, settings: Settings, now: float, busy: Collection[int]) -> Waiting | None:
    query = "SELECT * FROM judge_queue WHERE due <= ? AND number NOT IN (SELECT value FROM json_each(?)) ORDER BY due"
    if (row := db.execute(f"{query} LIMIT 1", (now, json.dumps(list(busy)))).fetchone()) is None:
        return None
    report, start = _as_far_as_judged(db, unpack(row["packed"], Report), settings)
    return Waiting(row["number"], row["subject"], row["position"], row["attempts"], report, start)


def put_off(db: sqlite3.Connection, waiting: Waiting, due: float) -> None:
    db.execute("UPDATE judge_queue SET attempts = attempts + 1, due = ? WHERE number = ?", (due, waiting.number))


def finish(db: sqlite3.Connection, waiting: Waiting) -> bool:
    """False if the conversation has changed meanwhile, and waits again in its new form."""
    return bool(db.execute("DELETE FROM judge_queue WHERE number = ?", (waiting.number,)).rowcount)


def remember(db: sqlite3.Connection, judged: Report, now: float) -> None:
    findings = tuple(finding for finding in judged.findings if finding.rule == JUDGES_RULE or has_verdict(finding))
    unchecked = tuple(item for item in judged.unchecked if item.rule == JUDGES_RULE)
    said = pack(Report("", findings, unchecked, judge=judged.judge))
    db.execute("INSERT OR REPLACE INTO judged VALUES (?, ?, ?)", (history_digests(judged)[-1], now, said))


def _as_far_as_judged(db: sqlite3.Connection, report: Report, settings: Settings) -> tuple[Report, int]:
    """The report with what the judge said of its opening messages, and how many those are."""
    digests = history_digests(report)
    query = "SELECT packed, key FROM json_each(?) JOIN judged ON digest = value ORDER BY key DESC LIMIT 1"
    if (row := db.execute(query, (json.dumps(digests),)).fetchone()) is None:
        return report, 0
    said, messages = unpack(row["packed"], Report), report.conversation.messages if report.conversation else ()
    weighed = {_place(finding): finding for finding in said.findings}
    findings = [weighed.get(_place(finding), finding) for finding in report.findings]
    own = (finding for finding in said.findings if finding.rule == JUDGES_RULE)
    findings += filter(None, (apply_settings(finding, settings, report.dimensions, set()) for finding in own))
    # The same words may have come in other spans.
    findings = [replace(one, origin=messages[one.message].origin) for one in findings]
    findings.sort(key=lambda finding: finding.message)
    unchecked = (*report.unchecked, *said.unchecked)
    return replace(report, findings=tuple(findings), unchecked=unchecked, judge=said.judge), row["key"]


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.message, finding.span, finding.text


def tokens_today(db: sqlite3.Connection, now: float) -> int:
    return int(scalar(db, "SELECT tokens FROM judge_days WHERE time = ?", _midnight(now)) or 0)


def is_over_budget(db: sqlite3.Connection, judge: JudgeSettings, now: float) -> bool:
    return judge.daily_tokens is not None and tokens_today(db, now) >= judge.daily_tokens


def spend(db: sqlite3.Connection, tokens: int, now: float) -> None:
    query = "INSERT INTO judge_days VALUES (?, ?) ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens"
    db.execute(query, (_midnight(now), tokens))


def _midnight(now: float) -> int:
    return int(now // DAY_SECONDS) * DAY_SECONDS
