"""Assembles the page: its style and script inline, and for a report file its data too."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TextIO

from groundtrace.errors import InputError
from groundtrace.findings import Report
from groundtrace.reporting.html.file_index import FileIndex

SCRIPTS = ("dom", "sources", "diagram", "transcript", "labels", "detail", "overview", "notices", "trend", "app", "keys")
# Conversations are packed in bundles of about this size, and the browser unpacks only the one it shows.
BUNDLE_CHARACTERS = 500_000


def write_page(reports: Iterable[Report], stream: TextIO, unreadable: Sequence[InputError] = ()) -> None:
    """Write one page that needs no network. It holds the conversations that are not clean, and counts the rest.

    `unreadable` is read once the reports have ended, so it may fill up as they come.
    """
    stream.write(_opening(live=False))
    bundles, index = _Bundles(stream), FileIndex()
    for report in reports:
        index.add(report, bundles.add)
    bundles.flush()
    # With no "<" left in it, nothing in the data can end the element.
    escaped = _to_json(index.to_dict(unreadable)).replace("<", "\\u003c")
    stream.write(f'<script type="application/json" id="index">{escaped}</script>\n{_closing()}')


@cache
def live_page() -> str:
    """The page that reads its findings from the server that sent it."""
    return _opening(live=True) + _closing()


class _Bundles:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._views: list[str] = []
        self._number = self._size = 0

    def add(self, view: dict[str, Any]) -> dict[str, int]:
        if self._size > BUNDLE_CHARACTERS:
            self.flush()
        self._views.append(_to_json(view))
        self._size += len(self._views[-1])
        return {"bundle": self._number, "position": len(self._views) - 1}

    def flush(self) -> None:
        if self._views:
            packed = base64.b64encode(gzip.compress(f"[{','.join(self._views)}]".encode(), 6, mtime=0)).decode()
            self._stream.write(f'<script type="application/gzip" id="bundle-{self._number}">{packed}</script>\n')
            self._views, self._number, self._size = [], self._number + 1, 0


def _to_json(value: Any) -> str:
    # ASCII, so that the page is right whatever the stream's encoding.
    return json.dumps(value, separators=(",", ":"), default=str)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("ascii")


@cache
def _script() -> str:
    return "".join(_asset(f"{name}.js") for name in SCRIPTS)


def _allowed(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _opening(live: bool) -> str:
    style = _asset("page.css")
    policy = f"default-src 'none'; script-src {_allowed(_script())}; style-src {_allowed(style)}; img-src data:"
    policy += "; base-uri 'none'; form-action 'none'" + ("; connect-src 'self'" if live else "")
    return _asset("page.html").format(policy=policy, style=style)


def _closing() -> str:
    return f'<script type="module">{_script()}</script>\n</body>\n</html>\n'
