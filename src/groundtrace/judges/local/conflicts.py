"""Claims that repeat much of one record or sentence, and yet say something else."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from groundtrace.findings import Passage
from groundtrace.judges.local.doubts import Doubt, Test
from groundtrace.judges.local.facts import Fact, Facts, facts_of, premise
from groundtrace.judges.local.parts import Part
from groundtrace.judges.retrieval import terms
from groundtrace.text import Doc, Modality
from groundtrace.values.scan import scan
from groundtrace.values.value import Kind

_NOT_PLAIN = re.compile(r"\b(?:i|me|my|we|please|kindly|if|unless|when|once|after|before)\b", re.IGNORECASE)
_SHARED_FROM = 0.5
_CONTRADICTED = 0.95
_CONTRADICTED_IN_TURN = 0.8
_ENTAILED = 0.3
_SHORTEST_ID = 7
_MOST_RIVALS = 4


def conflict(part: Part, facts: Facts, in_scope: Sequence[Passage]) -> Doubt | None:
    if not part.is_clause or part.is_hearsay or _is_for_rules(part):
        return None
    wanted = terms(part.statement)
    # A figure is what may be wrong, so it does not choose the record.
    topic = frozenset(term for term in wanted if not term[0].isdigit())
    groups = _groups(filter(_is_plain_fact, facts.holding(topic)))

    def shared(group: list[Fact]) -> frozenset[str]:
        return topic & frozenset().union(*(fact.terms for fact in group))

    groups.sort(key=lambda group: (facts.index.weight(shared(group)), group[0].passage in in_scope), reverse=True)
    if not groups or len(shared(groups[0])) < max(2, _SHARED_FROM * len(topic)):
        return None
    first = groups[0][0]
    if first.state == "prose":
        # A long sentence of policy shares words with many claims that it does not speak of.
        is_about_it = len(shared(groups[0])) > _SHARED_FROM * len(terms(first.text))
    else:
        is_the_only_one = all(shared(group) != shared(groups[0]) for group in groups[1:])
        # A record holds the present, and what one record lacks another may have.
        can_differ = not part.is_negative and all(word.lower != "will" for word in part.lead)
        is_about_it = is_the_only_one and can_differ and (not in_scope or first.passage in in_scope)
    if not is_about_it:
        return None
    best = _reading(groups[0], wanted, facts)
    if not best or not _can_settle(best, wanted - topic, facts):
        return None
    rivals = [premise(_reading(group, wanted, facts)) for group in groups[1 : 1 + _MOST_RIVALS]]
    rivals += [fact.text for fact in facts.holding(wanted) if wanted <= fact.terms and fact not in best][:_MOST_RIVALS]
    return Doubt(
        "contradicted",
        f"The evidence says otherwise: {premise(best)}",
        _at_odds(best, wanted).source,
        # A real contradiction holds both ways round. Most of the model's mistaken ones do not.
        (
            Test(premise(best), part.statement, "contradicted", _CONTRADICTED),
            Test(part.statement, premise(best), "contradicted", _CONTRADICTED_IN_TURN),
        ),
        tuple(Test(text, part.statement, "entailed", _ENTAILED) for text in dict.fromkeys(rivals) if text),
    )


def _is_for_rules(part: Part) -> bool:
    """Rules know what the agent did and that 22:20 is 10:20 PM. The model knows neither."""
    is_own_doing = any(word.lower in ("i", "we", "if", "been") for word in (*part.lead, *part.words))
    return is_own_doing or any(value.kind in (Kind.TIME, Kind.DATE) for value in scan(part.statement))


def _at_odds(best: list[Fact], wanted: frozenset[str]) -> Fact:
    """The field whose value the claim does not repeat: a number, if the claim has one of its own."""
    has_own_figure = any(term[0].isdigit() for term in wanted.difference(*(fact.terms for fact in best)))

    def likelihood(fact: Fact) -> tuple[bool, bool, int]:
        differs = not terms(fact.text.partition(":")[2]) <= wanted
        return differs, (fact.number is not None) == has_own_figure, len(fact.terms & wanted)

    return max(best, key=likelihood)


def _can_settle(best: list[Fact], figures: frozenset[str], facts: Facts) -> bool:
    """Ids, and figures that were worked out, are for the rules."""
    strangers = figures.difference(*(fact.terms for fact in facts_of(best[0].passage)))
    return best[0].state == "prose" or all(figure in facts.index and len(figure) < _SHORTEST_ID for figure in strangers)


def _is_plain_fact(fact: Fact) -> bool:
    """A model takes "please book it" to contradict "it is booked"."""
    return not fact.is_switch and not (
        fact.state == "prose" and (_NOT_PLAIN.search(fact.text) or _is_request(fact.text))
    )


@lru_cache(maxsize=8192)
def _is_request(sentence: str) -> bool:
    return any(clause.modality & (Modality.ADVICE | Modality.QUESTION) for clause in Doc(sentence).clauses)


def _groups(facts: Iterable[Fact]) -> list[list[Fact]]:
    """A record's fields together, and each sentence of prose alone."""
    groups: defaultdict[object, list[Fact]] = defaultdict(list)
    for fact in facts:
        groups[fact if fact.state == "prose" else fact.passage].append(fact)
    return list(groups.values())


def _reading(group: list[Fact], wanted: frozenset[str], facts: Facts) -> list[Fact]:
    if group[0].state == "prose":
        return group
    fields = [fact for fact in facts_of(group[0].passage) if fact.state == "value"][:200]
    # One member of a list contradicts no other.
    members = Counter(fact.name for fact in fields)
    return facts.covering(wanted, [fact for fact in fields if members[fact.name] == 1])
