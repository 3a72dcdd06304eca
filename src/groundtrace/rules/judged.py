"""A judge's new findings get what a rule's get: the user's settings, a fingerprint and an origin."""

from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from groundtrace.config import Settings
from groundtrace.conversation import Message
from groundtrace.findings import JUDGES_RULE, Report
from groundtrace.rules.ignores import apply_settings
from groundtrace.rules.screening import fingerprint, fold_into


def screen_judged(report: Report, messages: Sequence[Message], settings: Settings) -> Report:
    findings, used = [], set(report.ignores_used)
    for finding in report.findings:
        if finding.fingerprint or finding.rule != JUDGES_RULE:
            findings.append(finding)
        elif wanted := apply_settings(finding, settings, report.dimensions, used):
            said = reduce(fold_into, messages[: finding.message + 1], "")
            origin = messages[finding.message].origin
            findings.append(replace(wanted, fingerprint=fingerprint(finding, said), origin=origin))
    return replace(report, findings=tuple(findings), ignores_used=tuple(sorted(used)))
