"""Claims about a field that is true, false or null, in wording that the rules did not follow."""

from collections.abc import Sequence

from groundtrace.findings import Passage
from groundtrace.judges.local.doubts import Doubt, Test
from groundtrace.judges.local.facts import Fact, Facts, joined_terms, premise
from groundtrace.judges.local.parts import Part
from groundtrace.judges.local.words import join
from groundtrace.judges.retrieval import terms
from groundtrace.values.words import stem

_SAYS_SO = 0.5
_ENTAILED = 0.3
_MOST_WITNESSES = 3


def switch(part: Part, sentence: str, facts: Facts, in_scope: Sequence[Passage]) -> Doubt | None:
    # An impression does not quote a field.
    if any(stem(word.lower) == "seem" for word in part.lead):
        return None
    said = joined_terms(join((*part.words, *part.tail)))
    holders = facts.holding(said)
    named = [fact for fact in holders if fact.is_switch and _names(said, fact)]
    named = [fact for fact in named if fact.passage in in_scope] or named
    if not named or any(fact.state == ("no" if part.is_negative else "yes") for fact in named):
        return None
    field, topic = named[0], " ".join(named[0].topic)
    others = [fact for fact in holders if not fact.is_switch and _names(fact.terms, field)]
    meaning = f"It does not have {topic}." if part.is_negative else f"It has {topic}."
    # The part may have been cut out badly, so the whole sentence must say it too.
    needs = tuple(Test(text, meaning, "entailed", _SAYS_SO) for text in (part.statement, sentence))
    unless = tuple(Test(fact.text, meaning, "entailed", _ENTAILED) for fact in others[:_MOST_WITNESSES])
    if other_wording := premise(facts.covering(said, [fact for fact in holders[:200] if not fact.is_switch])):
        unless += (Test(other_wording, part.statement, "entailed", _ENTAILED),)
    if field.state == "unknown":
        return Doubt("unsupported", f'The record leaves "{topic}" unknown.', field.source, needs, unless)
    return Doubt("contradicted", f'The record says {field.state} to "{topic}".', field.source, needs, unless)


def _names(said: frozenset[str], field: Fact) -> bool:
    wanted = terms(" ".join(field.topic))
    return stem("".join(field.topic)) in said or bool(wanted and wanted <= said)
