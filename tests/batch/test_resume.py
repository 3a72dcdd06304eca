import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.batch.logs import write_mixed_logs
from tests.cli.plugins import HOLD, TRAP, held_process
from tests.cli.running import (
    groundtrace,
    invented,
    parcel,
    results,
    spawned,
    start,
    use_plugin,
    wait_for,
    write_log,
    write_long_log,
)

KEPT = Path("kept/results.jsonl")


def kill_midway(*arguments):
    use_plugin("Hold")
    with start("check", *arguments, "--out=kept") as process:
        wait_for(held_process)
        # The second batch of results is written only after the first was recorded.
        wait_for(lambda: KEPT.read_text().count("\n") > 30)
        process.kill()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_killed_run_resumes_with_nothing_lost_or_repeated(jobs):
    logs = write_mixed_logs(said={41: TRAP, 110: HOLD})
    kill_midway(logs, "--jobs", jobs)
    with KEPT.open("a") as kept:
        kept.write('{"schema": 1, "id": "half a li')
    resumed = spawned("check", logs, "--out=kept", "--output=jsonl", "--jobs", 3 - jobs)
    unbroken = spawned("check", logs, "--output=jsonl", "--jobs=1")
    assert KEPT.read_text() == resumed.stdout == unbroken.stdout
    assert "Resuming after" in resumed.stderr
    assert (resumed.stderr.count(unbroken.stderr), resumed.returncode) == (1, 2)


def test_a_packed_file_resumes_in_its_middle():
    plain = write_long_log("plain", said={41: TRAP, 110: HOLD})
    Path("log.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes(), compresslevel=0))
    kill_midway("log.jsonl.gz", "--jobs=1")
    assert "Resuming after" in spawned("check", "log.jsonl.gz", "--out=kept").stderr
    assert KEPT.read_text() == spawned("check", "log.jsonl.gz", "--output=jsonl").stdout


def test_standard_input_resumes_if_it_is_the_same():
    lines = write_log("log.jsonl", a=parcel(1), b=invented(2), c=parcel(3)).read_text().splitlines(keepends=True)
    groundtrace("check", "-", "--out=kept", stdin="".join(lines[:2]))
    other = groundtrace("check", "-", "--out=kept", stdin="".join(reversed(lines)))
    assert other.returncode == 2
    assert "has changed" in other.stderr
    same = groundtrace("check", "-", "--out=kept", "--output=jsonl", stdin="".join(lines))
    assert [report["id"] for report in results(same)] == ["a", "b", "c"]


def test_a_finished_run_keeps_its_status_and_takes_new_files_and_lines():
    write_log("logs/a.jsonl", a=invented(1))
    long = write_long_log("logs/b.jsonl")
    first, again = (spawned("check", "logs", "--out=kept") for _ in range(2))
    assert (again.stdout, again.returncode) == (first.stdout, 1)
    write_log("logs/c.jsonl", new_file=parcel(2))
    with long.open("a") as file:
        print(json.dumps({"id": "new_line", "messages": parcel(3)}), file=file)
    assert [report["id"] for report in results(spawned("check", "logs", "--out=kept", "--output=jsonl"))][121:] == [
        "new_line",
        "new_file",
    ]


def test_a_line_that_was_half_written_is_not_skipped():
    log = write_long_log("log.jsonl")
    whole = log.read_bytes()
    log.write_bytes(whole[:-500])
    spawned("check", log, "--out=kept")
    log.write_bytes(whole)
    assert "has changed" in groundtrace("check", log, "--out=kept").stderr


def test_a_second_run_is_kept_out():
    use_plugin("Hold")
    log = write_log("log.jsonl", a=parcel(1, HOLD))
    with start("check", log, "--out=kept") as first:
        wait_for(held_process)
        assert "another run is writing here" in groundtrace("check", log, "--out=kept").stderr
        first.kill()


def from_a_later_version():
    with closing(sqlite3.connect("kept/progress.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: write_log("log.jsonl", b=invented(1)), "log.jsonl: has changed"),
        (lambda: Path("groundtrace.toml").write_text('rules.wrong_record = "off"'), "differs in its settings"),
        (lambda: KEPT.write_text("{"), "cut short"),
        (lambda: Path("kept/progress.sqlite").unlink(), "no record of its run"),
        (lambda: Path("kept/progress.sqlite").write_text("scrambled" * 100), "cannot use progress.sqlite"),
        (from_a_later_version, "its version is 3"),
    ],
)
def test_results_that_would_not_belong_together_are_refused_and_kept(change, cause):
    log = write_log("log.jsonl", a=invented(1))
    groundtrace("check", log, "--out=kept")
    change()
    before = KEPT.read_text()
    done = groundtrace("check", log, "--out=kept")
    assert (done.returncode, KEPT.read_text()) == (2, before)
    assert cause in done.stderr
