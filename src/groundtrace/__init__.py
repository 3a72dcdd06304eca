"""Checks what a tool-using LLM agent says against what its tools returned."""

from groundtrace.checker import Checker, Session, check
from groundtrace.errors import GroundtraceError, InputError, SettingsError
from groundtrace.findings import Finding, Report
from groundtrace.rules import Rule, Turn

__all__ = [
    "Checker",
    "Finding",
    "GroundtraceError",
    "InputError",
    "Report",
    "Rule",
    "Session",
    "SettingsError",
    "Turn",
    "check",
]
