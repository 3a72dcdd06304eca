"""Loopback servers with the routes that the SDKs of Langfuse and LangSmith call, built from their documentation."""

import base64
import json
import threading
import uuid
from collections import Counter
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PROJECT_ID = str(uuid.UUID(int=7))
PAGE = 7


class StandIn:
    project = "shop"

    def __init__(self):
        self.steps, self.stored, self.requests = [], [], Counter()
        self.pages_given = []
        self.faults = {}
        """By ("read" or "write", the request's number from 1): a status, headers and a body."""
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url, size = urlsplit(self.path), int(self.headers.get("content-length") or 0)
                given = json.loads(self.rfile.read(size)) if size else dict(parse_qsl(url.query))
                status, headers, body = owner.handle(self.command, url.path, self.headers, given)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PATCH = answer

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add(self, *traces):
        self.steps += [step for steps in traces for step in steps]

    def handle(self, method, path, headers, given):
        if not self.admits(headers):
            return 401, {}, {"message": "Invalid credentials"}
        kind, route = self.route(method, path)
        self.requests[kind] += 1
        if fault := self.faults.get((kind, self.requests[kind])):
            return fault
        status, body = route(given) if route else (404, {"message": "Not found"})
        return status, {}, body

    def paged(self, start, end, cursor):
        """Newest first. The second page is empty, as Langfuse's may be."""
        start, end, number = datetime.fromisoformat(start), datetime.fromisoformat(end), int(cursor or 0)
        steps = sorted((step for step in self.steps if start <= step.start < end), key=lambda s: s.start, reverse=True)
        first, *rest = [steps[at : at + PAGE] for at in range(0, len(steps), PAGE)] or [[]]
        pages = [first, [], *rest]
        self.pages_given.append(number)
        return pages[number], str(number + 1) if number + 1 < len(pages) else None


class LangfuseStandIn(StandIn):
    platform = "langfuse"

    @property
    def variables(self):
        return {"LANGFUSE_BASE_URL": self.url, "LANGFUSE_PUBLIC_KEY": "pk-test", "LANGFUSE_SECRET_KEY": "sk-test"}

    def admits(self, headers):
        return headers["authorization"] == "Basic " + base64.b64encode(b"pk-test:sk-test").decode()

    def route(self, method, path):
        project = {"id": PROJECT_ID, "name": self.project, "organization": {"id": "o", "name": "o"}, "metadata": {}}
        return {
            ("GET", "/api/public/projects"): ("project", lambda _: (200, {"data": [project]})),
            ("GET", "/api/public/v2/observations"): ("read", self.observations),
            ("POST", "/api/public/scores"): ("write", self.create_scores),
        }.get((method, path), ("other", None))

    def observations(self, query):
        steps, cursor = self.paged(query["fromStartTime"], query["toStartTime"], query.get("cursor"))
        return 200, {"data": [self.observation(step, query["fields"]) for step in steps], "meta": {"cursor": cursor}}

    def observation(self, step, wanted):
        groups = {
            "core": {
                "id": step.id.hex[:16],
                "traceId": step.trace.hex,
                "projectId": PROJECT_ID,
                "parentObservationId": None if step.is_root else step.trace.hex[:16],
                "type": "GENERATION" if step.kind == "llm" else step.kind.upper(),
                "startTime": step.start.isoformat(),
                "endTime": step.end and step.end.isoformat(),
            },
            "basic": {"name": "track", "sessionId": step.session, "environment": "staging", "level": "DEFAULT"},
            "io": {"input": json.dumps(step.input), "output": json.dumps(step.output)} if step.input else {},
            "metadata": {"metadata": step.metadata},
        }
        return {key: value for name in wanted.split(",") for key, value in groups.get(name, {}).items()}

    def create_scores(self, scores):
        for score in scores:
            score.setdefault("timestamp", str(uuid.uuid4()))
            kept = [one for one in self.stored if self.identity(one) != self.identity(score)]
            self.stored = [*kept, score]
        return 202, {"message": "Accepted"}

    @staticmethod
    def identity(score):
        return score["id"], score["name"], score["timestamp"][:10]

    def scores(self, steps):
        mine = [one for one in self.stored if one["traceId"] == steps[0].trace.hex]
        return sorted((one["name"], one["value"], one.get("comment") or "") for one in mine)


class LangSmithStandIn(StandIn):
    platform = "langsmith"
    conflicts = True
    """Whether a repeated id is refused, or passed over in silence. Its documentation does not say."""

    @property
    def variables(self):
        return {"LANGSMITH_ENDPOINT": self.url, "LANGSMITH_API_KEY": "ls-test", "LANGSMITH_TRACING": "false"}

    def admits(self, headers):
        return headers["x-api-key"] == "ls-test"

    def route(self, method, path):
        if method == "PATCH":
            return "write", lambda change: self.update(path.removeprefix("/feedback/"), change)
        return {
            ("GET", "/info"): ("info", lambda _: (200, {"version": "0.18.0"})),
            ("GET", "/sessions"): ("project", self.projects),
            ("POST", "/api/v2/runs/query"): ("read", self.runs),
            ("POST", "/feedback"): ("write", self.create),
        }.get((method, path), ("other", None))

    def projects(self, query):
        project = {"id": PROJECT_ID, "name": self.project, "tenant_id": PROJECT_ID, "reference_dataset_id": None}
        return 200, [project] * (query["name"] == self.project)

    def runs(self, query):
        steps, cursor = self.paged(query["min_start_time"], query["max_start_time"], query.get("cursor"))
        runs = [self.run(step) for step in steps if query["project_ids"] == [PROJECT_ID]]
        items = [{key: value for key, value in run.items() if key.upper() in query["selects"]} for run in runs]
        return 200, {"items": items, "next_cursor": cursor}

    def run(self, step):
        return {
            "id": str(step.id),
            "trace_id": str(step.trace),
            "parent_run_ids": [] if step.is_root else [str(step.trace)],
            "name": "track",
            "run_type": step.kind.upper(),
            "start_time": step.start.isoformat(),
            "end_time": step.end and step.end.isoformat(),
            "inputs": step.input if isinstance(step.input, dict) else {"input": step.input},
            "outputs": step.output if isinstance(step.output, dict) else {"output": step.output},
            "metadata": step.metadata | {"thread_id": step.session},
        }

    def create(self, feedback):
        if any(one["id"] == feedback["id"] for one in self.stored):
            return 409 if self.conflicts else 200, {}
        self.stored.append(feedback)
        return 200, feedback

    def update(self, id, change):
        found = [one for one in self.stored if one["id"] == id]
        for one in found:
            one.update(change)
        return 200 if found else 404, {}

    def scores(self, steps):
        mine = [one for one in self.stored if one["run_id"] == str(steps[0].trace)]
        return sorted((one["key"], one.get("value", one.get("score")), one.get("comment") or "") for one in mine)
