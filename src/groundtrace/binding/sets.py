"""The sets of records that a claim may range over: a list, a series of figures, a record's peers."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

from msgspec import Struct

from groundtrace.binding.columns import figures_of
from groundtrace.binding.model import Reference
from groundtrace.claims import Claim
from groundtrace.evidence import Attempt, Effect, Evidence, Field, Outcome, Record
from groundtrace.evidence.readings import STATE_WORDS
from groundtrace.evidence.wholeness import Part, part_of, rows_of
from groundtrace.text import Doc, Word
from groundtrace.values.dates import as_date
from groundtrace.values.units import MONEY
from groundtrace.values.value import Kind
from groundtrace.values.words import name_stems, name_words, stem, stems

_DISCLOSING = stems(
    "first top more page far limit limited sample cut partial truncated shown showing remaining further least"
)
_ENDED = stems("resolved closed cancelled completed returned deleted")
_IN_FORCE = stems("active open pending new confirmed booked scheduled unpaid overdue processing progress shipped")
_TEXT_HOLDERS = stems("file document")


class Listed(Struct, frozen=True):
    """The members of one list in one result."""

    attempt: Attempt
    members: Sequence[Record | Field]


def list_named(noun: str, evidence: Evidence) -> Listed | None:
    """The one list of such things that this turn's calls brought."""
    found = []
    for attempt in evidence.this_turn:
        members = _members(attempt, noun) if attempt.outcome is Outcome.DATA else []
        is_about_it = noun in name_stems(attempt.tool)
        if attempt.effect is Effect.WRITE or (is_about_it and attempt.outcome is not Outcome.DATA):
            return None
        if members:
            found.append(Listed(attempt, members))
    return found[0] if len(found) == 1 else None


def _members(attempt: Attempt, noun: str) -> Sequence[Record | Field]:
    records = attempt.result.records if attempt.result else []
    listed = [one for one in records if one.position is not None and noun in map(stem, name_words(one.name)[-1:])]
    if listed:
        return listed if len({one.parent for one in listed}) == 1 else []
    if noun not in map(stem, name_words(attempt.tool)[-1:]):
        return [one for one in rows_of(attempt) if any(stem(field.reading.phrase) == noun for field in one.fields)]
    return rows_of(attempt) or (records if noun in _TEXT_HOLDERS and attempt.effect is Effect.READ else [])


def with_all(modifiers: Set[str], members: Sequence[Record | Field]) -> list[Record | Field]:
    """The members whose short texts and true flags hold each of some words."""
    return [member for member in members if modifiers <= words_of(member)]


def is_in_force(member: Record | Field) -> bool:
    """False for a row that is over, comes to nothing, or has a state that may mean either."""
    fields = member.fields if isinstance(member, Record) else [member]
    figures = [number for _, number in figures_of(member)] if isinstance(member, Record) else []
    states = (name_stems(field.text) for field in fields if field.reading.is_state or field.name in STATE_WORDS)
    has_ended = any(field.value and not _ENDED.isdisjoint(name_stems(field.name)) for field in fields)
    is_nothing = (bool(figures) and not any(figures)) or any(one.reading.phrase.startswith("no ") for one in fields)
    return not has_ended and not is_nothing and all(not _IN_FORCE.isdisjoint(state) for state in states)


def words_of(member: Record | Field) -> frozenset[str]:
    fields = member.fields if isinstance(member, Record) else [member]
    texts = (one.name if one.value is True else one.reading.phrase for one in fields)
    return frozenset(root for text in texts for root in name_stems(text))


def parts(evidence: Evidence) -> Iterator[tuple[Attempt, Part]]:
    """This turn's results that have more behind them, which no later call went on to fetch."""
    attempts = evidence.this_turn
    for at, attempt in enumerate(attempts):
        if all(later.tool != attempt.tool for later in attempts[at + 1 :]) and (part := part_of(attempt)):
            yield attempt, part


def discloses_a_part(doc: Doc, part: Part, evidence: Evidence) -> bool:
    """Whether the reply says that there is more, or the user asked for only so many."""
    said = {token.stem for line in doc.lines for token in line.tokens if not line.flags & Word.COURTESY}
    asserted = {token.stem for clause in doc.clauses if not clause.modality for token in clause.tokens}
    figures = {number for line in doc.lines for token in line.tokens if token.value for number in token.value.numbers}
    total = part.field.value if part.field else part.total
    gives_the_total = type(total) is int and total in figures
    asked = evidence.question.text if evidence.question else ""
    is_ranking = total is None and (str(len(part.rows)) in asked or bool(doc.flags & Word.SUPERLATIVE))
    return gives_the_total or is_ranking or not (_DISCLOSING - {"more"}).isdisjoint(said) or "more" in asserted


def series_named(claim: Claim[Any], words: Set[str], evidence: Evidence) -> list[tuple[Record, float]] | None:
    """The one dated series of this turn that these words name."""
    found: dict[tuple[Attempt, str], list[tuple[Record, float]]] = {}
    for attempt in evidence.this_turn:
        for record in attempt.result.records if attempt.result and attempt.outcome is Outcome.DATA else ():
            if any(key.kind is Kind.DATE for key in record.keys):
                for name, number in figures_of(record):
                    found.setdefault((attempt, name), []).append((record, number))
    scores = {key: len(words & (name_stems(key[1]) if key[1] != "the result" else key[0].topic)) for key in found}
    best = [key for key, score in scores.items() if score and score == max(scores.values())]
    distinct = {tuple(number for _, number in found[key]) for key in best}
    return found[best[-1]] if len(distinct) == 1 else None


def peers_of(subject: Reference, measure: Set[str], evidence: Evidence) -> list[tuple[Record, Field, float]]:
    """The subject first, then the other records of its list, each with the one field that `measure` names."""
    index = evidence.index
    for record in reversed(subject.records):
        own = [pair for pair in _measures(record) if _names_the_measure(pair[0], measure)]
        if len(own) != 1:
            continue
        name, tool = own[0][0].name, index.documents[record.content].tool
        if record.parent or record.position is not None:
            others = [
                one for one in record.content.records if one.parent is record.parent and one.shape == record.shape
            ]
        else:
            results = (one.result for one in evidence.this_turn if one.result and one.call.name == tool)
            others = [one for result in results for one in result.records[:1] if index.keys_of(one)]
        found = [(one, *pair) for one in others if one is not record for pair in _measures(one) if pair[0].name == name]
        return [(record, *own[0]), *found] if found else []
    return []


def _measures(record: Record) -> Iterator[tuple[Field, float]]:
    for field in record.fields:
        values = field.reading.values
        if values and values[0].kind is Kind.DATE and (day := as_date(values[0].keys[0])):
            minutes = next((one.keys[0] for one in values[1:] if one.kind is Kind.TIME), "00:00").replace(":", "")
            yield field, day.toordinal() + int(minutes) / 2400
        elif len(field.reading.numbers) == 1 and not field.reading.identities:
            yield field, field.reading.numbers[0][0]


def _names_the_measure(field: Field, measure: Set[str]) -> bool:
    is_date = bool(field.reading.values) and field.reading.values[0].kind is Kind.DATE
    if "date" in measure or is_date:
        return is_date and "date" in measure
    return not measure.isdisjoint(name_stems(field.name)) or (
        "money" in measure and field.reading.numbers[0][1] == MONEY
    )


def is_eligible(peer: Record, subject: Record, wished: Set[str], evidence: Evidence) -> bool:
    """Whether a peer meets each condition that the subject can be seen to meet."""
    own, theirs = _traits(subject, evidence), _traits(peer, evidence)
    for name, field in own.items():
        other = theirs.get(name)
        if other is None or field.reading.is_flag or field.reading.is_state:
            if other is None or other.value != field.value:
                return False
        elif not wished.isdisjoint(name_stems(field.reading.phrase)) and wished.isdisjoint(
            name_stems(other.reading.phrase)
        ):
            return False
    return True


def _traits(record: Record, evidence: Evidence) -> dict[tuple[str | None, str], Field]:
    """A record's short texts and flags, with those of the records that were fetched by its name."""
    index = evidence.index
    joined = [one for key in index.keys_of(record) if key not in record.keys for one in index.owners(key.keys[0])]
    fields = (field for one in (record, *joined) for field in one.fields)
    traits = (one for one in fields if one.reading.is_flag or (one.reading.phrase and not one.reading.numbers))
    labels = {key.text for key in record.keys}
    return {(index.document_of(one).tool, one.group + one.name): one for one in traits if one.text not in labels}
