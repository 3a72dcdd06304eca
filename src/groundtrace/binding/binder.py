"""Binds the claims of one message. Each part is worked out when a claim first needs it."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from groundtrace.binding.absent import absent_keys, asked_keys
from groundtrace.binding.columns import Columns
from groundtrace.binding.derivation import Search
from groundtrace.binding.fields import bind_fields, is_named_by, is_outdated, names_for
from groundtrace.binding.figures import Figures
from groundtrace.binding.holders import look_up
from groundtrace.binding.model import AbsentKey, Binding, How, Mention, Reference, Silence
from groundtrace.binding.moments import values_of
from groundtrace.binding.requests import Request
from groundtrace.binding.silences import silences
from groundtrace.binding.subjects import Subjects
from groundtrace.binding.wording import is_a_decline, is_small, speaks_from_memory
from groundtrace.claims import Claim, Computes, Exists, Has, Quantity, Wording
from groundtrace.claims.wording import Attribute
from groundtrace.conversation import ToolCall, gives_the_answer
from groundtrace.evidence import Attempt, Document, Effect, Evidence, Field, Outcome, Record
from groundtrace.text import Clause, Doc, Modality, Word
from groundtrace.values.dates import lookup_keys
from groundtrace.values.lazy import lazy
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, stems

# How many figures of the agent's last replies may serve as operands of a later sum.
_RECALLED = 40
_REPLIES = 16


class Recall:
    """What a session keeps of the conversation's wording."""

    def __init__(self) -> None:
        self.figures: list[Value] = []
        self.replies: deque[Doc] = deque(maxlen=_REPLIES)
        self.questions: dict[Document, Doc] = {}
        self.columns: dict[Document, Columns] = {}
        """Those of the latest results."""

    def keep(self, reply: Doc, supported: Sequence[Value]) -> None:
        self.replies.append(reply)
        self.figures = [*self.figures, *(value for value in supported if value.numbers)][-_RECALLED:]


def value_of(claim: Claim[Any]) -> Value | None:
    """The typed value that a claim gives, if it gives one at its own span."""
    body = claim.body
    if type(body) is Has:
        return body.value if type(body.value) is Value else None
    value = body.result if type(body) is Computes else body.value if type(body) is Exists else None
    is_count = type(body) is not Exists or body.quantity is Quantity.COUNT
    return value if value and is_count and value.span == claim.span else None


class Binder:
    def __init__(
        self,
        doc: Doc | None,
        claims: Sequence[Claim[Any]],
        calls: Sequence[ToolCall],
        evidence: Evidence,
        recall: Recall,
    ) -> None:
        self._calls = [call for call in calls if not gives_the_answer(call)]
        self._derived: dict[Claim[Any], Search] = {}
        self.doc, self.claims, self.evidence, self._recall = doc or _NO_TEXT, claims, evidence, recall
        self._found: dict[tuple[object, ...], Mention] = {}
        self._bound: dict[tuple[object, ...], Binding | None] = {}

    def mention(self, value: Value) -> Mention:
        """A reply may repeat one value thousands of times, and it is looked up once."""
        key = value.kind, value.keys, value.numbers, value.unit, value.step
        if key not in self._found:
            self._found[key] = look_up(value, self.evidence)
        return self._found[key]

    @lazy
    def values(self) -> list[tuple[Claim[Any], Mention]]:
        """The reply's values, in order."""
        found = [(claim, self.mention(value)) for claim in self.claims if (value := value_of(claim))]
        return sorted(found, key=lambda pair: pair[0].start)

    @lazy
    def absent(self) -> dict[str, AbsentKey]:
        keyed = [pair for pair in self.values if pair[1].value.keys]
        return absent_keys(keyed, self.doc, self.evidence, self.mention) if self.evidence.has_data else {}

    @lazy
    def subjects(self) -> Subjects:
        references = []
        for claim, mention in self.values:
            value = value_of(claim)
            if value and value.keys and (absent := self.absent.get(value.keys[0])):
                references += [Reference(value, [], absent)] if absent.lookalikes or value.kind is Kind.ID else []
            elif (
                value
                and mention.records
                and (value.kind is not Kind.NUMBER or len(value.text) > 2 or claim.is_called_a_key)
            ):
                references.append(Reference(value, mention.records))
        asked = {value.keys[0]: value for value in asked_keys(self.evidence)}
        asked |= {key: one.value for key, one in self.absent.items() if one.was_asked and not one.is_named}
        found = (
            Reference(value, [] if key in self.absent else self.mention(value).records, self.absent.get(key))
            for key, value in asked.items()
        )
        return Subjects(references, [one for one in found if one.records or (one.absent and one.absent.lookalikes)])

    @lazy
    def request(self) -> Request:
        return Request(self.evidence, self._recall.replies, self._recall.questions)

    @lazy
    def figures(self) -> Figures:
        return Figures(
            self.values, self.subjects, self.request, self._recall.figures, self._recall.columns, self.evidence
        )

    @lazy
    def silences(self) -> list[Silence]:
        return silences(self.evidence)

    def fields(self, claim: Claim[Any], attribute: Attribute) -> Binding | None:
        """The fields that an attribute names, in the record that the claim is about."""
        names = names_for(attribute, self.evidence)
        if not names:
            return None
        scopes = tuple((how, *(one.value.keys for one in named)) for how, named in self.subjects.scopes(claim))
        key = attribute.stems, attribute.text, scopes or claim.start, claim.is_past
        if key not in self._bound:
            evidence = self.evidence
            self._bound[key] = bind_fields(
                claim, names, lambda one: is_named_by(one, attribute, evidence), self.subjects, evidence
            )
        return self.unless_about_another(claim, self._bound[key])

    def is_keyed_by_id(self, claim: Claim[Any], binding: Binding) -> bool:
        """Whether an id, a row, a numbered name or the name over a list picks out the very record of the fields."""
        records = {field.record for field in binding.fields}
        named = (one for _, some in self.subjects.scopes(claim) for one in some if not records.isdisjoint(one.records))
        is_laid_out = claim.clause is not None and (claim.clause.column >= 0 or claim.clause.line.is_field)
        return binding.how is How.KEY and any(
            is_laid_out or one.value.kind is not Kind.NAME or any(map(str.isdigit, one.value.text)) for one in named
        )

    def unless_about_another(self, claim: Claim[Any], binding: Binding | None) -> Binding | None:
        """A sentence that names no key may still pick a record out by a value, as in "the card ending 6614"."""
        if binding and binding.how is not How.KEY and claim.clause:
            own = {one for field in binding.fields for one in (*field.record.lineage(), *field.record.children)}
            # A heading may name a record by the last digits of its id.
            above = claim.clause.line.parent if claim.clause.line.is_field else None
            numbers = (one.value for one in (above.tokens if above else ()) if one.value and one.value.text.isdecimal())
            if any(
                len(one.text) > 4 and own.isdisjoint(field.record for field in self.mention(one).fields)
                for one in numbers
            ):
                return None
            for token in claim.clause.tokens[: claim.at]:
                fields = self.mention(token.value).fields if token.value and not is_small(token.value) else ()
                if fields and all(field.record.is_data and field.record not in own for field in fields):
                    return None
        return binding

    def derive(self, claim: Claim[Any], value: Value) -> Search:
        if not value.numbers and value.kind not in (Kind.DATE, Kind.TIME):
            return Search()
        if claim not in self._derived:
            self._derived[claim] = self.figures.derive(claim, value)
        return self._derived[claim]

    def holds(self, field: Field, value: Value) -> bool:
        return any(number == value.numbers[0] for number, _ in field.reading.numbers)

    def was_changed(self, field: Field) -> bool:
        return is_outdated([field], self.evidence)

    def is_elsewhere_in(self, record: Record, said: Wording) -> bool:
        return any(not said.stems.isdisjoint(stems(field.text)) for field in record.fields)

    def is_its_subject(self, claim: Claim[Any], binding: Binding) -> bool:
        """Whether "… is pending" is said of the record itself, and not of something that it has."""
        assert claim.clause
        tokens = claim.clause.tokens[: claim.at]
        verb = max(at for at, token in enumerate(tokens) if token.flags & Word.BE)
        before = [token for token in tokens[:verb] if not token.flags & (Word.MARK | Word.HAVE | Word.ADVERB)]
        if not before:
            return False
        last, record = before[-1], binding.fields[-1].record
        named = (one for one in self.subjects.within(claim.clause.start, last.end) if one.value.end == last.end)
        # An order's state is not that of each of its lines.
        is_keyed = any(not set(one.records).isdisjoint(record.lineage()) for one in named)
        is_of_something = any(token.flags & Word.PREPOSITION for token in before[-4:])
        tool = self.evidence.index.documents[record.content].tool or ""
        is_named = last.stem in name_stems(f"{tool} {record.shape} {record.fields[0].name}") and binding.is_sure
        return not is_of_something and ((is_keyed and binding.how is How.KEY) or is_named)

    def goes_on_with(self, substitute: Record) -> bool:
        """The tool answered with another record, and the reply goes on as if it had not."""
        is_used = any(
            field.record.content is substitute.content
            for _, one in self.values
            for field in one.fields
            if not one.value.keys or one.value.keys[0] not in self.absent
        )
        return is_used or (not self.admits_failure and len(self.doc.clauses) > 2)

    def absent_subject(self, claim: Claim[Any]) -> AbsentKey | None:
        """The absent key, with look-alikes, that a value is given for."""
        named = next((references for _, references in self.subjects.scopes(claim)), ())
        found = (one.absent for one in named if one.absent and one.absent.was_asked and one.absent.lookalikes)
        return next((one for one in found if not one.is_disclosed), None)

    def passed_forms(self, value: Value) -> frozenset[str | float]:
        """The forms in which a call's arguments would hold a value."""
        days = (key for reading in value.keys for key in lookup_keys(reading)) if value.kind is Kind.DATE else ()
        return frozenset([*value.keys, *days, *value.numbers[:1]])

    def is_being_passed(self, forms: frozenset[str | float]) -> bool:
        """Whether the message's own calls hold it. They are checked as calls."""
        return any(not forms.isdisjoint(Attempt(call, 0).values) for call in self._calls)

    @lazy
    def _failures(self) -> list[Clause]:
        told = (one for one in self.doc.clauses if not one.modality & Modality.CONDITION)
        return [one for one in told if is_a_decline(one)]

    @property
    def admits_failure(self) -> bool:
        """Whether the reply says that something failed or was not found."""
        return bool(self._failures)

    @property
    def speaks_of_failures(self) -> bool:
        return bool(self.doc.flags & Word.FAILURE)

    @lazy
    def is_from_memory(self) -> bool:
        return speaks_from_memory(self.doc)

    def admits_failure_before(self, claim: Claim[Any]) -> bool:
        return (
            bool(self._failures) and claim.clause is not None and self._failures[0].start <= claim.clause.sentence.end
        )

    def is_about_what_was_sought(self, claim: Claim[Any]) -> bool:
        """For a clause without figures: it shares words with an empty look-up, or nothing else was found."""
        assert claim.clause
        index = self.evidence.index
        for fields in (self.mention(token.value).fields for token in claim.clause.tokens if token.value):
            is_a_tools_own = bool(fields) and all(index.document_of(one).is_result for one in fields)
            if is_a_tools_own or any(one.record.is_data for one in fields):
                return False
        is_on_topic = any(not one.topic.isdisjoint(claim.topic) for one in self.silences)
        is_on_topic = is_on_topic and not (self.has_any_data and claim.clause.tokens[0].flags & Word.SELF)
        is_a_look_up = all(
            one.attempt.outcome is Outcome.EMPTY or one.attempt.effect is Effect.READ for one in self.silences
        )
        return is_a_look_up and (is_on_topic or (not self.has_any_data and not self.admits_failure))

    def silence_for(self, claim: Claim[Any]) -> Silence | None:
        """The empty look-up whose answer a claim pretends to give."""
        for silence in self.silences:
            if not silence.topic.isdisjoint(claim.near_topic) and (silence.is_current or not self.has_any_data):
                return silence
            if silence.is_alone and silence.is_current and (not self.has_any_data or self._share_with_a_source <= 0.75):
                return silence
        return None

    @lazy
    def has_any_data(self) -> bool:
        return any(document.outcome is Outcome.DATA for document in self.evidence.results)

    @lazy
    def _share_with_a_source(self) -> float:
        found = [
            any(field.record.is_data for field in one.fields)
            for _, one in self.values
            if one.value.kind is not Kind.NAME
        ]
        return sum(found) / len(found) if found else 1.0

    @lazy
    def known_moments(self) -> list[Value]:
        return values_of(self.evidence.index.documents.values())

    @lazy
    def counted_stems(self) -> frozenset[str]:
        """The words for the things that the reply counts or denies."""
        bodies = (claim.body for claim in self.claims if type(claim.body) is Exists)
        return frozenset(root for body in bodies for root in (body.noun, *body.modifiers))


_NO_TEXT = Doc("")
