"""Relays a streamed reply a sentence at a time, each once it has passed."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import Any

from groundtrace.errors import InputError
from groundtrace.findings import Finding
from groundtrace.integrations import wording
from groundtrace.integrations.decisions import Decision
from groundtrace.integrations.review import Correction, Review

Chunk = str | None
Retry = Callable[[list[Correction]], Any]

# A full stop ends a sentence only once the next word shows it: "3.5", "e.g. this" and "Dec. 5" go on.
_BOUNDARY = re.compile(r"""\n|[。！？]|[.!?…]["'”’)\]*_]{0,3} {1,8}(?=[^\sa-z0-9])|```|</?think>""")
_CLOSERS = {"```": "```", "<think>": "</think>"}
_LONGEST_BOUNDARY = 13
# Each check reads the reply so far. In a long one, sentences go out in groups, which keeps the total cost linear.
_GROUPED_FROM, _GROUP_SHARE = 4000, 0.05


class _Sentences:
    """Cuts chunks into sentences. A code block or a reasoning block stays whole."""

    def __init__(self) -> None:
        self.held = ""
        self._searched = 0
        self._closer: str | None = None

    def add(self, chunk: Chunk) -> None:
        if not isinstance(chunk, str | None):
            raise InputError(f"a stream must yield text, not {type(chunk).__name__}; take the text out of each chunk")
        self.held += chunk or ""

    def take(self, shortest: int) -> str | None:
        for match in _BOUNDARY.finditer(self.held, self._searched):
            self._searched = match.end()
            if self._closer:
                self._closer = None if match[0] == self._closer else self._closer
            elif match[0] in _CLOSERS:
                self._closer = _CLOSERS[match[0]]
            elif match.end() >= shortest:
                sentence, self.held, self._searched = self.held[: match.end()], self.held[match.end() :], 0
                return sentence
        self._searched = max(self._searched, len(self.held) - _LONGEST_BOUNDARY)
        return None


class _Relay:
    """One reply, over all its attempts. Rules check each sentence; a judge reads an attempt once, at its end."""

    def __init__(self, review: Review) -> None:
        self._review, self._sentences, self._released = review, _Sentences(), ""
        self._earlier_attempts = 0
        """How much of the released text they wrote."""
        self._awaits_judge = False
        self.stop: Decision | None = None

    def sentences(self, chunk: Chunk) -> Iterator[str]:
        self._sentences.add(chunk)
        while not (self.stop or self._awaits_judge) and (sentence := self._sentences.take(self._shortest())):
            yield sentence

    def _shortest(self) -> int:
        return int(len(self._released) * _GROUP_SHARE) if len(self._released) > _GROUPED_FROM else 0

    def passes(self, sentence: str) -> bool:
        needs_decision = bool(sentence.strip())
        if needs_decision and self._review._has_judge:
            found = self._review._objections(self._released + sentence)
            severities = {finding.severity for finding in found if not self._is_beyond_recall(finding)}
            needs_decision = bool(severities)
            if severities == {"warning"}:
                # The judge may lower it, so the text from here on waits for the end.
                self._awaits_judge, self._sentences.held = True, sentence + self._sentences.held
                return False
        return self._release(sentence, needs_decision, judge=False)

    def ending(self) -> str:
        """What is still held, if it passes."""
        rest = self._sentences.held
        needs_decision = bool(rest.strip()) or self._review._has_judge
        return rest if not self.stop and self._release(rest, needs_decision, judge=True) else ""

    def _release(self, text: str, needs_decision: bool, *, judge: bool) -> bool:
        if needs_decision:
            opening = wording.cut_short(self._released, is_judged=judge and self._review._has_judge)
            decision = self._review._decide(self._released + text, opening, self._is_beyond_recall, judge=judge)
            if decision.action != "pass":
                self.stop = decision
                return False
        self._released += text
        return True

    def _is_beyond_recall(self, finding: Finding) -> bool:
        """The model was told of it, and cannot take it back."""
        return finding.span is not None and finding.span[1] <= self._earlier_attempts

    def starts_again(self) -> bool:
        if self.stop is None or self.stop.action != "retry":
            return False
        self._sentences, self.stop, self._awaits_judge = _Sentences(), None, False
        self._earlier_attempts = len(self._released)
        return True


def checked_stream(chunks: Iterable[Chunk], review: Review, retry: Retry | None) -> Iterator[str]:
    relay = _Relay(review)
    while True:
        try:
            for chunk in chunks:
                yield from filter(relay.passes, relay.sentences(chunk))
                if relay.stop:
                    break
        finally:
            if close := getattr(chunks, "close", None):
                close()
        if rest := relay.ending():
            yield rest
        if not (retry and relay.starts_again()):
            break
        chunks = retry(list(review.corrections))
    if relay.stop:
        yield relay.stop.text


async def checked_async_stream(chunks: AsyncIterable[Chunk], review: Review, retry: Retry | None) -> AsyncIterator[str]:
    relay = _Relay(review)
    while True:
        try:
            async for chunk in chunks:
                for sentence in relay.sentences(chunk):
                    if await asyncio.to_thread(relay.passes, sentence):
                        yield sentence
                if relay.stop:
                    break
        finally:
            if close := getattr(chunks, "aclose", None) or getattr(chunks, "close", None):
                await _settled(close())
        if rest := await asyncio.to_thread(relay.ending):
            yield rest
        if not (retry and relay.starts_again()):
            break
        chunks = await _settled(retry(list(review.corrections)))
    if relay.stop:
        yield relay.stop.text


async def _settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
