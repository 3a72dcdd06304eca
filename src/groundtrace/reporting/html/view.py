"""Reports as the plain data that the page draws."""

import json
import re
from collections.abc import Mapping
from typing import Any

from rapidfuzz.distance import Hamming, Levenshtein

from groundtrace.conversation import Origin
from groundtrace.findings import Finding, Report
from groundtrace.reporting.html.marks import Transcript
from groundtrace.reporting.repeats import Fault

MAX_ROW_CHARACTERS = 300
MAX_LOOKALIKES = 6
# What TOML forbids in a string and JSON does not escape, and what UTF-8 cannot hold.
NOT_IN_TOML = re.compile("[\x7f\ud800-\udfff]")
WILDCARD = re.compile(r"[*?\[]")


def tool_of(finding: Finding) -> str | None:
    """The tool that a finding concerns."""
    tool = finding.details.get("tool") or (finding.source.tool if finding.source else None)
    return str(tool) if tool else None


def finding_row(id: str, report: Report, finding: Finding) -> dict[str, Any]:
    """One line of the list."""
    return {
        "id": id,
        "rule": finding.rule,
        "severity": finding.severity,
        "tool": tool_of(finding),
        "model": report.model,
        "conversation": report.id,
        "text": finding.text[:MAX_ROW_CHARACTERS],
        "summary": finding.summary[:MAX_ROW_CHARACTERS],
    }


def conversation_view(report: Report, faults: Mapping[str, Fault]) -> dict[str, Any]:
    """A conversation with its findings, by id, and where each one's claim and source stand in it."""
    transcript = Transcript(report)
    return {
        "id": report.id,
        "model": report.model,
        "origin": _origin(report.conversation.origin if report.conversation else None),
        "messages": transcript.messages(),
        "findings": [_finding_view(id, fault, transcript) for id, fault in faults.items()],
        "unchecked": [{"message": item.message, "reason": item.reason, "text": item.text} for item in report.unchecked],
    }


def _finding_view(id: str, fault: Fault, transcript: Transcript) -> dict[str, Any]:
    finding, repeats = fault
    source, details = finding.source, finding.details
    return {
        "id": id,
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "text": finding.text,
        "summary": finding.summary,
        "facts": {name: str(details[name]) for name in ("field", "expected", "working") if name in details},
        "claim": transcript.claim(finding),
        "repeats": [mark for repeat in repeats if (mark := transcript.claim(repeat))],
        "source": source and {"message": source.message, "tool": source.tool, "path": source.path, "text": source.text},
        "source_mark": transcript.source(finding),
        "keys": _keys(details),
        "ignore": ignore_setting(finding),
    }


def _origin(origin: Origin | None) -> str | None:
    if origin is None:
        return None
    if origin.trace_id:
        return f"trace {origin.trace_id}"
    return f"{origin.file}:{origin.line}" if origin.file and origin.line else origin.file


def _keys(details: Mapping[str, Any]) -> dict[str, Any] | None:
    """The key asked for and the keys that could be taken for it, the one that was used first."""
    if details.get("key") is None:
        return None
    asked, used = str(details["key"]), details.get("source_key")
    given = details.get("lookalikes")
    listed = [item for item in given if isinstance(item, Mapping)] if isinstance(given, list | tuple) else []
    distances = {str(item.get("key")): item.get("distance") for item in listed}
    count = details.get("lookalike_count")
    count = max(count if isinstance(count, int) else 0, len(distances))
    if used is not None:
        used = str(used)
        distances = {used: distances.get(used)} | distances
    if not distances:
        return None
    shown = list(distances.items())[:MAX_LOOKALIKES]
    others = [
        {
            "key": key,
            "distance": distance,
            "used": key == used,
            # Marking every character of an unrelated key would say nothing.
            "pieces": [(key, False)] if distance is None else differing_pieces(asked, key)[1],
        }
        for key, distance in shown
    ]
    nearest, distance = shown[0]
    return {
        "asked": {
            "key": asked,
            "pieces": [(asked, False)] if distance is None else differing_pieces(asked, nearest)[0],
        },
        "others": others,
        "more": count - sum(distance is not None for _, distance in shown),
    }


def differing_pieces(left: str, right: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Each key cut into pieces, with whether the piece differs from the other key."""
    # Case and a leading "#" are not what tells two keys apart.
    same = "#" if left.startswith("#") != right.startswith("#") else ""
    left_body, right_body = left.removeprefix(same), right.removeprefix(same)
    ours, theirs = [(left[: len(left) - len(left_body)], False)], [(right[: len(right) - len(right_body)], False)]
    folded = [[character.casefold() for character in body] for body in (left_body, right_body)]
    # Two swapped characters read better as two replaced than as one dropped and one added.
    in_place = len(left_body) == len(right_body) and Hamming.distance(*folded) == Levenshtein.distance(*folded)
    for step in Hamming.opcodes(*folded) if in_place else Levenshtein.opcodes(*folded):
        ours.append((left_body[step.src_start : step.src_end], step.tag != "equal"))
        theirs.append((right_body[step.dest_start : step.dest_end], step.tag != "equal"))
    return [piece for piece in ours if piece[0]], [piece for piece in theirs if piece[0]]


def ignore_setting(finding: Finding) -> str:
    """The narrowest `[[ignore]]` table that silences a finding: by tool and field where known, else by its words."""
    scopes = {"rule": finding.rule}
    for name, value in (("tool", tool_of(finding)), ("field", finding.details.get("field"))):
        if value:
            scopes[name] = WILDCARD.sub("*", str(value))
    if "field" not in scopes and finding.text:
        scopes["pattern"] = "^" + NOT_IN_TOML.sub(".", re.escape(finding.text).replace("\\ ", " ")) + "$"
    scopes["reason"] = "Reviewed: a false alarm"
    lines = (f"{name} = {NOT_IN_TOML.sub('*', json.dumps(text, ensure_ascii=False))}" for name, text in scopes.items())
    return "\n".join(("[[ignore]]", *lines))
