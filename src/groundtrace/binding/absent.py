"""Keys that a reply or its question speaks of as records, though no data holds them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from groundtrace.binding.model import AbsentKey, Mention
from groundtrace.claims import Claim
from groundtrace.evidence import Evidence
from groundtrace.text import Clause, Doc, Word
from groundtrace.values.identifiers import is_distinctive, unpadded
from groundtrace.values.names import is_respelling
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import stems

_KINDS = (Kind.ID, Kind.EMAIL, Kind.PATH, Kind.NAME)
_MOST_ASKED = 6
_COMPARING = stems("closest nearest similar instead mean meant typo mistyped rather different differ match")
_OF_THE_SEARCH = stems(
    "empty blank invalid incorrect wrong typo mistyped unrecognized unclear outside beyond yet guess"
)


def asked_keys(evidence: Evidence) -> list[Value]:
    """The keys in the user's last message."""
    records = evidence.question.records if evidence.question else []
    fields = (field for record in records if not record.is_data for field in record.fields)
    found = [value for field in fields for value in field.reading.values if value.kind in _KINDS]
    # A message with many keys in it, such as a pasted report, asks about none in particular.
    return found if len(found) <= _MOST_ASKED else []


def absent_keys(
    named: Sequence[tuple[Claim[Any], Mention]], doc: Doc, evidence: Evidence, mention_of: Callable[[Value], Mention]
) -> dict[str, AbsentKey]:
    """`named` are the reply's keys."""
    found: dict[str, AbsentKey] = {}
    own = [(claim, mention) for claim, mention in named if _is_absent(mention, evidence)]
    asked = [mention for mention in map(mention_of, _asked(evidence)) if _is_absent(mention, evidence)]
    for mention in (*(pair[1] for pair in own), *asked):
        key = mention.value.keys[0]
        if key not in found:
            was_asked = bool(mention.fields) or key in evidence.substitutes or mention in asked
            found[key] = AbsentKey(mention.value, _lookalikes(mention.value, evidence), was_asked)
    present = {mention.value.keys[0] for _, mention in named if mention.records}
    for claim, mention in own:
        absent = found[mention.value.keys[0]]
        absent.is_named = True
        absent.is_disclosed = absent.is_disclosed or _is_denied(claim)
    for absent in found.values():
        if absent.was_asked and any(other.keys[0] in present for other, _ in absent.lookalikes):
            absent.is_disclosed = absent.is_disclosed or absent.is_named or any(map(_compares, doc.clauses))
    return found


def _asked(evidence: Evidence) -> Iterator[Value]:
    yield from asked_keys(evidence)
    for attempt in evidence.this_turn if evidence.substitutes else ():
        yield from (key for key in attempt.identities if key.keys[0] in evidence.substitutes)


def _is_absent(mention: Mention, evidence: Evidence) -> bool:
    value = mention.value
    if value.kind not in _KINDS:
        return False
    is_data = bool(mention.records) or any(field.record.is_data for field in mention.fields)
    # A list may name the key, and the tool still have answered with another record.
    if substitute := evidence.substitutes.get(value.keys[0]):
        results = (attempt.result for attempt in evidence.this_turn)
        return not is_data or any(one and one.content is substitute.content for one in results)
    if is_data or any(field.record.is_data for field in evidence.index.parts(value.keys[0])):
        return False
    if any(evidence.index.document_of(field).role == "system" for field in mention.fields):
        return False
    is_own = any(pattern.fullmatch(value.text) for pattern in evidence.key_patterns)
    if value.kind is Kind.ID and not is_own and not is_distinctive(value):
        return False
    # Bare digits are a key only if they are used as one.
    if value.text.isdecimal() and len(value.text) < 7 and not evidence.passed(value.keys[0]):
        return False
    # What the agent has just written or created is no record that it failed to find.
    return not evidence.was_written(value.keys[0])


def _lookalikes(value: Value, evidence: Evidence) -> list[tuple[Value, int]]:
    near = evidence.index.lookalikes(value)
    if not near:
        return near
    if value.kind is not Kind.NAME:
        return (
            []
            if any(
                other.keys[0].endswith(value.keys[0])
                or value.keys[0].endswith(other.keys[0])
                or other.keys[0].startswith(value.keys[0])
                or unpadded(other.keys[0]) == unpadded(value.keys[0])
                for other, _ in near
            )
            else near
        )
    # A plural or a shortened name is the same name, and so is a translation.
    if evidence.is_multilingual or any(stems(other.text) >= stems(value.text) for other, _ in near):
        return []
    return [(other, distance) for other, distance in near if is_respelling(value.text, other.text)]


def _is_denied(claim: Claim[Any]) -> bool:
    assert claim.clause
    after = claim.clause.tokens[claim.at + 1 : claim.at + 7]
    negation = next((at for at, token in enumerate(after) if token.flags & Word.NEGATION), None)
    is_only_not_yet = any(token.word in ("yet", "been", "(") for token in after[: (negation or 0) + 2])
    return claim.is_negated or (negation is not None and not is_only_not_yet)


def _compares(clause: Clause) -> bool:
    return not _COMPARING.isdisjoint(clause.stems) or (clause.is_negated and "find" in clause.stems)


def is_spoken_of(claim: Claim[Any]) -> bool:
    """Whether a clause says something of the record that this key names, and not merely of the search for it."""
    clause = claim.clause
    if not clause or claim.modality or clause.flags & (Word.NEGATION | Word.FAILURE | Word.COURTESY):
        return False
    if not _OF_THE_SEARCH.isdisjoint(clause.stems):
        return False
    line, tokens = clause.line, clause.tokens
    if sum(token.value is not None for token in tokens) > 1 or clause.column >= 0 or (line.is_field and line.block[1:]):
        return True
    if line.is_title or line.is_lead_in or (line.is_item and line.children):
        return bool(line.children)
    if tokens[0].flags & Word.SELF:
        return any(token.word in ("found", "see", "located", "confirmed") for token in tokens[:4])
    after = [token for token in tokens[claim.at + 1 :] if not token.flags & (Word.MARK | Word.ADVERB)][:2]
    return len(after) > 1 and bool(after[0].flags & (Word.BE | Word.HAVE | Word.PAST) or after[0].word.endswith("s"))
