"""What a model returns, and how JSON is asked for and read."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from groundtrace.errors import GroundtraceError

T = TypeVar("T")

_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_MOST_BRACES_TRIED = 50


class ModelError(GroundtraceError):
    """A model gave no usable reply. The message is the cause, and holds no key."""


class InvalidReplyError(ModelError):
    """The model answered, but not with what was asked for."""


class ContextError(ModelError):
    """The prompt is too long for the model. `tokens` is how many the server took, if it said."""

    def __init__(self, cause: str, tokens: int | None = None) -> None:
        super().__init__(cause)
        self.tokens = tokens


@dataclass
class Usage:
    """Tokens are as the server counted them. A reply from the cache costs none."""

    calls: int = 0
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    cached: bool = False
    refused: bool = False
    cut_off: bool = False
    """The reply stopped at the token limit."""


def json_schema(shape: type) -> dict[str, Any]:
    """The schema of `shape` as strict structured output wants it: closed objects, all required, no references."""
    schema = msgspec.json.schema(shape)
    definitions = schema.pop("$defs", {})

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(definitions[node["$ref"].rpartition("/")[2]])
        node = {key: value for key, value in node.items() if key not in ("title", "default")}
        if "enum" in node and all(isinstance(value, str) for value in node["enum"]):
            node["type"] = "string"
        if "properties" in node:
            node["properties"] = {name: strict(value) for name, value in node["properties"].items()}
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        if "items" in node:
            node["items"] = strict(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [strict(option) for option in node["anyOf"]]
        return node

    return strict(schema)


def parse(reply: Completion, shape: type[T]) -> T:
    """The reply's JSON object as `shape`. Reasoning, code fences and chat around it are skipped."""
    if reply.refused:
        raise ModelError(f"the model refused: {excerpt(reply.text)}" if reply.text else "the model refused")
    text = _THINKING.sub("", reply.text)
    fitting: list[T] = []
    misfit = None
    for value in _objects(text):
        try:
            fitting.append(msgspec.convert(value, shape, strict=False))
        except msgspec.ValidationError as error:
            misfit = error
    if fitting:
        # A model that repeats a verdict planted in the transcript beside its own has not given one answer.
        if any(other != fitting[0] for other in fitting):
            raise InvalidReplyError("the reply holds several different answers")
        return fitting[0]
    if reply.cut_off:
        raise ModelError("the reply was cut off at the token limit")
    if misfit:
        raise InvalidReplyError(f"the reply does not fit the schema: {misfit}")
    raise InvalidReplyError(f"the reply is not valid JSON: {excerpt(text)}" if text.strip() else "the reply is empty")


def _objects(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False)
    found, position = [], 0
    for _ in range(_MOST_BRACES_TRIED):
        if (position := text.find("{", position)) < 0:
            break
        try:
            value, position = decoder.raw_decode(text, position)
            found.append(value)
        except (ValueError, RecursionError):
            position += 1
    return found


def excerpt(text: str, length: int = 160) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"
