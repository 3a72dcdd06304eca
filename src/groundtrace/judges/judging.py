"""Which conversations a judge reads, and the way from the rules' report to the judged one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from msgspec.structs import replace

from groundtrace.conversation import Conversation
from groundtrace.errors import SettingsError
from groundtrace.findings import PendingClaim, Report
from groundtrace.judges.base import Judge
from groundtrace.judges.questions import Case
from groundtrace.judges.reviewing import review
from groundtrace.judges.transcript import Context
from groundtrace.judges.turns import TurnJudge

Scope = Literal["all", "flagged"]


@dataclass(frozen=True)
class Selection:
    """The conversations that are in `scope`, and whose id falls in the `sample`."""

    scope: str = "all"
    sample: float = 1.0

    def __post_init__(self) -> None:
        if self.scope not in get_args(Scope):
            raise SettingsError(f"a judge's scope is all or flagged, not {self.scope!r}")
        if not 0 <= self.sample <= 1:
            raise SettingsError(
                f"a judge's sample is a fraction from 0 to 1, such as 0.1 for a tenth, not {self.sample}"
            )

    def takes(self, report: Report) -> bool:
        """The same in every run and process, and a larger sample holds every smaller one."""
        drawn = int.from_bytes(hashlib.sha256(report.id.encode(errors="replace")).digest()[:6]) / 2**48
        return drawn < self.sample and (self.scope == "all" or report.verdict == "flagged")


EVERYTHING = Selection()


def judge_report(
    judge: Judge,
    report: Report,
    conversation: Conversation,
    *,
    selection: Selection = EVERYTHING,
    context: Context = (),
    start: int = 0,
    pending: Sequence[PendingClaim] = (),
) -> Report:
    """The rules' `report`, with the judge's word on the messages from `start` on. It blocks until the model answers.

    The result's `judge` field has the calls and tokens used, or `skipped` if `selection` leaves the conversation out.
    A judge that does not read whole turns gets the `pending` claims. New findings have had no settings applied, and
    have no fingerprint: `Checker.judge` calls this and adds both.
    """
    if not selection.takes(report):
        return replace(report, judge={"name": judge.name, "skipped": 1})
    if not isinstance(judge, TurnJudge):
        return review(judge, report, pending)
    case = Case(conversation, report.findings, context)
    judged = case.agents_messages(start)
    return judge.read(case, judged, report) if judged else report
