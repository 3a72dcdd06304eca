"""What to do about something that could not be checked."""

from groundtrace.findings import JUDGES_RULE, Unchecked
from groundtrace.formats import gaps

# By words of the reason; the first that fits.
REMEDIES = {
    ("not in English",): "A judge reads any language: use --judge, or [server.judge].",
    ("redacted copy",): "Send the trace again, under a new id.",
    ("no longer holds",): "Raise server.late_seconds, server.session_seconds or server.max_trace_mb.",
    ("no assistant message",): "Check that the log holds the agent's replies, and that its format was read rightly.",
    (gaps.NOT_RECORDED,): (
        "Have the logger record prompts, replies and tool results. Many OpenTelemetry instrumentations do so only with "
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT set."
    ),
    (gaps.TRUNCATED,): "Raise the logger's limit on a message's length, so that the log holds all that the model saw.",
    (gaps.REDACTED, gaps.ENCRYPTED): "Check the conversation before it is masked. The server can `redact` afterwards.",
    (gaps.COMPACTED, gaps.HELD_ON_SERVER, gaps.RESULT_ON_SERVER, "not in the log"): (
        "Log every turn and tool result of the conversation, or give what is missing with --context."
    ),
}


def remedy(item: Unchecked) -> str:
    if item.crashed:
        return "If the reason names a limit, raise it. Otherwise this is a fault in groundtrace or a plugin: report it."
    if item.rule == JUDGES_RULE:
        return "The rules' findings stand. See to the judge's settings, or read this yourself."
    fitting = (text for signs, text in REMEDIES.items() if any(sign in item.reason for sign in signs))
    return next(fitting, "Read this part yourself. If the model saw text that the log lacks, give it with --context.")
