"""Groups a fault with the later messages that say it again, so that it is shown and counted once."""

from collections import defaultdict
from collections.abc import Iterable

from groundtrace.findings import Finding

SEVERITY_RANK = {"note": 0, "warning": 1, "error": 2}

Fault = tuple[Finding, list[Finding]]


def distinct_faults(findings: Iterable[Finding]) -> list[Fault]:
    """Each first finding with its repeats. A repeat stands alone if its first is missing or less severe."""
    faults: list[Fault] = []
    by_first_message: defaultdict[int, list[Fault]] = defaultdict(list)
    for finding in findings:
        first = None if finding.repeat_of is None else _first_of(finding, by_first_message[finding.repeat_of])
        if first is None:
            faults.append((finding, []))
            by_first_message[finding.message if finding.repeat_of is None else finding.repeat_of].append(faults[-1])
        else:
            first[1].append(finding)
    return faults


def _first_of(repeat: Finding, earlier: list[Fault]) -> Fault | None:
    def likeness(fault: Fault) -> tuple[bool, bool, bool]:
        first = fault[0]
        same_fingerprint = bool(first.fingerprint) and first.fingerprint == repeat.fingerprint
        return same_fingerprint, first.text.casefold() == repeat.text.casefold(), first.rule == repeat.rule

    as_severe = [fault for fault in earlier if SEVERITY_RANK[fault[0].severity] >= SEVERITY_RANK[repeat.severity]]
    best = max(as_severe, key=likeness, default=None)
    if best is None:
        return None
    same_fingerprint, same_text, same_rule = likeness(best)
    # The same value may be spelt another way, but one message can also hold several faults of a rule.
    only_candidate = same_rule and best[0].repeat_of is None and len(as_severe) == 1
    return best if same_fingerprint or same_text or only_candidate else None
