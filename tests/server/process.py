"""`groundtrace serve` as a user starts it, on a free loopback port."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import httpx
from prometheus_client.parser import text_string_to_metric_families

PATIENCE_SECONDS = 90


def eventually(probe):
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def serve_command(*options):
    return [sys.executable, "-m", "groundtrace", "serve", "--port", "0", *options]


class Server:
    def __init__(self, folder, settings="", token="", jobs=1, **variables):
        """`settings` go under `[server]`. The database is in `folder`, so a second server there takes it over."""
        self.folder, self._log = folder, folder / "server.log"
        (folder / "groundtrace.toml").write_text(settings if "[server]" in settings else f"[server]\n{settings}")
        environment = os.environ | {"GROUNDTRACE_TOKEN": token} | variables
        with self._log.open("w") as log:
            self.process = subprocess.Popen(serve_command("--jobs", str(jobs)), cwd=folder, env=environment, stderr=log)
        self.http = httpx.Client(timeout=PATIENCE_SECONDS, trust_env=False)
        try:
            self.url = self.http.base_url = eventually(self._address)
        except BaseException:
            self.close()
            raise
        self.http.headers.update({"Authorization": f"Bearer {token}"} if token else {})

    def _address(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"Serving (\S+) ", self.log)
        return found and found[1]

    @property
    def log(self):
        return self._log.read_text()

    def export(self, request):
        headers = {"Content-Type": "application/x-protobuf"}
        return self.http.post("/v1/traces", content=request.SerializeToString(), headers=headers)

    def findings(self, **filters):
        return self.http.get("/v1/findings", params={"limit": 1000} | filters).raise_for_status().json()["findings"]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples if sample.name == f"groundtrace_{name}")
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def rows(self, table):
        with closing(sqlite3.connect(self.folder / "groundtrace.db")) as db:
            return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    def settle(self):
        """Wait until every trace that it has taken is checked."""
        eventually(lambda: self.metric("backlog_traces") == 0)

    def close(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self.http.close()
