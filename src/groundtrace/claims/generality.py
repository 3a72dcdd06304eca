"""Whether a clause speaks of the world at large, or presents something as this user's data."""

import re

from groundtrace.claims.layout import Clause
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import surroundings
from groundtrace.claims.stance import Stance
from groundtrace.evidence import Outcome
from groundtrace.values.words import word_set

_ADVICE = word_set(
    "recommend recommends recommended advise advised aim guideline guidelines ideally ideal experts doctors people "
    "adults typical normal healthy general common standard rule tip tips try consider"
)
_OWN_DATA = re.compile(r"\byour\b|\byou (?:have|had|are|were|\w+ed|spent|paid|slept|took|made|owe|average)\b")


def is_personal(clause: Clause) -> bool:
    return bool(_OWN_DATA.search(clause.plain))


def is_general(reply: Reply, clause: Clause) -> bool:
    """Advice and rules of thumb. Beside an action just taken, "refunds usually take 5 days" is a promise."""
    if any(attempt.outcome is Outcome.DATA and attempt.is_write for attempt in reply.evidence.this_turn):
        return False
    line = clause.sentence.line
    clauses = [*clause.sentence.clauses, *(line.parent.sentences[-1].clauses if line.parent and line.is_item else ())]
    is_advice = any(not _ADVICE.isdisjoint(one.words) for one in clauses)
    if not is_advice and not any(one.stance & Stance.GENERAL for one in clauses):
        return False
    if is_personal(clause) and not clause.stance & (Stance.PLAN | Stance.QUESTION):
        return False
    return not any(reply.anchors_in(*span) for span in surroundings(reply, clause.start))
