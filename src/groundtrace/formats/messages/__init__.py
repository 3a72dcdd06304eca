"""Single messages of every provider and framework. Documents, logs and traces are envelopes around these."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.gaps import CITED, COMPACTED, unknown_part
from groundtrace.formats.messages import adk, agentchat, chat, langchain, pydantic_ai, responses, sharegpt
from groundtrace.formats.pieces import ROLES, append_to_turn
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, describe, fields, keyword


class Dialect(NamedTuple):
    formats: tuple[str, ...]
    matches: Callable[[Fields], bool]
    read: Callable[[Fields, Origin | None], list[Message]]


_ODD_ITEMS = 3
_PYDANTIC_AI = Dialect(("pydantic-ai",), pydantic_ai.is_message, pydantic_ai.read)
_RESPONSES = Dialect(("openai-responses",), responses.is_item, responses.read)
_CHAT = Dialect(
    ("openai-chat", "openai-responses", "anthropic", "bedrock", "vercel", "autogen", "cline", "swe-agent"),
    chat.is_message,
    chat.read,
)
DIALECTS = (
    _PYDANTIC_AI,
    Dialect(("gemini", "vercel"), chat.has_parts, chat.read),
    _CHAT,
    _RESPONSES,
    Dialect(("langchain",), langchain.is_message, langchain.read),
    Dialect(("adk",), adk.is_event, adk.read),
    Dialect(("autogen",), agentchat.is_message, agentchat.read),
    Dialect(("sharegpt",), sharegpt.is_turn, sharegpt.read),
)


def dialect_of(message: Fields) -> Dialect | None:
    for dialect in DIALECTS:
        if dialect.matches(message):
            return dialect
    return None


def is_message(value: Any) -> bool:
    return isinstance(value, Message) or dialect_of(message_fields(value)) is not None


def has_messages(values: Iterable[Any]) -> bool:
    """Whether a list is one of messages, though a few odd items and any number of unknown types come first."""
    odd = 0
    for value in values:
        if is_message(value):
            return True
        if (odd := odd + ("type" not in fields(value))) == _ODD_ITEMS:
            break
    return False


def message_fields(value: Any) -> Fields:
    """LangChain also takes a message as `(role, text)`."""
    if isinstance(value, tuple | list) and len(value) == 2 and keyword(value[0]) in ROLES:
        return {"role": value[0], "content": value[1]}
    return fields(value)


def read_one(value: Any, origin: Origin | None = None) -> list[Message]:
    return _read(value, origin)[1]


def read_many(values: Iterable[Any], place: Place) -> list[Message]:
    return read_placed((value, place.origin_of(value)) for value in values)


def read_placed(values: Iterable[tuple[Any, Origin | None]]) -> list[Message]:
    messages: list[Message] = []
    instructions = set()
    has_replied = has_searched = False
    for index, (value, origin) in enumerate(values):
        try:
            dialect, more = _read(value, origin)
        except InputError as error:
            raise InputError(f"message {index}: {error.cause}", line=origin.line if origin else None) from None
        if dialect is not None:
            # What a summary or a citation stands for may be in the log after all.
            more = [
                one for one in more if not (has_replied if one.gap == COMPACTED else has_searched and one.gap == CITED)
            ]
        for one in more:
            has_replied = has_replied or one.role == "assistant"
            has_searched = one.role != "user" and (has_searched or "search" in (one.tool or ""))
        if dialect is _CHAT and len(more) > 1 and messages and _is_plain_reply(value):
            messages[-1:] = _with_sources(messages[-1], more[:-1]), more[-1]
        elif dialect is _RESPONSES:
            append_to_turn(messages, more)
        elif dialect is _PYDANTIC_AI:
            # Each request repeats the instructions.
            messages += [one for one in more if one.role != "system" or one.text not in instructions]
            instructions |= {one.text for one in more if one.role == "system"}
        else:
            messages += more
    return messages


def _is_plain_reply(value: Any) -> bool:
    message = fields(value)
    return isinstance(message.get("content", ""), str) and message.keys().isdisjoint(
        ("toolinvocations", "message", "contents")
    )


def _with_sources(previous: Message, sources: list[Message]) -> Message:
    """OpenAI chat keeps its own numbering, so what the provider retrieved for a reply joins the question."""
    texts = [source.text for source in sources if source.text]
    gap = previous.gap or next((source.gap for source in sources if source.gap), None)
    if previous.role == "user":
        return replace(previous, text="\n\n".join([previous.text, *texts]), gap=gap)
    return replace(previous, gap=gap or CITED)


def _read(value: Any, origin: Origin | None) -> tuple[Dialect | None, list[Message]]:
    if type(value) is dict and (plain := chat.read_plain(value, origin)):
        return None, plain
    if isinstance(value, Message):
        return None, [value]
    message = message_fields(value)
    if dialect := dialect_of(message):
        return dialect, dialect.read(message, origin)
    if kind := keyword(message.get("type")):
        return _RESPONSES, [unknown_part(kind, origin)]
    raise InputError(f"expected a message with a 'role' and 'content', but saw {describe(value)}")
