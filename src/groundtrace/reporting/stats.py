"""Results summarised by rule, tool, agent model and key, with the worst examples."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from msgspec import to_builtins

from groundtrace.errors import InputError
from groundtrace.findings import Finding, Report
from groundtrace.reporting.repeats import SEVERITY_RANK, Fault, distinct_faults
from groundtrace.reporting.terminal import Style, counted, table
from groundtrace.reporting.text import Diagnostics
from groundtrace.reporting.totals import SEVERITIES, Totals

STATS_SCHEMA = 1
UNKNOWN_MODEL = "(not recorded)"
GROUPS = ("rule", "tool", "model", "key")


@dataclass(order=True)
class Example:
    """A conversation's gravest fault. The worse conversation has more errors, then warnings, then repeats."""

    badness: tuple[int, ...]
    id: str = field(compare=False)
    model: str | None = field(compare=False)
    fault: Fault = field(compare=False)


class Stats:
    def __init__(self, top: int = 10, examples: int = 3) -> None:
        self.totals = Totals()
        self._top, self._wanted_examples = top, examples
        self._counts: dict[str, defaultdict[str, Counter[str]]] = {group: defaultdict(Counter) for group in GROUPS}
        self._examples: list[Example] = []

    def add(self, result: Report | InputError) -> None:
        self.totals.add(result)
        if isinstance(result, InputError):
            return
        model = result.model or UNKNOWN_MODEL
        self._counts["model"][model].update(conversations=1, flagged=int(result.verdict == "flagged"))
        faults, touched = distinct_faults(result.findings), set()
        for first, _ in faults:
            self._counts["model"][model][first.severity] += 1
            for group, name in _names(first).items():
                self._counts[group][name][first.severity] += 1
                touched.add((group, name))
        for group, name in touched:
            self._counts[group][name]["conversations"] += 1
        if result.verdict == "flagged":
            self._keep_if_worst(result, faults)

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
        for group in GROUPS:
            plain[f"by_{group}"] = [{group: name} | _figures(group, counts) for name, counts in self._ranked(group)]
        plain["worst"] = [
            {"id": example.id, "model": example.model, "errors": example.badness[0], "warnings": example.badness[1]}
            | {"finding": to_builtins(example.fault[0])}
            for example in sorted(self._examples, reverse=True)
        ]
        return plain

    def render(self, style: Style) -> str:
        parts = [self.totals.closing(), *(self._table(group, style) for group in GROUPS), self.totals.gaps(style)]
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
        if not ranked or [name for name, _ in ranked] == [UNKNOWN_MODEL]:
            return []
        header = [group, *_figures(group, Counter())]
        rows = [[name, *(f"{count:,}" for count in _figures(group, counts).values())] for name, counts in ranked]
        if group == "model":
            header.append("share flagged")
            for row, (_, counts) in zip(rows, ranked, strict=True):
                row.append(f"{counts['flagged'] / counts['conversations']:.1%}")
        hidden = len(self._counts[group]) - len(ranked)
        return table(header, rows, style) + ([style.paint(f"… and {hidden:,} more", "faint")] if hidden else [])


def _names(finding: Finding) -> dict[str, str]:
    tool = finding.details.get("tool") or (finding.source.tool if finding.source else None)
    names = {"rule": finding.rule, "tool": tool, "key": finding.details.get("key")}
    return {group: str(name) for group, name in names.items() if name not in (None, "")}


def _figures(group: str, counts: Counter[str]) -> dict[str, int]:
    figures = {f"{severity}s": counts[severity] for severity in SEVERITIES}
    figures["conversations"] = counts["conversations"]
    return figures | ({"flagged": counts["flagged"]} if group == "model" else {})
