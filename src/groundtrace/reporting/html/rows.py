"""The lines of the page's lists, and the words that find them."""

import re
from typing import Any

from groundtrace.findings import Finding, Report

# Among the page's filters, a dimension's name has this before it.
DIMENSION = "dimension."
MAX_CHARACTERS = 300
# A reason that names its message would otherwise be another reason in every conversation.
_MESSAGE_NUMBER = re.compile(r" \(message \d+\)")


def tool_of(finding: Finding) -> str | None:
    """The tool that a finding concerns."""
    tool = finding.details.get("tool") or (finding.source.tool if finding.source else None)
    return str(tool) if tool else None


def finding_row(id: str, report: Report, finding: Finding) -> dict[str, Any]:
    return _row(id, report) | {
        "rule": finding.rule,
        "severity": finding.severity,
        "tool": tool_of(finding),
        "text": finding.text[:MAX_CHARACTERS],
        "summary": finding.summary[:MAX_CHARACTERS],
        "words": finding_words(report, finding),
    }


def unchecked_row(id: str, report: Report) -> dict[str, Any]:
    return _row(id, report) | {
        "verdict": report.verdict,
        "reason": reasons_of(report),
        "words": unchecked_words(report),
    }


def _row(id: str, report: Report) -> dict[str, Any]:
    return {"id": id, "conversation": report.id, "model": report.model, "dimensions": report.dimensions}


def reasons_of(report: Report) -> list[str]:
    return sorted({_MESSAGE_NUMBER.sub("", item.reason[:MAX_CHARACTERS]) for item in report.unchecked})


def finding_words(report: Report, finding: Finding) -> str:
    return _words(report, finding.rule, tool_of(finding), finding.text, finding.summary, _around(report, finding))


def unchecked_words(report: Report) -> str:
    return _words(report, *reasons_of(report), *dict.fromkeys(item.rule for item in report.unchecked))


def _words(report: Report, *own: str | None) -> str:
    origin = report.conversation.origin if report.conversation else None
    places = (origin.file, origin.trace_id) if origin else ()
    return "\n".join(filter(None, (report.id, *places, report.model, *report.dimensions.values(), *own))).casefold()


def _around(report: Report, finding: Finding) -> str:
    """The claim's line, as far as a sentence may reach."""
    messages = report.conversation.messages if report.conversation else ()
    if not (finding.span and 0 <= finding.message < len(messages)):
        return ""
    text, (start, end) = messages[finding.message].text, finding.span
    before, after = text[max(start - MAX_CHARACTERS, 0) : start], text[end : end + MAX_CHARACTERS]
    return before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]
