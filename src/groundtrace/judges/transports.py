"""How one request reaches a model: the `openai` SDK, or a function."""

import asyncio
import inspect
import re
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import msgspec

from groundtrace.errors import MissingExtraError
from groundtrace.judges.providers import Endpoint
from groundtrace.judges.replies import Completion, ContextError, ModelError, excerpt

ModelFunction = Callable[[str], Any]

callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("callers_loop", default=None)
"""Set by the async methods, so that an async function runs on the loop that its clients belong to."""

_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 30
_OPTIONAL = ("temperature", "seed", "max_tokens", "max_completion_tokens")
_ROOM_FOR_THE_LIMIT = "room for the limit"
"""Stands among the rejected features for one request only, since a shorter prompt may leave that room."""
_TOO_LONG = re.compile(r"context[ _](?:length|size|window|limit)|too long|input token count|too many tokens")


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, Any]]
    options: dict[str, Any] = field(default_factory=dict)
    schema: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        return "\n\n".join(str(message.get("content") or "") for message in self.messages)


def schema_format(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class ChatResponse(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Tokens | None = None

    def completion(self) -> Completion:
        choice, tokens = self.choices[0], self.usage or _Tokens()
        text = choice.message.refusal or choice.message.content or ""
        if isinstance(text, list):
            text = "".join(str(part.get("text", "")) for part in text if part.get("type") == "text")
        return Completion(
            text,
            tokens.prompt_tokens or 0,
            tokens.completion_tokens or 0,
            refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
            cut_off=choice.finish_reason == "length",
        )


class _Breaker:
    """Spares every remaining item its own time-outs and retries while the model is down."""

    def __init__(self) -> None:
        self._failures, self._last_failure, self._paused_until = 0, "", 0.0

    def require_ready(self, request: Request) -> None:
        if time.monotonic() < self._paused_until:
            raise ModelError(f"not sent, after {self._failures} failures in a row: {self._last_failure}")

    def _failed(self, cause: str, pause: float = _PAUSE_SECONDS) -> ModelError:
        self._failures, self._last_failure = self._failures + 1, cause
        if self._failures >= _FAILURES_BEFORE_PAUSE:
            self._paused_until = time.monotonic() + pause
        return ModelError(cause)


class HttpTransport(_Breaker):
    """Chat completions. The SDK retries, with back-off and Retry-After; this learns what the server rejects."""

    def __init__(self, endpoint: Endpoint, timeout: float, retries: int) -> None:
        try:
            import openai
        except ImportError:
            raise MissingExtraError("An LLM judge", "llm") from None
        super().__init__()
        self._endpoint, self._timeout = endpoint, timeout
        not_for_others: dict[str, Any] = {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            # Without a placeholder the SDK would send OPENAI_API_KEY to whichever server this is.
            api_key=endpoint.key or "none",
            timeout=timeout,
            max_retries=retries,
            default_headers=None if endpoint.is_openai else not_for_others,
        )
        self._rejected: frozenset[str] = frozenset()

    def send(self, request: Request) -> Completion:
        import openai

        rejected = self._rejected
        while True:
            body = self._body(request, rejected)
            try:
                raw = self._client.chat.completions.with_raw_response.create(**body)
            except openai.APIError as error:
                if features := _features_to_drop(error, body):
                    rejected |= features
                    continue
                raise self._failure(error) from None
            # Only a success proves that the feature was at fault, and not this one request.
            self._rejected |= rejected - {_ROOM_FOR_THE_LIMIT}
            self._failures = 0
            return self._completion(raw.content)

    def _body(self, request: Request, rejected: frozenset[str]) -> dict[str, Any]:
        body = dict(request.options)
        if _ROOM_FOR_THE_LIMIT in rejected:
            body.pop("max_tokens", None)
        if "max_tokens" in rejected and "max_tokens" in body:
            body["max_completion_tokens"] = body["max_tokens"]
        body = {name: value for name, value in body.items() if name not in rejected}
        if request.schema and "json_schema" not in rejected:
            body["response_format"] = schema_format(request.schema)
        elif request.schema and "json_object" not in rejected:
            body["response_format"] = {"type": "json_object"}
        return body | {"model": self._endpoint.model, "messages": request.messages}

    def _completion(self, content: bytes) -> Completion:
        try:
            reply = msgspec.json.decode(content, type=ChatResponse).completion()
        except (msgspec.DecodeError, ValueError):
            shown = excerpt(self._endpoint.redact(content.decode(errors="replace")))
            raise ModelError(f"{self._endpoint.host} did not answer with a chat completion: {shown}") from None
        return replace(reply, text=self._endpoint.redact(reply.text))

    def _failure(self, error: Exception) -> ModelError:
        import openai

        endpoint, status = self._endpoint, getattr(error, "status_code", None)
        if isinstance(error, openai.APITimeoutError):
            cause = f"{endpoint.host} timed out after {self._timeout:g} s"
        elif status is None:
            cause = f"could not connect to {endpoint.host}; check the URL, and that the server is running"
        elif status == 401:
            # Providers quote part of a wrong key, so their words are left out.
            cause = f"{endpoint.host} rejected the key (HTTP 401); check {endpoint.key_variable}"
        else:
            body = getattr(error, "body", None)
            detail = body.get("message", body) if isinstance(body, dict) else body
            cause = f"{endpoint.host} answered HTTP {status}: {excerpt(endpoint.redact(str(detail or 'no detail')))}"
        if status not in (400, 413, 422):
            return self._failed(cause)
        return ContextError(cause) if status == 413 or _TOO_LONG.search(_complaint(error)) else ModelError(cause)


def _complaint(error: Exception) -> str:
    """The SDK's message leaves out a body that is not in OpenAI's shape."""
    return f"{error} {getattr(error, 'body', '')}".lower()


def _features_to_drop(error: Exception, body: dict[str, Any]) -> set[str]:
    status, complaint = getattr(error, "status_code", None), _complaint(error)
    if status not in (400, 422, 500, 501):
        return set()
    if _TOO_LONG.search(complaint):
        # Some servers count the limit on the reply against the context, whether or not it would be reached.
        return {_ROOM_FOR_THE_LIMIT} if body.keys() & {"max_tokens", "max_completion_tokens"} else set()
    named = {option for option in _OPTIONAL if option in body and option in complaint}
    if named and (status < 500 or "support" in complaint):
        return named
    if "response_format" in body and (status < 500 or "response_format" in complaint or "schema" in complaint):
        return {str(body["response_format"]["type"])}
    return set()


class FunctionTransport(_Breaker):
    """A function, sync or async, from a prompt to the reply: text, a dict, or an object with `content` or `text`."""

    def __init__(self, function: ModelFunction, timeout: float) -> None:
        super().__init__()
        self._function, self._timeout = function, timeout

    def send(self, request: Request) -> Completion:
        outcome: Future[Any] = Future()
        # A thread of its own, because a function that hangs cannot be stopped, only left behind.
        threading.Thread(target=self._call, args=(request.text, callers_loop.get(), outcome), daemon=True).start()
        try:
            error = outcome.exception(self._timeout)
        except TimeoutError:
            cause = f"the model function timed out after {self._timeout:g} s"
            # Each further try costs a whole time-out, and leaves a thread behind.
            raise self._failed(cause, max(_PAUSE_SECONDS, 10 * self._timeout)) from None
        self._failures = 0
        if error:
            raise ModelError(f"the model function raised {type(error).__name__}: {excerpt(str(error))}") from error
        reply = outcome.result()
        if isinstance(reply, Completion):
            return reply
        if isinstance(reply, dict):
            return Completion(msgspec.json.encode(reply, enc_hook=str).decode())
        for text in (reply, getattr(reply, "content", None), getattr(reply, "text", None)):
            if isinstance(text, str):
                return Completion(text)
        raise ModelError(f"the model function returned {type(reply).__name__}; it must return text or a dict")

    def _call(self, prompt: str, loop: asyncio.AbstractEventLoop | None, outcome: Future[Any]) -> None:
        try:
            reply = self._function(prompt)
            if inspect.isawaitable(reply):
                work = self._awaited(reply)
                reply = asyncio.run_coroutine_threadsafe(work, loop).result() if loop else asyncio.run(work)
            outcome.set_result(reply)
        except BaseException as error:
            outcome.set_exception(error)

    async def _awaited(self, reply: Awaitable[Any]) -> Any:
        """Cancelled once nobody waits for it."""
        return await asyncio.wait_for(reply, self._timeout + 1)
