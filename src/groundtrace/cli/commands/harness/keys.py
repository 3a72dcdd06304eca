"""`groundtrace harness keys`."""

import sys
from typing import Annotated

import typer

from groundtrace.cli.check_options import FailOn
from groundtrace.cli.commands.harness.shared import ERRORS_SHOWN, FailOnOption, Output, OutputOption, exit_for, progress
from groundtrace.cli.console import Colour, ColourOption, complain, stdout_style


def keys(
    file: Annotated[str, typer.Argument(metavar="FILE", help="CSV, JSON or JSON Lines, or - for standard input.")],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column or JSON field. May be repeated. Default: all that look like keys."),
    ] = None,
    max_edits: Annotated[
        int | None,
        typer.Option(min=1, max=3, metavar="N", help="How near is near. Default: as for `check`, by the key's length."),
    ] = None,
    show: Annotated[int, typer.Option(min=0, metavar="N", help="How many pairs the text shows.")] = 20,
    output: OutputOption = Output.TEXT,
    fail_on: FailOnOption = FailOn.WARNING,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Report which keys in a data file have near-duplicates."""
    from groundtrace.harness.keys import report
    from groundtrace.harness.keys.columns import read_keys

    columns, problems = read_keys(file, column or ())
    for problem in problems[:ERRORS_SHOWN]:
        complain(problem)
    if len(problems) > ERRORS_SHOWN:
        complain(f"{len(problems) - ERRORS_SHOWN:,} more rows could not be read")
    found = False
    for number, (name, values) in enumerate(columns.items()):
        with progress(name, logged=False) as update:
            examined = report.examine(file, name, values, max_edits, update)
        found = found or bool(examined.pairs)
        if output is Output.JSONL:
            sys.stdout.writelines(report.as_lines(examined))
        else:
            sys.stdout.write("\n" * bool(number) + report.as_text(examined, show, stdout_style(colour)))
    raise exit_for(bool(problems), found, fail_on)
