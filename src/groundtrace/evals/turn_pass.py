"""One invocation before the judge that `check` uses."""

from groundtrace.config import Settings
from groundtrace.evals.cases import Trial, rejected_drafts
from groundtrace.evals.grounding import JudgeRecord
from groundtrace.findings import Finding, Report
from groundtrace.judges import TurnJudge
from groundtrace.judges.questions import Case
from groundtrace.rules.judged import screen_judged

_EXPECTED = "expected output"
_AGAINST_EXPECTED = (
    f'For the last reply, the document "{_EXPECTED}" is the source of truth, above tool results and your own '
    "knowledge. A specific fact there that neither it nor the user's words give is a fault. An omission is not."
)
_WITHOUT_EVIDENCE = (
    "This agent answers from its own knowledge, so a fact about the world needs no source. One that is universally "
    'known to be false is a contradiction, with the quote "". Do not guess about facts that are obscure or recent.'
)


def judge_trial(
    judge: TurnJudge, record: JudgeRecord, trial: Trial, findings: list[Finding], settings: Settings
) -> Report:
    """The rules' findings as the judge leaves them, with its own, and whatever it could not check."""
    messages = trial.conversation.messages
    if trial.expected:
        case = Case(trial.conversation, findings, [(_EXPECTED, trial.expected)], _AGAINST_EXPECTED)
    else:
        has_evidence = trial.uses_tools or any(message.role in ("tool", "context") for message in messages)
        case = Case(trial.conversation, findings, standard="" if has_evidence else _WITHOUT_EVIDENCE)
    rejected = rejected_drafts(messages)
    judged = [index for index in case.agents_messages(trial.start) if index not in rejected]
    report, _ = judge.fold(case, judged, Report("", tuple(findings)), record.fitness().passed, record.usage)
    return screen_judged(report, messages, settings)
