"""What the rules find in one invocation: against its tool results, and against its expected output."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.conversation import Conversation, Message
from groundtrace.evals.cases import Trial, rejected_drafts
from groundtrace.evals.grounding import JudgeRecord
from groundtrace.findings import JUDGES_RULE, Finding, PendingClaim, Report, Unchecked
from groundtrace.judges import Judge
from groundtrace.judges.base import Ruling
from groundtrace.judges.known_answers import Fitness
from groundtrace.judges.llm import LlmJudge
from groundtrace.judges.replies import Usage
from groundtrace.judges.retrieval import terms
from groundtrace.rules.screening import is_covered
from groundtrace.text import Doc

# These say only that the evidence lacks something, which means little where the evidence is not the standard.
ABSENCE_RULES = frozenset({"unsupported_value", JUDGES_RULE})
# The other rules are about calls and their outcomes, and an expected output shows none.
EXPECTED_RULES = ABSENCE_RULES | {"contradicted_value", "wrong_record"}


@dataclass
class RulePass:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)
    """The sentences that no rule could decide."""
    has_basis: bool = False
    """There was something to hold the response against, so finding nothing says something."""


class _Gate(Judge):
    """Notes the claims that the rules hand on, and passes to the real judge only those that it should see.

    A function grades the whole response in one call afterwards, so here it is asked only about warnings it might lower.
    """

    def __init__(self, judge: Judge | None, record: JudgeRecord | None, scored: Container[int]) -> None:
        super().__init__(judge.name if judge else "none")
        self._judge, self._record, self._scored = judge, record, scored
        self.lowers_warnings = bool(judge and judge.lowers_warnings)
        self.unsettled: list[str] = []
        self.has_judged = False

    def fitness(self, usage: Usage | None = None) -> Fitness:
        return self._record.fitness() if self._judge and self._record else Fitness(0, 0, 0)

    def rule(self, claims: Sequence[PendingClaim], usage: Usage) -> list[list[Ruling]]:
        rulings = [[Ruling("no_claim")] for _ in claims]
        current = {position: claim for position, claim in enumerate(claims) if claim.message in self._scored}
        if not (self._judge and self._record):
            self.unsettled += [claim.text for claim in current.values() if not claim.warnings]
            return rulings
        if isinstance(self._judge, LlmJudge):
            current = {
                position: claim for position, claim in current.items() if claim.warnings and self.fitness().passed
            }
        for position, found in zip(current, self._judge.rule(list(current.values()), self._record.usage), strict=True):
            rulings[position] = found
            self.has_judged |= any(ruling.verdict != "no_claim" for ruling in found)
        return rulings


class Rules:
    def __init__(self, settings: Settings, judge: Judge | None, record: JudgeRecord | None) -> None:
        # With the judge's rule off, the checker would hand on no claims, and none would be known as unsettled.
        rules = {
            name: severity for name, severity in settings.rules.items() if (name, severity) != (JUDGES_RULE, "off")
        }
        self._settings, self._judge, self._record = replace(settings, rules=rules), judge, record
        others = [rule.name for rule in Checker(self._settings).rules if rule.name not in EXPECTED_RULES]
        self._for_expected = replace(settings, rules=rules | dict.fromkeys(others, "off"))

    def apply(self, trial: Trial) -> RulePass:
        return self._with_expected(trial, trial.expected) if trial.expected else self._without_expected(trial)

    def _check(self, settings: Settings, conversation: Conversation, start: int, judged: bool) -> tuple[Report, _Gate]:
        scored = set(range(start, len(conversation.messages))) - rejected_drafts(conversation.messages)
        gate = _Gate(self._judge if judged else None, self._record, scored)
        return _within(Checker(settings, judge=gate, explain=True).check(conversation), scored), gate

    def _without_expected(self, trial: Trial) -> RulePass:
        messages = trial.conversation.messages
        has_evidence = any(message.role in ("tool", "context") for message in messages)
        judged = has_evidence or isinstance(self._judge, LlmJudge)
        report, gate = self._check(self._settings, trial.conversation, trial.start, judged)
        traced = _traces_to(report, trial, [n for n, message in enumerate(messages) if message.role == "system"])
        derived = any(support.working for support in report.supports)
        # Before its first look-up, an agent with tools has only to make no data up, and rules can see that.
        has_basis = has_evidence or trial.uses_tools or traced or derived
        return RulePass([*report.findings], [*report.unchecked], gate.unsettled, has_basis)

    def _with_expected(self, trial: Trial, expected: str) -> RulePass:
        messages = trial.conversation.messages
        report, _ = self._check(self._settings, trial.conversation, trial.start, judged=False)
        # A log without calls may simply lack them, and then only the expected output says what happened.
        shows_calls = any(message.calls or message.role == "tool" for message in messages)
        findings = [
            f for f in report.findings if f.severity == "error" or (shows_calls and f.rule not in ABSENCE_RULES)
        ]
        crashes = [item for item in report.unchecked if item.crashed]
        if _same_words(trial.response, expected):
            return RulePass(findings, crashes, [], True)

        position = max(n for n, m in enumerate(messages) if m.role == "assistant" and m.text == trial.response)
        asked = [message for message in messages[:position] if message.role == "user"]
        alone = (*asked, Message("context", expected, tool="expected output"), Message("assistant", trial.response))
        report, gate = self._check(self._for_expected, Conversation("", alone), len(asked) + 1, judged=True)
        reported = [f.span for f in findings if f.span and f.message == position and f.severity != "note"]
        for finding in report.findings:
            if not is_covered(finding.span, reported):
                findings.append(_against_expected(finding, position))
        has_basis = (gate.has_judged and _rewords(trial, expected)) or _traces_to(report, trial, [len(asked)])
        unsettled = [text for text in gate.unsettled if not _repeats(text, expected)]
        return RulePass(findings, [*crashes, *report.unchecked], unsettled, has_basis)


def _traces_to(report: Report, trial: Trial, messages: list[int]) -> bool:
    """Whether a value comes from one of these messages. Repeating the user's own proves nothing."""
    return any(s.source and s.source.message in messages and s.text not in trial.input for s in report.supports)


def _rewords(trial: Trial, expected: str) -> bool:
    """The local judge objects only when sure, so its silence counts only for a response in the expected words."""
    added = set(terms(trial.response)) - set(terms(trial.input))
    return bool(added) and added <= set(terms(expected))


def _against_expected(finding: Finding, position: int) -> Finding:
    summary = f"Against the expected output: {finding.summary}"
    if finding.rule == "unsupported_value" and finding.severity != "note":
        summary = "The expected output does not give this."
    return replace(
        finding, message=position, source=finding.source and replace(finding.source, message=None), summary=summary
    )


def _within(report: Report, scored: Container[int]) -> Report:
    # The judge's own unfitness has no message, and is reported apart.
    unchecked = (u for u in report.unchecked if (u.rule != JUDGES_RULE if u.message is None else u.message in scored))
    return replace(
        report,
        findings=tuple(finding for finding in report.findings if finding.message in scored),
        supports=tuple(support for support in report.supports if support.message in scored),
        unchecked=tuple(unchecked),
    )


def _repeats(sentence: str, expected: str) -> bool:
    """Whether the expected output has this very sentence."""
    said = (expected[one.start : one.end] for line in Doc(expected).lines for one in line.sentences)
    return any(_same_words(sentence, one) for one in said)


def _same_words(one: str, other: str) -> bool:
    return one.casefold().rstrip(".! \n").split() == other.casefold().rstrip(".! \n").split()
