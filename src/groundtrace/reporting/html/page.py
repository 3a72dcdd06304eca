"""Assembles the page: its style and script inline, and for a report file its data too."""

import base64
import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any, TextIO

from groundtrace.findings import Report
from groundtrace.reporting.html.view import conversation_view, finding_row
from groundtrace.reporting.repeats import distinct_faults

SCRIPTS = ("dom", "sources", "diagram", "transcript", "labels", "detail", "overview", "app")
# Conversations are packed in bundles of about this size, and the browser unpacks only the one it shows.
BUNDLE_CHARACTERS = 500_000
MAX_REASONS = 200
EXAMPLES_PER_REASON = 3


def write_page(reports: Iterable[Report], stream: TextIO) -> None:
    """Write one page that needs no network. It holds the conversations that have findings, and counts the rest."""
    stream.write(_opening(live=False))
    rows: list[dict[str, Any]] = []
    verdicts: Counter[str] = Counter()
    reasons: dict[str, dict[str, Any]] = {}
    bundles = _Bundles(stream)
    for report in reports:
        verdicts[report.verdict] += 1
        _count_reasons(report, reasons)
        if faults := distinct_faults(report.findings):
            ids = [str(len(rows) + number) for number in range(1, len(faults) + 1)]
            place = bundles.add(conversation_view(report, dict(zip(ids, faults, strict=True))))
            rows += [finding_row(id, report, first) | place for id, (first, _) in zip(ids, faults, strict=True)]
    bundles.flush()
    index = {"verdicts": verdicts, "unchecked": sorted(reasons.values(), key=lambda item: -item["count"]), "rows": rows}
    # With no "<" left in it, nothing in the data can end the element.
    escaped = _to_json(index).replace("<", "\\u003c")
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


def _count_reasons(report: Report, reasons: dict[str, dict[str, Any]]) -> None:
    for reason in dict.fromkeys(item.reason for item in report.unchecked):
        if reason not in reasons and len(reasons) >= MAX_REASONS:
            reason = "another reason"
        entry = reasons.setdefault(reason, {"reason": reason, "count": 0, "examples": []})
        entry["count"] += 1
        if len(entry["examples"]) < EXAMPLES_PER_REASON:
            entry["examples"].append(report.id)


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
