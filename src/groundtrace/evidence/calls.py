"""A tool call, with what became of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from groundtrace.conversation import ToolCall
from groundtrace.evidence.model import Document, Outcome
from groundtrace.evidence.readings import read_field
from groundtrace.evidence.verbs import Effect, effect_of
from groundtrace.values.lazy import lazy
from groundtrace.values.value import Value
from groundtrace.values.words import content_stems, name_stems, word_set

_MAX_DEPTH = 12
_OPEN_ENDED = word_set(
    "bash shell termin exec execut run command cmd code script python sql method request http api action oper "
    "operation agent task deleg comput browser click prompt"
)


def leaves(arguments: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each scalar among a call's arguments, with the name that it stands under."""
    if isinstance(arguments, dict | list | tuple):
        pairs = arguments.items() if isinstance(arguments, dict) else ((name, item) for item in arguments)
        for inner_name, item in pairs if depth < _MAX_DEPTH else ():
            yield from leaves(item, str(inner_name), depth + 1)
    elif isinstance(arguments, str | int | float) and not isinstance(arguments, bool):
        yield name, arguments


@dataclass(eq=False)
class Attempt:
    call: ToolCall
    message: int
    description: str = ""
    result: Document | None = None

    @property
    def tool(self) -> str:
        return self.call.name

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome if self.result else Outcome.NOT_RECORDED

    @lazy
    def effect(self) -> Effect:
        effect = effect_of(self.tool)
        return effect_of(self.description.partition(" ")[0]) if effect is Effect.UNKNOWN else effect

    @property
    def is_write(self) -> bool:
        return self.effect is Effect.WRITE

    @property
    def name_stems(self) -> frozenset[str]:
        return name_stems(self.tool)

    @lazy
    def purpose(self) -> set[str]:
        """The stems with which the tool's definition begins."""
        return content_stems(" ".join(self.description.split()[:4]))

    @lazy
    def is_general(self) -> bool:
        """Whether it is a shell, an interpreter, a generic client or another agent, which can do anything."""
        names = {name.lower() for name, _ in self.arguments}
        return self.effect is Effect.UNKNOWN and not _OPEN_ENDED.isdisjoint(names | self.name_stems)

    @lazy
    def arguments(self) -> list[tuple[str, Any]]:
        return list(leaves(self.call.arguments))

    @lazy
    def keys(self) -> set[str]:
        """The arguments' values, in normal form."""
        return {key for name, value in self.arguments for key in read_field(name, value).keys}

    @lazy
    def identities(self) -> list[Value]:
        """The ids and names among the arguments."""
        short = [(name, value) for name, value in self.arguments[:20] if len(str(value)) <= 200]
        return [identity for name, value in short for identity in read_field(name, value).identities]

    @lazy
    def topic(self) -> set[str]:
        """The stems of the tool's name and of its short arguments."""
        texts = [value for _, value in self.arguments if isinstance(value, str) and len(value) <= 200]
        return content_stems(" ".join(texts)) | name_stems(self.tool)
