"""Rules through which a test sees, stops or breaks a check."""

import os
import re
import time
from pathlib import Path

from groundtrace import Rule
from groundtrace.findings import Finding, Unchecked

HOLD = "Please hold."
TRAP = "One moment."


class Hold(Rule):
    """Stalls the first process that meets HOLD, and leaves its id in the file `held`."""

    name = "hold"

    def check(self, turn):
        held = Path(turn.settings.folder, "held")
        if turn.message.text == HOLD and not held.exists():
            held.write_text(str(os.getpid()))
            time.sleep(600)
        # Long enough for a results folder to take a checkpoint.
        time.sleep(0.6 if turn.message.text == TRAP else 0)
        return ()


class Crash(Rule):
    """Fails on TRAP."""

    name = "crash"

    def check(self, turn):
        if turn.message.text == TRAP:
            raise ZeroDivisionError("on purpose")
        return ()


class Shrug(Rule):
    """Cannot check TRAP."""

    name = "shrug"

    def check(self, turn):
        return [Unchecked("no way to tell", turn.index, self.name)] if turn.message.text == TRAP else []


def held_process():
    held = Path("held")
    return held.exists() and int(held.read_text() or 0)


class Marked(Rule):
    """Flags what stands between « and ».

    It is an error if it ends in !, and a note if it ends in ?.
    """

    name = "marked"

    def check(self, turn):
        for match in re.finditer("«([^»]*)»", turn.message.text):
            severity = {"!": "error", "?": "note"}.get(match[1][-1], "warning")
            yield Finding(self.name, severity, turn.index, match.span(1), match[1], "It is marked.")
