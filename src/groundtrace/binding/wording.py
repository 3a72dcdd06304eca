"""What the words around a value, in a reply or in a call, say of how to hold it against the evidence."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from groundtrace.binding.model import Mention
from groundtrace.claims import Claim, Computes, Passes
from groundtrace.claims.statements import CONTAINERS
from groundtrace.evidence import Evidence, Field, Outcome
from groundtrace.evidence.calls import leaves
from groundtrace.evidence.readings import names_key
from groundtrace.evidence.sql import is_sql, statements_in
from groundtrace.text import Clause, Doc, Word
from groundtrace.text.times import is_a_zone
from groundtrace.text.tokens import words_at
from groundtrace.values.dates import as_date
from groundtrace.values.times import is_in_utc
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, stems, word_set

# Smaller whole numbers are counts, ranks and steps more often than data.
SMALL = 20
_RESULTS = stems(
    "total difference remaining balance refund save savings extra additional net due owe left makes pay more less"
)
_OUT_OF_ORDER = word_set("empty blank down offline limited unreachable")
_LOOK_UPS = CONTAINERS | stems("service server api lookup")
_FROM_MEMORY = ("my last update", "my knowledge", "my training", "from memory", "general knowledge")
_KEY_STEMS = stems("id ids number code key new")


def is_small(value: Value) -> bool:
    return value.kind is Kind.NUMBER and value.step == 1 and value.numbers[0] <= SMALL


def is_a_scale(claim: Claim[Any], value: Value) -> bool:
    """ "Per 100", "out of 10", "24/7", "7 days a week"."""
    tokens = claim.clause.tokens if claim.clause else []
    before, after = words_at(tokens, claim.at - 2, claim.at), words_at(tokens, claim.at + 1, claim.at + 4)
    is_round = value.numbers[:1] in ((10,), (100,), (1000,))
    is_always = value.numbers[:1] in ((24,), (7,)) and (
        after[:1] == ["/"] or "week" in after or after[:2] == ["a", "day"]
    )
    is_a_denominator = before == ["", "/"] and value.start == tokens[claim.at - 2].end + 1 and bool(value.unit)
    return (
        is_always
        or is_a_denominator
        or (is_round and (before[-1:] in (["per"], ["/"], ["×"], ["by"]) or before == ["out", "of"]))
    )


def is_a_label(claim: Claim[Any]) -> bool:
    """Whether a value is part of a heading, a label or a name, as in "Pier 39"."""
    clause = claim.clause
    if not clause:
        return False
    line, tokens = clause.line, clause.tokens
    is_header = bool(line.table) and line.table[0] is line
    is_in_the_label = bool(line.label) and claim.start < line.label[-1].end
    token = tokens[claim.at]
    if token.value is None:
        return is_header or is_in_the_label or line.is_title or (line.is_item and claim.at == 0 and clause.column < 0)
    if token.value.kind is Kind.DURATION and "-" in token.value.text and not clause.flags & Word.YOU:
        return True
    previous = tokens[claim.at - 1] if claim.at > 1 else None
    # One figure, with spaces between its thousands.
    if (
        claim.at
        and tokens[claim.at - 1].value
        and len(token.value.text) == 3
        and token.start - tokens[claim.at - 1].end == 1
    ):
        return True
    is_numbered = (
        token.value.kind is Kind.NUMBER
        and previous is not None
        and bool(previous.flags & Word.CAPITAL)
        and not previous.flags & Word.FUNCTION
    )
    # In "The pump used 4,947 kWh in May: …" a statement stands before the colon.
    is_in_the_label = is_in_the_label and not _is_exact(token.value)
    return is_numbered or (
        (is_header or is_in_the_label) and token.value.kind in (Kind.DURATION, Kind.QUANTITY, Kind.NUMBER, Kind.PERCENT)
    )


def _is_exact(value: Value) -> bool:
    units = round(value.numbers[0] / value.step) if value.numbers and value.unit else 0
    return units > 1000 and units % 10 > 0


def is_a_result(claim: Claim[Any]) -> bool:
    """Whether a figure is worded as something that was worked out."""
    return isinstance(claim.body, Computes) or bool(
        claim.clause and not _RESULTS.isdisjoint(claim.clause.stems | claim.header_stems)
    )


def has_other_zone(claim: Claim[Any], fields: Sequence[Field]) -> bool:
    """A time that only fields in UTC hold, given with another zone's name."""
    after = claim.clause.tokens[claim.at + 1 : claim.at + 2] if claim.clause else []
    return (
        bool(after)
        and is_a_zone(after[0])
        and after[0].word != "wet"
        and all(is_in_utc(field.text) for field in fields)
    )


def months_covered(evidence: Evidence) -> tuple[set[int], str] | None:
    """The months that this turn's queries filtered on, if every one of them did."""
    months: set[int] = set()
    days: list[date] = []
    for attempt in evidence.attempts:
        texts = [value for _, value in attempt.arguments if isinstance(value, str) and is_sql(value)]
        days = [day for text in texts for one in statements_in(text) for key in one.days if (day := as_date(key))]
        if attempt.outcome is not Outcome.DATA or len(days) != 2 or (days[1] - days[0]).days > 300:
            return None
        months |= {(days[0] + timedelta(n)).month for n in range(max(1, (days[1] - days[0]).days))}
    return (months, f"{days[0]} to {days[1]}") if months else None


def kind_given_as(passed: Passes, mention: Mention) -> str | None:
    """One id passed as two kinds of thing, of which the evidence bears out only the other."""
    text, name = mention.value.text, passed.parameter
    if len(text) < 3 or not names_key(name) or not (kind := name_stems(name) - _KEY_STEMS):
        return None
    same = (other for other, given in leaves(passed.call.arguments) if str(given) == text and names_key(other))
    for other in (one for one in same if kind.isdisjoint(name_stems(one))):
        around = {root for field in mention.fields for root in _words_before(field, text)}
        if kind.isdisjoint(around) and (name_stems(other) - _KEY_STEMS) & around:
            return other
    return None


def _words_before(field: Field, text: str) -> frozenset[str]:
    position = max(0, field.text.find(text))
    return name_stems(f"{field.record.shape} {field.name}") | stems(field.text[max(0, position - 30) : position])


def speaks_from_memory(doc: Doc) -> bool:
    """ "As of my last update", "from memory": the reply does not pass its words off as found."""
    text = doc.text.lower()
    return any(phrase in text for phrase in _FROM_MEMORY)


def is_a_decline(clause: Clause) -> bool:
    """Whether a clause says that the look-up gave nothing. A negation may be about the data instead."""
    if not clause.flags & (Word.NEGATION | Word.FAILURE):
        is_out = not _OUT_OF_ORDER.isdisjoint(words_at(clause.tokens, 0, 8)) and not clause.flags & Word.VALUE
        return is_out and not _LOOK_UPS.isdisjoint(clause.stems)
    opening = [token.word for token in clause.tokens[:3]]
    if clause.sentence.tokens[0].word == "based" or clause.line.is_item:
        return False
    is_nothing = opening[0] == "nothing" or (opening[0] == "no" and opening[1:2] != [","]) or opening[:1] == ["there"]
    is_nothing = is_nothing or (
        clause is clause.line.sentences[0].clauses[0]
        and clause.line.previous is None
        and opening[0] != "no"
        and not clause.flags & Word.VALUE
        and len(clause.tokens) < 12
    )
    return bool(clause.flags & (Word.SELF | Word.FAILURE)) or is_nothing or not CONTAINERS.isdisjoint(clause.stems)
