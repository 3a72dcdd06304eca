"""A conversation may span several traces, and a trace hold several conversations. This gives each trace its part."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from groundtrace.conversation import Conversation
from groundtrace.findings import Report
from groundtrace.platforms.base import Scores
from groundtrace.platforms.state import Trace
from groundtrace.reporting.repeats import SEVERITY_RANK, distinct_faults
from groundtrace.reporting.terminal import keep_start

LINES_SHOWN = 8
TEXT_WIDTH, LINE_CHARACTERS = 80, 300


def trace_ids(conversation: Conversation) -> list[str | None]:
    """Each message's trace. One that names none belongs with the message before it."""
    ids = [conversation.origin.trace_id if conversation.origin else None]
    for message in conversation.messages:
        ids.append((message.origin and message.origin.trace_id) or ids[-1])
    return ids[1:]


def part_of(report: Report, ids: Sequence[str | None], wanted: Collection[str]) -> Report:
    """What the report says of the messages in the `wanted` traces, and of the conversation as a whole."""
    return replace(
        report,
        findings=tuple(finding for finding in report.findings if ids[finding.message] in wanted),
        unchecked=tuple(item for item in report.unchecked if item.message is None or ids[item.message] in wanted),
    )


def scores_of(trace: Trace, parts: Sequence[Report], environment: str | None) -> Scores:
    faults = [first for part in parts for first, _ in distinct_faults(part.findings)]
    faults.sort(key=lambda finding: -SEVERITY_RANK[finding.severity])
    whole = Report(trace.id, tuple(faults), tuple(item for part in parts for item in part.unchecked))
    lines = [f'{one.severity}[{one.rule}] "{keep_start(one.text, TEXT_WIDTH)}": {one.summary}' for one in faults]
    lines += dict.fromkeys(f"could not check: {item.reason}" for item in whole.unchecked)
    shown = [keep_start(line, LINE_CHARACTERS) for line in lines[:LINES_SHOWN]]
    more = [f"… and {len(lines) - LINES_SHOWN:,} more"] if len(lines) > LINES_SHOWN else []
    count = sum(finding.severity != "note" for finding in faults)
    return Scores(trace.id, trace.start, environment, whole.verdict, count, "\n".join(shown + more))
