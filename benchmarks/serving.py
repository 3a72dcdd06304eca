"""The rate that `groundtrace serve` holds on loopback, and its memory meanwhile. Prints the table of docs/server.md."""

import argparse
import itertools
import json
import os
import platform
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil

from tests.server.process import Server
from tests.server.spans import request_of, spans_of
from tests.server.webhook import Webhook

SENDERS = 4
TRACES_PER_EXPORT = 5
# Enough to keep the checks busy through the quiet second, and too few to hide a rate that does not last.
MOST_WAITING = 600
PLACEHOLDER = b"-stands-for-id-\xff"
PARTS = 4
# Short waits, so that the run reaches the state in which old spans are deleted as fast as new ones come.
SETTINGS = 'quiet_seconds = 1\nlate_seconds = 5\nroutes = [{{name = "all", url = "{}", group_interval_seconds = 10}}]'


class Load:
    """Sends the corpus round and round under new ids, as fast as the server finishes it."""

    def __init__(self, server: Server, corpus: list[dict], as_traces: bool) -> None:
        self.server, self.as_traces = server, as_traces
        self.bodies = [
            request_of(spans_of(item["messages"], PLACEHOLDER)).SerializeToString()
            if as_traces
            else json.dumps(item | {"id": PLACEHOLDER.hex()}).encode()
            for item in corpus
        ]
        self.waits: list[float] = []
        self.stop, self.room = threading.Event(), threading.Event()
        self._numbers = itertools.count(1)

    @property
    def acknowledged(self) -> int:
        return len(self.waits) * (TRACES_PER_EXPORT if self.as_traces else 1)

    def _next_body(self) -> bytes:
        number = next(self._numbers)
        body = self.bodies[number % len(self.bodies)]
        if self.as_traces:
            return body.replace(PLACEHOLDER, number.to_bytes(16))
        return body.replace(PLACEHOLDER.hex().encode(), b"%d" % number)

    def send(self) -> None:
        path, kind = ("/v1/traces", "application/x-protobuf") if self.as_traces else ("/v1/check", "application/json")
        while self.room.wait() and not self.stop.is_set():
            body = b"".join(self._next_body() for _ in range(TRACES_PER_EXPORT if self.as_traces else 1))
            started = time.perf_counter()
            self.server.http.post(path, content=body, headers={"Content-Type": kind}).raise_for_status()
            self.waits.append(time.perf_counter() - started)

    def finished_after(self, seconds: float) -> int:
        end = time.monotonic() + seconds
        while True:
            waiting = self.server.rows("traces WHERE due IS NOT NULL")
            (self.room.set if waiting < MOST_WAITING else self.room.clear)()
            if time.monotonic() >= end:
                return self.acknowledged - waiting
            time.sleep(0.1)


def family(server: Server) -> list[psutil.Process]:
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children()]


def measure(corpus: list[dict], as_traces: bool, seconds: float, jobs: int) -> str:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Webhook()) as webhook,
        closing(Server(Path(folder), SETTINGS.format(webhook.url), jobs=jobs)) as server,
    ):
        load, finished, megabytes = Load(server, corpus, as_traces), [0], []
        with ThreadPoolExecutor(SENDERS) as pool:
            senders = [pool.submit(load.send) for _ in range(SENDERS)]
            try:
                for _ in range(PARTS):
                    finished.append(load.finished_after(seconds / PARTS))
                    megabytes.append(sum(process.memory_info().rss for process in family(server)) / 10**6)
            finally:
                load.stop.set()
                load.room.set()
        for sender in senders:
            sender.result()
        server.settle()
        checked = int(server.metric("checks_total"))
        processor = sum(sum(process.cpu_times()[:2]) for process in family(server))
        if checked < load.acknowledged or server.log.count("\n") > 2:
            raise SystemExit(f"{load.acknowledged} conversations were taken and {checked} checked\n{server.log}")
    rates = [(after - before) / (seconds / PARTS) for before, after in itertools.pairwise(finished)]
    cells = (
        "`/v1/traces`" if as_traces else "`/v1/check`",
        f"{finished[-1] / seconds:.0f} (slowest quarter {min(rates):.0f})",
        f"{processor / load.acknowledged * 1000:.1f} ms",
        f"{statistics.median(load.waits) * 1000:.0f} / {statistics.quantiles(load.waits, n=100)[-1] * 1000:.0f} ms",
        ", ".join(f"{size:.0f}" for size in megabytes),
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help='JSON Lines of {"id", "messages"} in OpenAI chat form')
    parser.add_argument("--seconds", type=float, default=120, help="for each endpoint")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    corpus = [json.loads(line) for line in options.corpus.read_bytes().splitlines() if line.strip()]
    print(
        f"{len(corpus)} conversations, {options.seconds:g} s each, {options.jobs} jobs; {os.cpu_count()} cores, "
        f"{platform.machine()}, Python {platform.python_version()}; load average {psutil.getloadavg()[0]:.1f} before\n"
    )
    print("| sent to | conversations a second | CPU each | answer, median / 99% | memory after each quarter, MB |")
    print("|---|---|---|---|---|")
    for as_traces in (True, False):
        print(measure(corpus, as_traces, options.seconds, options.jobs), flush=True)


if __name__ == "__main__":
    main()
