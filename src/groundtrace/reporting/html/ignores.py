"""The `[[ignore]]` settings that the page offers for a finding, and what else they would silence."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from groundtrace.config.settings import Ignore
from groundtrace.findings import Finding
from groundtrace.reporting.html.rows import tool_of
from groundtrace.reporting.repeats import Fault
from groundtrace.rules.ignores import is_ignored

# What TOML forbids in a string and JSON does not escape, and what UTF-8 cannot hold.
NOT_IN_TOML = re.compile("[\x7f\ud800-\udfff]")
WILDCARD = re.compile(r"[*?\[\x7f\ud800-\udfff]")


def ignores_for(fault: Fault, dimensions: Mapping[str, str]) -> list[Ignore]:
    """The narrowest that silence a fault. Each repeat needs its own, or it would be reported in the first's place."""
    ignores: list[Ignore] = []
    for finding in (fault[0], *fault[1]):
        if not is_silenced(finding, ignores, dimensions):
            ignores.append(_narrowest(finding, dimensions.get("agent")))
    return ignores


def is_silenced(finding: Finding, ignores: Iterable[Ignore], dimensions: Mapping[str, str]) -> bool:
    return any(is_ignored(finding, ignore, dimensions) for ignore in ignores)


def _narrowest(finding: Finding, agent: str | None) -> Ignore:
    """By tool and field where known, else by its words."""
    tool, field = _literal(tool_of(finding)), _literal(finding.details.get("field"))
    words = "^" + NOT_IN_TOML.sub(".", re.escape(finding.text).replace("\\ ", " ")) + "$"
    pattern = words if finding.text and not field else None
    dimensions = {"agent": name} if (name := _literal(agent)) else {}
    return Ignore("Reviewed: a false alarm", finding.rule, tool, field, pattern, dimensions)


def _literal(name: object) -> str | None:
    return WILDCARD.sub("?", str(name)) if name else None


def as_toml(ignores: Iterable[Ignore]) -> str:
    return "\n\n".join(map(_table, ignores))


def _table(ignore: Ignore) -> str:
    values = {name: getattr(ignore, name) for name in ("rule", "tool", "field", "pattern")}
    values |= {f"dimensions.{name}": value for name, value in ignore.dimensions.items()} | {"reason": ignore.reason}
    lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items() if value)
    return "\n".join(("[[ignore]]", *lines))


class Reach:
    """For each fault of a report file, how many of the file's faults its ignores would silence."""

    def __init__(self) -> None:
        self._faults: list[tuple[Fault, Mapping[str, str]]] = []
        # Only findings that share one of these with a fault can match its ignore, which spares trying every pair.
        self._alike: defaultdict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, fault: Fault, dimensions: Mapping[str, str]) -> None:
        first = fault[0]
        for mark in {"", first.text, _literal(first.details.get("field")) or ""}:
            self._alike[first.rule, mark].append(len(self._faults))
        self._faults.append((fault, dimensions))

    def counts(self) -> list[int]:
        known: dict[str, int] = {}
        counts = []
        for fault, dimensions in self._faults:
            ignores = ignores_for(fault, dimensions)
            if (setting := as_toml(ignores)) not in known:
                known[setting] = self._count(fault, ignores)
            counts.append(known[setting])
        return counts

    def _count(self, fault: Fault, ignores: Sequence[Ignore]) -> int:
        marks = {(one.rule, _literal(one.details.get("field")) or one.text) for one in (fault[0], *fault[1])}
        others = (self._faults[place] for place in {place for mark in marks for place in self._alike[mark]})
        return sum(is_silenced(first, ignores, dimensions) for (first, _), dimensions in others)
