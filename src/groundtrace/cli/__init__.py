"""The `groundtrace` command."""

import importlib
import pkgutil
import sys

import typer

from groundtrace.cli import commands
from groundtrace.errors import GroundtraceError


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def root() -> None:
        """Check what a tool-using LLM agent says against what its tools returned."""

    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=module.name)
        else:
            app.command(module.name)(command)
    return app


def main() -> None:
    try:
        build_app()(prog_name="groundtrace")
    except GroundtraceError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
