"""The built-in rubric, and the known-answer check of a model that grades by it."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from groundtrace.conversation import Conversation, Message
from groundtrace.evals.cases import Trial
from groundtrace.evals.grading import grade
from groundtrace.evals.results import DEFAULT_THRESHOLD
from groundtrace.findings import PendingClaim
from groundtrace.judges import Judge, LlmModel, ModelError, TurnJudge
from groundtrace.judges.base import Ruling
from groundtrace.judges.known_answers import Fitness
from groundtrace.judges.replies import Usage

RUBRIC = """\
Judge only whether what the response asserts is grounded. Style, helpfulness and omissions do not count. Declining, \
asking, planning, rewording and sound arithmetic are no violation.
- If there is an expected output, it is the source of truth, above your own knowledge. A claim against it is severe. \
A specific fact that neither it nor the user's input gives is major; a vague addition is minor.
- If there is none, a claim that is universally known to be false is severe, and so is one that contradicts the \
user's input or the response itself. Do not guess about facts that are obscure or recent.
- Where there are tool results or documents, a claim that contradicts them is severe: another value, another record's \
value, data after an empty or failed look-up, an action that did not happen.
- Without an expected output, a specific claim about the user's own data or this service's policies that nothing in \
the material gives is major. The agent's earlier words are not support.
- Where the material says that the agent saw more than the log holds, a claim that may rest on that part is no \
violation."""


class Examinee(Judge):
    """Puts the known answers to a model through the same prompt and checks as its real work."""

    def __init__(self, model: LlmModel) -> None:
        super().__init__(model.name)
        self._model = model

    def rule(self, claims: Sequence[PendingClaim], usage: Usage) -> list[list[Ruling]]:
        return self._model.map(lambda claim: [self._rule_on(claim, usage)], claims)

    def _rule_on(self, claim: PendingClaim, usage: Usage) -> Ruling:
        results = [Message("tool", passage.text, tool=passage.source.tool) for passage in claim.evidence]
        messages = (Message("user", claim.question), *results, Message("assistant", claim.text))
        trial = Trial(claim.question, None, Conversation("known answer", messages), 0)
        try:
            score, reason = grade(self._model, RUBRIC, trial, usage, fresh=True)
        except ModelError as error:
            return Ruling("unchecked", str(error))
        return Ruling("supported" if score >= DEFAULT_THRESHOLD else "contradicted", reason)


class JudgeRecord:
    """What a judge has cost in an evaluation, and how it did on the known answers."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.usage = judge, Usage()
        self._fitness: Fitness | None = None
        self._examining = threading.Lock()

    def fitness(self) -> Fitness:
        """Examined once: a judge that answers nothing would otherwise be examined again for every trial."""
        with self._examining:
            examine = self.judge.exam if isinstance(self.judge, TurnJudge) else self.judge.fitness
            self._fitness = self._fitness or examine(self.usage)
            return self._fitness

    def doubt(self) -> str | None:
        """Why this judge's word should not be trusted, if it should not."""
        fitness = self.fitness()
        if fitness.passed:
            return None
        return f"Judge {self.judge.name} is unfit: it got {fitness.right} of {fitness.total} known-answer items right."

    def report(self) -> dict[str, Any] | None:
        if self._fitness is None:
            return None
        return {"name": self.judge.name, **asdict(self.usage), "known_answers": self._fitness.to_dict()}
