"""The hooks that the proxy calls, for a whole reply and for a stream."""

import inspect
from collections.abc import AsyncGenerator, AsyncIterable, Mapping
from contextvars import ContextVar
from typing import Any

from fastapi import HTTPException
from litellm.integrations.custom_guardrail import CustomGuardrail

from groundtrace.config import unknown_name
from groundtrace.conversation import Conversation
from groundtrace.errors import InputError, SettingsError
from groundtrace.integrations.decisions import METADATA_KEY, Decision
from groundtrace.integrations.drafts import conversation_of
from groundtrace.integrations.litellm.apis import APIS, Api, Request, wants_structure
from groundtrace.integrations.policy import Policy, import_policy
from groundtrace.integrations.review import Review

_SEEN_BY_THE_MODEL = ("model", "system", "instructions", "prompt", "tools", "functions")
_HELD_ELSEWHERE = ("previous_response_id", "conversation", "prompt_id", "vector_store_ids")
# What the proxy adds to a request for one call. A retry is a call of its own, on the same key's bill.
_OF_ONE_CALL = ("litellm_logging_obj", "litellm_call_id", "deployment", "_litellm_")
# A guardrail that is set on a model also runs inside the router, and so inside its own retry.
_is_retrying = ContextVar("is_retrying", default=False)


class GroundingGuardrail(CustomGuardrail):
    """Checks each reply before the client gets it. `policy` is `Policy`'s options, or `module:name` of a `Policy`."""

    def __init__(self, policy: Policy | Mapping[str, Any] | str | None = None, **options: Any) -> None:
        super().__init__(**options)
        if self.event_hook not in (None, "post_call", ["post_call"]):
            raise SettingsError(f"groundtrace checks replies, so its mode is post_call, not {self.event_hook}")
        self._policy = policy if isinstance(policy, Policy) else _policy_from(policy or {})

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # LiteLLM does not look for an inherited hook, and would let streams by.
        hook = "async_post_call_streaming_iterator_hook"
        setattr(cls, hook, getattr(cls, hook))

    async def async_post_call_success_hook(self, data: Request, user_api_key_dict: Any, response: Any) -> Any:
        if _is_retrying.get() or (api := self._api_of(response, data)) is None:
            return response
        review = self._review(api, data)
        while (decision := await self._decide(api, review, response)).action == "retry":
            response = await _ask_again(api, data, review, user_api_key_dict)
        self._record(decision, data)
        if decision.action == "block":
            response = api.saying(decision.text, response)
        api.note(response, decision.metadata)
        return response

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: AsyncIterable[Any], request_data: Request
    ) -> AsyncGenerator[Any, None]:
        stream = aiter(response)
        if (first := await anext(stream, None)) is None:
            return
        if (api := self._api_of(first, request_data)) is None:
            yield first
            async for chunk in stream:
                yield chunk
            return
        review, chunks = self._review(api, request_data), [first]
        if review._only_logs:
            yield first
        while True:
            async for chunk in stream:
                chunks.append(chunk)
                if review._only_logs:
                    yield chunk
            reply, decision = None, Decision("pass")
            with self._policy._containing_crashes("read the stream"):
                reply = api.assemble(chunks)
            if reply is None or (decision := await self._decide(api, review, reply)).action != "retry":
                break
            stream, chunks = aiter(await _ask_again(api, request_data, review, user_api_key_dict)), []
        self._record(decision, request_data)
        if decision.action == "block":
            chunks = api.chunks_of(api.saying(decision.text, reply), chunks)
        if decision.metadata:
            api.note_on_stream(chunks, decision.metadata)
        for chunk in () if review._only_logs else chunks:
            yield chunk

    def _api_of(self, reply_or_chunk: Any, request: Request) -> Api | None:
        """None for embeddings, images and the like."""
        api = next((api for api in APIS if api.owns(reply_or_chunk)), None)
        if api is None and (request.get("messages") or request.get("contents")):
            with self._policy._containing_crashes("check the model's message"):
                raise InputError("the guardrail reads only /chat/completions, /responses and /v1/messages")
        return api

    def _review(self, api: Api, request: Request) -> Review:
        return Review(
            self._policy,
            lambda: _conversation(api, request),
            is_partial=any(request.get(key) for key in _HELD_ELSEWHERE),
            conversation_id=request.get("litellm_session_id"),
        )

    async def _decide(self, api: Api, review: Review, reply: Any) -> Decision:
        decision = Decision("pass")
        for draft in api.drafts(reply):
            if (decision := await review.decide_async(draft)).action != "pass":
                break
        return decision

    def _record(self, decision: Decision, request: Request) -> None:
        """Tells the proxy's own logs, and refuses a request whose reply cannot be replaced."""
        note = decision.metadata.get(METADATA_KEY, {})
        self.add_standard_logging_guardrail_information_to_request_data(
            note, request, "guardrail_intervened" if note else "success", guardrail_provider="groundtrace"
        )
        if decision.action == "block" and wants_structure(request):
            raise HTTPException(400, {"error": "The answer was blocked.", **decision.metadata})


def _policy_from(setting: Mapping[str, Any] | str) -> Policy:
    if isinstance(setting, str):
        return import_policy(setting)
    known = list(inspect.signature(Policy).parameters)
    for name in setting.keys() - known:
        raise SettingsError(unknown_name("policy option", name, known))
    return Policy(**setting)


def _conversation(api: Api, request: Request) -> Conversation:
    seen = {key: request[key] for key in _SEEN_BY_THE_MODEL if request.get(key)}
    return conversation_of(seen | {api.history_key: api.history(request)}, hides_searches=api.hides_searches(request))


async def _ask_again(api: Api, request: Request, review: Review, key: Any) -> Any:
    from litellm.proxy import proxy_server
    from litellm.proxy.route_llm_request import route_request

    corrected = api.corrected(request, review.corrections)
    again = {name: value for name, value in corrected.items() if not name.startswith(_OF_ONE_CALL)}
    again |= {name: dict(again[name]) for name in ("metadata", "litellm_metadata") if again.get(name)}
    token = _is_retrying.set(True)
    try:
        return await (await route_request(again, proxy_server.llm_router, proxy_server.user_model, api.route, key))
    finally:
        _is_retrying.reset(token)
