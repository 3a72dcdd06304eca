"""The four verdicts, and what can prove a claim wrong."""

from collections.abc import Sequence

from msgspec import Struct

from groundtrace.binding import AbsentKey, Misplaced, Silence, Working
from groundtrace.claims import Operation
from groundtrace.evidence import Attempt, Entry, Field, Record
from groundtrace.evidence.wholeness import Part
from groundtrace.values.value import Value


class OtherValue(Struct, frozen=True):
    """The field that the claim is bound to has another value."""

    field: Field
    remark: str = ""
    """What the record says, where that is more than the field's value."""


class OtherResult(Struct, frozen=True):
    operation: Operation
    expected: str
    working: str


class NotDone(Struct, frozen=True):
    """The call that the claim is bound to failed, was refused, is pending, or did something else."""

    entry: Entry
    remark: str
    telling: str = ""

    @classmethod
    def by_its_status(cls, entry: Entry) -> "NotDone":
        return cls(entry, entry.status.value, entry.telling)


class Present(Struct, frozen=True):
    """What is denied is there."""

    found: Record | Field
    count: int = 1


class OnlyAPart(Struct, frozen=True):
    attempt: Attempt
    part: Part


class NeverReturned(Struct, frozen=True):
    """No execution gave this output."""


class BrokenSchema(Struct, frozen=True):
    parameter: str
    remark: str


Proof = Misplaced | OtherValue | OtherResult | NotDone | Present | OnlyAPart | NeverReturned | BrokenSchema | Silence


class Supported(Struct, frozen=True):
    fields: Sequence[Field] = ()
    working: str | None = None


class Refuted(Struct, frozen=True):
    proof: Proof
    is_proved: bool
    """False where it rests on a guess at what the claim is about."""


class Unsourced(Struct, frozen=True):
    remark: str = ""
    """What is lacking, where that is more than a source."""
    absent: AbsentKey | None = None
    """The record that the claim is about, if no data holds it."""
    other: Value | Field | None = None
    is_exploring: bool = False
    """Whether it is only a guess at where to read."""


class Unknown(Struct, frozen=True):
    reason: str


Verdict = Supported | Refuted | Unsourced | Unknown

MAY_HAVE_BEEN_DONE = Unknown("a call may have done it")


def from_working(working: Working, source: str = "other figures") -> Verdict:
    """A working that chance would give supports nothing."""
    return Supported((), working.text) if working.is_telling else Unknown(f"it may follow from {source}")
