"""A real Phoenix server, and a project in it."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from phoenix.client import Client

# The network is the tests' own, so the usual port is free.
URL = "http://127.0.0.1:6006"
PATIENCE_SECONDS = 600


@contextmanager
def phoenix_server(folder):
    variables = {"PHOENIX_HOST": "127.0.0.1", "PHOENIX_WORKING_DIR": str(folder)}
    variables |= {"PHOENIX_TELEMETRY_ENABLED": "false", "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false"}
    command, log = [Path(sys.executable).with_name("phoenix"), "serve"], folder / "log"
    with log.open("w") as out, subprocess.Popen(command, env=os.environ | variables, stdout=out, stderr=out) as server:
        try:
            _wait_until(lambda: server.poll() is not None or _is_up(), f"Phoenix did not start; see {log}")
            assert server.poll() is None, log.read_text()
            yield
        finally:
            server.kill()


def _wait_until(condition, complaint):
    """Asks seldom, as each request takes time from the work that is waited for."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, complaint
        time.sleep(0.5)


def _is_up():
    with suppress(httpx.TransportError):
        return httpx.get(f"{URL}/healthz").is_success


class PhoenixProject:
    platform = "phoenix"

    def __init__(self):
        self.variables, self.client = {"PHOENIX_COLLECTOR_ENDPOINT": URL}, Client(base_url=URL)
        self.project = f"shop {uuid.uuid4().hex[:8]}"
        self.id = self.client.projects.create(name=self.project)["id"]
        self.count = 0

    def add(self, *traces):
        """A span is sent when it ends, and shows a moment later."""
        spans = [_span(step) for steps in traces for step in steps if step.end]
        self.client.spans.log_spans(project_identifier=self.id, spans=spans, timeout=60)
        self.count += len(spans)
        _wait_until(lambda: len(self._spans()) == self.count, "the spans never showed")

    def _spans(self):
        return self.client.spans.get_spans(project_identifier=self.id, limit=10_000, timeout=60)

    def scores(self, steps):
        found = httpx.get(
            f"{URL}/v1/projects/{self.id}/trace_annotations", params={"trace_ids": steps[0].trace.hex}, timeout=60
        )
        named = [(one["name"], one["result"]) for one in found.raise_for_status().json()["data"]]
        return sorted((name, one["label"] or one["score"], one["explanation"] or "") for name, one in named)

    def close(self):
        pass


def _span(step):
    attributes = {"input.value": json.dumps(step.input), "output.value": json.dumps(step.output)} if step.input else {}
    attributes |= {"metadata": json.dumps(step.metadata)} | ({"session.id": step.session} if step.session else {})
    return {
        "name": "track",
        "context": {"trace_id": step.trace.hex, "span_id": step.id.hex[:16]},
        "parent_id": None if step.is_root else step.trace.hex[:16],
        "span_kind": step.kind.upper(),
        "start_time": step.start.isoformat(),
        "end_time": step.end.isoformat(),
        "status_code": "OK",
        "attributes": attributes,
    }
