"""Two runs side by side: did the flagged rate rise by more than noise, and which findings came and went?"""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct, to_builtins

from groundtrace.errors import InputError
from groundtrace.reporting.runs import Fault, Rate, Run
from groundtrace.reporting.terminal import Style, counted, keep_end, keep_start, printable, table
from groundtrace.support.intervals import Interval, difference, percent, rose_beyond_noise

COMPARISON_SCHEMA = 1


class Change(Struct, frozen=True):
    old: Rate
    new: Rate
    change: Interval
    trend: Literal["rose", "fell", "noise"]


class Comparison:
    def __init__(self, old: Run, new: Run) -> None:
        if len(old.kinds | new.kinds) > 1:
            raise InputError("these mix the results of `check` and of `eval`; compare two of one kind")
        self._is_eval = "eval" in new.kinds
        for run in (old, new):
            if not run.total:
                raise InputError("holds no results, so there is no rate to compare", run.path)
            if run.rate("verdict", "unchecked").count == run.total:
                raise InputError("nothing in it could be checked in full, so there is no rate to compare", run.path)
        self._old, self._new = old, new
        self.flagged, self.unchecked = self._change("verdict", "flagged"), self._change("verdict", "unchecked")
        changes = {rule: self._change("rule", rule) for rule in sorted(old.rules | new.rules)}
        self.by_rule = dict(sorted(changes.items(), key=lambda pair: -pair[1].change.estimate))
        self.common_ids = [id for id in new.faults if id in old.faults]
        self.came = [fault for id in self.common_ids for fault in _unmatched(new.faults[id], old.faults[id])]
        self.went = [fault for id in self.common_ids for fault in _unmatched(old.faults[id], new.faults[id])]

    @property
    def is_worse(self) -> bool:
        """Only the overall rate decides: among a dozen rules, one would often rise by chance."""
        return self.flagged.trend == "rose"

    def _change(self, of: Literal["verdict", "rule"], name: str) -> Change:
        old, new = self._old.rate(of, name), self._new.rate(of, name)
        rose, fell = rose_beyond_noise(old.share, new.share), rose_beyond_noise(new.share, old.share)
        return Change(old, new, difference(old.share, new.share), "rose" if rose else "fell" if fell else "noise")

    def cautions(self) -> Iterator[str]:
        if self.unchecked.trend == "rose":
            yield f"more of {self._new.path} could not be checked, which may hide faults"
        for run in (self._old, self._new):
            if run.baselined:
                yield f"a baseline left {counted(run.baselined, 'finding')} out of {run.path}, which lowers its rate"

    def to_dict(self) -> dict[str, Any]:
        def listed(faults: list[Fault]) -> list[dict[str, Any]]:
            return [{key: value for key, value in fault._asdict().items() if key != "subject"} for fault in faults]

        plain = {"schema": COMPARISON_SCHEMA, "worse": self.is_worse}
        plain |= to_builtins({"flagged": self.flagged, "unchecked": self.unchecked, "by_rule": self.by_rule})
        return plain | {"common_ids": len(self.common_ids), "new": listed(self.came), "vanished": listed(self.went)}

    def render(self, style: Style, top: int) -> str:
        flagged, unchecked = ("failed", "not evaluated") if self._is_eval else ("flagged", "unchecked")
        changes = [(flagged, self.flagged), *((f"  {rule}", change) for rule, change in self.by_rule.items())]
        if self.unchecked.old.count or self.unchecked.new.count:
            changes.append((unchecked, self.unchecked))
        rows = [
            [name, _rate(one.old), _rate(one.new), _points(one.change), "" if one.trend == "noise" else one.trend]
            for name, one in changes
        ]
        parts = [table(("", "old", "new", "change in points (95%)", ""), rows, Style(style.colour))]
        parts += [_listed("new", self.came, style, top), _listed("vanished", self.went, style, top)]
        parts.append([self._matched(), self._verdict(flagged, style)])
        return "\n\n".join("\n".join(part) for part in parts if part)

    def _matched(self) -> str:
        if not self.common_ids:
            return "No id is in both, so findings were not matched."
        counts = f"{counted(len(self.came), 'new finding')}, {len(self.went):,} vanished"
        return f"In the {counted(len(self.common_ids), 'id')} that both have: {counts}."

    def _verdict(self, flagged: str, style: Style) -> str:
        old, new = self.flagged.old.share.as_percent(), self.flagged.new.share.as_percent()
        title, kind, verb, ending = {
            "rose": ("Worse", "error", "rose", "beyond noise"),
            "fell": ("Better", "supported", "fell", "beyond noise"),
            "noise": ("No clear change", "strong", "went", "within noise"),
        }[self.flagged.trend]
        return f"{style.paint(title, kind)}: the {flagged} rate {verb} from {old} to {new}, {ending}."


def _unmatched(faults: list[Fault], others: list[Fault]) -> list[Fault]:
    """Fingerprints change with any word of the conversation, so a fault is known by its own words or its subject."""

    def words(fault: Fault) -> tuple[str, str]:
        return fault.rule, "".join(fault.text.casefold().split())

    ours, theirs = {words(fault): fault for fault in faults}, {words(fault): fault for fault in others}
    subjects = [(fault.rule, fault.subject) for key, fault in theirs.items() if key not in ours and fault.subject]
    unmatched = []
    for fault in (fault for key, fault in ours.items() if key not in theirs):
        if (fault.rule, fault.subject) in subjects:
            subjects.remove((fault.rule, fault.subject))
        else:
            unmatched.append(fault)
    return unmatched


def _rate(rate: Rate) -> str:
    return f"{rate.count:,}/{rate.total:,} ({percent(rate.share.estimate)})"


def _points(change: Interval) -> str:
    return f"{100 * change.estimate:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"


def _listed(title: str, faults: list[Fault], style: Style, top: int) -> list[str]:
    lines = [
        f"  {style.paint(printable(f'{fault.severity}[{fault.rule}]'), fault.severity)}"
        f"  {keep_end(fault.id, style.width // 3)}: {keep_start(fault.text, style.width // 3)}"
        for fault in sorted(faults, key=lambda fault: fault.severity != "error")[:top]
    ]
    more = [style.paint(f"  … and {len(faults) - top:,} more", "faint")] if len(faults) > top else []
    return [style.paint(f"{title} findings", "strong"), *lines, *more] if lines else []
