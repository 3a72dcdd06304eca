"""SARIF 2.1.0, as GitHub's code scanning takes it."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.conversation import Origin
from groundtrace.findings import Finding, Report
from groundtrace.reporting.repeats import distinct_faults
from groundtrace.reporting.rule_pages import JudgesRule, rule_description, rule_summary
from groundtrace.reporting.terminal import counted, keep_start
from groundtrace.reporting.totals import SEVERITIES, Totals
from groundtrace.rules import Rule

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub rejects a file with more results, and longer descriptions.
MAX_RESULTS = 25_000
MAX_DESCRIPTION = 1024
QUOTE_WIDTH = 200
# In a message, brackets would make a link and braces a placeholder.
_AS_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif_log(reports: Iterable[Report], settings: Settings, totals: Totals) -> tuple[str, str | None]:
    """The log, and a warning if it could not hold every finding. `totals` is read once the reports have ended."""
    by_severity: dict[str, list[dict[str, Any]]] = {severity: [] for severity in SEVERITIES}
    found = 0
    for report in reports:
        for first, _ in distinct_faults(report.findings):
            found += 1
            if len(by_severity[first.severity]) < MAX_RESULTS:
                by_severity[first.severity].append(_result(first, report))
    results = [result for each in by_severity.values() for result in each][:MAX_RESULTS]
    cut = f"SARIF holds the {MAX_RESULTS:,} gravest of {found:,} findings; --output jsonl has them all"
    warning = cut if found > MAX_RESULTS else None
    notifications = [{"level": level, "message": _message(text)} for level, text in _notifications(totals, warning)]
    succeeded = not (totals.input_trouble() or totals.crashes)
    rules = {rule.name: rule for rule in (*Checker(settings).rules, JudgesRule())}.values()
    run = {
        "tool": {"driver": {"name": "groundtrace", "version": version("groundtrace"), "rules": [*map(_rule, rules)]}},
        "invocations": [{"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n", warning


def _rule(rule: Rule) -> dict[str, Any]:
    summary, whole = keep_start(rule_summary(rule), MAX_DESCRIPTION), rule_description(rule)
    explanation = keep_start(" ".join(whole.partition("\nBad:")[0].split()), MAX_DESCRIPTION)
    return {
        "id": rule.name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": explanation},
        "help": {"text": whole},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, report: Report) -> dict[str, Any]:
    origin, source = finding.origin or Origin(), finding.source
    text = f'"{keep_start(finding.text, QUOTE_WIDTH)}": {keep_start(finding.summary, MAX_DESCRIPTION)}'
    if source:
        text += f' Source: "{keep_start(source.text, QUOTE_WIDTH)}"'
    # A span counts characters of the decoded message, not of the file, so only the line is known.
    line = origin.line or 1
    place = {
        "artifactLocation": {"uri": _uri(origin.file or "<stdin>", os.getcwd())},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1},
    }
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(f"{text} ({keep_start(report.id, QUOTE_WIDTH)}, message {finding.message})"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": finding.fingerprint},
        "properties": {"conversation": report.id, "message": finding.message, "dimensions": report.dimensions},
    }


@lru_cache(maxsize=1024)
def _uri(file: str, working_folder: str) -> str:
    """From the repository's root, wherever in it the command ran."""
    if "://" in file:
        return quote(os.fsencode(file), safe=":/%?=&@")
    here = Path(working_folder)
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    path = Path(os.path.normpath(here / file))
    return quote(os.fsencode(path.relative_to(root).as_posix())) if path.is_relative_to(root) else path.as_uri()


def _notifications(totals: Totals, warning: str | None) -> Iterator[tuple[str, str]]:
    if trouble := totals.input_trouble():
        yield "error", trouble
    if warning:
        yield "warning", warning
    for reason, count in totals.reasons.most_common():
        yield "warning", f"Could not check, {counted(count, 'time')}: {keep_start(reason, MAX_DESCRIPTION)}"
    if rest := totals.unchecked - totals.reasons.total():
        yield "warning", f"Could not check, {counted(rest, 'time')}, for other reasons"


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_AS_TEXT)}
