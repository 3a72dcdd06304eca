"""The options, exit status and progress bar that the harness commands share."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from typing import Annotated

import typer

from groundtrace.cli.check_options import FailOn
from groundtrace.cli.console import TROUBLE, tell

ERRORS_SHOWN = 10


class Output(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


OutputOption = Annotated[Output, typer.Option(help="The form of the results on stdout.")]
FailOnOption = Annotated[FailOn, typer.Option(help="The least that gives exit status 1. Findings are warnings.")]


def exit_for(trouble: bool, found: bool, fail_on: FailOn) -> typer.Exit:
    return typer.Exit(TROUBLE if trouble else int(found and fail_on in (FailOn.WARNING, FailOn.UNCHECKED)))


@contextmanager
def progress(label: str, logged: bool) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere, if `logged`, a line now and then."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from groundtrace.cli.progress import LOG_LINE_SECONDS
    from groundtrace.reporting.terminal import keep_start

    terminal, due = sys.stderr.isatty(), time.monotonic() + LOG_LINE_SECONDS
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(escape(keep_start(label, 30)), total=None)

    def update(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if logged and not terminal and time.monotonic() > due:
            due = time.monotonic() + LOG_LINE_SECONDS
            tell(f"{label}: {done / total:.0%}")

    with bar if terminal else nullcontext():
        yield update
