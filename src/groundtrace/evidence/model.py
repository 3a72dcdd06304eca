"""Documents, records and fields: the evidence as the rules see it."""

from enum import Enum
from typing import Any

from msgspec import Struct

from groundtrace.conversation import Role, ToolCall
from groundtrace.evidence.readings import Reading

# A walk over a record's descendants stops here, so that one huge result cannot slow every later message.
_FAMILY_LIMIT = 300


class Outcome(Enum):
    DATA = "data"
    EMPTY = "empty"
    FAILED = "failed"
    NOT_RECORDED = "not recorded"


class Document(Struct, eq=False):
    """One message's worth of evidence. Role "assistant" holds the arguments of a call that succeeded."""

    message: int | None
    role: Role
    text: str
    tool: str | None = None
    call: ToolCall | None = None
    outcome: Outcome = Outcome.DATA
    records: list["Record"] = []

    @property
    def is_result(self) -> bool:
        return self.role in ("tool", "context")


class Record(Struct, eq=False):
    document: Document
    parent: "Record | None"
    path: str
    shape: str
    """The path without positions and keys: records of one kind share it."""
    line: int | None = None
    is_data: bool = True
    """False for what was only said or asked, which supports a value but does not make a key present."""
    fields: list["Field"] = []
    children: list["Record"] = []
    keys: dict[str, str] = {}
    """The ids and names that it goes by: normal form, and as written."""

    def lineage(self) -> list["Record"]:
        """This record and its parents, whose keys it inherits."""
        found = [self]
        while parent := found[-1].parent:
            found.append(parent)
        return found

    def family(self) -> list["Record"]:
        """This record and its descendants, nearest first."""
        found = [self]
        for record in found:
            if record.children:
                found += record.children[: _FAMILY_LIMIT - len(found)]
        return found

    @property
    def name(self) -> str:
        """What to call it in a finding."""
        return next((written for record in self.lineage() for written in record.keys.values()), self.path)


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
        if isinstance(self.value, bool | None):
            return "null" if self.value is None else str(self.value).lower()
        return str(self.value)
