"""`groundtrace harness`."""

import typer

from groundtrace.cli.commands.harness import analyze, keys, probe

command = typer.Typer(no_args_is_help=True, help="Find the risk in prompts, keys and models before the traffic does.")

command.command()(analyze.analyze)
command.command()(keys.keys)
command.command()(probe.probe)
