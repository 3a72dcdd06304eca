"""Which fields an attribute names, and whether words agree with one."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from groundtrace.binding.model import Binding, How, Reference
from groundtrace.binding.subjects import Subjects
from groundtrace.claims import Claim, Wording
from groundtrace.claims.wording import STATE, Attribute
from groundtrace.evidence import Effect, Evidence, Field, Outcome
from groundtrace.evidence.readings import STATE_WORDS, truth_of
from groundtrace.text.states import LOOSE_STATES, groups_of, is_state, may_overlap
from groundtrace.values.units import UNIT_BY_SPELLING
from groundtrace.values.value import Kind
from groundtrace.values.words import FUNCTION_WORDS, name_stems, name_words, squeeze, stem, stems

_IDLE = stems("current currently present")
_JUST_DONE = stems("succeeded completed")
_OF_THE_CALL = stems("success ok true error")


@lru_cache(maxsize=4096)
def _significant(name: str) -> frozenset[str]:
    """A field's words without its unit. The "no" of `no_of_ratings` makes it a count, and no rating."""
    parts = name_words(name)
    kept = [word for word in parts if word not in FUNCTION_WORDS or word in ("no", "after", "before")]
    named = [word for word in kept if word not in UNIT_BY_SPELLING and word != "cents"] or kept
    return frozenset(map(stem, named))


def is_named_by(field: Field, attribute: Attribute, evidence: Evidence) -> bool:
    """Every word of the field's name is in the attribute, whose other words say only whose field it is."""
    said, own = frozenset(attribute.stems), _significant(field.name)
    if attribute is STATE:
        return field.reading.is_state
    if not own:
        return False
    if own <= said and attribute.stems[-1] in own:
        rest = said - own - _IDLE
    elif attribute.stems[-1] == stem(name_words(field.name)[-1]):
        if not said <= own and not own <= said:
            return False
        rest = (own ^ said) - _IDLE
    else:
        return False
    return not rest or rest <= words_for(field, evidence) - own


def words_for(field: Field, evidence: Evidence) -> frozenset[str]:
    """The stems by which a reply may speak of a field and of its record."""
    tool = evidence.index.document_of(field).tool or ""
    return name_stems(f"{field.record.shape} {field.group} {field.name} {tool}") | _owner_words(field)


def _owner_words(field: Field) -> frozenset[str]:
    """`order_id` says that the record is an order."""
    keyed = (one for one in field.record.fields[:3] if one.reading.identities and one is not field)
    return frozenset(root for one in keyed for root in name_stems(one.name) | stems(one.text))


def names_for(attribute: Attribute, evidence: Evidence) -> list[str]:
    by_stem = evidence.index.names_by_stem
    heads = map(stem, sorted(STATE_WORDS)) if attribute is STATE else attribute.stems[-1:]
    return [name for head in heads for name in by_stem.get(head, ())]


def bind_fields(
    claim: Claim[Any], names: Collection[str], fits: Callable[[Field], bool], subjects: Subjects, evidence: Evidence
) -> Binding | None:
    """The fields with these names that `fits` accepts, in the nearest record in scope that has any."""
    is_of_something_else = False
    for how, references in subjects.scopes(claim):
        records = [record for one in references for record in one.records]
        # A name may be that of a record and of a product whose variants lie below it.
        records += [
            one
            for named in references
            if named.value.kind is Kind.NAME
            for record in named.records
            for one in record.children
        ]
        for near in (
            records,
            [one for record in records for one in (*record.lineage()[1:], *list(record.family())[1:])],
        ):
            fields = [field for record in near for field in record.fields if field.name in names and fits(field)]
            if fields:
                keys = {
                    one.value.keys[0] for one in references if not set(one.records).isdisjoint(f.record for f in fields)
                }
                # A record may be named by both its id and its name.
                is_one = (len(keys) <= 1 or _goes_by_one_id(references)) and len(set(map(_identity, fields))) == 1
                return _bound(claim, fields, how if is_one and not is_of_something_else else How.GUESS, evidence)
        is_of_something_else = is_of_something_else or how is not How.GUESS
        if any(one.absent for one in references):
            return None
    fields = [field for name in names for field in evidence.index.named(name) if fits(field)]
    # A bare "Status:" may be that of anything that the reply lists.
    if not fields or (
        claim.clause and claim.clause.line.parent and claim.clause.line.parent.is_item and not subjects.references
    ):
        return None
    # A record that the whole reply names, and no other of its kind, is the one in scope.
    named = {record for one in subjects.within(0, claim.start) for record in one.records}
    own = [field for field in fields if field.record in named]
    if len({_identity(field) for field in own}) == 1:
        return _bound(claim, own, How.GUESS if is_of_something_else else How.POSITION, evidence)
    if is_of_something_else:
        return None
    if len({_identity(field) for field in fields}) == 1:
        return _bound(claim, fields, How.LABEL, evidence)
    latest = [one.result.content for one in evidence.this_turn if one.result]
    return _bound(claim, own or [one for one in fields if one.record.content in latest] or fields, How.GUESS, evidence)


def _goes_by_one_id(references: Sequence[Reference]) -> bool:
    return len({one.value.keys[0] for one in references if one.value.kind is not Kind.NAME}) == 1


def _identity(field: Field) -> object:
    """Two results may describe one record. Two records may share a name."""
    record = field.record
    if record.keys:
        first = record.keys[0]
        return tuple(key.keys[0] for key in record.keys) if first.kind is Kind.NAME else first.keys[0]
    return record if record.parent or record.position is not None else record.shape


def _bound(claim: Claim[Any], fields: list[Field], how: How, evidence: Evidence) -> Binding:
    """A later value supersedes an earlier one, unless the claim is about the past."""
    fields = sorted(fields, key=lambda field: evidence.index.document_of(field).message or 0)
    times = [evidence.index.document_of(field).message or 0 for field in fields]
    newest: dict[object, int] = {}
    for field, time in zip(fields, times, strict=True):
        newest[_identity(field)] = max(time, newest.get(_identity(field), 0))
    if not claim.is_past:
        is_keyless = not fields[0].record.keys
        fields = [one for one, time in zip(fields, times, strict=True) if is_keyless or time == newest[_identity(one)]]
    return Binding(fields, how, is_outdated(fields, evidence))


def is_outdated(fields: list[Field], evidence: Evidence) -> bool:
    """Whether a call since may have changed some fields."""
    time = min(evidence.index.document_of(field).message or 0 for field in fields)
    keys = {key.keys[0] for field in fields[:20] for record in field.record.lineage() for key in record.keys}
    for attempt in takewhile(lambda one: one.message >= time, reversed(evidence.attempts)):
        is_a_write = attempt.effect is not Effect.READ and attempt.outcome is not Outcome.FAILED
        if is_a_write and (not keys or not attempt.identities or not keys.isdisjoint(attempt.values)):
            return True
    return False


def agrees(wording: Wording, field: Field, evidence: Evidence) -> bool | None:
    """Whether words give a field's value. None where they cannot be compared."""
    reading = field.reading
    truth = truth_of(field.value) if reading.is_flag else None
    if truth is not None or (wording.truth is not None and not reading.is_state):
        return None if truth is None or wording.truth is None else truth is (wording.truth and not wording.is_negated)
    if not reading.phrase or reading.values or reading.identities or not wording.stems:
        return None
    actual = frozenset(stem(word) for word in name_words(field.text) if word not in FUNCTION_WORDS)
    is_denied = bool({"not", "no"}.intersection(name_words(field.text)))
    if _is_the_opposite(wording.text.lower(), reading.phrase):
        return wording.is_negated
    if _share_a_word(wording, actual, field) or groups_of(wording.stems) & groups_of(actual):
        return (True if is_denied else None) if wording.is_negated else True
    if wording.is_negated or is_denied:
        return None
    is_anothers = any(
        one.reading.phrase == wording.text.lower()
        for one in evidence.index.fields(squeeze(wording.text))
        if one.name == field.name
    )
    if groups_of(wording.stems) and reading.is_state:
        # Where other records have the very word, it is the data's own term for another state.
        is_vague = frozenset(filter(is_state, wording.stems)) <= LOOSE_STATES
        overlaps = may_overlap(wording.stems, actual)
        is_loose = (is_vague and (overlaps or not groups_of(actual))) or (overlaps and actual <= _JUST_DONE)
        is_comparable = (groups_of(actual) or not evidence.is_multilingual) and not actual <= _OF_THE_CALL
        return False if is_anothers or (is_comparable and not is_loose) else None
    return False if is_anothers or (_is_another_term(wording.text, field) and not evidence.is_multilingual) else None


def _is_another_term(said: str, field: Field) -> bool:
    """A phrase or a participle may be a paraphrase, and a word may spell out a code. A plain word or a name is not."""
    text = field.text
    if field.reading.is_state or len(text) <= 3 or text.isupper() or said.endswith(("ed", "ing")):
        return False
    # `ferry: Skua` names the record, so "the ferry is noisy" gives no other value for it.
    if field is field.record.fields[0] and text[0].isupper() and said.islower():
        return False
    return (said.isalpha() and text.isalpha()) or (said.istitle() and text.istitle() and len(text.split()) <= 2)


def rules_out(field: Field, wording: Wording, evidence: Evidence) -> bool:
    """Whether words that do not agree with a field cannot be another way to put it."""
    is_a_term = bool(evidence.index.fields(squeeze(wording.text)))
    actual = name_stems(field.text)
    is_exclusive = field.reading.is_state and bool(groups_of(actual)) and not may_overlap(wording.stems, actual)
    return is_a_term or is_exclusive or field.reading.is_flag


def has_a_known_state(field: Field, said: Wording, evidence: Evidence) -> bool:
    """Whether a field's state is one of the usual ones, or the data has the reply's word for another."""
    # A record with `paid: 40` is paid, whatever it waits for.
    if any(one.value and name_stems(one.name) == said.stems for one in field.record.fields):
        return False
    return bool(groups_of(name_stems(field.text))) or bool(evidence.index.fields(squeeze(said.text)))


def _is_the_opposite(one: str, other: str) -> bool:
    return any(prefix + one == other or prefix + other == one for prefix in ("un", "non", "dis"))


def _share_a_word(wording: Wording, actual: frozenset[str], field: Field) -> bool:
    starts = {root[:4] for root in actual}
    squeezed = squeeze(wording.text)
    return (
        any(root[:4] in starts for root in wording.stems)
        or squeezed in squeeze(field.text)
        or squeeze(field.text) in squeezed
    )
