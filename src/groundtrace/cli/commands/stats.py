"""`groundtrace stats`."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style


class Output(StrEnum):
    TEXT = "text"
    JSON = "json"


def command(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="RESULTS", help="Folders from `check --out`, files from `--output jsonl`, or -."),
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A dimension, such as version, or several: agent,version. May be repeated."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Rows in each table but that of rules.")] = 10,
    examples: Annotated[int, typer.Option(min=0, metavar="N", help="How many of the worst examples to show.")] = 3,
    output: Annotated[Output, typer.Option(help="The form of the summary.")] = Output.TEXT,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Summarise results by rule, tool, agent model, key or dimension."""
    from groundtrace.errors import InputError
    from groundtrace.reporting.results import read_results
    from groundtrace.reporting.stats import Stats

    stats = Stats(top, examples, by or ())
    for result in read_results(paths):
        stats.add(result)
        if isinstance(result, InputError):
            complain(result)
    if stats.totals.conversations:
        stats.require_dimensions()
        print(json.dumps(stats.to_dict()) if output is Output.JSON else stats.render(stdout_style(colour)))
    raise typer.Exit(TROUBLE if stats.totals.unreadable else 0)
