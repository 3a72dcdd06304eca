"""Reports as the plain data that the page draws."""

from collections.abc import Mapping
from typing import Any

from rapidfuzz.distance import Hamming, Levenshtein

from groundtrace.conversation import Origin
from groundtrace.findings import Finding, Report
from groundtrace.reporting.html.ignores import as_toml, ignores_for
from groundtrace.reporting.html.marks import Transcript
from groundtrace.reporting.html.remedies import remedy
from groundtrace.reporting.repeats import Fault

MAX_LOOKALIKES = 6


def conversation_view(report: Report, faults: Mapping[str, Fault]) -> dict[str, Any]:
    """A conversation with its findings, by id, and where each one's claim and source stand in it."""
    transcript = Transcript(report)
    return {
        "id": report.id,
        "model": report.model,
        "dimensions": report.dimensions,
        "origin": _origin(report.conversation.origin if report.conversation else None),
        "messages": transcript.messages(),
        "findings": [_finding_view(id, fault, report, transcript) for id, fault in faults.items()],
        "unchecked": _unchecked(report),
    }


def _unchecked(report: Report) -> list[dict[str, Any]]:
    """Several rules often give one reason for one place."""
    places: dict[tuple[object, ...], dict[str, Any]] = {}
    for item in report.unchecked:
        shown = {"message": item.message, "reason": item.reason, "text": item.text}
        rules = places.setdefault(tuple(shown.values()), shown | {"remedy": remedy(item), "rules": []})["rules"]
        rules += [item.rule] if item.rule and item.rule not in rules else []
    return list(places.values())


def _finding_view(id: str, fault: Fault, report: Report, transcript: Transcript) -> dict[str, Any]:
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
        "keys": _keys(finding),
        "ignore": as_toml(ignores_for(fault, report.dimensions)),
    }


def _origin(origin: Origin | None) -> str | None:
    if origin is None:
        return None
    if origin.trace_id:
        return f"trace {origin.trace_id}"
    return f"{origin.file}:{origin.line}" if origin.file and origin.line else origin.file


def was_asked_for(rule: str, details: Mapping[str, Any]) -> bool:
    """Whether the user or a call named the key. It may be the agent's own slip."""
    return bool(details.get("asked", rule == "wrong_record" and details.get("absent")))


def was_copied(rule: str, details: Mapping[str, Any]) -> bool:
    """Whether the claim is a value of `source_key`'s record. For other rules that is only the nearest key."""
    return details.get("source_key") is not None and bool(details.get("copied", rule == "wrong_record"))


def _keys(finding: Finding) -> dict[str, Any] | None:
    """The claim's key and the keys that could be taken for it, `source_key` first."""
    details = finding.details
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
            "used": key == used and was_copied(finding.rule, details),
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
        "was_asked_for": was_asked_for(finding.rule, details),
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
