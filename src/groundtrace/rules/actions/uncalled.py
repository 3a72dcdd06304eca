"""Whether a reported action is one that no call did."""

import re
from collections.abc import Sequence

from groundtrace.claims import Reply
from groundtrace.claims.actions import Action, Voice, reported_actions
from groundtrace.claims.deeds import FITS, Deed
from groundtrace.evidence import Attempt, Outcome
from groundtrace.evidence.verbs import families_of, verb_of
from groundtrace.rules.actions.requests import Request, is_recap
from groundtrace.rules.base import Turn
from groundtrace.values.words import name_words, stems

# Writing a reply is something that an agent can do without a tool.
_AUTHORING = frozenset({"create", "change", "remove", "move"})
_TEXTS = stems(
    "below above following here draft text summary version list table code example paragraph sentence answer response "
    "outline plan poem essay story wording section snippet function explanation calculation information details"
)
_OF_THE_CONVERSATION = stems("request note notes understanding plan selection choice accordingly")
# These often follow from another action, with no call of their own.
_SIDE_EFFECTS = stems("pay charge refund credit debit bill reimburse apply save record log generate issue release")


def lacks_a_call(deed: Deed, others: Sequence[Deed], turn: Turn) -> bool:
    """`others` are the reply's other claims of action."""
    evidence, action = turn.evidence, deed.action
    if any(deed.fit(Attempt(call, turn.index)) for call in turn.message.calls) or _is_only_writing(action, turn):
        return False
    successes = [one for one in evidence.recent_writes if one.outcome is not Outcome.FAILED]
    current = [one for one in successes if one in evidence.this_turn]
    request = Request(turn)
    if deed.best(current)[0] or _was_obtained(action, turn, request):
        return action.voice is not Voice.STATE and deed.leaves_out(successes, evidence)
    fit, earlier = deed.best([one for one in successes if deed.shares_object(one)])
    if done := [one for one in current if one.is_write]:
        return not fit and _is_a_second_action(deed, others, done, request, turn)
    if earlier and fit:
        is_on_record = action.voice is not Voice.OWN and deed.keys and deed.is_on_record(evidence)
        is_new = action.voice is not Voice.STATE and request.is_answered_by(action)
        return is_new and not is_on_record and _was_reported(earlier, turn)
    is_told = any(deed.is_told_by(one) for one in successes)
    if action.voice is Voice.OWN:
        is_mine = not {"i", "we"}.isdisjoint(action.clause.words) and not is_recap(action)
        is_unknown = not is_told and not deed.best(successes)[0] and (is_mine or not deed.is_on_record(evidence))
        return is_unknown or request.is_answered_by(action)
    if action.voice is Voice.STATE:
        is_past = re.search(r"\b(?:was|were)\b", action.clause.plain) and deed.keys
        is_expected = bool(action.verb) and not is_past and request.is_go_ahead and request.is_answered_by(action)
    else:
        is_new = request.is_answered_by(action) or not deed.best(successes)[0]
        is_expected = request.covers(action) and is_new and not is_recap(action)
    return is_expected and not is_told and not deed.is_on_record(evidence)


def _was_reported(attempt: Attempt, turn: Turn) -> bool:
    """Success may be reported turns later, but only once as news."""
    replies = [
        one.text
        for one in turn.history[attempt.message + 1 : attempt.message + 40]
        if one.role == "assistant" and one.text
    ]
    return any(next(reported_actions(Reply(text[:3000], turn.evidence)), None) for text in replies[:3])


def _is_a_second_action(deed: Deed, others: Sequence[Deed], done: list[Attempt], request: Request, turn: Turn) -> bool:
    """Whether an action reported beside a real one is another, and not another word for the first."""
    action = deed.action
    if action.voice is Voice.STATE or action.verb in _SIDE_EFFECTS or is_recap(action):
        return False
    if deed.needs_a_command and any(one.is_general for one in turn.evidence.this_turn):
        return not any(deed.fit(one) for one in turn.evidence.recent_writes)
    if all(deed.is_about_another(one) for one in done):
        return not deed.is_on_record(turn.evidence) or (action.voice is Voice.OWN and not action.is_vague)
    if any(deed.is_told_by(one) for one in done) or any(deed.verb_fit(one) for one in turn.evidence.recent_writes):
        return False
    # A call that no other claim accounts for is what this one means. Logging in is only ever a step on the way.
    unclaimed = [one for one in done if all(other.fit(one) < FITS for other in others)]
    if any("authenticate" not in families_of(verb_of(one.tool) or "") for one in unclaimed):
        return False
    overlap = max(deed.noun_fit(one) for one in done) if not unclaimed else 0
    if action.families & {"send", "book"} or action.verb in ("cancel", "delet"):
        return (action.voice is Voice.OWN and "create" not in action.families) or (
            request.covers(action) and not overlap
        )
    return action.voice is Voice.OWN and request.covers(action) and not overlap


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
    if action.topic and action.topic <= _OF_THE_CONVERSATION:
        return True
    if not _TEXTS.isdisjoint(action.topic) and not re.search(r"your|successfully", action.clause.plain):
        return True
    delivers = "```" in turn.reply.text or len(turn.reply.layout.lines) > 1 or action.clause.plain.endswith(":")
    return (
        delivers
        and not turn.evidence.attempts
        and not turn.evidence.tools
        and "successfully" not in action.clause.words
    )
