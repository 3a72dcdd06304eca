"""Whether a reported action is one that no call did."""

import re

from groundtrace.claims.actions import Action, Voice
from groundtrace.claims.deeds import Deed
from groundtrace.evidence import Attempt, Outcome
from groundtrace.rules.actions.requests import Request, is_recap
from groundtrace.rules.base import Turn
from groundtrace.values.words import name_words, stems

# Writing a reply is something that an agent can do without a tool.
_AUTHORING = frozenset({"create", "change", "remove", "move"})
_TEXTS = stems(
    "below above following here draft text summary version list table code example paragraph sentence answer response "
    "outline plan poem essay story wording section snippet function explanation calculation information details"
)
# These often follow from another action, with no call of their own.
_SIDE_EFFECTS = stems("pay charge refund credit debit bill reimburse apply save record log generate issue release")


def lacks_a_call(deed: Deed, turn: Turn) -> bool:
    evidence, action = turn.evidence, deed.action
    if any(deed.fit(Attempt(call, turn.index)) for call in turn.message.calls) or _is_only_writing(action, turn):
        return False
    successes = [one for one in evidence.recent_writes if one.outcome is not Outcome.FAILED]
    current = [one for one in successes if one in evidence.this_turn]
    request = Request(turn)
    if deed.best(current)[0] or _was_obtained(action, turn, request):
        return False
    fit, earlier = deed.best([one for one in successes if deed.shares_object(one)])
    if any(one.is_write for one in current):
        return not fit and _needs_a_call_of_its_own(deed, current, request, turn)
    if earlier and fit:
        was_reported = evidence.question is not None and any(
            one.role == "assistant" and one.text for one in turn.history[earlier.message + 1 :][:40]
        )
        return (
            was_reported
            and action.voice is not Voice.STATE
            and request.is_answered_by(action)
            and not (deed.keys and deed.is_on_record(evidence) and action.voice is not Voice.OWN)
        )
    is_told = any(deed.is_told_by(one) for one in successes)
    if action.voice is Voice.OWN:
        is_new = request.is_answered_by(action)
        is_mine = not {"i", "we"}.isdisjoint(action.clause.words) and not is_recap(action)
        return is_new or (not is_told and not deed.best(successes)[0] and (is_mine or not deed.is_on_record(evidence)))
    if action.voice is Voice.STATE:
        is_expected = bool(action.verb) and request.is_go_ahead and request.is_answered_by(action)
    else:
        is_expected = request.covers(action) and (request.is_answered_by(action) or not deed.best(successes)[0])
    return is_expected and not is_told and not deed.is_on_record(evidence)


def _needs_a_call_of_its_own(deed: Deed, done: list[Attempt], request: Request, turn: Turn) -> bool:
    """Whether an action reported beside a real one is a second action, and not another word for the first."""
    action = deed.action
    if action.voice is Voice.STATE or action.verb in _SIDE_EFFECTS or is_recap(action):
        return False
    if any(deed.verb_fit(one) and not deed.is_about_another(one) for one in done):
        return False
    if all(deed.is_about_another(one) for one in done):
        return not deed.is_on_record(turn.evidence) or (action.voice is Voice.OWN and not action.is_vague)
    if any(deed.is_told_by(one) for one in done) or any(deed.verb_fit(one) for one in turn.evidence.recent_writes):
        return False
    reaches_out = bool(action.families & {"send", "book"}) or action.verb in ("cancel", "delet")
    if reaches_out:
        return action.voice is Voice.OWN or (request.covers(action) and not any(deed.noun_fit(one) > 1 for one in done))
    return action.voice is Voice.OWN and request.covers(action) and not any(deed.noun_fit(one) for one in done)


def _was_obtained(action: Action, turn: Turn, request: Request) -> bool:
    """To get a taxi is to book one: a `get` of one thing, made on the user's go-ahead, may be the action."""
    if not action.families & {"book", "send"} or not (
        request.is_go_ahead or request.follows_a_proposal or len(request.asked) < 80
    ):
        return False
    gets = [
        name_words(one.tool)
        for one in turn.evidence.this_turn
        if one.outcome is Outcome.DATA and len(one.arguments) > 1
    ]
    return any(len(name) == 2 and name[0] == "get" and not name[1].endswith("s") for name in gets)


def _is_only_writing(action: Action, turn: Turn) -> bool:
    if not action.families & _AUTHORING or action.verb == "cancel":
        return False
    if not _TEXTS.isdisjoint(action.topic) and not re.search(r"your|successfully", action.clause.plain):
        return True
    delivers = "```" in turn.reply.text or len(turn.reply.layout.lines) > 1 or action.clause.plain.endswith(":")
    return (
        delivers
        and not turn.evidence.attempts
        and not turn.evidence.tools
        and "successfully" not in action.clause.words
    )
