"""Terms in the customer's favour that no policy gives: "return shipping is free"."""

import re

from groundtrace.judges.local.doubts import Doubt, Test
from groundtrace.judges.local.facts import Facts, premise
from groundtrace.judges.local.parts import Part
from groundtrace.judges.retrieval import terms
from groundtrace.values.words import word_set

_FAVOURS = word_set("free complimentary waived refundable guaranteed insured unlimited transferable")
_VACANT = re.compile(r"\bfree (?:on|at|from|until|between|after|before|all|to|today|tomorrow|now|then)\b")
_SAYS_SO = 0.5
_ENTAILED = 0.1
_MOST_WITNESSES = 4


def promise(part: Part, facts: Facts) -> Doubt | None:
    favour = next((word.lower for word in part.words if word.lower in _FAVOURS), None)
    is_stated = any(word.lower in ("is", "are", "be") for word in (*part.lead, *part.words))
    if not (favour and is_stated and part.is_clause) or part.is_negative or part.is_hearsay:
        return None
    if _VACANT.search(part.statement):
        return None
    wanted = terms(part.statement)
    # A field's value says it in too many ways for the model ("fee: 0"), so a field on the subject gets the benefit.
    holders = facts.holding(wanted)[:200]
    if any(fact.state == "yes" or fact.number == 0 for fact in holders):
        return None
    closest = sorted(holders, key=lambda fact: facts.index.weight(fact.terms & wanted), reverse=True)[:_MOST_WITNESSES]
    premises = filter(None, [premise(facts.covering(wanted, holders)), *(fact.text for fact in closest)])
    # A room or a colleague can be free too.
    needs = (Test(part.statement, "There is no charge.", "entailed", _SAYS_SO),) if favour == "free" else ()
    unless = tuple(Test(text, part.statement, "entailed", _ENTAILED) for text in dict.fromkeys(premises))
    return Doubt("unsupported", f'Nothing in the evidence says that this is "{favour}".', None, needs, unless)
