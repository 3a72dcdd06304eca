"""What the rules find in one invocation: against its tool results, and against its expected output."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from groundtrace.checker import Checker
from groundtrace.config import Settings
from groundtrace.conversation import Conversation, Message
from groundtrace.evals.cases import Trial
from groundtrace.evals.grounding import JudgeRecord
from groundtrace.findings import Finding, PendingClaim, Report, Unchecked
from groundtrace.judges import RULE, Judge
from groundtrace.judges.base import Ruling
from groundtrace.judges.known_answers import Fitness
from groundtrace.judges.llm import LlmJudge
from groundtrace.judges.replies import Usage

# These say only that the evidence lacks something, which means little where the evidence is not the standard.
ABSENCE_RULES = frozenset({"unsupported_value", RULE})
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

    An LLM grades the whole response in one call afterwards, so here it is asked only about warnings it might lower.
    """

    def __init__(self, judge: Judge | None, record: JudgeRecord | None, start: int) -> None:
        super().__init__(judge.name if judge else "none")
        self._judge, self._record, self._start = judge, record, start
        self.lowers_warnings = bool(judge and judge.lowers_warnings)
        self.unsettled: list[str] = []

    def fitness(self, usage: Usage | None = None) -> Fitness:
        return self._record.fitness() if self._judge and self._record else Fitness(0, 0, 0)

    def rule(self, claims: Sequence[PendingClaim], usage: Usage) -> list[list[Ruling]]:
        rulings = [[Ruling("no_claim")] for _ in claims]
        current = {position: claim for position, claim in enumerate(claims) if claim.message >= self._start}
        if not (self._judge and self._record):
            self.unsettled += [claim.text for claim in current.values() if not claim.warnings]
            return rulings
        if isinstance(self._judge, LlmJudge):
            current = {
                position: claim for position, claim in current.items() if claim.warnings and self.fitness().passed
            }
        for position, found in zip(current, self._judge.rule(list(current.values()), self._record.usage), strict=True):
            rulings[position] = found
        return rulings


def apply_rules(trial: Trial, settings: Settings, judge: Judge | None, record: JudgeRecord | None) -> RulePass:
    def check(conversation: Conversation, start: int, judged: bool) -> tuple[Report, list[str]]:
        gate = _Gate(judge if judged else None, record, start)
        report = Checker(settings, judge=gate, explain=True).check(conversation)
        return _from_message(report, start), gate.unsettled

    messages = trial.conversation.messages
    has_evidence = any(message.role in ("tool", "context") for message in messages)
    report, unsettled = check(trial.conversation, trial.start, has_evidence and not trial.expected)
    findings = [f for f in report.findings if f.rule not in ABSENCE_RULES or (has_evidence and not trial.expected)]
    if not trial.expected:
        doubted = [finding.text for finding in report.findings if finding not in findings]
        has_basis = has_evidence or not (doubted or unsettled) or (bool(report.supports) and not doubted)
        return RulePass(findings, list(report.unchecked), unsettled + doubted, has_basis)

    if not any(message.calls or message.role == "tool" for message in messages):
        # The log may simply lack the calls, and the expected output is there to say what happened.
        findings = [finding for finding in findings if finding.severity == "error"]
    crashes = [item for item in report.unchecked if item.crashed]
    if _same_words(trial.response, trial.expected):
        return RulePass(findings, crashes, [], True)
    conversation, position = _against_expected(trial)
    report, unsettled = check(conversation, len(conversation.messages) - 1, True)
    reported = {finding.span for finding in findings if finding.message == position and finding.severity != "note"}
    for finding in report.findings:
        if finding.rule in EXPECTED_RULES and finding.span not in reported:
            source = finding.source and replace(finding.source, message=None)
            summary = f"Against the expected output: {finding.summary}"
            findings.append(replace(finding, message=position, source=source, summary=summary))
    traced = any(s.source and s.source.message == len(conversation.messages) - 2 for s in report.supports)
    return RulePass(findings, [*crashes, *report.unchecked], unsettled, traced or judge is not None)


def _from_message(report: Report, start: int) -> Report:
    return replace(
        report,
        findings=tuple(finding for finding in report.findings if finding.message >= start),
        supports=tuple(support for support in report.supports if support.message >= start),
        # The judge's own unfitness has no message, and is reported apart.
        unchecked=tuple(
            item for item in report.unchecked if (item.rule != RULE if item.message is None else item.message >= start)
        ),
    )


def _same_words(one: str, other: str) -> bool:
    return one.casefold().rstrip(".! \n").split() == other.casefold().rstrip(".! \n").split()


def _against_expected(trial: Trial) -> tuple[Conversation, int]:
    """The response with only the user's words and the expected output before it, and its place in the real one."""
    messages = trial.conversation.messages
    position = max(n for n, m in enumerate(messages) if m.role == "assistant" and m.text == trial.response)
    asked = [message for message in messages[:position] if message.role == "user"]
    expected = Message("context", trial.expected or "", tool="expected output")
    return Conversation(trial.conversation.id, (*asked, expected, Message("assistant", trial.response))), position
