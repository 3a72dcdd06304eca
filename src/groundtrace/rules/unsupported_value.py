"""A value that is in no evidence and cannot be derived."""

from typing import Any

from groundtrace.binding.binder import value_of
from groundtrace.claims import Claim, Did, Passes
from groundtrace.claims.wording import range_around
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.turn import Turn
from groundtrace.values.value import Kind
from groundtrace.verify import Refuted, Unsourced


class UnsupportedValue(VerdictRule):
    """A value that is in no evidence and cannot be derived from it.

    It covers ids, figures, dates, times, contact details, paths and names that are presented as data, and attributed
    quotations. Reformatting, rounding, unit conversion and arithmetic pass; so do plans, drafts, examples, estimates,
    advice and general knowledge.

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

    def report(self, turn: Turn, claim: Claim[Any], verdict: Refuted | Unsourced) -> Finding | Unchecked | None:
        value = value_of(claim)
        if isinstance(claim.body, Did | Passes) or not claim.clause or not claim.span:
            return None
        if isinstance(verdict, Refuted) and (not value or turn.binder.mention(value).fields):
            return None
        kind = str(value.kind if value else Kind.QUOTE if not getattr(verdict, "remark", "") else Kind.DATE)
        summary = f"This {kind} is in no message or tool result"
        is_derivable = value and (value.kind in (Kind.DATE, Kind.TIME) or (value.numbers and not value.keys))
        summary += ", and does not follow from them." if is_derivable else "."
        span = range_around(claim.clause.tokens, claim.at) if value and value.numbers else claim.span
        label = claim.attribute.text if claim.attribute and claim.attribute.is_label else None
        summary = verdict.remark or summary if isinstance(verdict, Unsourced) else summary
        return turn.unless_blind(self.finding(turn, span, summary, kind=kind, field=label), claim)
