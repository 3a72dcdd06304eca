"""`[tools.NAME]`: what a real result of a tool looks like."""

from msgspec import Struct


class ToolProfile(Struct, frozen=True):
    expected_latency_ms: tuple[float, float] | None = None
    required_fields: tuple[str, ...] = ()
