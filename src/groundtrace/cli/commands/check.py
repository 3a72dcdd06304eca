"""`groundtrace check`."""

from pathlib import Path
from typing import Annotated

import typer

from groundtrace.cli.check_options import CheckOptions, FailOn, Output
from groundtrace.cli.console import Colour, ColourOption
from groundtrace.cli.dimensions import DimensionOption
from groundtrace.cli.judge_options import ContextTokensOption, SampleOption, Scope, ScopeOption


def command(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH", help="Files, folders, fsspec URLs, or - for standard input.")
    ],
    output: Annotated[Output, typer.Option(help="The form of the results on stdout.")] = Output.TEXT,
    explain: Annotated[bool, typer.Option("--explain", help="Also show where each supported value came from.")] = False,
    fail_on: Annotated[FailOn, typer.Option(help="The least that gives exit status 1.")] = FailOn.WARNING,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Leave out the findings that this file holds.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record this run's findings as known, and pass.")
    ] = None,
    context: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Evidence that the log lacks. May be repeated.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings. Default: the nearest groundtrace.toml.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="The input's format. Default: told from its content.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The agent's model, in place of what the log says.")
    ] = None,
    dimension: DimensionOption = None,
    judge: Annotated[
        str | None, typer.Option(metavar="local|MODEL", help="Have a model read the conversations too.")
    ] = None,
    judge_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible endpoint for the judge.")
    ] = None,
    judge_scope: ScopeOption = Scope.ALL,
    judge_sample: SampleOption = 1.0,
    judge_context_tokens: ContextTokensOption = None,
    judge_dry_run: Annotated[
        bool, typer.Option("--judge-dry-run", help="Print the calls and tokens that the judge would take, and stop.")
    ] = False,
    judge_replies: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A batch's output for `judge export`. May be repeated.")
    ] = None,
    judge_max_calls: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Stop calling the judge after N calls; the rest is unchecked."),
    ] = None,
    no_judge_cache: Annotated[
        bool, typer.Option("--no-judge-cache", help="Neither reuse nor keep the judge's replies.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes. Default: all cores, on a large input."),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep results in this folder; run again to resume.")
    ] = None,
    progress: Annotated[
        bool | None, typer.Option("--progress/--no-progress", help="Show progress. Default: on a terminal.")
    ] = None,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Check conversations against what their tools returned.

    Exit status: 0 passed; 1 failed; 2 bad usage, unreadable input or a crashed rule.
    """
    options = CheckOptions(**locals())

    from groundtrace.cli.check_run import run_check

    raise typer.Exit(run_check(options))
