"""The lint's findings as diagnostics or JSON Lines."""

import json
import textwrap
from collections.abc import Sequence

from msgspec import to_builtins

from groundtrace.harness.lint.findings import FileResult, LintFinding
from groundtrace.reporting.terminal import Style, cells, counted, keep_start, printable

INDENT = "  "
MAX_REWRITE_LINES = 4


def as_line(finding: LintFinding) -> str:
    return json.dumps(to_builtins(finding)) + "\n"


def as_text(finding: LintFinding, style: Style) -> str:
    width = style.width - len(INDENT)
    shared = f"  ({counted(finding.occurrences, 'conversation')})" if finding.occurrences > 1 else ""
    title = style.paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    words = keep_start(" ".join(finding.text.split()), width)
    suggestion = finding.suggestion
    if len(suggestion) > MAX_REWRITE_LINES * width:
        suggestion = f"{suggestion[:width]} … {suggestion[-width:]}"
    lines = [
        words,
        style.paint("^" * cells(words), finding.severity),
        *textwrap.wrap(finding.summary, width),
        *textwrap.wrap(f"rewrite: {printable(suggestion)}", width, subsequent_indent=INDENT),
    ]
    heading = f"{title}  {printable(finding.path)}:{finding.line}:{finding.column}{shared}"
    return "\n".join([heading, *(INDENT + line for line in lines)]) + "\n\n"


def summary(results: Sequence[FileResult]) -> str:
    prompts, files = sum(result.prompts for result in results), sum(bool(result.prompts) for result in results)
    findings = counted(sum(len(result.findings) for result in results), "warning")
    if suppressed := sum(result.suppressed for result in results):
        findings += f", {suppressed:,} suppressed"
    lines = [f"Linted {counted(prompts, 'prompt')} in {counted(files, 'file')}: {findings}."]
    if not prompts:
        lines = [f"Found no prompt to lint in {counted(len(results), 'file')}."]
    if foreign := sum(result.foreign for result in results):
        lines.append(f"Could not lint {counted(foreign, 'prompt')}: the lint reads English only.")
    if errors := sum(len(result.errors) for result in results):
        lines.append(f"Could not read {counted(errors, 'part')} of the input.")
    return "\n".join(lines)
