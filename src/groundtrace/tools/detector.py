"""`HallucinationDetector`: the tool guard without the decorator."""

from collections.abc import Mapping
from typing import Any, Unpack

from groundtrace.config import SettingsLike, load_settings, unknown_name
from groundtrace.config.profiles import DEFAULT_THRESHOLD, require_scoring
from groundtrace.errors import InputError, SettingsError
from groundtrace.tools.signals import ProfileOptions, Verifier, options_of
from groundtrace.tools.verdict import VerificationResult


class HallucinationDetector:
    """Tells fabricated tool results from real ones. It starts with the profiles in the settings."""

    def __init__(
        self,
        threshold: float = DEFAULT_THRESHOLD,
        *,
        weights: Mapping[str, float] | None = None,
        settings: SettingsLike = None,
    ) -> None:
        self._threshold, self._weights = threshold, dict(weights or {})
        try:
            require_scoring(threshold, self._weights)
        except ValueError as error:
            raise SettingsError(str(error)) from None
        self._verifiers: dict[str, Verifier] = {}
        for name, profile in load_settings(settings).tools.items():
            self.register_tool(name, **options_of(profile))

    def __contains__(self, tool: str) -> bool:
        return tool in self._verifiers

    def register_tool(self, name: str, **profile: Unpack[ProfileOptions]) -> None:
        """Say what a real result of the tool looks like. With no options, only the built-in signals apply."""
        threshold = profile.get("threshold")
        scoring = {
            "threshold": self._threshold if threshold is None else threshold,
            "weights": self._weights | dict(profile.get("weights") or {}),
        }
        self._verifiers[name] = Verifier(name, {**profile, **scoring})

    def verify(self, tool: str, execution_time_ms: float | None, response: Any) -> VerificationResult:
        """Judge one result. Give `None` for a time that is not known. An unknown tool raises `SettingsError`."""
        if (verifier := self._verifiers.get(tool)) is None:
            known = unknown_name("tool", tool, list(self._verifiers)) if self._verifiers else f"unknown tool {tool!r}"
            raise SettingsError(f"{known}. Call register_tool({tool!r}) first; it needs no profile")
        if execution_time_ms is not None and not execution_time_ms >= 0:
            raise InputError(f"execution_time_ms must be 0 or more, or None if unknown, not {execution_time_ms}")
        return verifier.verify(response, execution_time_ms)
