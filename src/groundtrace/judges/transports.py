"""How one request reaches a model: the `openai` SDK, or a function."""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import msgspec

from groundtrace.errors import MissingExtraError
from groundtrace.judges.providers import Endpoint
from groundtrace.judges.replies import Completion, ModelError, excerpt

ModelFunction = Callable[[str], Any]

callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("callers_loop", default=None)
"""Set by the async methods, so that an async function runs on the loop that its clients belong to."""

_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 30


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, Any]]
    options: dict[str, Any] = field(default_factory=dict)
    schema: dict[str, Any] | None = None


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(msgspec.Struct):
    choices: list[_Choice]
    usage: _Tokens | None = None


class HttpTransport:
    """Chat completions. The SDK retries, with back-off and Retry-After; this learns what the server rejects."""

    def __init__(self, endpoint: Endpoint, timeout: float, retries: int) -> None:
        try:
            import openai
        except ImportError:
            raise MissingExtraError("An LLM judge", "llm") from None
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
        self._failures, self._last_failure, self._paused_until = 0, "", 0.0

    def send(self, request: Request) -> Completion:
        import openai

        rejected = self._rejected
        while True:
            body = self._body(request, rejected)
            try:
                raw = self._client.chat.completions.with_raw_response.create(**body)
            except openai.APIError as error:
                if feature := _feature_to_drop(error, body):
                    rejected |= {feature}
                    continue
                raise self._failure(error) from None
            # Only a success proves that the feature was at fault, and not this one request.
            self._rejected |= rejected
            self._failures = 0
            return self._completion(raw.content)

    def require_ready(self) -> None:
        """Spares every remaining item its own time-outs and retries while the server is down."""
        if time.monotonic() < self._paused_until:
            raise ModelError(f"not sent, after {self._failures} failures in a row: {self._last_failure}")

    def _body(self, request: Request, rejected: frozenset[str]) -> dict[str, Any]:
        body = {name: value for name, value in request.options.items() if name not in rejected}
        if "max_tokens" in rejected and "max_tokens" in request.options:
            body["max_completion_tokens"] = request.options["max_tokens"]
        if request.schema and "json_schema" not in rejected:
            described = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        elif request.schema and "json_object" not in rejected:
            body["response_format"] = {"type": "json_object"}
        return body | {"model": self._endpoint.model, "messages": request.messages}

    def _completion(self, content: bytes) -> Completion:
        try:
            response = msgspec.json.decode(content, type=_Response)
            choice = response.choices[0]
        except (msgspec.DecodeError, ValueError, IndexError):
            shown = excerpt(self._endpoint.redact(content.decode(errors="replace")))
            raise ModelError(f"{self._endpoint.host} did not answer with a chat completion: {shown}") from None
        text = choice.message.refusal or choice.message.content or ""
        if isinstance(text, list):
            text = "".join(str(part.get("text", "")) for part in text if part.get("type") == "text")
        tokens = response.usage or _Tokens()
        return Completion(
            self._endpoint.redact(text),
            tokens.prompt_tokens or 0,
            tokens.completion_tokens or 0,
            refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
            cut_off=choice.finish_reason == "length",
        )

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
            self._failures, self._last_failure = self._failures + 1, cause
            if self._failures >= _FAILURES_BEFORE_PAUSE:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
        return ModelError(cause)


def _feature_to_drop(error: Exception, body: dict[str, Any]) -> str | None:
    status, complaint = getattr(error, "status_code", None), str(error).lower()
    if status not in (400, 422, 500, 501):
        return None
    for option in ("temperature", "seed", "max_tokens"):
        if option in body and option in complaint and "support" in complaint:
            return option
    names_the_format = "response_format" in complaint or "schema" in complaint
    too_long = "context" in complaint or "too long" in complaint
    if "response_format" in body and (names_the_format or (status < 500 and not too_long)):
        return str(body["response_format"]["type"])
    return None


class FunctionTransport:
    """A function, sync or async, from a prompt to the reply: text, a dict, or an object with `content` or `text`."""

    def __init__(self, function: ModelFunction, timeout: float) -> None:
        self._function, self._timeout = function, timeout

    def require_ready(self) -> None:
        """A function is always ready."""

    def send(self, request: Request) -> Completion:
        prompt = "\n\n".join(str(message.get("content") or "") for message in request.messages)
        outcome: Future[Any] = Future()
        # A thread of its own, because a function that hangs cannot be stopped, only left behind.
        threading.Thread(target=self._call, args=(prompt, callers_loop.get(), outcome), daemon=True).start()
        try:
            error = outcome.exception(self._timeout)
        except TimeoutError:
            raise ModelError(f"the model function timed out after {self._timeout:g} s") from None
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
        except Exception as error:
            outcome.set_exception(error)

    @staticmethod
    async def _awaited(reply: Awaitable[Any]) -> Any:
        return await reply
