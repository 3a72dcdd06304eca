"""Puts a design's questions to a model, leaving out those that it has answered."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from groundtrace.config import Settings
from groundtrace.config.recall import PROBE_FOLDER
from groundtrace.harness.probe.design import Design, Trial
from groundtrace.harness.probe.ledger import build_ledger
from groundtrace.harness.probe.replies import Kept, ReplyLog
from groundtrace.harness.probe.results import Result
from groundtrace.harness.probe.scoring import Outcome, score
from groundtrace.judges.client import LlmModel, ModelError

MAX_FOLDER_NAME = 80
# No tokeniser is this much thriftier than the estimate: the server has dropped part of the prompt.
TRUNCATED_BELOW = 0.6


class Cost(NamedTuple):
    calls: int
    input_tokens: int
    most_output_tokens: int
    answered: int


def default_folder(model: str, settings: Settings) -> Path:
    name = re.sub(r"[^\w.-]+", "-", model, flags=re.ASCII).strip(".-")[:MAX_FOLDER_NAME]
    if name != model:
        name += "-" + hashlib.sha256(model.encode(errors="replace")).hexdigest()[:6]
    return Path(settings.folder, PROBE_FOLDER, name)


class Probe:
    def __init__(self, design: Design, model: str, folder: Path, max_tokens: int) -> None:
        self._design, self._max_tokens = design, max_tokens
        self._log = ReplyLog(folder, model)
        self.replies_path = self._log.path
        self._pending = [trial for trial in design if not self._is_answered(trial)]
        self.failures: Counter[str] = Counter()

    @property
    def cost(self) -> Cost:
        calls, tokens = len(self._pending), sum(trial.case.estimated_tokens for trial in self._pending)
        return Cost(calls, tokens, calls * self._max_tokens, sum(1 for _ in self._design) - calls)

    def run(self, model: LlmModel, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Each reply goes to disk as it comes. Progress is in estimated tokens."""
        total, spent = self.cost.input_tokens, []

        def ask(trial: Trial) -> str | None:
            ledger = build_ledger(trial.case)
            question = ledger.message(trial.prompt)
            try:
                reply = model.complete(question, max_tokens=self._max_tokens, seed=self._design.seed)
            except ModelError as error:
                return str(error)
            finally:
                spent.append(trial.case.estimated_tokens)
                progress(sum(spent), total)
            self._log.add(trial.id, question, Kept(reply, self._max_tokens), score(ledger, reply.text, reply.cut_off))
            return None

        self.replies_path.parent.mkdir(parents=True, exist_ok=True)
        # A folder that cannot be written should be found before anything is paid for.
        self.replies_path.touch()
        self.failures = Counter(filter(None, model.map(ask, self._pending)))

    def results(self) -> list[Result]:
        """Replies are scored afresh, so a better scorer needs no new calls."""
        return [self._result(trial) for trial in self._design]

    def _result(self, trial: Trial) -> Result:
        ledger = build_ledger(trial.case)
        question = ledger.message(trial.prompt)
        if not (kept := self._log.get(question)):
            return Result(trial, Outcome.UNSCORED, ledger.chance)
        reply = kept.reply
        truncated = 0 < reply.input_tokens < TRUNCATED_BELOW * trial.case.estimated_tokens
        depth = None
        if ledger.target and reply.input_tokens and not truncated:
            depth = round(reply.input_tokens * (1 - question.index(ledger.target.line) / len(question)))
        return Result(trial, score(ledger, reply.text, reply.cut_off), ledger.chance, reply.text, depth, truncated)

    def _is_answered(self, trial: Trial) -> bool:
        ledger = build_ledger(trial.case)
        if not (kept := self._log.get(ledger.message(trial.prompt))):
            return False
        # At the same limit, the reply would be cut off again.
        has_more_room = self._max_tokens > kept.max_tokens
        return not (has_more_room and score(ledger, kept.reply.text, kept.reply.cut_off) is Outcome.UNSCORED)
