"""What the checking processes do."""

from typing import NamedTuple

from msgspec.structs import replace

from groundtrace.checker import Checker
from groundtrace.conversation import Conversation, Origin
from groundtrace.findings import Report, Unchecked
from groundtrace.formats import read_object
from groundtrace.formats.gaps import missing
from groundtrace.formats.otlp import read_protobuf
from groundtrace.server.otlp import joined
from groundtrace.server.redaction import Redactor
from groundtrace.server.storage.database import digest
from groundtrace.server.storage.identity import history_digests
from groundtrace.server.storage.traces import QuietTrace

POSTED = Origin("posted")
LOST_SPANS = "the server no longer holds all of this trace's spans"
LOST_TURNS = "the server no longer holds this conversation's earlier turns"
ONLY_REDACTED = "the server had only its redacted copy to check, as after a restart"


class Posted(NamedTuple):
    subject: str
    """Named by its content, so that a client's retry changes nothing."""
    report: Report
    stored: Report
    """Redacted."""


def check_body(checker: Checker, body: bytes, format: str | None) -> list[Posted]:
    redactor = Redactor(checker.settings.server.redact)
    return [
        Posted(f"posted {digest(report.id, history_digests(report)[-1])}", report, redactor.report(report))
        for report in map(checker.check, read_object(body, format, POSTED))
    ]


def check_trace(checker: Checker, trace: QuietTrace) -> list[Report]:
    """Redacted. No report for a trace with no model or tool call in it."""
    redactor = Redactor(checker.settings.server.redact)
    conversations = read_protobuf(joined([*trace.spans, *trace.redacted]))
    return [redactor.report(_check(checker, conversation, trace)) for conversation in conversations]


def _check(checker: Checker, conversation: Conversation, trace: QuietTrace) -> Report:
    if gap := _gap(conversation, trace):
        # A claim may rest on what is gone, and is then unchecked rather than unsupported.
        conversation = replace(conversation, messages=(missing(gap), *conversation.messages))
    report = checker.check(conversation)
    # Two masked values agree, whatever they were.
    return replace(report, unchecked=(*report.unchecked, Unchecked(ONLY_REDACTED))) if trace.redacted else report


def _gap(conversation: Conversation, trace: QuietTrace) -> str | None:
    if trace.redacted:
        return ONLY_REDACTED
    if trace.lost_spans:
        return LOST_SPANS
    return LOST_TURNS if trace.resumed and not _repeats_earlier_results(conversation) else None


def _repeats_earlier_results(conversation: Conversation) -> bool:
    """Whether its first prompt holds earlier turns whole, with their tool results."""
    messages = conversation.messages
    roles = [message.role for message in messages if message.origin == messages[0].origin]
    return "tool" in roles and "user" in roles[roles.index("tool") :]
