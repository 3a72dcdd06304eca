"""A plugin whose check hangs or dies on request."""

import os
import time
from pathlib import Path

from groundtrace.rules import Rule


class Troublesome(Rule):
    """Does what the reply says."""

    name = "troublesome"

    def check(self, turn):
        if turn.message.text == "hang":
            Path("hanging").touch()
            while not Path("release").exists():
                time.sleep(0.05)
        if turn.message.text == "die":
            os._exit(9)
        return ()
