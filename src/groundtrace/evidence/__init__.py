"""Records, fields, outcomes and their index."""

from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.model import Document, Field, Outcome, Record
from groundtrace.evidence.outcomes import outcome_of
from groundtrace.evidence.places import source_of, source_of_result
from groundtrace.evidence.store import Evidence
from groundtrace.evidence.verbs import Effect, is_write

__all__ = [
    "Attempt",
    "Document",
    "Effect",
    "Evidence",
    "Field",
    "Outcome",
    "Record",
    "is_write",
    "outcome_of",
    "source_of",
    "source_of_result",
]
