"""What a judge is, and what it returns."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from groundtrace.findings import PendingClaim, Source, Span
from groundtrace.judges.known_answers import KNOWN_ANSWERS, Fitness
from groundtrace.judges.replies import Usage


@dataclass(frozen=True)
class Ruling:
    """A judge's word on a claim, or on `span` of it. `no_claim`: there was nothing to hold against the evidence."""

    verdict: Literal["supported", "contradicted", "unsupported", "no_claim", "unchecked"]
    reason: str = ""
    span: Span | None = None
    """In the message's text."""
    source: Source | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def objects(self) -> bool:
        return self.verdict in ("contradicted", "unsupported")


class Judge(ABC):
    """Holds the claims that the rules could not settle against the evidence."""

    lowers_warnings = False

    def __init__(self, name: str) -> None:
        self.name = name
        self._fitness: Fitness | None = None
        self._examining = threading.Lock()

    @abstractmethod
    def rule(self, claims: Sequence[PendingClaim], usage: Usage) -> list[list[Ruling]]:
        """One or more rulings for each claim. A failure is an `unchecked` ruling on that claim alone."""

    def fitness(self, usage: Usage | None = None) -> Fitness:
        """How this judge does on claims with known answers. They are put to it once."""
        with self._examining:
            # A server that was down is not unfit for good: the examination is repeated until it gets answers.
            if self._fitness is None or not self._fitness.answered:
                self._fitness = self._examine(usage or Usage())
            return self._fitness

    def _examine(self, usage: Usage) -> Fitness:
        rulings = self.rule([item.claim for item in KNOWN_ANSWERS], usage)
        right, failures = 0, []
        for item, found in zip(KNOWN_ANSWERS, rulings, strict=True):
            if unchecked := [ruling.reason for ruling in found if ruling.verdict == "unchecked"]:
                failures.append(unchecked[0])
            elif item.holds:
                right += all(ruling.verdict == "supported" for ruling in found)
            else:
                right += any(ruling.objects for ruling in found)
        return Fitness(right, len(KNOWN_ANSWERS), len(KNOWN_ANSWERS) - len(failures), next(iter(failures), None))
