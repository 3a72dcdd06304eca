"""`groundtrace judge`: a judge's requests as a batch file."""

from pathlib import Path
from typing import Annotated

import typer

from groundtrace.cli.dimensions import DimensionOption
from groundtrace.cli.judge_options import ContextTokensOption, SampleOption, Scope, ScopeOption

command = typer.Typer(
    help="Have a judge answer in a batch, at a lower price or on another machine.", no_args_is_help=True
)


@command.command()
def export(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH", help="Files, folders, fsspec URLs, or - for standard input.")
    ],
    judge: Annotated[str, typer.Option(metavar="MODEL", help="The model that the batch is for.")],
    judge_scope: ScopeOption = Scope.ALL,
    judge_sample: SampleOption = 1.0,
    judge_context_tokens: ContextTokensOption = None,
    context: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="As for check.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="As for check.")] = None,
    format: Annotated[str | None, typer.Option(metavar="NAME", help="As for check.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="As for check.")] = None,
    dimension: DimensionOption = None,
) -> None:
    """Print OpenAI Batch request lines. Give the batch's output to `check --judge-replies`, with the same options."""
    from msgspec.structs import replace

    from groundtrace.cli import judge_plan
    from groundtrace.cli.check_run import rules_job

    job = rules_job(config, format, context, model, dimension)
    options = {"context_tokens": judge_context_tokens}
    job = replace(job, judge=judge, judge_options=options, judge_scope=judge_scope.value, judge_sample=judge_sample)
    # 1 and 2 are the files that stdout and stderr go to, which may lie among the input.
    raise typer.Exit(judge_plan.export(job, paths, [*filter(None, [config]), *(context or ()), 1, 2]))
