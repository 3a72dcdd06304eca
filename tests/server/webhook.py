"""A webhook on loopback that remembers what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Delivery(NamedTuple):
    path: str
    headers: dict
    body: bytes


class Webhook:
    def __init__(self):
        self.taken, self.turned_away = [], []
        self.status, self.headers = 200, {}
        webhook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, size = webhook.status, int(self.headers["Content-Length"])
                delivery = Delivery(self.path, dict(self.headers), self.rfile.read(size))
                if len(delivery.body) < size:
                    return
                (webhook.taken if status == 200 else webhook.turned_away).append(delivery)
                self.send_response(status)
                for name, value in (webhook.headers | {"Content-Length": "0"}).items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def alerts(self, path="/"):
        return [json.loads(delivery.body) for delivery in self.taken if delivery.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
