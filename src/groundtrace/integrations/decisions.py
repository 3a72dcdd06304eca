"""What a policy decides about a draft."""

from typing import Literal

from msgspec import Struct

from groundtrace.errors import GroundtraceError
from groundtrace.findings import Finding

Action = Literal["log", "retry", "block"]
ACTIONS: list[Action] = ["log", "retry", "block"]
"""From the mildest up."""


class Decision(Struct, frozen=True):
    action: Literal["pass", "retry", "block"]
    findings: tuple[Finding, ...] = ()
    """Those that were only logged are here too."""
    text: str = ""
    """For `retry`, the feedback to the model. For `block`, the safe reply."""


class BlockedError(GroundtraceError):
    """An answer was blocked, and the safe reply cannot take its place, as when the output is structured."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return " ".join(["The answer was blocked.", *(finding.summary for finding in self.decision.findings)])
