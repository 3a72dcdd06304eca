"""Runs `groundtrace` as a user would."""

import json
import subprocess
import sys

GROUNDTRACE = [sys.executable, "-m", "groundtrace"]


def run(folder, *arguments, stdin=""):
    command = [*GROUNDTRACE, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8", timeout=600)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]
