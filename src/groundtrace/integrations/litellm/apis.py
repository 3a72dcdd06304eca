"""The APIs that the proxy speaks: how each holds a request, a reply and a stream."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar
from uuid import uuid4

import litellm
from litellm.llms.anthropic.pass_through.messages.fake_stream_iterator import FakeAnthropicMessagesStreamIterator
from litellm.responses.streaming_iterator import build_synthetic_response_events

from groundtrace.formats.shapes import dig, fields
from groundtrace.integrations.review import Correction

Request = dict[str, Any]


class Api(ABC):
    route: ClassVar[Any]
    """The router's name for it."""
    history_key: ClassVar[str] = "messages"

    @abstractmethod
    def owns(self, reply_or_chunk: Any) -> bool: ...

    @abstractmethod
    def assemble(self, chunks: list[Any]) -> Any:
        """The reply that a stream adds up to."""

    @abstractmethod
    def saying(self, text: str, reply: Any) -> Any:
        """The reply with `text` as all of its content."""

    @abstractmethod
    def chunks_of(self, reply: Any, rejected: list[Any]) -> list[Any]:
        """A stream of what `saying` gave, in place of the `rejected` one."""

    @abstractmethod
    def note_on_stream(self, chunks: list[Any], metadata: dict[str, Any]) -> None: ...

    def note(self, reply: Any, metadata: dict[str, Any]) -> None:
        for key, value in metadata.items():
            setattr(reply, key, value)

    def drafts(self, reply: Any) -> list[Any]:
        return [reply]

    def hides_searches(self, request: Request) -> bool:
        return False

    def history(self, request: Request) -> list[Any]:
        given = request.get(self.history_key) or []
        return [{"role": "user", "content": given}] if isinstance(given, str) else given

    def corrected(self, request: Request, corrections: Sequence[Correction]) -> Request:
        return request | {self.history_key: [*self.history(request), *map(dict, corrections)]}


class ChatCompletions(Api):
    route = "acompletion"

    def owns(self, reply_or_chunk: Any) -> bool:
        return isinstance(reply_or_chunk, litellm.ModelResponse | litellm.ModelResponseStream)

    def assemble(self, chunks: list[Any]) -> Any:
        # LiteLLM's builder would run several choices together.
        by_index: dict[int, list[Any]] = {}
        for chunk in chunks:
            for choice in chunk.choices:
                by_index.setdefault(choice.index, []).append(chunk.model_copy(update={"choices": [choice]}))
        replies: list[Any] = [litellm.stream_chunk_builder(own) for own in by_index.values()]
        choices = [reply.choices[0] for reply in replies]
        return litellm.ModelResponse(id=chunks[0].id, model=chunks[0].model, choices=choices)

    def drafts(self, reply: Any) -> list[Any]:
        return [{"choices": [choice]} for choice in reply.model_dump(exclude_none=True)["choices"]]

    def hides_searches(self, request: Request) -> bool:
        kinds = {dig(tool, "type") for tool in request.get("tools") or ()}
        return "web_search_options" in request or not kinds <= {"function", "custom"}

    def saying(self, text: str, reply: Any) -> Any:
        choice = litellm.Choices(message=litellm.Message(content=text), finish_reason="stop")
        return reply.model_copy(update={"choices": [choice]})

    def chunks_of(self, reply: Any, rejected: list[Any]) -> list[Any]:
        said = {"role": "assistant", "content": reply.choices[0].message.content}
        choices: list[Any] = [{"delta": said}, {"delta": {}, "finish_reason": "stop"}]
        chunks = [litellm.ModelResponseStream(id=reply.id, model=reply.model, choices=[one]) for one in choices]
        usage = next((chunk.usage for chunk in reversed(rejected) if getattr(chunk, "usage", None)), None)
        return [*chunks, litellm.ModelResponseStream(id=reply.id, choices=[], usage=usage)] if usage else chunks

    def note_on_stream(self, chunks: list[Any], metadata: dict[str, Any]) -> None:
        # The proxy may drop a last chunk that holds only the usage.
        endings = [chunk for chunk in chunks if any(choice.finish_reason for choice in chunk.choices)]
        self.note((endings or chunks)[-1], metadata)


class Responses(Api):
    route, history_key = "aresponses", "input"

    def owns(self, reply_or_chunk: Any) -> bool:
        kind = getattr(reply_or_chunk, "type", None)
        is_event = isinstance(kind, str) and kind.startswith("response.")
        return is_event or isinstance(reply_or_chunk, litellm.ResponsesAPIResponse)

    def assemble(self, chunks: list[Any]) -> Any:
        reply = next(chunk.response for chunk in reversed(chunks) if getattr(chunk, "response", None))
        finished = [chunk.item for chunk in chunks if chunk.type == "response.output_item.done"]
        return reply if reply.output else reply.model_copy(update={"output": finished})

    def drafts(self, reply: Any) -> list[Any]:
        return [[item if isinstance(item, dict) else item.model_dump(exclude_none=True) for item in reply.output]]

    def saying(self, text: str, reply: Any) -> Any:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "status": "completed"}
        return reply.model_copy(update={"output": [message | {"content": content}]})

    def chunks_of(self, reply: Any, rejected: list[Any]) -> list[Any]:
        whole = len(reply.output[0]["content"][0]["text"]) or 1
        return list(build_synthetic_response_events(transformed=reply, logging_obj=None, chunk_size=whole))

    def note_on_stream(self, chunks: list[Any], metadata: dict[str, Any]) -> None:
        self.note(getattr(chunks[-1], "response", chunks[-1]), metadata)


class AnthropicMessages(Api):
    """Its streams arrive as the bytes of server-sent events, cut anywhere."""

    route = "anthropic_messages"

    def owns(self, reply_or_chunk: Any) -> bool:
        if isinstance(reply_or_chunk, bytes | str):
            return _as_bytes(reply_or_chunk).lstrip().startswith(b"event:")
        return isinstance(reply_or_chunk, dict) and reply_or_chunk.get("type") == "message"

    def assemble(self, chunks: list[Any]) -> Any:
        # LiteLLM's assembler gives a chat completion, without the results of the provider's own tools.
        reply: dict[str, Any] = {"role": "assistant"}
        blocks: dict[int, dict[str, Any]] = {}
        for event in _events(chunks):
            if event["type"] == "message_start":
                reply |= event["message"]
            elif event["type"] == "message_delta":
                reply["usage"] = reply.get("usage", {}) | event.get("usage", {})
            elif event["type"] == "content_block_start":
                blocks[event["index"]] = event["content_block"]
            elif event["type"] == "content_block_delta":
                _extend(blocks[event["index"]], event["delta"])
        return reply | {"content": list(blocks.values())}

    def saying(self, text: str, reply: Any) -> Any:
        return reply | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}

    def chunks_of(self, reply: Any, rejected: list[Any]) -> list[Any]:
        return list(FakeAnthropicMessagesStreamIterator(reply).chunks)

    def note(self, reply: Any, metadata: dict[str, Any]) -> None:
        reply.update(metadata)

    def note_on_stream(self, chunks: list[Any], metadata: dict[str, Any]) -> None:
        """On the message that opens the stream, which clients add the rest to."""
        events = [*_events(chunks)]
        for event in events:
            if event["type"] == "message_start":
                self.note(event["message"], metadata)
        chunks[:] = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events]


def _as_bytes(chunk: bytes | str) -> bytes:
    return chunk.encode() if isinstance(chunk, str) else chunk


def _events(chunks: list[Any]) -> Iterator[dict[str, Any]]:
    for line in b"".join(map(_as_bytes, chunks)).splitlines():
        if line.startswith(b"data:") and (data := line.removeprefix(b"data:").strip()) != b"[DONE]":
            yield json.loads(data)


def _extend(block: dict[str, Any], delta: dict[str, Any]) -> None:
    if "text" in delta:
        block["text"] += delta["text"]
    elif "partial_json" in delta:
        block["input"] = (block["input"] or "") + delta["partial_json"]
    elif "citation" in delta:
        block["citations"] = [*(block.get("citations") or ()), delta["citation"]]


def wants_structure(request: Request) -> bool:
    """Whether the client will parse the reply as JSON or as a call, so that plain words cannot stand in for it."""
    asked = [request.get("response_format"), request.get("output_format")]
    asked += [dig(request.get(key), "format") for key in ("text", "output_config")]
    choice = request.get("tool_choice")
    is_forced = fields(choice).get("type", choice) in ("required", "any", "tool", "function")
    return is_forced or any(form and dig(form, "type") != "text" for form in asked)


APIS: tuple[Api, ...] = (ChatCompletions(), Responses(), AnthropicMessages())
