"""Tells the user for which of a run's models `stale_recall` is off, since that is otherwise silent."""

import shlex
from contextlib import suppress

from groundtrace.config import Settings
from groundtrace.errors import SettingsError
from groundtrace.findings import Report
from groundtrace.reporting.terminal import counted, printable
from groundtrace.rules.recall.lookup import find_profile

MODELS_SHOWN = 3


class UnmeasuredModels:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: set[str] = set()

    def add(self, report: Report) -> None:
        if model := report.model or self._settings.recall.model:
            self._models.add(model)

    def advice(self) -> list[str]:
        models: list[str] = []
        if self._settings.rules.get("stale_recall") != "off":
            # The rule itself reports a profile that cannot be read.
            with suppress(SettingsError):
                models = [model for model in sorted(self._models) if not find_profile(model, self._settings)]
        if not models:
            return []
        names = ", ".join(models[:MODELS_SHOWN])
        names += f" and {counted(len(models) - MODELS_SHOWN, 'other model')}" if len(models) > MODELS_SHOWN else ""
        command = f"groundtrace harness probe --model {shlex.quote(models[0])}"
        return [printable(f"stale_recall is off for {names}, whose recall is unknown. Measure it: {command}")]
