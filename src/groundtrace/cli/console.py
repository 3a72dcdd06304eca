"""The command's terminal: colour, width and complaints."""

import os
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from groundtrace.reporting.terminal import Style

TROUBLE = 2
READER_LEFT = 141
"""What a shell reports for a program that a closed pipe stopped."""
NARROWEST = 40


class Colour(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


ColourOption = Annotated[
    Colour, typer.Option("--color", "--colour", help="auto colours a terminal, and honours NO_COLOR and FORCE_COLOR.")
]


def stdout_style(colour: Colour) -> "Style":
    import shutil

    from groundtrace.reporting.terminal import Style

    terminal = sys.stdout.isatty()
    if colour is not Colour.AUTO:
        painted = colour is Colour.ALWAYS
    elif os.environ.get("NO_COLOR"):
        painted = False
    else:
        painted = os.environ.get("FORCE_COLOR", "0") not in ("", "0") or (terminal and os.environ.get("TERM") != "dumb")
    return Style(painted, max(shutil.get_terminal_size().columns, NARROWEST)) if terminal else Style(painted)


def tell(text: str) -> None:
    """Write to stderr. The text may quote the input, so it is made printable."""
    from groundtrace.reporting.terminal import printable

    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def complain(error: object) -> None:
    tell(f"error: {error}")


def silence_stdout() -> None:
    """After a failed write: keep Python from trying again, noisily, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
