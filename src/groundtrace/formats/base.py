"""The three kinds of format."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields

Item = Conversation | InputError
Record = tuple[Any, Place]


class DocumentFormat(Struct, frozen=True):
    """One JSON object holds whole conversations."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[Fields, Place], Iterable[Item]]


class LogFormat(Struct, frozen=True):
    """A conversation is spread over many JSON objects, so a file's are gathered and read together."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[list[Record]], Iterable[Item]]
    has_asides: bool = False
    """Whether its writer adds lines of ever new types, which hold no part of the conversation."""


class TextFormat(Struct, frozen=True):
    """Not JSON. `read` takes the text and the file's name, and gives None if the text is of another format."""

    name: str
    read: Callable[[str, str | None], list[Item] | None]
