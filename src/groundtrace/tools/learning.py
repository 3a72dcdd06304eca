"""Learns profiles from real traffic. A profile convicts alone, so only what has never varied is learned."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import tomli_w

from groundtrace.config.profiles import ToolProfile
from groundtrace.conversation import FEEDBACK_MARKER, Conversation
from groundtrace.tools.admissions import Admission, admission_in
from groundtrace.tools.executions import digest
from groundtrace.tools.fields import FieldPath, field_paths
from groundtrace.tools.pairing import answered_calls
from groundtrace.tools.placeholders import placeholders_in
from groundtrace.tools.response import Response

DEFAULT_MIN_RESULTS = 10
MAX_FIELDS = 40
MAX_DEPTH = 3
# The next real call may well be faster or slower than all that were seen.
LATENCY_MARGIN = 4


@dataclass
class _Sightings:
    """What one tool's results have had in common so far. Its size does not grow with their number."""

    results: int = 0
    distinct: set[bytes] = field(default_factory=set)
    fields: list[FieldPath] | None = None
    has_placeholders: bool = False
    timed: int = 0
    fastest: float = math.inf
    slowest: float = 0.0


class ProfileLearner:
    def __init__(self, min_results: int = DEFAULT_MIN_RESULTS) -> None:
        self._least = min_results
        self._tools: dict[str, _Sightings] = {}

    def add(self, conversation: Conversation) -> None:
        for call, result in answered_calls(conversation.messages):
            response = Response(result.text)
            admission = admission_in(response)
            if result.is_error or admission is Admission.FAILURE or FEEDBACK_MARKER in result.text:
                continue
            seen = self._tools.setdefault(call.name, _Sightings())
            if result.duration_ms is not None and 0 <= result.duration_ms < math.inf:
                seen.timed += 1
                seen.fastest, seen.slowest = (
                    min(seen.fastest, result.duration_ms),
                    max(seen.slowest, result.duration_ms),
                )
            if admission is None and not result.gap:
                self._add_content(seen, response)

    def _add_content(self, seen: _Sightings, response: Response) -> None:
        seen.results += 1
        if len(seen.distinct) < self._least:
            seen.distinct.add(digest(response.text))
        candidates = field_paths(dict.fromkeys(_paths(response.data))) if seen.fields is None else seen.fields
        seen.fields = [path for path in candidates if path.is_in(response.data)]
        seen.has_placeholders = seen.has_placeholders or bool(placeholders_in(response))

    def profiles(self) -> dict[str, ToolProfile]:
        """A profile for each tool of which something could be learned."""
        learned = {tool: self._profile(seen) for tool, seen in sorted(self._tools.items())}
        return {tool: profile for tool, profile in learned.items() if profile != ToolProfile()}

    def results_by_tool(self) -> dict[str, int]:
        """Every tool that ever worked, with the number of its results that held data."""
        return {tool: seen.results for tool, seen in sorted(self._tools.items())}

    def _profile(self, seen: _Sightings) -> ToolProfile:
        latency = None
        if seen.timed >= self._least:
            # A clock that ticks in milliseconds says nothing of anything shorter.
            latency = float(seen.fastest // LATENCY_MARGIN), float(math.ceil(max(seen.slowest, 1) * LATENCY_MARGIN))
        names = [path.name for path in seen.fields or ()] if len(seen.distinct) >= self._least else []
        deepest = [name for name in names if not any(other.startswith((f"{name}.", f"{name}[")) for other in names)]
        return ToolProfile(latency, tuple(deepest), placeholders=not seen.has_placeholders)


def _paths(data: Any, prefix: str = "", depth: int = 0) -> Iterator[str]:
    if isinstance(data, list) and data and isinstance(data[0], dict):
        yield from _paths(data[0], f"{prefix.removesuffix('.')}[]." if prefix else "", depth)
    elif isinstance(data, dict) and depth < MAX_DEPTH:
        for name in list(data)[:MAX_FIELDS]:
            # A key with digits in it, such as an id or a date, is data rather than a field's name.
            if name.replace("-", "_").isidentifier() and sum(map(str.isdigit, name)) < 3:
                yield prefix + name
                yield from _paths(data[name], f"{prefix}{name}.", depth + 1)


def profiles_as_toml(profiles: dict[str, ToolProfile], results: dict[str, int]) -> str:
    """The `[tools.NAME]` tables of a settings file."""
    return "\n".join(
        f"# From {results[tool]:,} results\n{tomli_w.dumps({'tools': {tool: msgspec.to_builtins(profile)}})}"
        for tool, profile in profiles.items()
    )
