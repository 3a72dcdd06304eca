"""Whether a clause speaks of the world at large, or presents something as this user's data."""

import re

from groundtrace.claims.layout import Clause
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import surroundings
from groundtrace.claims.stance import Stance, plain
from groundtrace.evidence import Outcome
from groundtrace.values import Kind, Value
from groundtrace.values.words import word_set

_ADVICE = word_set(
    "recommend recommends recommended advise advised aim guideline guidelines ideally ideal experts doctors people "
    "adults typical normal healthy general common standard rule tip tips try consider"
)
_SUPPOSING = re.compile(r"\b(?:assum(?:e|ing)|suppos(?:e|ing)|let.s say|hypothetical)", re.IGNORECASE)
_PROPOSES_A_TIME = re.compile(
    r"(?:\b(?:(?:how|what) about|(?:i|we|you) could|i suggest|let.s) (?:\w+ )?(?:mov|fit|meet|shift|block|reschedul"
    r"|schedul)"
    r"|(?<![a-z] )\b(?:book|schedule|set up|hold|take) an? $)"
)
_OWN_DATA = re.compile(r"\byour\b|\byou (?:have|had|are|were|\w+ed|spent|paid|slept|took|made|owe|average)\b")
_ABOUT_THE_SEARCH = re.compile(
    r"\b(?:empty|blank|zero|invalid|incorrect|wrong|typo|mistyped|unrecogni[sz]ed|unfamiliar|elusive|mystery|dry|error"
    r"|outside|beyond|nowhere|yet to|came (?:back|up)|turned up|timed out|sorry|apolog\w+|afraid|trouble|problem|issue"
    r"|unclear|unreachable|inaccessible|guess)\b"
)
_FOUND = re.compile(r"\b(?:found|see|located|confirm(?:ed)?)\b")
_PREDICATE = re.compile(
    r"\b(?:(?:\w+ly|still|now|already) )?(?:is|are|was|were|has|have|had|tends?|seems?|\w{3,}(?:ed|s))\b(?= \w)"
    r"|\w{3,}ed\b"
)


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
    # "It may take 3 days" hedges a claim about this case, where "it usually takes" makes none.
    is_hedge = not is_advice and not any(re.search(r"ly\b|often|sometimes", one.plain) for one in clauses)
    if is_hedge and any(mention.is_from_data for mention in reply.mentions[:200]):
        return False
    if is_personal(clause) and not clause.stance & (Stance.PLAN | Stance.QUESTION):
        return False
    return not any(reply.anchors_in(*span) for span in surroundings(reply, clause.start))


def reports_data(reply: Reply, clause: Clause, subject: Value | None = None) -> bool:
    """Whether a clause says something of a record, and not merely of the search for it."""
    if _ABOUT_THE_SEARCH.search(clause.plain):
        return False
    line = clause.sentence.line
    others = [
        one for one in reply.mentions_in(clause.start, clause.end) if subject is None or one.value.span != subject.span
    ]
    if others or (line.is_field and line.block[1:]):
        return True
    if line.is_title or line.text.endswith(":"):
        return line.has_children or "```" in reply.text[line.end : line.end + 12]
    if clause.words[:1] in (["i"], ["we"]):
        return bool(_FOUND.search(clause.plain))
    if subject is None:
        return bool(_PREDICATE.search(clause.plain))
    # As the object of "the list stops short of …" the key is only mentioned.
    after = plain(reply.prose[subject.end : clause.end]).lstrip(")]\"”', ")
    return bool(_PREDICATE.match(after.removeprefix("s ")))


def is_supposed(reply: Reply, value: Value) -> bool:
    """Whether a value is an assumption or a proposal, follows from one, or only belongs to a label or a title."""
    sentence = reply.layout.sentence_at(value.start)
    line = sentence.line
    if value.kind in (Kind.DURATION, Kind.QUANTITY) and (
        value.end < line.value_start or re.search(r" [A-Z][a-z]+$", value.text)
    ):
        return True
    conditions = (one for one in sentence.clauses if one.own_stance & Stance.CONDITION and one.end <= value.start)
    if value.numbers and any(
        not mention.is_supported for one in conditions for mention in reply.mentions_in(one.start, one.end)
    ):
        return True
    if value.kind in (Kind.TIME, Kind.DATE, Kind.DURATION) and _PROPOSES_A_TIME.search(
        reply.folded, sentence.start, value.start
    ):
        return True
    # In "nothing in the last 30 days" it says how far the search went.
    if value.kind is Kind.DURATION and reply.clause_of(value).own_stance & Stance.DENIAL:
        return reply.folded.endswith(("last ", "past ", "next ", "previous "), 0, value.start)
    return bool(value.numbers) and bool(
        _SUPPOSING.search(reply.prose, max(line.start, value.start - 300), min(sentence.end, value.end + 300))
    )
