"""What a report file knows of all its conversations: the lists' rows and the totals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

from msgspec.structs import asdict

from groundtrace.errors import InputError
from groundtrace.findings import Finding, Report
from groundtrace.reporting.baseline import NewFindings
from groundtrace.reporting.html.ignores import Reach
from groundtrace.reporting.html.rows import finding_row, unchecked_row
from groundtrace.reporting.html.view import conversation_view
from groundtrace.reporting.repeats import distinct_faults

UNREADABLE_SHOWN = 20


class FileIndex:
    def __init__(self) -> None:
        self._findings: list[dict[str, Any]] = []
        self._unchecked: list[dict[str, Any]] = []
        self._groups: defaultdict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
        self._ids: Counter[str] = Counter()
        self._reach = Reach()

    def add(self, report: Report, pack: Callable[[dict[str, Any]], dict[str, int]]) -> None:
        """`pack` stores a conversation's view, and says where."""
        counts = self._groups[report.model, tuple(sorted(report.dimensions.items()))]
        counts[report.verdict] += 1
        counts["baselined"] += report.baselined if isinstance(report, NewFindings) else 0
        counts.update(asdict(report.claims) if report.claims else {})
        faults = {self._id(report, fault[0]): fault for fault in distinct_faults(report.findings)}
        if faults or report.unchecked:
            place = pack(conversation_view(report, faults))
            for id, fault in faults.items():
                self._findings.append(finding_row(id, report, fault[0]) | place)
                self._reach.add(fault, report.dimensions)
            if report.unchecked:
                self._unchecked.append(unchecked_row(self._id(report, None), report) | place)

    def _id(self, report: Report, finding: Finding | None) -> str:
        """The same when the report is made again. By its fingerprint the page follows a finding to another line."""
        name = _digest(report.id)
        if finding:
            name = f"{finding.fingerprint or _digest(finding.rule, finding.message, finding.text)}-{name}"
        self._ids[name] += 1
        return name if self._ids[name] == 1 else f"{name}.{self._ids[name]}"

    def to_dict(self, unreadable: Sequence[InputError]) -> dict[str, Any]:
        return {
            "findings": [row | {"silences": n} for row, n in zip(self._findings, self._reach.counts(), strict=True)],
            "unchecked": self._unchecked,
            "groups": [
                {"model": model, "dimensions": dict(dimensions), "counts": counts}
                for (model, dimensions), counts in self._groups.items()
            ],
            "unreadable": {"count": len(unreadable), "examples": list(map(str, unreadable[:UNREADABLE_SHOWN]))},
        }


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=5).hexdigest()
