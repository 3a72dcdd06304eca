"""What the checking processes do."""

from msgspec.structs import replace

from groundtrace.checker import Checker
from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.findings import Report
from groundtrace.formats import read_object
from groundtrace.formats.otlp import read_protobuf
from groundtrace.server.otlp import joined
from groundtrace.server.storage.traces import QuietTrace

POSTED = Origin("posted")
LOST_SPANS = Message("context", gap="the server no longer holds all of this trace's spans")


def check_body(checker: Checker, body: bytes, format: str | None) -> list[Report]:
    return [checker.check(conversation) for conversation in read_object(body, format, POSTED)]


def check_trace(checker: Checker, trace: QuietTrace) -> list[Report]:
    """No report for a trace with no model or tool call in it."""
    conversations = read_protobuf(joined(trace.spans))
    return [checker.check(_incomplete(each) if trace.lost_spans else each) for each in conversations]


def _incomplete(conversation: Conversation) -> Conversation:
    """A claim may rest on a span that is gone, and is then unchecked rather than unsupported."""
    return replace(conversation, messages=(LOST_SPANS, *conversation.messages))
