"""Progress on stderr: a bar on a terminal, and on request a line now and then in a log."""

import sys
import time
from typing import TYPE_CHECKING

from groundtrace.reporting.terminal import counted

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_START_SECONDS = 0.5
REDRAW_SECONDS = 0.1
LOG_LINE_SECONDS = 10.0


class ProgressBar:
    """Drawn from `update` rather than from a thread, so that it never races the results for the terminal."""

    def __init__(self, total: int | None, wanted: bool | None) -> None:
        self._total, self._terminal = total, sys.stderr.isatty()
        self._enabled = self._terminal if wanted is None else wanted
        self._due = time.monotonic() + (0 if wanted else QUIET_START_SECONDS)
        self._bar: Progress | None = None

    def update(self, done: int, conversations: int, flagged: int) -> None:
        self.show(done, f"{counted(conversations, 'conversation')}, {flagged:,} flagged")

    def show(self, done: int, counts: str) -> None:
        if not self._enabled or (now := time.monotonic()) < self._due:
            return
        self._due = now + (REDRAW_SECONDS if self._terminal else LOG_LINE_SECONDS)
        if not self._terminal:
            share = f"{min(done / self._total, 1):.0%}: " if self._total else ""
            print(share + counts, file=sys.stderr, flush=True)
            return
        self._bar = self._bar or self._new_bar(done)
        self._bar.update(self._bar.task_ids[0], completed=done, description=counts)
        self._bar.start()
        # A killed run could not give the cursor back.
        self._bar.console.show_cursor(True)
        self._bar.refresh()

    def hide(self) -> None:
        """Erase the bar, until the next update."""
        if self._bar and self._bar.live.is_started:
            self._bar.stop()

    def _new_bar(self, done: int) -> "Progress":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeRemainingColumn() if self._total else progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task("", total=self._total or None, completed=done)
        return bar
