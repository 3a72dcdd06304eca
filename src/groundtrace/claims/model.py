"""The one Claim, and the bodies that it can have."""

from enum import Enum
from typing import Generic, TypeVar

from msgspec import Struct

from groundtrace.claims.wording import Attribute, attribute_at, is_called_a_key, is_rough
from groundtrace.conversation import ToolCall
from groundtrace.findings import Span
from groundtrace.text import Clause, Modality, Word
from groundtrace.text.tokens import flags_of, stems_of
from groundtrace.values.lazy import lazy
from groundtrace.values.value import Value


class Wording(Struct, frozen=True):
    """A value in words: the "gold" of "Tier: gold"."""

    text: str
    stems: frozenset[str]
    truth: bool | None = None
    is_negated: bool = False


class Truth(Struct, frozen=True):
    """Whether something has the property that a yes/no field stands for."""

    holds: bool
    names: tuple[str, ...]
    """The field, or all of a group such as `parking`."""
    group: str
    words: tuple[str, ...]
    is_hearsay: bool = False


class Hours(Struct, frozen=True):
    """That something is open, or closed, on some weekdays."""

    days: frozenset[int]
    is_open: bool
    times: tuple[Value, Value] | None = None


class Period(Struct, frozen=True):
    """The months that figures are said to cover."""

    months: frozenset[int]


class Has(Struct, frozen=True):
    value: Value | Wording | Truth | Hours | Period
    attribute: Attribute | None = None
    """None where it is to be read from the words around the value."""


class Voice(Enum):
    OWN = "I sent it"
    PASSIVE = "it has been sent"
    TERSE = "Sent."
    STATE = "it is booked"


class Did(Struct, frozen=True):
    verb: str
    """A stem. Empty for "Done."."""
    actions: frozenset[str]
    """The verb, and the nouns that stand for one: the "refund" of "processed the refund"."""
    object: frozenset[str]
    keys: tuple[Value, ...]
    voice: Voice
    covers_all: bool = False
    is_a_recap: bool = False
    """Whether it is said to have happened "already" or "earlier"."""
    is_news: bool = False
    """Whether it is announced, as in "has been successfully sent"."""
    check: str = ""
    """For a check that is said to have passed: "tests", "lint", "types" or "build". For a look-up: "look-up"."""


class Operation(Enum):
    SHOWN = "the working"
    SUM = "total"
    MEAN = "average"
    DIFFERENCE = "difference"
    CHANGE = "change"
    DURATION = "length of time"
    WEEKDAY = "weekday"
    DAY = "relative day"
    DIRECTION = "rise or fall"
    BOUND = "threshold"
    EXTREME = "superlative"


class Computes(Struct, frozen=True):
    operation: Operation
    operands: tuple[Value, ...]
    result: Value | None = None
    expected: tuple[float, ...] = ()
    """What shown working comes to in each reading; a weekday's number; the days from today."""
    working: str = ""
    sign: int = 0
    """1 for a rise, "above" or "highest"; -1 for the opposite."""
    measure: frozenset[str] = frozenset()
    """The stems of what is compared."""
    is_laid_out: bool = False
    """Whether the operands are plainly all there are: a table's column, or the same sentence."""


class Quantity(Enum):
    NONE = "none"
    COUNT = "count"
    ALL = "all"


class Exists(Struct, frozen=True):
    quantity: Quantity
    noun: str
    """A stem."""
    modifiers: frozenset[str] = frozenset()
    value: Value | None = None
    """The count, or the key that is denied."""
    is_qualified: bool = False
    """Whether further words narrow the set."""


class Quotes(Struct, frozen=True):
    text: str
    is_output: bool = False
    """Whether it is set out as what a tool returned."""
    tool: str | None = None
    arguments: str = ""
    follows_a_call: bool = False


class Role(Enum):
    """What an argument is for."""

    KEY = "who or which"
    NAME = "a name"
    PLACE = "where to read"
    MOMENT = "a moment"
    FIGURE = "a figure"
    CALL = "the call as a whole"


class Passes(Struct, frozen=True):
    call: ToolCall
    parameter: str
    value: Value
    role: Role
    is_placeholder: bool = False
    must_come_from_tool: bool = False


class Says(Struct, frozen=True):
    reports_data: bool
    """Whether it is worded as something found out, about the user or about what was sought."""
    leads_a_list: bool = False
    """Whether it announces some definite things: "The top three were:"."""


Body = TypeVar("Body", Has, Did, Computes, Exists, Quotes, Passes, Says, covariant=True)


class Claim(Generic[Body]):
    def __init__(self, body: Body, span: Span | None, clause: Clause | None = None, at: int = 0) -> None:
        self.body: Body = body
        self.span, self.clause, self.at = span, clause, at
        """`at` is its first token's place in the clause."""
        self.start = span[0] if span else 0
        self.modality = Modality.ASSERTED
        if clause:
            example = clause.sentence.example_start
            self.modality = clause.modality | (Modality.EXAMPLE if example is not None and example < self.start else 0)

    @lazy
    def is_negated(self) -> bool:
        tokens = self.clause.tokens[: self.at] if self.clause and self.clause.is_negated else ()
        return any(token.flags & Word.NEGATION for token in tokens)

    @property
    def is_denied(self) -> bool:
        """ "Never reaches 30" gives a bound of the writer's own, where "No, it is 30" reports a figure."""
        before = self.clause.tokens[max(0, self.at - 3) : self.at] if self.clause else []
        return not flags_of(before) & Word.MARK and any(token.word in ("not", "never") for token in before)

    @lazy
    def attribute(self) -> Attribute | None:
        """The name under which the value is given."""
        given = self.body.attribute if isinstance(self.body, Has) else None
        return given or (attribute_at(self.clause, self.at) if self.clause else None)

    @lazy
    def topic(self) -> frozenset[str]:
        """The stems of its sentence and of the lines that it stands under."""
        if not self.clause:
            return frozenset()
        above = (line.sentences[-1].stems for line in self.clause.line.ancestors())
        return self.clause.sentence.stems.union(stems_of(self.clause.header), *above)

    @lazy
    def near_topic(self) -> frozenset[str]:
        """As `topic`, without the other clauses of its sentence."""
        others = self.clause.sentence.stems - self.clause.stems if self.clause and self.clause.column < 0 else ()
        return self.topic.difference(others)

    @property
    def is_personal(self) -> bool:
        """Whether it speaks of the user, or stands under a line that does."""
        if not self.clause:
            return False
        line = self.clause.line
        lead = line.parent.sentences[-1].flags if line.is_item and line.parent else 0
        return bool((self.clause.sentence.flags | lead) & Word.YOU)

    @property
    def is_about_the_user(self) -> bool:
        """Whether the user, or something of theirs, is the subject of its clause."""
        opening = self.clause.tokens[:4] if self.clause else []
        return any(token.flags & Word.YOU for token in opening) and not self.modality & ~Modality.GENERAL

    @property
    def has_a_value(self) -> bool:
        return self.clause is not None and bool(self.clause.flags & Word.VALUE)

    @property
    def header_stems(self) -> frozenset[str]:
        return stems_of(self.clause.header) if self.clause else frozenset()

    @property
    def says_it_is_all(self) -> bool:
        said = {token.word for token in self.clause.tokens} if self.clause else set()
        return not said.isdisjoint(("only", "all", "total", "altogether", "have", "has", "there"))

    @property
    def is_exhaustive(self) -> bool:
        """ "None", "went through all", "here are all"; and not "all prices are in euros"."""
        tokens = self.clause.tokens if self.clause else []
        is_a_whole_list = type(self.body) is Exists and not self.body.noun
        return (
            is_a_whole_list
            or tokens[self.at].word == "none"
            or any(token.flags & (Word.BE | Word.PAST) or token.word == "through" for token in tokens[: self.at])
        )

    @property
    def names_a_window(self) -> bool:
        """ "In the last 30 days" says how far a search went."""
        return (
            self.clause is not None and self.at > 0 and self.clause.tokens[self.at - 1].word in ("last", "past", "next")
        )

    @property
    def sets_a_deadline(self) -> bool:
        """ "Within 5 days", "takes 3 to 5 days"."""
        before = self.clause.tokens[max(0, self.at - 4) : self.at] if self.clause else []
        return any(token.word in ("within", "in") or token.stem in ("take", "allow", "add") for token in before)

    @property
    def is_contrasted(self) -> bool:
        """Whether its sentence, or a line above, sets one thing against another."""
        if not self.clause:
            return False
        own = self.clause.line
        above = any(line.flags & Word.CONTRAST for line in own.ancestors() if line.is_item or line is own.parent)
        return above or bool(self.clause.sentence.flags & Word.CONTRAST)

    @property
    def is_past(self) -> bool:
        return self.clause is not None and any(one.word in ("was", "were", "had") for one in self.clause.tokens)

    @property
    def is_rough(self) -> bool:
        return self.clause is not None and is_rough(self.clause.tokens, self.at)

    @property
    def is_called_a_key(self) -> bool:
        return self.clause is not None and is_called_a_key(self.clause, self.at)
