"""An OpenAI-compatible server on loopback that answers as a test tells it to.

with FakeServer("hello") as server:                       # always the same text
with FakeServer(failure(429, retry_after=1), {"a": 1})    # in order; the last one repeats. A dict goes as JSON
with FakeServer(lambda request: request.prompt.upper())   # worked out from the request
    LlmModel("fake", url=server.url, cache=False)
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def prompt(self):
        """The last user message."""
        return [message["content"] for message in self.body["messages"] if message["role"] == "user"][-1]


@dataclass
class Reply:
    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def says(content, *, finish_reason="stop", refusal=None, delay=0, tokens=(100, 10)):
    text = json.dumps(content) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": text, "refusal": refusal}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "fake", "choices": choices, "usage": usage}
    return Reply(json.dumps(body), delay=delay)


def failure(status, message="no", *, retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Reply(json.dumps({"error": {"message": message}}), status, headers)


def hangs():
    """No answer until the server closes."""
    return says("too late", delay=3600)


class FakeServer:
    def __init__(self, *script):
        self.requests, self.most_in_flight = [], 0
        self._script, self._in_flight = script, 0
        self._lock, self._closing = threading.Lock(), threading.Event()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                headers = {name.lower(): value for name, value in self.headers.items()}
                reply = answer(Received(self.path, headers, body, time.monotonic()))
                content = reply.body.encode()
                try:
                    self.send_response(reply.status)
                    for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                        self.send_header(name, value)
                    self.send_header("Content-Length", str(len(content)))
                    self.end_headers()
                    self.wfile.write(content)
                except ConnectionError:
                    pass  # The client timed out.

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def _answer(self, request):
        with self._lock:
            step = self._script[min(len(self.requests), len(self._script) - 1)]
            self.requests.append(request)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        reply = step(request) if callable(step) else step
        reply = reply if isinstance(reply, Reply) else says(reply)
        self._closing.wait(reply.delay)
        with self._lock:
            self._in_flight -= 1
        return reply

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
