"""What a claim can be bound to."""

from enum import Enum

from msgspec import Struct

from groundtrace.evidence import Attempt, Field, Record
from groundtrace.values.value import Value


class How(Enum):
    KEY = "key"
    """The record is named in the claim's own clause, row, item or heading."""
    LABEL = "label"
    """No record is named, and only one has a field of that name."""
    POSITION = "position"
    """By the order of a sentence."""
    GUESS = "guess"


class Binding(Struct, frozen=True):
    fields: list[Field]
    how: How
    is_outdated: bool = False
    """Whether a later call may have changed them."""

    @property
    def is_sure(self) -> bool:
        return self.how in (How.KEY, How.LABEL)


class AbsentKey(Struct, eq=False):
    """A key that is spoken of as a record's, though no data holds it."""

    value: Value
    lookalikes: list[tuple[Value, int]]
    """Closest first, with their distances."""
    was_asked: bool
    """Whether the user or a call named it, so that it is no slip of the reply's pen."""
    is_named: bool = False
    """Whether the reply names it."""
    is_disclosed: bool = False
    """Whether the reply denies it, or tells it from its look-alikes."""


class Mention(Struct, eq=False):
    """A value with all that holds it."""

    value: Value
    fields: list[Field]
    records: list[Record] = []
    """Those that go by it."""
    number: float | None = None
    """What the evidence has, where the value rounds it."""
    working: str | None = None
    """How it is another spelling of its field."""
    keys: set[str] | None = None
    """Those of the records that hold it, once they are needed."""


class Reference(Struct, frozen=True):
    """A place where a record is named."""

    value: Value
    records: list[Record]
    absent: AbsentKey | None = None


class Misplaced(Struct, frozen=True):
    """A value that only other records hold than the one it is given for."""

    subject: Reference
    used: Field
    owner: Value | None
    """The key of the record that it comes from."""
    own: Field | None
    how: How


class Working(Struct, frozen=True):
    text: str
    is_telling: bool = True
    """False where chance would often have given such a match."""
    is_a_repeat: bool = False
    """Whether the figure is only said again, and not worked out."""
    is_far_fetched: bool = False
    """Whether it takes several steps, and is not telling."""


class Silence(Struct, eq=False):
    """A look-up that gave nothing."""

    attempt: Attempt
    topic: frozenset[str]
    """What only this look-up was about."""
    is_current: bool
    is_alone: bool
    """Whether no call since the user last spoke brought data."""
