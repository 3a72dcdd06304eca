"""`LlmModel`: the one way in which judges, evaluators and probes talk to a language model."""

import asyncio
import json
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from groundtrace.errors import SettingsError
from groundtrace.judges.batches import ReplyFiles
from groundtrace.judges.cache import ReplyCache, cache_home
from groundtrace.judges.providers import resolve
from groundtrace.judges.replies import (
    Completion,
    ContextError,
    InvalidReplyError,
    ModelError,
    Usage,
    json_schema,
    parse,
)
from groundtrace.judges.tokens import is_a_usual_limit, is_too_few
from groundtrace.judges.transports import FunctionTransport, HttpTransport, ModelFunction, Request, callers_loop

__all__ = ["CallLimitError", "Completion", "LlmModel", "ModelError", "Usage"]

T = TypeVar("T")
Item = TypeVar("Item")
Prompt = str | Sequence[Mapping[str, Any]]


class CallLimitError(ModelError):
    """`max_calls` is used up."""


class LlmModel:
    """A language model behind an OpenAI-compatible endpoint, or any function from a prompt to a reply.

    `model` is a name such as `gemini-2.5-pro` or `anthropic/claude-sonnet-4-5`, or with `url` whatever that server
    calls it. `cache` is True, False or a folder; a function's replies are never cached, since its code can change.
    `max_calls` counts what is not answered from the cache; a call's retries are part of it. Safe to share among
    threads: at most `concurrency` calls are in flight. Every failure of a call is a `ModelError`. With `replies`, the
    output files of a batch, nothing is sent: each request is looked up there.
    """

    def __init__(
        self,
        model: str | ModelFunction,
        *,
        url: str | None = None,
        api_key: str | None = None,
        timeout: float = 120,
        retries: int = 3,
        concurrency: int = 4,
        max_calls: int | None = None,
        cache: bool | str | os.PathLike[str] = True,
        temperature: float | None = 0,
        replies: Sequence[str | os.PathLike[str]] = (),
    ) -> None:
        if not timeout > 0 or concurrency < 1 or retries < 0 or (max_calls or 0) < 0:
            raise SettingsError("timeout and concurrency must be above 0, and retries and max_calls at least 0")
        self._transport: HttpTransport | FunctionTransport | ReplyFiles
        self._cache, self._identity = None, ""
        self.is_function = callable(model)
        if isinstance(model, str) and replies:
            self.name, self._transport = model, ReplyFiles([replies] if isinstance(replies, str | Path) else replies)
        elif isinstance(model, str):
            endpoint = resolve(model, url, api_key)
            self.name, self._identity = model, f"{endpoint.url} {endpoint.model}"
            self._transport = HttpTransport(endpoint, timeout, retries)
            if cache is not False:
                self._cache = ReplyCache(cache_home() / "replies" if cache is True else Path(cache))
        elif callable(model):
            self.name = getattr(model, "__name__", type(model).__name__)
            self._transport = FunctionTransport(model, timeout)
        else:
            raise SettingsError(f"a model is a name or a function, not {type(model).__name__}")
        self.concurrency, self.max_calls, self.temperature = concurrency, max_calls, temperature
        self.usage = Usage()
        self._slots, self._counting = threading.BoundedSemaphore(concurrency), threading.Lock()

    def __repr__(self) -> str:
        return f"LlmModel({self.name!r})"

    def complete(
        self,
        prompt: Prompt,
        *,
        system: str | None = None,
        max_tokens: int | None = None,
        seed: int | None = None,
        usage: Usage | None = None,
    ) -> Completion:
        """The reply to a text or to chat messages. `usage` is added to, as the model's own total is."""
        request = Request(_messages(prompt, system), self._options(max_tokens, seed))
        reply = self._recall(request, usage) or self._send(request, usage)
        if not (reply.refused or reply.cut_off):
            self._remember(request, reply)
        return reply

    def ask(
        self,
        prompt: Prompt,
        shape: type[T],
        *,
        system: str | None = None,
        max_tokens: int | None = None,
        usage: Usage | None = None,
        fresh: bool = False,
    ) -> T:
        """The reply as `shape`, a msgspec Struct or a dataclass, whose constraints are checked.

        Uses the server's structured output where it has any. An invalid reply is sent back once for repair, and is
        never cached. `fresh` goes past the cache.
        """
        request = self._structured(prompt, shape, system, max_tokens)
        reply = (None if fresh else self._recall(request, usage)) or self._send(request, usage)
        if self._was_cut(request, reply.input_tokens, usage):
            cause = f"the server cut the prompt to {reply.input_tokens:,} tokens; give the model a longer context"
            raise ContextError(cause, reply.input_tokens)
        try:
            answer = parse(reply, shape)
        except InvalidReplyError as error:
            repair = [
                {"role": "assistant", "content": reply.text.strip() or "(nothing)"},
                {"role": "user", "content": f"That cannot be used: {error}\nReply with the JSON object alone."},
            ]
            try:
                reply = self._send(Request(request.messages + repair, request.options, request.schema), usage)
            except ModelError:
                raise error from None
            answer = parse(reply, shape)
        if not fresh:
            self._remember(request, reply)
        return answer

    def is_cached(
        self, prompt: Prompt, shape: type, *, system: str | None = None, max_tokens: int | None = None
    ) -> bool:
        """Whether `ask` would answer this without a call."""
        return self._cached(self._structured(prompt, shape, system, max_tokens)) is not None

    async def acomplete(self, prompt: Prompt, **options: Any) -> Completion:
        """`complete`, without blocking the event loop."""
        return await off_loop(partial(self.complete, prompt, **options))

    async def aask(self, prompt: Prompt, shape: type[T], **options: Any) -> T:
        """`ask`, without blocking the event loop."""
        return await off_loop(partial(self.ask, prompt, shape, **options))

    def map(self, work: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
        """`work` on each item, `concurrency` at a time, in order."""
        if len(items := list(items)) == 1:
            return [work(items[0])]
        pool = ThreadPoolExecutor(self.concurrency)
        try:
            return [task.result() for task in [pool.submit(copy_context().run, work, item) for item in items]]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _structured(self, prompt: Prompt, shape: type, system: str | None, max_tokens: int | None) -> Request:
        return Request(structured_messages(prompt, shape, system), self._options(max_tokens, None), json_schema(shape))

    def _options(self, max_tokens: int | None, seed: int | None) -> dict[str, Any]:
        options = {"temperature": self.temperature, "max_tokens": max_tokens, "seed": seed}
        return {name: value for name, value in options.items() if value is not None}

    def _send(self, request: Request, usage: Usage | None) -> Completion:
        tallies = (self.usage, usage or Usage())
        with self._slots:
            self._transport.require_ready(request)
            with self._counting:
                if self.max_calls is not None and self.usage.calls >= self.max_calls:
                    raise CallLimitError(f"the cap of {self.max_calls} model calls is used up")
                for tally in tallies:
                    tally.calls += 1
            reply = self._transport.send(request)
        with self._counting:
            for tally in tallies:
                tally.input_tokens += reply.input_tokens
                tally.output_tokens += reply.output_tokens
        return reply

    def _was_cut(self, request: Request, counted: int, usage: Usage | None) -> bool:
        """Whether the server dropped part of the prompt, as Ollama does without a word."""
        if is_too_few(counted, request.text):
            return True
        if not is_a_usual_limit(counted):
            return False
        # That may be chance. It is a limit if a longer prompt counts no more.
        *earlier, last = request.messages
        longer = [*earlier, last | {"content": f"{last['content']}\n\nThat is all. Reply with the JSON object."}]
        try:
            return self._send(Request(longer, request.options, request.schema), usage).input_tokens <= counted
        except ModelError:
            return False

    def _cached(self, request: Request) -> str | None:
        return self._cache.get((self._identity, vars(request))) if self._cache else None

    def _recall(self, request: Request, usage: Usage | None) -> Completion | None:
        if (text := self._cached(request)) is None:
            return None
        with self._counting:
            for tally in (self.usage, usage or Usage()):
                tally.cached += 1
        return Completion(text, cached=True)

    def _remember(self, request: Request, reply: Completion) -> None:
        if self._cache and not reply.cached:
            self._cache.put((self._identity, vars(request)), reply.text)


async def off_loop(work: Callable[[], T]) -> T:
    """Run blocking work that calls a model in a thread. An async model function still runs on this loop."""
    token = callers_loop.set(asyncio.get_running_loop())
    try:
        return await asyncio.to_thread(work)
    finally:
        callers_loop.reset(token)


def structured_messages(prompt: Prompt, shape: type, system: str | None) -> list[dict[str, Any]]:
    # The schema is in the prompt too: some servers accept `response_format` and ignore it.
    instruction = f"Reply with one JSON object and nothing else. Its schema:\n{json.dumps(json_schema(shape))}"
    return _messages(prompt, f"{system}\n\n{instruction}" if system else instruction)


def _messages(prompt: Prompt, system: str | None) -> list[dict[str, Any]]:
    turns = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else [dict(turn) for turn in prompt]
    if system:
        turns.insert(0, {"role": "system", "content": system})
    for turn in turns:
        # Logs that were cut in the middle of an emoji hold lone surrogates, which UTF-8 cannot carry.
        if isinstance(turn.get("content"), str):
            turn["content"] = turn["content"].encode(errors="replace").decode()
    return turns
