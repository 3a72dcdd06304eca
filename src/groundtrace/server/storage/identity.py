"""When a finding is one that is already stored, so that it keeps its id and labels and raises no second alert."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from groundtrace.conversation import Message
from groundtrace.findings import Finding, Report, overlap
from groundtrace.reporting.repeats import distinct_faults
from groundtrace.server.storage.database import digest, stored_report


class NamedFault(NamedTuple):
    name: str
    position: int
    """In the report's findings."""
    finding: Finding


def history_digests(report: Report) -> list[str]:
    """For each length of the conversation, from none of it to all, a digest of its id and its messages so far."""
    origin = report.conversation.origin if report.conversation else None
    # Where each turn is a trace of its own, a trace's id does not name the conversation.
    digests = [digest(None if origin and origin.trace_id and origin.trace_id in report.id else report.id)]
    for message in report.conversation.messages if report.conversation else ():
        digests.append(digest(digests[-1], _content(message)))
    return digests


def named_faults(report: Report) -> list[NamedFault]:
    """Each distinct finding, under a name that late spans do not change.

    The fingerprint will not do: an earlier span that arrives late moves every message after it.
    """
    positions = {id(finding): position for position, finding in enumerate(report.findings)}
    seen: Counter[str] = Counter()
    faults = []
    for finding, _ in distinct_faults(report.findings):
        name = digest(finding.rule, finding.text, finding.span, _said(report, finding))
        seen[name] += 1
        faults.append(NamedFault(f"{name}-{seen[name]}", positions[id(finding)], finding))
    return faults


def recognise(
    db: sqlite3.Connection, report: Report, faults: Sequence[NamedFault], stored: Sequence[sqlite3.Row]
) -> dict[str, sqlite3.Row]:
    """The stored row of each fault that has one: by its name, or else by its rule and its place in the same message.

    Another version of the rules may underline other words for the same fault, and so give it another name.
    """
    names = {fault.name for fault in faults}
    found = {row["fault"]: row for row in stored if row["fault"] in names}
    left = [row for row in stored if row["fault"] not in names]
    report_of = cache(partial(stored_report, db))

    def is_same(row: sqlite3.Row, finding: Finding) -> bool:
        earlier = report_of(row["conversation"])
        other = earlier.findings[row["position"]]
        if finding.span and other.span:
            same_place = overlap(finding.span, other.span)
        else:
            same_place = finding.text in other.text or other.text in finding.text
        return same_place and _said(report, finding) == _said(earlier, other)

    for name, _, finding in faults:
        alike = (row for row in left if row["rule"] == finding.rule and is_same(row, finding))
        if name not in found and (row := next(alike, None)):
            found[name] = row
            left.remove(row)
    return found


def of_earlier_turns(db: sqlite3.Connection, subject: str, digests: Sequence[str]) -> list[sqlite3.Row]:
    """A conversation that is sent again after each turn brings its old faults along."""
    query = """SELECT findings.* FROM conversations CROSS JOIN findings ON conversation = conversations.id
               WHERE digest IN (SELECT value FROM json_each(?)) AND subject != ? AND NOT withdrawn"""
    return db.execute(query, (json.dumps(digests[:-1]), subject)).fetchall()


def _said(report: Report, finding: Finding) -> tuple[Any, ...] | None:
    messages = report.conversation.messages if report.conversation else ()
    return _content(messages[finding.message]) if 0 <= finding.message < len(messages) else None


def _content(message: Message) -> tuple[Any, ...]:
    return message.role, message.text, [(call.name, call.arguments) for call in message.calls]
