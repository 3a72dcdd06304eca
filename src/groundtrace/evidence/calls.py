"""A tool call, with what came back."""

from itertools import repeat
from typing import Any

from groundtrace.conversation import ToolCall
from groundtrace.evidence.model import Document, Outcome
from groundtrace.evidence.readings import read_field
from groundtrace.evidence.verbs import Effect, effect_of
from groundtrace.values.lazy import lazy
from groundtrace.values.value import Value
from groundtrace.values.words import content_stems, name_stems, word_set

_NESTED, _SCALARS = (dict, list, tuple), (str, int, float)
_MAX_DEPTH = 12
_ROUTING = word_set("tool tool_name toolname function function_name action operation")
_LONGEST_NAME = 200


def leaves(arguments: Any, name: str = "", depth: int = 0) -> list[tuple[str, Any]]:
    """Each scalar among a call's arguments, with the name that it stands under."""
    found: list[tuple[str, Any]] = []
    if isinstance(arguments, _NESTED):
        pairs = arguments.items() if isinstance(arguments, dict) else zip(repeat(name), arguments)
        for inner_name, item in pairs if depth < _MAX_DEPTH else ():
            if type(item) is str:
                found.append((str(inner_name), item))
            else:
                found += leaves(item, str(inner_name), depth + 1)
    elif isinstance(arguments, _SCALARS) and not isinstance(arguments, bool):
        found.append((name, arguments))
    return found


def tool_meant(call: ToolCall) -> str:
    """A router's call is that of the tool it names."""
    if effect_of(call.name) is Effect.UNKNOWN and isinstance(call.arguments, dict):
        for name, value in call.arguments.items():
            if str(name).lower() in _ROUTING and isinstance(value, str) and " " not in value and 1 < len(value) < 80:
                return value if "tool" in name or "function" in name else f"{value} {call.name}"
    return call.name


class Attempt:
    def __init__(self, call: ToolCall, message: int, description: str = "") -> None:
        self.call, self.message, self.description = call, message, description
        self.tool = tool_meant(call)
        self.arguments = leaves(call.arguments)
        self.result: Document | None = None

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome if self.result else Outcome.NOT_RECORDED

    @lazy
    def effect(self) -> Effect:
        effect = effect_of(self.tool)
        return effect_of(self.description.partition(" ")[0]) if effect is Effect.UNKNOWN else effect

    @lazy
    def values(self) -> frozenset[str | float]:
        """The keys and numbers among the arguments, in normal form."""
        readings = [read_field(name, value) for name, value in self.arguments]
        return frozenset(
            [key for one in readings for key in one.keys] + [n for one in readings for n, _ in one.numbers]
        )

    @lazy
    def identities(self) -> list[Value]:
        """The ids and names among the arguments."""
        short = [(name, value) for name, value in self.arguments if len(str(value)) <= _LONGEST_NAME]
        return [identity for name, value in short for identity in read_field(name, value).identities]

    @lazy
    def topic(self) -> frozenset[str]:
        """The stems of the tool's name and of its short arguments."""
        texts = [value for _, value in self.arguments if isinstance(value, str) and len(value) <= _LONGEST_NAME]
        return name_stems(self.tool) | content_stems(" ".join(texts))
