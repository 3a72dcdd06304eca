"""Results summarised by rule, tool, agent model, key and dimension, with the worst examples."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import to_builtins

from groundtrace.config import unknown_name
from groundtrace.errors import GroundtraceError, InputError
from groundtrace.findings import Finding, Report
from groundtrace.reporting.repeats import SEVERITY_RANK, Fault, distinct_faults
from groundtrace.reporting.terminal import Style, counted, printable, table
from groundtrace.reporting.text import Diagnostics
from groundtrace.reporting.totals import SEVERITIES, Totals
from groundtrace.support.intervals import wilson

STATS_SCHEMA = 1
NOT_RECORDED = "(not recorded)"
GROUPS = ("rule", "tool", "model", "key")
# The other groups, the model and the dimensions, are of whole conversations.
OF_FINDINGS = ("rule", "tool", "key")


@dataclass(order=True)
class Example:
    """A conversation's gravest fault. The worse conversation has more errors, then warnings, then repeats."""

    badness: tuple[int, ...]
    id: str = field(compare=False)
    model: str | None = field(compare=False)
    fault: Fault = field(compare=False)


class Stats:
    def __init__(self, top: int = 10, examples: int = 3, by: Sequence[str] = ()) -> None:
        """Each of `by` is a group, a dimension, or dimensions joined by commas."""
        self.totals = Totals()
        self._top, self._wanted_examples = top, examples
        self._by = [*dict.fromkeys(map(_group, by))]
        self._counts: dict[str, defaultdict[str, Counter[str]]] = {
            group: defaultdict(Counter) for group in (*GROUPS, *self._by)
        }
        self._dimensions: set[str] = set()
        self._examples: list[Example] = []

    def add(self, result: Report | InputError) -> None:
        self.totals.add(result)
        if isinstance(result, InputError):
            return
        self._dimensions.update(result.dimensions)
        faults, touched = distinct_faults(result.findings), set()
        known = result.dimensions | {"model": result.model or NOT_RECORDED}
        for group, rows in self._counts.items():
            if group not in OF_FINDINGS:
                counts = rows[", ".join(known.get(name, NOT_RECORDED) for name in group.split(","))]
                counts.update(["conversations", result.verdict, *(first.severity for first, _ in faults)])
        for first, _ in faults:
            for group, name in _names(first).items():
                self._counts[group][name][first.severity] += 1
                touched.add((group, name))
        for group, name in touched:
            self._counts[group][name]["conversations"] += 1
        if result.verdict == "flagged":
            self._keep_if_worst(result, faults)

    def require_dimensions(self) -> None:
        valid = [*GROUPS, *sorted(self._dimensions)]
        for name in (name for group in self._by for name in group.split(",") if name not in valid):
            how = "Results get a dimension from the log, the `dimensions` setting or `check --dimension KEY=VALUE`"
            raise GroundtraceError(f"{unknown_name('dimension', name, valid)}. {how}")

    def _keep_if_worst(self, report: Report, faults: list[Fault]) -> None:
        severities = Counter(first.severity for first, _ in faults)
        badness = (severities["error"], severities["warning"], len(report.findings), -self.totals.conversations)
        gravest = max(faults, key=lambda fault: (SEVERITY_RANK[fault[0].severity], len(fault[1])))
        heapq.heappush(self._examples, Example(badness, report.id, report.model, gravest))
        if len(self._examples) > self._wanted_examples:
            heapq.heappop(self._examples)

    def _ranked(self, group: str) -> list[tuple[str, Counter[str]]]:
        def rank(row: tuple[str, Counter[str]]) -> tuple[int, int, int, str]:
            name, counts = row
            return -counts["error"] - counts["warning"], -counts["error"], -counts["conversations"], name

        rows = self._counts[group].items()
        return heapq.nsmallest(len(rows) if group == "rule" else self._top, rows, key=rank)

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = {"schema": STATS_SCHEMA, "conversations": self.totals.conversations}
        plain |= {verdict: self.totals.verdicts[verdict] for verdict in ("flagged", "unchecked", "clean")}
        for group in self._counts:
            plain[f"by_{group}"] = [{group: name} | _figures(group, counts) for name, counts in self._ranked(group)]
        plain["worst"] = [
            {"id": example.id, "model": example.model, "errors": example.badness[0], "warnings": example.badness[1]}
            | {"finding": to_builtins(example.fault[0])}
            for example in sorted(self._examples, reverse=True)
        ]
        return plain

    def render(self, style: Style) -> str:
        tables = [self._table(group, style) for group in self._by or GROUPS]
        parts = [self.totals.closing(), *tables, self.totals.gaps(style), self.totals.recurring.advice()]
        if self._dimensions and not self._by:
            parts.append([style.paint(printable(f"--by also takes: {', '.join(sorted(self._dimensions))}"), "faint")])
        if self._examples:
            parts.append([style.paint("worst examples", "strong")])
        for example in sorted(self._examples, reverse=True):
            errors, warnings, *_ = example.badness
            whole = f"  in this conversation: {counted(errors, 'error')}, {counted(warnings, 'warning')}"
            diagnostic = Diagnostics(Report(example.id), None, style).finding(*example.fault)
            parts.append([diagnostic, style.paint(whole, "faint")])
        return "\n\n".join("\n".join(part) for part in parts if part)

    def _table(self, group: str, style: Style) -> list[str]:
        ranked = self._ranked(group)
        if not ranked or (not self._by and [name for name, _ in ranked] == [NOT_RECORDED]):
            return []
        header = [group.replace(",", ", "), *_figures(group, Counter())]
        rows = [[name, *(f"{count:,}" for count in _figures(group, counts).values())] for name, counts in ranked]
        if group not in OF_FINDINGS:
            header.append("share flagged")
            for row, (_, counts) in zip(rows, ranked, strict=True):
                share = wilson(counts["flagged"], counts["conversations"])
                assert share
                row.append(share.as_percent() if self._by else f"{share.estimate:.1%}")
        hidden = len(self._counts[group]) - len(ranked)
        return table(header, rows, style) + ([style.paint(f"… and {hidden:,} more", "faint")] if hidden else [])


def _group(written: str) -> str:
    names = [name.strip() for name in written.lower().split(",")]
    if len(names) > 1 and (single := [name for name in names if name in OF_FINDINGS]):
        raise GroundtraceError(f"--by joins only dimensions and model; give {single[0]} a --by of its own")
    return ",".join(names)


def _names(finding: Finding) -> dict[str, str]:
    tool = finding.details.get("tool") or (finding.source.tool if finding.source else None)
    names = {"rule": finding.rule, "tool": tool, "key": finding.details.get("key")}
    return {group: str(name) for group, name in names.items() if name not in (None, "")}


def _figures(group: str, counts: Counter[str]) -> dict[str, int]:
    figures = {f"{severity}s": counts[severity] for severity in SEVERITIES}
    figures["conversations"] = counts["conversations"]
    verdicts = () if group in OF_FINDINGS else ("flagged",) if group == "model" else ("unchecked", "flagged")
    return figures | {verdict: counts[verdict] for verdict in verdicts}
