"""`[tools.NAME]`: what a real result of a tool looks like."""

import re
from collections.abc import Mapping

from msgspec import Struct

DEFAULT_THRESHOLD = 0.5
DEFAULT_WEIGHTS = {"latency_anomaly": 0.7, "missing_fields": 1.0, "pattern_mismatch": 0.6, "forbidden_pattern": 0.6}


def require_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def require_scoring(threshold: float | None, weights: Mapping[str, float]) -> None:
    if threshold is not None and not 0 < threshold <= 1:
        raise ValueError(f"threshold must be above 0 and at most 1, not {threshold}")
    for name, weight in weights.items():
        if name not in DEFAULT_WEIGHTS:
            raise ValueError(f"unknown signal {name!r} in weights. Valid: {', '.join(DEFAULT_WEIGHTS)}")
        if not 0 <= weight <= 1:
            raise ValueError(f"the weight of {name} must be from 0 to 1, not {weight}")


class ToolProfile(Struct, frozen=True, omit_defaults=True):
    expected_latency_ms: tuple[float, float] | None = None
    required_fields: tuple[str, ...] = ()
    response_patterns: tuple[str, ...] = ()
    forbidden_patterns: tuple[str, ...] = ()
    cached: bool = False
    """A real result may come back at once."""
    placeholders: bool = True
    """Whether to look for the built-in placeholders and for all-round numbers."""
    threshold: float | None = None
    weights: dict[str, float] = {}

    def __post_init__(self) -> None:
        if self.expected_latency_ms and not 0 <= self.expected_latency_ms[0] <= self.expected_latency_ms[1]:
            raise ValueError(f"expected_latency_ms must be [least, most], from 0 up, not {self.expected_latency_ms}")
        if not all(self.required_fields):
            raise ValueError("required_fields holds an empty path")
        for pattern in (*self.response_patterns, *self.forbidden_patterns):
            require_pattern(pattern)
        require_scoring(self.threshold, self.weights)
