"""A reason to doubt one part of a sentence, for the model to confirm or dismiss."""

from dataclasses import dataclass
from typing import Literal

from groundtrace.findings import Source


@dataclass(frozen=True)
class Test:
    """A question for the model."""

    premise: str
    statement: str
    expects: Literal["entailed", "contradicted"]
    level: float
    """How sure the model must be."""


@dataclass(frozen=True)
class Doubt:
    """It stands if every test in `needs` succeeds and none in `unless` does."""

    verdict: Literal["contradicted", "unsupported"]
    reason: str
    source: Source | None
    needs: tuple[Test, ...] = ()
    unless: tuple[Test, ...] = ()
