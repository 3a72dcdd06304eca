"""Checks what a tool-using LLM agent says against what its tools returned."""

import importlib
from typing import TYPE_CHECKING, Any

from groundtrace.errors import GroundtraceError, InputError, SettingsError

if TYPE_CHECKING:
    from groundtrace.checker import Checker, Session, check
    from groundtrace.findings import Finding, Report
    from groundtrace.integrations.decisions import BlockedError
    from groundtrace.integrations.policy import Policy
    from groundtrace.integrations.replies import check_for_hallucination
    from groundtrace.rules import Rule, Turn
    from groundtrace.tools.decorator import guard
    from groundtrace.tools.detector import HallucinationDetector
    from groundtrace.tools.executions import record_executions
    from groundtrace.tools.no_data import data_response, no_data_response, reports_no_data
    from groundtrace.tools.prompt import ANTI_HALLUCINATION_PROMPT
    from groundtrace.tools.verdict import HallucinationError, HallucinationWarning, VerificationResult

# A name's module is imported when the name is first used, so nobody pays for the parts that they leave alone.
_NAMES_BY_MODULE = {
    "checker": ("Checker", "Session", "check"),
    "findings": ("Finding", "Report"),
    "integrations.decisions": ("BlockedError",),
    "integrations.policy": ("Policy",),
    "integrations.replies": ("check_for_hallucination",),
    "rules": ("Rule", "Turn"),
    "tools.decorator": ("guard",),
    "tools.detector": ("HallucinationDetector",),
    "tools.executions": ("record_executions",),
    "tools.no_data": ("data_response", "no_data_response", "reports_no_data"),
    "tools.prompt": ("ANTI_HALLUCINATION_PROMPT",),
    "tools.verdict": ("HallucinationError", "HallucinationWarning", "VerificationResult"),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = [
    "ANTI_HALLUCINATION_PROMPT",
    "BlockedError",
    "Checker",
    "Finding",
    "GroundtraceError",
    "HallucinationDetector",
    "HallucinationError",
    "HallucinationWarning",
    "InputError",
    "Policy",
    "Report",
    "Rule",
    "Session",
    "SettingsError",
    "Turn",
    "VerificationResult",
    "check",
    "check_for_hallucination",
    "data_response",
    "guard",
    "no_data_response",
    "record_executions",
    "reports_no_data",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULE_OF})
