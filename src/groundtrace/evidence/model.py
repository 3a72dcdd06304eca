"""Contents, records and fields, which conversations share; and documents, which place a content in one of them."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from msgspec import Struct

from groundtrace.conversation import Role, ToolCall
from groundtrace.evidence.readings import Reading
from groundtrace.values.value import Value


class Outcome(Enum):
    DATA = "data"
    EMPTY = "empty"
    FAILED = "failed"
    NOT_RECORDED = "not recorded"


class Content(Struct, eq=False):
    """A text as records. It does not change once it is read."""

    text: str
    outcome: Outcome = Outcome.DATA
    records: list["Record"] = []


class Document(Struct, eq=False):
    """One message's worth of evidence."""

    message: int | None
    role: Role
    content: Content
    outcome: Outcome
    tool: str | None = None
    call: ToolCall | None = None
    echoes: frozenset[str | float] = frozenset()
    """What it only repeats of the call's arguments, in normal form."""

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def records(self) -> list["Record"]:
        return self.content.records

    @property
    def is_result(self) -> bool:
        return self.role in ("tool", "context")


class Record(Struct, eq=False):
    content: Content
    parent: "Record | None"
    shape: str
    """The path without positions and keys: records of one kind share it."""
    name: str = ""
    """What it stands under in its parent."""
    position: int | None = None
    line: int | None = None
    is_data: bool = True
    """False for what was only said or asked, which supports a value but does not make a key present."""
    fields: list["Field"] = []
    children: Sequence["Record"] = ()
    keys: tuple[Value, ...] = ()
    """The ids and names that it goes by."""

    @property
    def path(self) -> str:
        path = f"{self.parent.path if self.parent else ''}.{self.name}".strip(".")
        if self.line:
            return f"{path}, line {self.line}" if path else f"line {self.line}"
        return path if self.position is None else f"{path}[{self.position}]"

    def lineage(self) -> list["Record"]:
        """This record and its parents, whose keys it inherits."""
        found = [self]
        while parent := found[-1].parent:
            found.append(parent)
        return found

    def family(self) -> Iterator["Record"]:
        """This record and its descendants, nearest first."""
        found = [self]
        for record in found:
            yield record
            found += record.children


class Field(Struct, eq=False):
    record: Record
    name: str
    """Empty for a plain line."""
    group: str
    """The path from the record to this field, such as "address." or ""."""
    value: Any
    reading: Reading

    @property
    def text(self) -> str:
        value = self.value
        if type(value) is str:
            return value
        return "null" if value is None else str(value).lower() if type(value) is bool else str(value)
