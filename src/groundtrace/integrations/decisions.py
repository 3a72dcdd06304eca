"""What a policy decides about a draft."""

from typing import Any, Literal

from msgspec import Struct

from groundtrace.errors import GroundtraceError
from groundtrace.findings import Finding, Unchecked

Action = Literal["log", "advise", "retry", "block"]
ACTIONS: list[Action] = ["log", "advise", "retry", "block"]
"""From the mildest up."""
METADATA_KEY = "groundtrace"


class Decision(Struct, frozen=True):
    action: Literal["pass", "retry", "block"]
    findings: tuple[Finding, ...] = ()
    """Those that were only logged are here too."""
    text: str = ""
    """For `retry`, the feedback to the model. For `block`, the safe reply."""
    unchecked: tuple[Unchecked, ...] = ()
    metadata: dict[str, Any] = {}
    """For the returned message's own metadata. Empty unless the turn had a retry or a block."""


class BlockedError(GroundtraceError):
    """An answer was blocked, and the safe reply cannot take its place, as when the output is structured."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return " ".join(["The answer was blocked.", *(finding.summary for finding in self.decision.findings)])
