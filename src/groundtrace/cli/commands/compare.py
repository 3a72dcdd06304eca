"""`groundtrace compare`."""

import json
from typing import Annotated

import typer

from groundtrace.cli.commands.stats import Output
from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style, tell


def command(
    old: Annotated[
        str, typer.Argument(metavar="OLD", help="A folder from `check --out`, `--output jsonl` or `eval --json`.")
    ],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The same kind of results, after the change.")],
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many new and vanished findings to list.")] = 10,
    output: Annotated[Output, typer.Option(help="The form of the comparison.")] = Output.TEXT,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Tell whether the flagged rate rose between two runs.

    Exit status: 0 no rise beyond noise; 1 a rise; 2 results that could not be read.
    """
    from groundtrace.reporting.comparison import Comparison
    from groundtrace.reporting.runs import Run

    runs = Run(old), Run(new)
    problems = [problem for run in runs for problem in run.problems]
    for problem in problems:
        complain(problem)
    if any(run.problems and not run.total for run in runs):
        raise typer.Exit(TROUBLE)
    comparison = Comparison(*runs)
    print(json.dumps(comparison.to_dict()) if output is Output.JSON else comparison.render(stdout_style(colour), top))
    for caution in comparison.cautions():
        tell(f"warning: {caution}")
    raise typer.Exit(TROUBLE if problems else int(comparison.is_worse))
