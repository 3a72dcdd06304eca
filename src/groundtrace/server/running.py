"""Starts the server, and stops it cleanly."""

import contextlib
import errno
import logging
import signal
import socket
from collections.abc import Callable, Mapping
from pathlib import Path

import uvicorn

from groundtrace.config import Settings
from groundtrace.errors import GroundtraceError
from groundtrace.reporting.terminal import printable
from groundtrace.server.service import Service
from groundtrace.server.web.access import Access
from groundtrace.server.web.app import create_app

FINISH_REQUESTS_SECONDS = 10
# Longer than the 60 s after which proxies drop an idle connection, so that we never close one that is being reused.
KEEP_ALIVE_SECONDS = 75


def serve(
    settings: Settings,
    *,
    host: str,
    port: int,
    database: Path,
    token: str | None,
    workers: int,
    context: Mapping[str, str],
    announce: Callable[[str], None],
    send_token: str = "",
    read_token: str = "",
) -> None:
    """Serve until Ctrl-C or SIGTERM. `announce` is given the address once requests can be sent to it."""
    access = Access.for_server(host, token, settings.server, send_token, read_token)
    _log_to_stderr()
    # uvicorn raises the signal again when it has stopped, and the database must still be closed after that.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), _listen(host, port) as listener:
        address = _address(host, listener.getsockname()[1])
        base_url = (settings.server.public_url or address).rstrip("/")
        with contextlib.closing(Service(settings, database, base_url, workers, context)) as service:
            config = uvicorn.Config(
                create_app(service, access),
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                lifespan="off",
                ws="none",
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=FINISH_REQUESTS_SECONDS,
            )
            announce(address)
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise GroundtraceError(f"port {port} is in use; stop what is using it, or give another --port") from None
        raise GroundtraceError(f"cannot listen on {host} port {port}: {error}; check --host and --port") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


class _Printable(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))


def _log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Printable("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
