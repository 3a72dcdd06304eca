"""Relays a streamed reply a sentence at a time, each once it has passed."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import Any

from groundtrace.errors import InputError
from groundtrace.integrations.decisions import Decision
from groundtrace.integrations.review import Correction, Review
from groundtrace.integrations.wording import CUT_SHORT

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
    """One reply, over all its attempts."""

    def __init__(self, review: Review) -> None:
        self._review, self._sentences, self._released = review, _Sentences(), ""
        self.stop: Decision | None = None

    def sentences(self, chunk: Chunk) -> Iterator[str]:
        self._sentences.add(chunk)
        while not self.stop and (sentence := self._sentences.take(self._shortest())):
            yield sentence

    def _shortest(self) -> int:
        return int(len(self._released) * _GROUP_SHARE) if len(self._released) > _GROUPED_FROM else 0

    def rest(self) -> str:
        return "" if self.stop else self._sentences.held

    def passes(self, sentence: str) -> bool:
        if sentence.strip():
            seen = (
                f" The user saw up to: {self._released.strip()[-200:]!r}." if self._released else " The user saw none."
            )
            decision = self._review._decide(self._released + sentence, CUT_SHORT + seen)
            if decision.action != "pass":
                self.stop = decision
                return False
        self._released += sentence
        return bool(sentence)

    def starts_again(self) -> bool:
        if self.stop is None or self.stop.action != "retry":
            return False
        self._sentences, self.stop = _Sentences(), None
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
        yield from filter(relay.passes, [relay.rest()])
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
        if await asyncio.to_thread(relay.passes, rest := relay.rest()):
            yield rest
        if not (retry and relay.starts_again()):
            break
        chunks = await _settled(retry(list(review.corrections)))
    if relay.stop:
        yield relay.stop.text


async def _settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
