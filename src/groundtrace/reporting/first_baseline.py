"""A version 1 baseline, whose fingerprints rest on spans, rules and fields that have since moved.

Each entry is turned back into the finding that it was, by hashing the forms that it may have had until one gives its
fingerprint. Today's findings of that same fault are then left out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product
from os.path import basename
from typing import Any

from groundtrace.conversation import Message
from groundtrace.findings import Finding, Report, overlap
from groundtrace.reporting.first_forms import FirstForms
from groundtrace.rules.screening import digest, fault_of, fold_into

# For one finding and rule, where the baseline names its conversation and message.
MOST_TRIES = 1_000_000
# Where it does not. Ids change when a log is renamed, and conversations that begin alike share an entry, so these are
# tried too, but most such findings really are new.
BRIEF_TRIES = 2_000

# These reported a fault once, however often a message repeated it.
_ONCE_A_MESSAGE = frozenset({"unsupported_value", "interference_risk", "no_data_claim", "fabricated_result"})
# One finding of these stood for the whole message.
_OF_THE_MESSAGE = frozenset({"no_data_claim", "fabricated_result"})


class FirstBaseline(frozenset[str]):
    _named: dict[tuple[str, int], dict[str, str]]
    """By id, less any folder, and message: each fingerprint's rule."""
    _rules_at: dict[int, set[str]]

    @classmethod
    def of(cls, entries: Sequence[dict[str, Any]]) -> "FirstBaseline":
        baseline = cls(entry["fingerprint"] for entry in entries)
        baseline._named, baseline._rules_at = defaultdict(dict), defaultdict(set)
        for entry in entries:
            message, rule = entry.get("message"), entry.get("rule")
            if isinstance(message, int) and isinstance(rule, str):
                baseline._named[basename(str(entry.get("id"))), message][entry["fingerprint"]] = rule
                baseline._rules_at[message].add(rule)
        return baseline

    def moved_in(self, report: Report) -> list[Finding]:
        """The findings whose fault the baseline holds, whatever their fingerprints are now."""
        moved: list[Finding] = []
        for index in {finding.message for finding in report.findings} & self._rules_at.keys():
            findings = [one for one in report.findings if one.message == index and one.severity != "note"]
            if report.conversation and any(finding.fingerprint not in self for finding in findings):
                moved += self._moved(report.id, report.conversation.messages[: index + 1], findings)
        return moved

    def _moved(self, name: str, history: Sequence[Message], findings: list[Finding]) -> list[Finding]:
        forms, said = FirstForms(history), reduce(fold_into, history, "")
        kept = [one for one in findings if one.fingerprint in self]
        moved = kept + [same for one in kept if one.span for same in _same_fault(one, findings)]
        # The entries that no finding has accounted for yet.
        open_entries = dict(self._named.get((basename(name), len(history) - 1), {}))
        for one in kept:
            open_entries.pop(one.fingerprint, None)
        for finding, rule, tries in self._searches(findings, open_entries):
            forms_to_try = islice(forms.of(finding, rule), tries) if finding not in moved else ()
            for span, text, field in forms_to_try:
                if (mark := digest(said, rule, span, text, field)) in self:
                    old = Finding(rule, "warning", finding.message, span, text, "", mark)
                    moved += _same_fault(old, findings if span else [finding])
                    if span:
                        open_entries.pop(mark, None)
                    if finding in moved or rule not in open_entries.values():
                        break
        return moved

    def _searches(self, findings: list[Finding], open_entries: dict[str, str]) -> Iterator[tuple[Finding, str, int]]:
        """The cheap ones first, so that the long ones are left fewer entries to look for."""
        for finding in findings:
            yield finding, finding.rule, BRIEF_TRIES if finding.rule in self._rules_at[finding.message] else 0
        for finding, rule in product(findings, sorted(set(open_entries.values()))):
            yield finding, rule, MOST_TRIES if rule in open_entries.values() else 0
        for finding in findings:
            yield from ((finding, rule, BRIEF_TRIES // 10) for rule in self._rules_at[finding.message] - {finding.rule})


def _same_fault(old: Finding, findings: list[Finding]) -> list[Finding]:
    """Where its own rule still reports the place, what other rules find there is another fault."""
    here = [one for one in findings if not old.span or (one.span and overlap(old.span, one.span))]
    same = [one for one in here if one.rule == old.rule] or [one for one in here if _may_replace(old, one)]
    if not same and old.rule in _OF_THE_MESSAGE:
        same = [one for one in findings if one.rule == old.rule][:1]
    if old.rule not in _ONCE_A_MESSAGE or not old.span:
        return same
    faults = {fault_of(one) for one in (old, *same)}
    return [one for one in findings if one in same or fault_of(one) in faults]


def _may_replace(old: Finding, new: Finding) -> bool:
    """A value inside a reported action is another matter than whether the action was done."""
    if not (old.span and new.span):
        return old.text == new.text
    if "phantom_action" not in (old.rule, new.rule):
        return True
    (first, shared_from), (shared_to, last) = map(sorted, zip(old.span, new.span, strict=True))
    return 2 * (shared_to - shared_from) >= last - first
