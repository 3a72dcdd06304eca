"""Single messages of every provider and framework. Documents, logs and traces are envelopes around these."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from groundtrace.conversation import Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.messages import adk, chat, langchain, pydantic_ai, responses, sharegpt
from groundtrace.formats.pieces import ROLES, append_to_turn
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, describe, fields, keyword


class Dialect(NamedTuple):
    formats: tuple[str, ...]
    matches: Callable[[Fields], bool]
    read: Callable[[Fields, Origin | None], list[Message]]


_PYDANTIC_AI = Dialect(("pydantic-ai",), pydantic_ai.is_message, pydantic_ai.read)
_RESPONSES = Dialect(("openai-responses",), responses.is_item, responses.read)
DIALECTS = (
    _PYDANTIC_AI,
    Dialect(("gemini",), chat.is_gemini_content, chat.read),
    Dialect(("openai-chat", "openai-responses", "anthropic", "bedrock"), chat.is_message, chat.read),
    _RESPONSES,
    Dialect(("langchain",), langchain.is_message, langchain.read),
    Dialect(("adk",), adk.is_event, adk.read),
    Dialect(("sharegpt",), sharegpt.is_turn, sharegpt.read),
)


def dialect_of(message: Fields) -> Dialect | None:
    for dialect in DIALECTS:
        if dialect.matches(message):
            return dialect
    return None


def is_message(value: Any) -> bool:
    return isinstance(value, Message) or dialect_of(message_fields(value)) is not None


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
    for index, (value, origin) in enumerate(values):
        try:
            dialect, more = _read(value, origin)
        except InputError as error:
            raise InputError(f"message {index}: {error.cause}", line=origin.line if origin else None) from None
        if dialect is _RESPONSES:
            append_to_turn(messages, more)
        elif dialect is _PYDANTIC_AI:
            # Each request repeats the instructions.
            messages += [one for one in more if one.role != "system" or one.text not in instructions]
            instructions |= {one.text for one in more if one.role == "system"}
        else:
            messages += more
    return messages


def _read(value: Any, origin: Origin | None) -> tuple[Dialect | None, list[Message]]:
    if type(value) is dict and (plain := chat.read_plain(value, origin)):
        return None, [plain]
    if isinstance(value, Message):
        return None, [value]
    message = message_fields(value)
    if dialect := dialect_of(message):
        return dialect, dialect.read(message, origin)
    raise InputError(f"expected a message with a 'role' and 'content', but saw {describe(value)}")
