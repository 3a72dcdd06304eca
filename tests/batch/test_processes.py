import io
import json
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtrace.batch import pieces
from groundtrace.batch.executors import WORTH_A_POOL_BYTES, Executor, Processes
from groundtrace.batch.inputs import find_inputs
from groundtrace.batch.scan import Scan
from groundtrace.batch.work import Job
from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.errors import InputError
from groundtrace.formats import read_stream
from tests.batch.logs import CONVERSATIONS, write_mixed_logs
from tests.cli.plugins import HOLD, held_process
from tests.cli.running import invented, parcel, results, spawned, start, use_plugin, wait_for, write_long_log


@pytest.mark.parametrize("output", ["jsonl", "text", "html"])
def test_output_is_the_same_with_any_number_of_jobs(output):
    logs = write_mixed_logs()
    one, three = (spawned("check", logs, "--output", output, "--jobs", jobs) for jobs in (1, 3))
    assert (three.stdout, three.stderr, three.returncode) == (one.stdout, one.stderr, 2)
    assert one.stderr.startswith("error: logs/b-long.jsonl:41: ")
    assert output != "jsonl" or len({report["id"] for report in results(one)}) == CONVERSATIONS


LINES = [
    json.dumps({"messages": messages}, ensure_ascii=False) for messages in (parcel(1, "Voilà\u2028!"), invented(2))
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    lines=st.lists(st.sampled_from([*LINES, "", '{"messages": [broken']), max_size=8),
    ending=st.sampled_from(["\n", "\r\n"]),
    opening=st.sampled_from(["", "\ufeff"]),
    piece_bytes=st.integers(20, 1500),
)
def test_a_file_in_parts_gives_what_it_gives_whole(lines, ending, opening, piece_bytes):
    def outcome(result):
        return str(result) if isinstance(result, InputError) else result.to_dict()

    data, checker = (opening + ending.join(LINES + lines)).encode(), Checker({})
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_BYTES", piece_bytes)
        path = Path(folder, "log.jsonl")
        path.write_bytes(data)
        scan = Scan(Job(Settings()), find_inputs([str(path)], Executor()), Executor(), {})
        in_parts = [outcome(result) for checked in scan for result in checked.results]
    whole = read_stream(io.BufferedReader(io.BytesIO(data)), str(path))
    assert in_parts == [outcome(item if isinstance(item, InputError) else checker.check(item)) for item in whole]
    assert scan.done_bytes == len(data)


def test_processes_start_only_once_the_input_is_large(monkeypatch):
    monkeypatch.setattr("groundtrace.batch.executors.usable_cores", lambda: 2)
    executor = Processes(None, may_fork=False)
    try:
        executor.expect(WORTH_A_POOL_BYTES - 1)
        assert executor.submit(os.getpid)() == os.getpid()
        executor.expect(WORTH_A_POOL_BYTES)
        assert executor.submit(os.getpid)() != os.getpid()
    finally:
        executor.close()


def test_work_is_taken_no_faster_than_results_are_used():
    taken, executor = [], Processes(2, may_fork=False)
    try:
        done = executor.map(abs, (taken.append(number) or (-number,) for number in range(1000)))
        assert [next(done) for _ in range(3)] == [0, 1, 2]
        assert len(taken) <= 3 + executor.capacity()
    finally:
        executor.close()


def start_held():
    use_plugin("Hold")
    return start("check", write_long_log("log.jsonl", said={60: HOLD}), "--jobs=2", "--fail-on=never")


def test_a_dead_worker_is_trouble():
    with start_held() as process:
        os.kill(wait_for(held_process), signal.SIGKILL)
        assert "a worker process died" in process.communicate(timeout=60)[1]
    assert process.returncode == 2


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_workers_end_with_the_command(sent, status):
    with start_held() as process:
        wait_for(held_process)
        process.send_signal(sent)
        # The workers share the pipes, which therefore close only when all of them have ended.
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
