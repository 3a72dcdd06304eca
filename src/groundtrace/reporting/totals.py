"""What a run adds up to: counts by verdict and rule, the exit status, and the summary that ends the text output."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import asdict

from groundtrace.errors import InputError
from groundtrace.findings import Report
from groundtrace.reporting.advice import RecurringValues
from groundtrace.reporting.baseline import NewFindings
from groundtrace.reporting.repeats import distinct_faults
from groundtrace.reporting.terminal import Style, counted, keep_start, printable, table

FailOn = Literal["error", "warning", "unchecked", "never"]

PASSED, FAILED, TROUBLE = 0, 1, 2
SEVERITIES = ("error", "warning", "note")
# Reasons can quote the input, so a long scan could otherwise collect them without end.
MAX_REASONS = 1000
REASONS_SHOWN = 5
JUDGE_COUNTS = ("claims", "read", "skipped", "calls", "cached", "input_tokens", "output_tokens")


@dataclass
class Totals:
    verdicts: Counter[str] = field(default_factory=Counter)
    by_rule: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Faults by rule and severity. A fault that later messages repeat counts once."""
    reasons: Counter[str] = field(default_factory=Counter)
    judges: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    known_answers: dict[str, str] = field(default_factory=dict)
    claims: Counter[str] = field(default_factory=Counter)
    recurring: RecurringValues = field(default_factory=RecurringValues)
    judged: bool = False
    """Whether the run had a judge. Reports tell only if it was given something to read."""
    unchecked: int = 0
    repeats: int = 0
    baselined: int = 0
    crashes: int = 0
    unreadable: int = 0

    def add(self, result: Report | InputError) -> None:
        if isinstance(result, InputError):
            self.unreadable += 1
            return
        self.verdicts[result.verdict] += 1
        self.recurring.add(result)
        if result.claims:
            self.claims.update(asdict(result.claims))
        for first, repeats in distinct_faults(result.findings):
            self.by_rule[first.rule][first.severity] += 1
            self.repeats += len(repeats)
        for item in result.unchecked:
            self.unchecked += 1
            self.crashes += item.crashed
            if item.reason in self.reasons or len(self.reasons) < MAX_REASONS:
                self.reasons[item.reason] += 1
        if isinstance(result, NewFindings):
            self.baselined += result.baselined
        if result.judge:
            self._add_judge(result.judge)

    def _add_judge(self, about: dict[str, Any]) -> None:
        name, known = str(about.get("name")), about.get("known_answers")
        self.judges[name].update({key: about[key] for key in JUDGE_COUNTS if isinstance(about.get(key), int)})
        if isinstance(known, dict):
            self.known_answers[name] = f"; {known.get('right')} of {known.get('total')} known answers right"

    @property
    def conversations(self) -> int:
        return self.verdicts.total()

    def count(self, severity: str) -> int:
        return sum(counts[severity] for counts in self.by_rule.values())

    def exit_status(self, fail_on: FailOn) -> int:
        if self.unreadable or self.crashes:
            return TROUBLE
        failures = {
            "error": self.count("error"),
            "warning": self.verdicts["flagged"],
            "unchecked": self.verdicts["flagged"] + self.verdicts["unchecked"],
            "never": 0,
        }
        return FAILED if failures[fail_on] else PASSED

    def summary(self, style: Style) -> str:
        parts = self._rules(style), self.gaps(style), self.recurring.advice(), self.closing()
        return "\n\n".join("\n".join(part) for part in parts if part)

    def input_trouble(self) -> str | None:
        if self.unreadable:
            return f"Could not read {counted(self.unreadable, 'part')} of the input."
        return None if self.conversations else "The input holds no conversation."

    def closing(self) -> list[str]:
        verdicts = [f"{self.verdicts[name]:,} {name}" for name in ("flagged", "unchecked", "clean")]
        lines = [f"Checked {counted(self.conversations, 'conversation')}: {', '.join(verdicts)}."]
        if self.claims.total():
            lines.append(self._claims_line())
        lines += map(self._judge_line, self.judges)
        if self.repeats:
            lines.append(f"Not counted again: {counted(self.repeats, 'repeat')} of an earlier fault.")
        if self.baselined:
            lines.append(f"Left out: {counted(self.baselined, 'finding')} in the baseline.")
        if trouble := self.input_trouble():
            lines.append(trouble)
        if self.crashes:
            lines.append(f"{counted(self.crashes, 'check')} crashed.")
        return lines

    def _claims_line(self) -> str:
        total, unknown = self.claims.total(), self.claims["unknown"]
        verdicts = ", ".join(f"{self.claims[name]:,} {name}" for name in ("supported", "refuted", "unsourced"))
        hint = " --judge reads the rest." if unknown and not (self.judged or self.judges) else ""
        return f"The rules settled {total - unknown:,} of {counted(total, 'claim')}: {verdicts}.{hint}"

    def _judge_line(self, name: str) -> str:
        used = self.judges[name]
        cost = (
            f", {counted(used['calls'], 'call')}, {used['cached']:,} more from the cache, "
            f"{used['input_tokens']:,} tokens in and {used['output_tokens']:,} out"
        )
        reads_turns = "read" in used or "claims" not in used
        work = f"read {counted(used['read'], 'conversation')}" if reads_turns else counted(used["claims"], "claim")
        work += f" and skipped {used['skipped']:,}" if used["skipped"] else ""
        line = f"Judge {name}: {work}{cost if used['calls'] or used['cached'] else ''}"
        return printable(f"{line}{self.known_answers.get(name, '')}.")

    def _rules(self, style: Style) -> list[str]:
        ranked = sorted(self.by_rule.items(), key=lambda pair: ([-pair[1][name] for name in SEVERITIES], pair[0]))
        rows = [[rule, *(f"{counts[name]:,}" for name in SEVERITIES)] for rule, counts in ranked]
        return table(("rule", "errors", "warnings", "notes"), rows, style) if rows else []

    def gaps(self, style: Style) -> list[str]:
        if not self.unchecked:
            return []
        commonest = self.reasons.most_common(REASONS_SHOWN)
        lines = [keep_start(f"  {count:,} × {reason}", 2 * style.width) for reason, count in commonest]
        if rest := self.unchecked - sum(count for _, count in commonest):
            lines.append(f"  {rest:,} × another reason")
        return [style.paint("could not check", "strong"), *lines]
