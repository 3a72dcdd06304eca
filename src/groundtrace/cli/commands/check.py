import sys
from typing import Annotated

import typer

from groundtrace.cli.console import Colour, complain, stdout_style


def command(
    paths: list[str],
    output: Annotated[str, typer.Option()] = "text",
    explain: Annotated[bool, typer.Option()] = False,
) -> None:
    """Check conversations."""
    from groundtrace.checker import Checker
    from groundtrace.errors import InputError
    from groundtrace.formats import read_paths
    from groundtrace.reporting.jsonl import report_line
    from groundtrace.reporting.text import ReportStream
    from groundtrace.reporting.totals import Totals

    checker, totals, style = Checker(explain=explain), Totals(), stdout_style(Colour.AUTO)
    render = report_line if output == "jsonl" else ReportStream(style, explain).render
    for conversation in read_paths(paths):
        if isinstance(conversation, InputError):
            totals.add(conversation)
            complain(conversation)
            continue
        report = checker.check(conversation)
        totals.add(report)
        sys.stdout.write(render(report))
    if output != "jsonl":
        print(totals.summary(style))
    raise typer.Exit(totals.exit_status("warning"))
