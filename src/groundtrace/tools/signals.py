"""The four signals, and how they add up to a verdict."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import msgspec

from groundtrace.config import unknown_name
from groundtrace.config.profiles import DEFAULT_THRESHOLD, DEFAULT_WEIGHTS, ToolProfile, require_pattern
from groundtrace.errors import SettingsError
from groundtrace.tools.admissions import Admission, admission_in
from groundtrace.tools.fields import field_paths
from groundtrace.tools.placeholders import placeholder_score, placeholders_in
from groundtrace.tools.response import Response
from groundtrace.tools.verdict import Signal, VerificationResult

USUAL_LATENCY_MS = (100.0, 10_000.0)
# Scores at the edge of the range and at ten times beyond it. Only the first pair can convict alone.
TOO_FAST = (0.75, 1.0)
TOO_SLOW = (0.3, 0.6)
UNUSUAL = (0.0, 0.4)
LEAST_MISSING_SCORE = 0.5
MAX_QUOTED = 80

Patterns = Iterable[str | re.Pattern[str]] | str | re.Pattern[str]
_Doubt = tuple[str, float, str]


class ProfileOptions(TypedDict, total=False):
    """A profile in code: the keys of `[tools.NAME]`, which here also take classes and compiled patterns."""

    expected_latency_ms: tuple[float, float] | None
    required_fields: Iterable[str] | type | None
    response_patterns: Patterns | None
    forbidden_patterns: Patterns | None
    cached: bool
    placeholders: bool
    threshold: float | None
    weights: Mapping[str, float] | None


def options_of(profile: ToolProfile | None) -> dict[str, Any]:
    """What a profile from the settings sets."""
    options: dict[str, Any] = msgspec.to_builtins(profile) if profile else {}
    return options


class Verifier:
    """One tool's profile, compiled. Immutable, so threads may share it."""

    def __init__(self, tool: str, options: Mapping[str, Any]) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        self.tool = tool
        try:
            for name in given.keys() - ProfileOptions.__annotations__.keys():
                raise ValueError(unknown_name("option", name, list(ProfileOptions.__annotations__)))
            self._fields = field_paths(given.pop("required_fields", ()))
            self._expected = _compiled(given.pop("response_patterns", ()))
            self._forbidden = _compiled(given.pop("forbidden_patterns", ()))
            self._profile = msgspec.convert(given, ToolProfile)
        except (ValueError, TypeError) as error:
            raise SettingsError(f"the profile of {tool}: {str(error).replace('`$.', '`')}") from None
        self._threshold = self._profile.threshold or DEFAULT_THRESHOLD
        self._weights = DEFAULT_WEIGHTS | self._profile.weights

    def verify(self, value: Any, milliseconds: float | None) -> VerificationResult:
        response = Response(value)
        spellings = response.spellings() if self._expected or self._forbidden else ()
        timing = None if milliseconds is None else self._latency(milliseconds)
        missing, mismatch = self._missing_fields(response), self._mismatch(spellings)
        if missing or mismatch or (timing and timing[1] >= TOO_FAST[0]):
            # A reply that owns up to having nothing need not look like data, and a failure may be instant.
            admission = admission_in(response)
            if admission:
                missing = mismatch = None
            if admission is Admission.FAILURE:
                timing = None
        signals, innocence = [], 1.0
        for doubt in (timing, missing, mismatch, self._forbidden_content(response, spellings)):
            if doubt and (weight := self._weights[doubt[0]]):
                signals.append(Signal(doubt[0], doubt[1], weight, doubt[2]))
                innocence *= 1 - weight * doubt[1]
        confidence = round(1 - innocence, 6)
        return VerificationResult(
            self.tool, confidence >= self._threshold, confidence, tuple(signals), milliseconds, value
        )

    def _latency(self, took: float) -> _Doubt | None:
        declared = self._profile.expected_latency_ms
        least, most = declared or USUAL_LATENCY_MS
        if took < least and not self._profile.cached:
            (low, high), excess = TOO_FAST if declared else UNUSUAL, least / took if took > 0 else 10
            reason = f"it returned in {took:.3g} ms, under the {'declared' if declared else 'usual'} {least:g} ms"
        elif took > most:
            (low, high), excess = TOO_SLOW if declared else UNUSUAL, took / most if most else 10
            reason = f"it took {took:,.0f} ms, over the {'declared' if declared else 'usual'} {most:,g} ms"
        else:
            return None
        return "latency_anomaly", high if excess >= 10 else low + (high - low) * math.log10(excess), reason

    def _missing_fields(self, response: Response) -> _Doubt | None:
        if not self._fields:
            return None
        data = response.data
        missing = [path.name for path in self._fields if not path.is_in(data)]
        if not missing:
            return None
        score = max(len(missing) / len(self._fields), LEAST_MISSING_SCORE)
        return "missing_fields", score, f"it lacks {', '.join(missing)}"

    def _mismatch(self, spellings: tuple[str, ...]) -> _Doubt | None:
        for pattern in self._expected:
            if not any(map(pattern.search, spellings)):
                return "pattern_mismatch", 1.0, f"nothing in it matches the expected pattern {pattern.pattern}"
        return None

    def _forbidden_content(self, response: Response, spellings: tuple[str, ...]) -> _Doubt | None:
        for pattern in self._forbidden:
            for text in spellings:
                if match := pattern.search(text):
                    reason = f"{match[0][:MAX_QUOTED]} matches the forbidden pattern {pattern.pattern}"
                    return "forbidden_pattern", 1.0, reason
        if self._profile.placeholders and (found := placeholders_in(response)):
            return "forbidden_pattern", placeholder_score(found, response), f"it holds {' and '.join(found)}"
        return None


def _compiled(patterns: Patterns) -> tuple[re.Pattern[str], ...]:
    compiled = []
    for pattern in [patterns] if isinstance(patterns, str | re.Pattern) else patterns:
        if not isinstance(getattr(pattern, "pattern", pattern), str):
            raise ValueError(f"a pattern must be text, not {pattern!r}")
        if isinstance(pattern, str):
            require_pattern(pattern)
        compiled.append(re.compile(pattern))
    return tuple(compiled)
