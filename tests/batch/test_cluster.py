import os
import signal
import socket
from pathlib import Path

import pytest

from groundtrace.batch.cluster import Cluster
from groundtrace.errors import GroundtraceError
from tests.batch.logs import CONVERSATIONS, write_mixed_logs
from tests.cli.plugins import HOLD, held_process
from tests.cli.running import results, spawned, start, use_plugin, wait_for

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    """A scheduler and two workers, all on loopback, in another folder than the command's."""
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize(("output", "as_url"), [("text", False), ("jsonl", True)])
def test_a_cluster_gives_the_output_of_one_process(address, output, as_url):
    logs = Path(write_mixed_logs())
    arguments = ("check", logs.absolute().as_uri() if as_url else logs, "absent.jsonl", "--output", output)
    alone, spread = spawned(*arguments, "--jobs=1"), spawned(*arguments, "--cluster", address)
    assert (spread.stdout, spread.stderr, spread.returncode) == (alone.stdout, alone.stderr, 2)
    assert alone.stdout.count("unsupported_value") > 20


def test_a_worker_killed_midway_changes_nothing(address):
    use_plugin("Hold")
    logs = write_mixed_logs(said={60: HOLD})
    with start("check", logs, "--output=jsonl", "--out=kept", "--cluster", address, stdout=None) as process:
        worker = wait_for(held_process)
        assert worker != process.pid
        os.kill(worker, signal.SIGKILL)
        process.communicate(timeout=120)
    alone = spawned("check", logs, "--output=jsonl", "--jobs=1")
    assert Path("kept/results.jsonl").read_text() == alone.stdout
    assert len(results(alone)) == CONVERSATIONS


def test_workers_with_another_version_are_refused(address, monkeypatch):
    monkeypatch.setattr("groundtrace.batch.cluster.OUR_VERSION", "0.0.0")
    with pytest.raises(GroundtraceError, match=r"install groundtrace 0\.0\.0 on every worker"):
        Cluster(address, print)


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr("groundtrace.batch.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(GroundtraceError, match="cannot reach a Dask scheduler"):
            Cluster(f"tcp://127.0.0.1:{unanswered.getsockname()[1]}", print)
