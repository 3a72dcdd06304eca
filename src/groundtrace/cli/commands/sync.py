"""`groundtrace sync`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from groundtrace.cli.check_options import FailOn
from groundtrace.cli.console import Colour, ColourOption, stdout_style
from groundtrace.cli.dimensions import DimensionOption


class Platform(StrEnum):
    PHOENIX = "phoenix"
    LANGFUSE = "langfuse"
    LANGSMITH = "langsmith"


class Output(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def command(
    platform: Annotated[Platform, typer.Argument(case_sensitive=False, help="The trace store.")],
    project: Annotated[str, typer.Option(metavar="NAME", help="The project in that store.")],
    since: Annotated[str, typer.Option(metavar="WHEN", help="Such as 90m, 24h, 7d or 2027-03-04.")] = "24h",
    write: Annotated[bool, typer.Option("--write", help="Put the results on each trace as scores.")] = False,
    output: Annotated[Output, typer.Option(help="The form of the results on stdout.")] = Output.TEXT,
    fail_on: Annotated[FailOn, typer.Option(help="The least that gives exit status 1.")] = FailOn.WARNING,
    context: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Evidence that the traces lack.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    dimension: DimensionOption = None,
    judge: Annotated[str | None, typer.Option(metavar="local|MODEL", help="Have a model judge the rest.")] = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="The judge's OpenAI-compatible server.")] = None,
    progress: Annotated[
        bool | None, typer.Option("--progress/--no-progress", help="Show progress. Default: on a terminal.")
    ] = None,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Check the traces in Phoenix, Langfuse or LangSmith.

    The address and the keys come from the platform's usual environment variables. Run it again to resume.
    """
    from msgspec.structs import replace

    from groundtrace.cli.check_run import rules_job
    from groundtrace.cli.sync_run import SyncRun

    if judge_url and not judge:
        raise typer.BadParameter("--judge-url needs --judge MODEL, the model's name at that endpoint")
    job = replace(rules_job(config, None, context, None, dimension), judge=judge, judge_options={"url": judge_url})
    run = SyncRun(job, stdout_style(colour) if output is Output.TEXT else None, progress)
    raise typer.Exit(run.run(platform.value, project, since, write, fail_on.value))
