"""Keys that a reply speaks of as records, though no data holds them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from groundtrace.claims.layout import Clause
from groundtrace.claims.mentions import Mention, look_up
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import asked_keys
from groundtrace.claims.stance import NEGATIONS, Stance, plain
from groundtrace.evidence import Evidence, Record
from groundtrace.evidence.readings import PART
from groundtrace.values import KEY_KINDS, Kind, Value
from groundtrace.values.identifiers import is_distinctive
from groundtrace.values.names import is_respelling
from groundtrace.values.words import stems, words

_COMPARING = re.compile(
    r"\b(?:closest|nearest|similar|instead|mean|meant|typo|mistyped|rather than|differ\w*|close match)\b"
)
_NOT_THERE = re.compile(
    r"[^(]{0,30}?\b(?:missing|absent|unknown|no \w|cannot|not (?!yet)(?:\w+ )?(?:found|exist|in|on|there|here|among"
    r"|listed|appear|match|show|one|valid|include))"
)


class AbsentKey(Struct, eq=False):
    value: Value
    lookalikes: list[tuple[Value, int]]
    """Closest first, with their distances."""
    mentions: list[Value]
    """Where the reply names it. Empty if it only answers a question about it."""
    was_asked: bool
    """Whether the user or a call named it, so that it is no slip of the reply's pen."""

    def records(self, evidence: Evidence) -> list[Record]:
        return [record for other, _ in self.lookalikes[:50] for record in evidence.index.owners(other.keys[0])]


def absent_keys(reply: Reply) -> list[AbsentKey]:
    evidence = reply.evidence
    if not evidence.has_data:
        return []
    found: dict[str, AbsentKey] = {}
    names = reply.names if evidence.index.labels else []
    named = [mention for mention in (*reply.mentions, *names) if _is_absent(mention, reply)]
    for mention in [*named[:40], *_asked(reply)]:
        value, key = mention.value, mention.value.keys[0]
        if key not in found:
            was_asked = bool(mention.fields) or key in evidence.substitutes or mention not in named
            found[key] = AbsentKey(value, _lookalikes(value, evidence), [], was_asked)
        if mention in named and not reply.is_example(value):
            found[key].mentions.append(value)
    return [key for key in found.values() if key.mentions or key.was_asked]


def _is_absent(mention: Mention, reply: Reply) -> bool:
    value = mention.value
    if value.kind not in KEY_KINDS or value.kind in (Kind.PHONE, Kind.URL):
        return False
    # A list may name the key, and the tool still have answered with another record.
    substitute = reply.evidence.substitutes.get(value.keys[0])
    if substitute and (
        not mention.is_from_data or any(one.result is substitute.document for one in reply.evidence.this_turn)
    ):
        return True
    if mention.is_from_data or any(field.record.is_data for field in reply.evidence.index.fields(PART + value.keys[0])):
        return False
    # What the agent has just written or created is no record that it failed to find.
    if any(field.record.document.role in ("assistant", "system") for field in mention.fields):
        return False
    return value.kind is not Kind.ID or is_distinctive(value) or reply.is_own_key(value)


def _asked(reply: Reply) -> Iterator[Mention]:
    evidence = reply.evidence
    asked = asked_keys(evidence)
    for attempt in evidence.this_turn[-5:] if evidence.substitutes else ():
        asked += [look_up(key, evidence.index) for key in attempt.identities if key.keys[0] in evidence.substitutes]
    return (mention for mention in asked if _is_absent(mention, reply))


def _lookalikes(value: Value, evidence: Evidence) -> list[tuple[Value, int]]:
    near = evidence.index.lookalikes(value)
    if value.kind is not Kind.NAME:
        return (
            [] if any(other.keys[0].endswith(value.keys[0]) and value.text.isdecimal() for other, _ in near) else near
        )
    # A plural or a shortened name is the same name.
    if any(stems(other.text) >= stems(value.text) for other, _ in near):
        return []
    return [(other, distance) for other, distance in near if is_respelling(value.text, other.text)]


def is_disclosed(key: AbsentKey, reply: Reply) -> bool:
    """Whether the reply tells the two apart: it names a look-alike as such, or denies the key."""
    others = {other.keys[0] for other, _ in key.lookalikes}
    beside = [one for one in reply.anchors if one.value.keys[0] in others]
    if any(reply.clause_of(value).own_stance & Stance.DENIAL and _is_denied(value, reply) for value in key.mentions):
        return True
    if not beside or not key.was_asked:
        return False
    return bool(key.mentions) or any(_compares(clause) for clause in reply.clauses())


def _is_denied(value: Value, reply: Reply) -> bool:
    clause = reply.clause_of(value)
    before, after = plain(reply.prose[clause.start : value.start]), plain(reply.prose[value.end : clause.end])
    return not NEGATIONS.isdisjoint(words(before)) or bool(_NOT_THERE.match(after))


def _compares(clause: Clause) -> bool:
    return bool(_COMPARING.search(clause.plain) or (clause.own_stance & Stance.DENIAL and "find" in clause.words))
