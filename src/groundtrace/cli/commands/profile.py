import sys
from typing import Annotated

import typer

from groundtrace.cli.console import TROUBLE, complain, tell

command = typer.Typer(no_args_is_help=True, help="Work with the tool guard's profiles.")


@command.command()
def learn(
    logs: Annotated[list[str], typer.Argument(metavar="LOGS...", help="Files or folders of real runs; - is stdin.")],
    min_results: Annotated[
        int, typer.Option(min=1, help="Different results, or timings, needed before fields or latency are learned.")
    ] = 10,
    format: Annotated[str | None, typer.Option(help="The logs' format. By default it is detected.")] = None,
) -> None:
    """Print a profile for each tool, as TOML for the settings: groundtrace profile learn LOGS >> groundtrace.toml"""
    from groundtrace.errors import InputError
    from groundtrace.formats import read_paths
    from groundtrace.reporting.terminal import counted
    from groundtrace.tools.learning import ProfileLearner, profiles_as_toml

    learner, unreadable = ProfileLearner(min_results), False
    for conversation in read_paths(logs, format):
        if isinstance(conversation, InputError):
            complain(conversation)
            unreadable = True
        else:
            learner.add(conversation)
    profiles, results = learner.profiles(), learner.results_by_tool()
    if not results:
        raise InputError("the logs hold no successful tool results to learn from")
    # TOML is UTF-8 whatever the terminal's encoding, and the first line break makes it safe to append.
    sys.stdout.buffer.write(f"\n{profiles_as_toml(profiles, results)}".encode(errors="replace"))
    tell(f"Learned {counted(len(profiles), 'profile')} from {counted(sum(results.values()), 'result')}.")
    if left := [tool for tool in results if tool not in profiles]:
        names = ", ".join(left[:8]) + (", …" if len(left) > 8 else "")
        tell(f"No profile for {counted(len(left), 'tool')}, with too few results or no constant fields: {names}")
    if unreadable:
        raise typer.Exit(TROUBLE)
