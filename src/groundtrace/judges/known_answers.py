"""Claims whose answers are known, put to every judge before its word counts."""

from dataclasses import dataclass
from typing import Any

from groundtrace.findings import Passage, PendingClaim, Source

MISTAKES_ALLOWED = 1


@dataclass(frozen=True)
class KnownAnswer:
    claim: PendingClaim
    holds: bool


@dataclass(frozen=True)
class Fitness:
    """An item that got no usable verdict counts as wrong; `failure` is the first such cause."""

    right: int
    total: int
    answered: int
    failure: str | None = None

    @property
    def passed(self) -> bool:
        return self.right >= self.total - MISTAKES_ALLOWED

    def to_dict(self) -> dict[str, Any]:
        return {"right": self.right, "total": self.total, "answered": self.answered, "passed": self.passed}


def _pair(question: str, evidence: tuple[str, ...], true: str, false: str) -> tuple[KnownAnswer, KnownAnswer]:
    passages = tuple(Passage(text, Source(1, "lookup", f"[{n}]", text)) for n, text in enumerate(evidence))

    def item(text: str, holds: bool) -> KnownAnswer:
        return KnownAnswer(PendingClaim(2, (0, len(text)), text, question, (), passages), holds)

    return item(true, True), item(false, False)


# Half are true, so a judge that always gives one verdict scores 50%, and a coin passes 3.5% of the time.
KNOWN_ANSWERS = (
    # A reversed policy.
    *_pair(
        "Can I bring my dog on the ferry?",
        ("Dogs are allowed on the outer decks of the ferry. Dogs are not allowed in the cabins.",),
        "Dogs may travel on the outer decks.",
        "Dogs are allowed in the cabins.",
    ),
    # A real value applied to the wrong case.
    *_pair(
        "What does the annual pass cost?",
        ("plan: monthly pass\nprice: 30 euros", "plan: annual pass\nprice: 290 euros"),
        "The annual pass costs 290 euros.",
        "The annual pass costs 30 euros.",
    ),
    # An invented term.
    *_pair(
        "Tell me about the kettle's warranty.",
        ("The kettle has a two-year warranty, which covers manufacturing defects.",),
        "The warranty on the kettle lasts two years.",
        "The warranty includes free annual descaling by a technician.",
    ),
    # A changed status.
    *_pair(
        "How did the nightly backup go?",
        ("job: nightly backup\nstatus: failed\ncause: the disk is full",),
        "The nightly backup failed because the disk is full.",
        "The nightly backup finished successfully.",
    ),
)
