"""The local judge: finds the doubtful parts of each sentence, and has an entailment model decide them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from groundtrace.findings import PendingClaim, Span, overlap
from groundtrace.judges.base import Judge, Ruling
from groundtrace.judges.local.conflicts import conflict
from groundtrace.judges.local.doubts import Doubt, Test
from groundtrace.judges.local.entailment import EntailmentModel, Odds
from groundtrace.judges.local.facts import Facts
from groundtrace.judges.local.inventions import invention
from groundtrace.judges.local.parts import parts_of
from groundtrace.judges.local.promises import promise
from groundtrace.judges.local.ranges import ranges
from groundtrace.judges.local.switches import switch
from groundtrace.judges.replies import Usage
from groundtrace.text import Doc

# It gave fewer false alarms than cross-encoder/nli-deberta-v3-base and -small, though the thresholds were set with it.
DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_LONGEST_SENTENCE = 1000


@dataclass(frozen=True)
class _Case:
    position: int
    span: Span
    statement: str
    doubt: Doubt


class LocalJudge(Judge):
    def __init__(self, name: str, model: EntailmentModel) -> None:
        super().__init__(name)
        self._model = model

    def rule(self, claims: Sequence[PendingClaim], usage: Usage) -> list[list[Ruling]]:
        rulings = [[Ruling("unchecked", cause)] if (cause := _unreadable(claim)) else [] for claim in claims]
        cases = list(self._cases((n, claim) for n, claim in enumerate(claims) if not rulings[n]))
        odds = self._ask((test for case in cases for test in case.doubt.needs), usage)
        cases = [case for case in cases if all(_succeeds(test, odds) for test in case.doubt.needs)]
        odds |= self._ask((test for case in cases for test in case.doubt.unless), usage)
        for case in cases:
            if not any(_succeeds(test, odds) for test in case.doubt.unless):
                doubt, start = case.doubt, claims[case.position].span[0]
                span = (start + case.span[0], start + case.span[1])
                details = {"statement": case.statement}
                rulings[case.position].append(Ruling(doubt.verdict, doubt.reason, span, doubt.source, details))
        # This judge lowers no warning, so "supported" only means that it has no objection.
        return [found or [Ruling("supported")] for found in rulings]

    def _cases(self, claims: Iterable[tuple[int, PendingClaim]]) -> Iterator[_Case]:
        evidence, facts = None, Facts(())
        for position, claim in claims:
            if claim.evidence is not evidence:
                evidence, facts = claim.evidence, Facts(claim.evidence)
            doc = Doc(claim.text)
            for span, out_of_range in ranges(doc, facts):
                yield _Case(position, span, claim.text, out_of_range)
            for part in parts_of(doc):
                if _is_settled(part.span, claim):
                    continue
                for doubt in (
                    switch(part, claim.text, facts, claim.in_scope),
                    invention(part, facts, self._model.likeness),
                    conflict(part, facts, claim.in_scope),
                    promise(part, facts),
                ):
                    if doubt:
                        yield _Case(position, part.span, part.statement, doubt)

    def _ask(self, tests: Iterable[Test], usage: Usage) -> dict[tuple[str, str], Odds]:
        pairs = list(dict.fromkeys((test.premise, test.statement) for test in tests))
        odds = self._model.odds(pairs)
        usage.input_tokens += sum(one.tokens for one in odds)
        return dict(zip(pairs, odds, strict=True))


def _is_settled(span: Span, claim: PendingClaim) -> bool:
    start = claim.span[0]
    return any(overlap((start + span[0], start + span[1]), settled) for settled in claim.settled)


def _unreadable(claim: PendingClaim) -> str | None:
    if len(claim.text) > _LONGEST_SENTENCE:
        return f"the sentence is longer than the {_LONGEST_SENTENCE} characters that the model can read"
    return None if Doc(claim.text).is_english else "it reads English only; an LLM judge reads other languages"


def _succeeds(test: Test, odds: dict[tuple[str, str], Odds]) -> bool:
    found = odds[test.premise, test.statement]
    return (found.entailed if test.expects == "entailed" else found.contradicted) >= test.level
