"""What a check returns: plain, immutable data."""

from typing import Any, Literal

from msgspec import Struct, to_builtins

from groundtrace.conversation import Conversation, Origin

Severity = Literal["error", "warning", "note"]
Verdict = Literal["flagged", "unchecked", "clean"]
Span = tuple[int, int]

REPORT_SCHEMA = 1
JUDGES_RULE = "unsupported_claim"


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


class Source(Struct, frozen=True):
    """A place in the evidence. `message` is None for evidence from outside the conversation."""

    message: int | None
    tool: str | None
    path: str
    text: str


class Finding(Struct, frozen=True):
    """One fault.

    `details` depends on the rule. Shared keys: `tool` and `field` (what the finding concerns), `key` (the record asked
    about), `source_key` (the record used), `lookalike_count`, `closest_distance`, `lookalikes` (a list of
    `{"key", "distance"}`), `differences` (a list of `{"at", "asked", "used"}`), `expected` and `working`.
    """

    rule: str
    severity: Severity
    message: int
    span: Span | None
    text: str
    summary: str
    fingerprint: str = ""
    source: Source | None = None
    details: dict[str, Any] = {}
    repeat_of: int | None = None
    """The message in which the same fault first appeared."""
    origin: Origin | None = None


class Unchecked(Struct, frozen=True):
    """Something that could not be checked, and why."""

    reason: str
    message: int | None = None
    rule: str | None = None
    span: Span | None = None
    text: str = ""
    crashed: bool = False


class Support(Struct, frozen=True):
    """Why a value passed: `source` is its latest occurrence in the evidence, `working` its derivation."""

    message: int
    span: Span | None
    text: str
    source: Source | None = None
    working: str | None = None


class Passage(Struct, frozen=True):
    """A piece of evidence in words: one record's own fields, or a paragraph."""

    text: str
    source: Source


class PendingClaim(Struct, frozen=True):
    """A sentence that the rules could not settle, with the evidence as it stood when it was written."""

    message: int
    span: Span
    text: str
    question: str
    """The user's last message."""
    in_scope: tuple[Passage, ...]
    """The records that the sentence is about, where that is clear."""
    evidence: tuple[Passage, ...]
    """All the evidence, oldest first."""
    warnings: tuple[Finding, ...] = ()
    """The rules' warnings inside this sentence."""
    settled: tuple[Span, ...] = ()
    """Its clauses in which the rules left no claim unknown."""


class ClaimCounts(Struct, frozen=True):
    """How many of the agent's claims got each verdict from the rules."""

    supported: int = 0
    refuted: int = 0
    unsourced: int = 0
    unknown: int = 0


class Report(Struct, frozen=True):
    id: str
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    tool_calls: int = 0
    tool_results: int = 0
    model: str | None = None
    supports: tuple[Support, ...] = ()
    """Filled when the checker was asked to explain."""
    judge: dict[str, Any] | None = None
    """The judge's name, token counts and known-answer accuracy."""
    conversation: Conversation | None = None
    """What was checked. Reports from a live session leave it out."""
    claims: ClaimCounts | None = None
    """None in a report that was stored without them."""
    dimensions: dict[str, str] = {}
    """Whose conversation this is: `agent`, `version` and the like."""
    ignores_used: tuple[int, ...] = ()
    """The settings' ignores that matched a finding here, by their place from 0."""

    @property
    def verdict(self) -> Verdict:
        if any(finding.severity != "note" for finding in self.findings):
            return "flagged"
        return "unchecked" if self.unchecked else "clean"

    def to_dict(self) -> dict[str, Any]:
        """The report as one line of `--output jsonl` has it."""
        line = {
            "schema": REPORT_SCHEMA,
            "id": self.id,
            "verdict": self.verdict,
            "tool_calls": self.tool_calls,
            "tool_results": self.tool_results,
            "findings": self.findings,
            "unchecked": self.unchecked,
        }
        optional: dict[str, Any] = {"model": self.model, "supports": self.supports, "judge": self.judge}
        optional |= {"claims": self.claims, "dimensions": self.dimensions, "ignores_used": self.ignores_used}
        plain: dict[str, Any] = to_builtins(line | {key: value for key, value in optional.items() if value})
        return plain
