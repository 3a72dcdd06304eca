"""The `groundtrace` command."""

import importlib
import io
import pkgutil
import sys
from typing import Annotated

import typer

from groundtrace.cli import commands
from groundtrace.cli.console import READER_LEFT, TROUBLE, complain, silence_stdout
from groundtrace.errors import GroundtraceError
from groundtrace.support.collector import collect_seldom


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"groundtrace {version('groundtrace')}")
        raise typer.Exit


def build_app(only: str | None = None) -> typer.Typer:
    """The application with every command, or just with `only` if that names one."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback()
    def root(
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
        ] = False,
    ) -> None:
        """Check what a tool-using LLM agent says against what its tools returned."""

    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [only] if only in names else names:
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            build_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="groundtrace")
        except SystemExit as leaving:
            # Typer turns a closed pipe into status 1, which here means "the agent made a mistake".
            if isinstance(leaving.__context__, BrokenPipeError):
                raise leaving.__context__ from None
            raise
        finally:
            sys.stdout.flush()
    except GroundtraceError as error:
        complain(error)
        sys.exit(TROUBLE)
    except OSError as error:
        silence_stdout()
        if isinstance(error, BrokenPipeError):
            sys.exit(READER_LEFT)
        complain(error)
        sys.exit(TROUBLE)
    except Exception:
        # Python's own status for a crash is 1 too.
        import traceback

        traceback.print_exc()
        sys.exit(TROUBLE)
