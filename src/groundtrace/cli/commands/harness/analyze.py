"""`groundtrace harness analyze`."""

import sys
from typing import Annotated

import typer

from groundtrace.cli.check_options import FailOn
from groundtrace.cli.commands.harness.shared import FailOnOption, Output, OutputOption, exit_for
from groundtrace.cli.console import Colour, ColourOption, complain, stdout_style, tell


def analyze(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input.")],
    output: OutputOption = Output.TEXT,
    fail_on: FailOnOption = FailOn.WARNING,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Lint prompts for wording that raises fabrication.

    Reads text, Markdown, Jinja, YAML, JSON, Python source and the system messages of transcripts.
    A comment `groundtrace: ignore[RULE]` silences a finding. Exit status: 0 passed; 1 failed; 2 unreadable input.
    """
    from groundtrace.harness.lint import report
    from groundtrace.harness.lint.files import lint_paths

    style, results = stdout_style(colour), []
    for result in lint_paths(paths):
        results.append(result)
        for error in result.errors:
            complain(error)
        for finding in result.findings:
            sys.stdout.write(report.as_line(finding) if output is Output.JSONL else report.as_text(finding, style))
    (tell if output is Output.JSONL else print)(report.summary(results))
    found = any(result.findings or (result.foreign and fail_on is FailOn.UNCHECKED) for result in results)
    raise exit_for(any(result.errors for result in results), found, fail_on)
