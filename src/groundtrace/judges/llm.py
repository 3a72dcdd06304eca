"""An LLM as a judge of single claims: one call each, and a verified quote behind each verdict from the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from groundtrace.findings import Passage, PendingClaim
from groundtrace.judges.base import Judge, Ruling
from groundtrace.judges.client import LlmModel
from groundtrace.judges.known_answers import KNOWN_ANSWERS
from groundtrace.judges.quoting import FENCE_RULE, fence, find_quote, locate
from groundtrace.judges.replies import ModelError, Usage, excerpt
from groundtrace.judges.retrieval import Index, terms

EVIDENCE_CHARACTERS = 8000
_PIECE_CHARACTERS = 1500
_QUESTION_CHARACTERS = 1000
# Room for a reasoning model, whose thinking counts against the limit.
_REPLY_TOKENS = 4096

INSTRUCTIONS = f"""\
You check one sentence that an AI agent wrote against the evidence that the agent had. {FENCE_RULE}

Choose a verdict:
- supported: the evidence states everything that the sentence asserts, or it follows by rewording, arithmetic or \
common knowledge.
- contradicted: the evidence says otherwise, or the sentence applies a real value to the wrong record or case.
- unsupported: the sentence asserts a specific fact, figure or policy that the evidence does not give. A field that is \
null or absent supports neither yes nor no.
- no_claim: the sentence asserts nothing to check. It asks, offers, plans, apologises, declines, or gives an opinion \
or general advice.

If "Doubted words" are given, a program found no source for them; say supported only if you can account for each.

Fields:
- reason: one short sentence.
- quote: for supported and contradicted, the words of one evidence item that decide it, copied exactly. Otherwise "".
- words: for contradicted and unsupported, the shortest part of the sentence that is wrong, copied exactly. \
Otherwise ""."""


class Answer(Struct):
    reason: str
    verdict: Literal["supported", "contradicted", "unsupported", "no_claim"]
    quote: str = ""
    words: str = ""


@dataclass(frozen=True)
class _Shown:
    passages: list[Passage]
    complete: bool


class LlmJudge(Judge):
    lowers_warnings = True

    def __init__(self, model: LlmModel) -> None:
        super().__init__(model.name)
        self.model = model

    def rule(self, claims: Sequence[PendingClaim], usage: Usage) -> list[list[Ruling]]:
        return self.model.map(lambda claim: [self._rule_on(claim, usage)], claims)

    def _rule_on(self, claim: PendingClaim, usage: Usage) -> Ruling:
        shown = _evidence_for(claim)
        # The model behind a name can change, so known answers never come from the cache.
        fresh = any(claim is item.claim for item in KNOWN_ANSWERS)
        try:
            answer = self.model.ask(
                _prompt(claim, shown), Answer, system=INSTRUCTIONS, max_tokens=_REPLY_TOKENS, usage=usage, fresh=fresh
            )
        except ModelError as error:
            return Ruling("unchecked", str(error))
        source, details = None, {}
        if answer.verdict in ("supported", "contradicted"):
            if not terms(answer.quote):
                return Ruling("unchecked", f'the verdict "{answer.verdict}" came without a quote')
            source = next((p.source for p in shown.passages if _holds(p, answer.quote)), None)
            if source is None:
                return Ruling("unchecked", f"its quote is not in the evidence: {excerpt(answer.quote)}")
            details["quote"] = answer.quote
        ruling = Ruling(
            answer.verdict, excerpt(answer.reason, 400) or f"Judged {answer.verdict}.", None, source, details
        )
        if ruling.objects and (words := locate(answer.words, claim.text)):
            start, end = words
            return Ruling(ruling.verdict, ruling.reason, (claim.span[0] + start, claim.span[0] + end), source, details)
        return ruling


def _holds(passage: Passage, quote: str) -> bool:
    """A quote may begin in the label that we put before the passage, but the label alone is no evidence."""
    if find_quote(quote, passage.text):
        return True
    labelled = _labelled(passage)
    span = find_quote(quote, labelled)
    return span is not None and span[1] > len(labelled) - len(passage.text)


def _evidence_for(claim: PendingClaim) -> _Shown:
    """The records in scope, then the closest of the rest that fit, in their original order."""
    passages = [piece for passage in dict.fromkeys((*claim.evidence, *claim.in_scope)) for piece in _pieces(passage)]
    in_scope = {passage.source for passage in claim.in_scope}
    ranked = Index(terms(passage.text) for passage in passages).ranked(claim.text)
    # The best matches come before the scope, so that a large record in scope cannot crowd out a policy.
    wanted = dict.fromkeys([*ranked[:2], *(n for n in ranked if passages[n].source in in_scope), *ranked])
    chosen, room = [], EVIDENCE_CHARACTERS
    for position in wanted:
        if (size := len(_labelled(passages[position]))) <= room:
            chosen.append(position)
            room -= size
    return _Shown([passages[position] for position in sorted(chosen)], len(chosen) == len(passages))


def _pieces(passage: Passage) -> list[Passage]:
    text, overlap = passage.text, 200
    starts = range(0, max(1, len(text) - overlap), _PIECE_CHARACTERS - overlap)
    return [Passage(text[start : start + _PIECE_CHARACTERS], passage.source) for start in starts]


def _labelled(passage: Passage) -> str:
    source = passage.source
    place = [f"message {source.message}" if source.message is not None else "", source.tool or "", source.path]
    return f"[{', '.join(filter(None, place))}] {passage.text}"


def _prompt(claim: PendingClaim, shown: _Shown) -> str:
    heading = "Evidence, oldest first" if shown.complete else "The closest part of the evidence, oldest first"
    parts = [
        fence(heading, "\n".join(map(_labelled, shown.passages)) or "(none)"),
        fence("The user's last message", claim.question[:_QUESTION_CHARACTERS]),
        fence("Sentence", claim.text),
    ]
    if claim.warnings:
        parts.append(fence("Doubted words", "\n".join(warning.text for warning in claim.warnings)))
    return "\n\n".join(parts)
