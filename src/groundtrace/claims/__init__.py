"""What a message claims: one extractor a kind of claim, each free to abstain."""

from groundtrace.claims.model import (
    Claim,
    Computes,
    Did,
    Exists,
    Has,
    Hours,
    Operation,
    Passes,
    Period,
    Quantity,
    Quotes,
    Role,
    Says,
    Truth,
    Voice,
    Wording,
)
from groundtrace.text import Modality

__all__ = [
    "Claim",
    "Computes",
    "Did",
    "Exists",
    "Has",
    "Hours",
    "Modality",
    "Operation",
    "Passes",
    "Period",
    "Quantity",
    "Quotes",
    "Role",
    "Says",
    "Truth",
    "Voice",
    "Wording",
]
