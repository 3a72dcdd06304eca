"""How a finding shows a judge's word on it."""

from typing import Any

from msgspec.structs import replace

from groundtrace.findings import Finding, Source

VERDICT = "judge_verdict"
"""The key in a finding's details: `confirmed`, `lowered` or `disputed`. It is absent if no fit judge has spoken."""


def is_confirmed(finding: Finding) -> bool:
    """Whether a judge that passed its known answers found this fault, or agreed with the rule that did."""
    return finding.details.get(VERDICT) == "confirmed"


def from_judge(finding: Finding, judge: str, is_fit: bool) -> Finding:
    details = {"judge": judge, **finding.details}
    if is_fit:
        return replace(finding, details=details | {VERDICT: "confirmed"})
    return replace(finding, summary=f"{finding.summary} (This judge failed its known answers.)", details=details)


def confirmed(finding: Finding, judge: str, reason: str) -> Finding:
    return _marked(finding, "confirmed", f"Confirmed by {judge}", reason)


def disputed(finding: Finding, judge: str, reason: str) -> Finding:
    return _marked(finding, "disputed", f"Disputed by {judge}", reason)


def lowered(finding: Finding, judge: str, reason: str, source: Source | None, details: dict[str, Any]) -> Finding:
    details = finding.details | {"lowered_by": judge, **details}
    note = replace(finding, severity="note", source=source or finding.source, details=details)
    return _marked(note, "lowered", f"Lowered to a note by {judge}", reason)


def _marked(finding: Finding, verdict: str, lead: str, reason: str) -> Finding:
    details = finding.details | {VERDICT: verdict, "judge_reason": reason}
    return replace(finding, summary=f"{finding.summary} {lead}: {reason}", details=details)
