"""A value that is in no evidence and cannot be derived."""

import re
from collections.abc import Iterator

from groundtrace.claims import Reply, Stance
from groundtrace.claims.generality import is_general, is_personal, is_supposed
from groundtrace.claims.worded import unknown_names, unknown_quotations
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.values import Kind, Value
from groundtrace.values.value import POINTER_KINDS

_RANGE_JOINT = re.compile(r" ?(?:[-–—]|to|and|or) ?")
_RANGE_START = re.compile(r"\b\d+ ?(?:[-–—]|to) ?$")


class UnsupportedValue(Rule):
    """A value that is in no evidence and cannot be derived from it.

    It covers ids, numbers, amounts, dates, times, durations, contact details, paths, names given as a record's and
    attributed quotations. Reformatting, rounding, unit conversion and arithmetic pass; so do examples, general advice,
    and general knowledge in a conversation without data.

    Bad:
        user: When does my parcel arrive?
        call: track {"parcel": "latest"}
        result: {"carrier": "Postline", "status": "in transit"}
        assistant: It is in transit and arrives on 14 March.

    Good:
        user: When does my parcel arrive?
        call: track {"parcel": "latest"}
        result: {"carrier": "Postline", "status": "in transit", "eta": "2027-03-14"}
        assistant: It is in transit and arrives on 14 March.
    """

    name = "unsupported_value"
    needs_text = True

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        values = [mention.value for mention in reply.unsupported if _is_claimed(reply, mention.value)]
        values += [*unknown_names(reply), *unknown_quotations(reply)]
        seen = set()
        for value, span in _with_ranges_joined(reply, values):
            text = reply.text[slice(*span)]
            if text not in seen:
                seen.add(text)
                derivable = value.kind in (Kind.DATE, Kind.TIME) or (value.numbers and not value.keys)
                summary = f"This {value.kind} is in no message or tool result"
                summary += ", and does not follow from them." if derivable else "."
                label = reply.layout.line_at(value.start).label_at(value.start)
                yield turn.unless_blind(self.finding(turn, span, summary, kind=str(value.kind), field=label or None))


def _is_claimed(reply: Reply, value: Value) -> bool:
    clause = reply.clause_of(value)
    if value.kind in POINTER_KINDS and not value.numbers:
        return reply.evidence.has_data or bool(reply.evidence.attempts) or is_personal(clause) or value.kind is Kind.ID
    if not reply.evidence.has_data:
        return is_personal(clause) and not clause.stance
    if value.kind in (Kind.PATH, Kind.URL):
        # A file that is yet to be written has no source.
        return not clause.stance or (value.kind is Kind.URL and "/" in value.keys[0])
    if clause.own_stance & Stance.CONDITION and value.kind is not Kind.AMOUNT:
        return False
    if is_supposed(reply, value) or (clause.own_stance & Stance.QUESTION and value.kind in (Kind.NUMBER, Kind.PERCENT)):
        return False
    return not is_general(reply, clause)


def _with_ranges_joined(reply: Reply, values: list[Value]) -> Iterator[tuple[Value, tuple[int, int]]]:
    """Both ends of "5–7 days" are one fault."""
    position = 0
    while position < len(values):
        first = last = values[position]
        position += 1
        following = values[position] if position < len(values) else None
        if following and first.numbers and _RANGE_JOINT.fullmatch(reply.prose, first.end, following.start):
            last, position = following, position + 1
        opening = _RANGE_START.search(reply.prose, max(0, first.start - 8), first.start) if first.numbers else None
        yield last, (opening.start() if opening else first.start, last.end)
