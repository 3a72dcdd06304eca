"""Records, fields and their index; the ledger of what calls did; the clock."""

from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.ledger import Entry, Status
from groundtrace.evidence.model import Content, Document, Field, Outcome, Record
from groundtrace.evidence.outcomes import outcome_of
from groundtrace.evidence.places import source_of, source_of_result
from groundtrace.evidence.store import Evidence
from groundtrace.evidence.verbs import Effect, is_write

__all__ = [
    "Attempt",
    "Content",
    "Document",
    "Effect",
    "Entry",
    "Evidence",
    "Field",
    "Outcome",
    "Record",
    "Status",
    "is_write",
    "outcome_of",
    "source_of",
    "source_of_result",
]
