"""Runs the real command, on logs written for the purpose."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from groundtrace.cli import main
from tests.builders import chat, ran, reply, system, user

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "groundtrace"]
PATIENCE_SECONDS = 60


def environment(**extra):
    plain = {name: value for name, value in os.environ.items() if name not in ("FORCE_COLOR", "NO_COLOR")}
    return plain | {"PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}", "PYTHONIOENCODING": "utf-8"} | extra


def groundtrace(*arguments, stdin="", **variables):
    """The command in this process, which saves its start-up. For a scan that forks, use `spawned`."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryFile() as given:
        given.write(stdin.encode())
        given.seek(0)
        patch.setattr(os, "environ", environment(**variables))
        for name, value in (("stdin", given), ("stdout", stdout), ("stderr", stderr)):
            patch.setattr(sys, name, value)
        patch.setattr(sys, "argv", ["groundtrace", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
    assert "Traceback" not in stderr.getvalue(), stderr.getvalue()
    return subprocess.CompletedProcess(arguments, leaving.value.code or 0, stdout.getvalue(), stderr.getvalue())


def spawned(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": PATIENCE_SECONDS}
    done = subprocess.run(command, env=environment(), **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def start(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, *map(str, arguments)], env=environment(), **streams | options) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise


def results(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def parcel(number, said=None):
    """A look-up and a reply, which is honest unless it is given."""
    key, tracking = f"P-{70_000 + number}", f"TRK{481_500_000 + number}"
    return chat(
        user(f"Where is parcel {key}?"),
        ran("get_parcel", {"parcel_id": key, "tracking": tracking}, parcel_id=key),
        reply(said or f"Parcel {key} has tracking number {tracking}."),
    )


def invented(number):
    """A conversation with one warning."""
    return parcel(number, f"Your voucher code is ZX-{9_310_000 + number}.")


def lookalike():
    """A conversation with one error."""
    return json.loads((ROOT / "examples/conversations/lookalike-order.json").read_text())


def write_log(path, **conversations):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"id": id, "messages": m}) + "\n" for id, m in conversations.items()))
    return path


def write_long_log(path, count=120, said=None):
    """Over 2 MB, so several parts. No line has an id, so each is named by its number. `said` replaces some replies."""
    with open(path, "w") as file:
        for number in range(count):
            messages = invented(number) if number % 7 == 3 else parcel(number, (said or {}).get(number))
            line = {"messages": chat(system("Answer briefly.".ljust(20_000)), messages)}
            file.write(json.dumps(line) + ("\n\n" if number % 25 == 24 else "\n"))
    return Path(path)


def use_plugin(name):
    Path("groundtrace.toml").write_text(f'plugins = ["tests.cli.plugins:{name}"]\n')
