"""What the tool guard says about a result."""

from typing import Any

from msgspec import Struct

from groundtrace.errors import GroundtraceError


class Signal(Struct, frozen=True):
    """One reason to doubt a result. It adds `weight × score` to the confidence."""

    name: str
    score: float
    weight: float
    reason: str


class VerificationResult(Struct, frozen=True):
    tool: str
    is_hallucinated: bool
    confidence: float
    details: tuple[Signal, ...]
    execution_time_ms: float | None
    response: Any

    @property
    def signals(self) -> list[str]:
        """The names of the signals that fired."""
        return [signal.name for signal in self.details]

    @property
    def reason(self) -> str:
        return "; ".join(signal.reason for signal in self.details)

    def __str__(self) -> str:
        verdict = "looks fabricated" if self.is_hallucinated else "looks real"
        reason = f": {self.reason}" if self.details else ""
        return f"The result of {self.tool} {verdict} (confidence of fabrication {self.confidence:.2f}){reason}."


class HallucinationError(GroundtraceError):
    """A guarded tool returned something that looks fabricated. `result.response` is what it returned."""

    def __init__(self, result: VerificationResult) -> None:
        super().__init__(result)
        self.result = result


class HallucinationWarning(UserWarning):
    """What `on_hallucination="warn"` issues."""

    def __init__(self, result: VerificationResult) -> None:
        super().__init__(result)
        self.result = result
