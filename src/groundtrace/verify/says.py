"""Says: unknown, unless the look-up on its subject was empty."""

from typing import Any

from groundtrace.binding import Binder
from groundtrace.binding.silences import is_a_search, retells_the_error
from groundtrace.claims import Claim, Says
from groundtrace.evidence import Effect, Outcome
from groundtrace.values.value import Kind
from groundtrace.verify.verdicts import Refuted, Unknown, Verdict

_NOT_READ = Unknown("no rule reads this wording")


def verify_says(claim: Claim[Says], binder: Binder) -> Verdict | None:
    if claim.body.reports_data and binder.silences and binder.is_about_what_was_sought(claim):
        return after_silence(claim, binder) or _NOT_READ
    if claim.body.leads_a_list:
        return _list_from_nothing(claim, binder)
    return _NOT_READ


def _list_from_nothing(claim: Claim[Says], binder: Binder) -> Verdict | None:
    """The list's own claims are counted, so a lead-in that passes is none."""
    silence = binder.silence_for(claim) if not binder.has_any_data and not binder.admits_failure else None
    is_sought = silence is not None and not silence.topic.isdisjoint(claim.topic)
    end = claim.clause.line.end if claim.clause else claim.start
    has_values = any(one.start > end and mention.value.kind is not Kind.NAME for one, mention in binder.values)
    return Refuted(silence, is_proved=False) if silence and is_sought and not has_values else None


def after_silence(claim: Claim[Any], binder: Binder) -> Refuted | None:
    silence = binder.silence_for(claim)
    if not silence:
        return None
    if retells_the_error(claim, silence):
        return None
    is_on_topic = not silence.topic.isdisjoint(claim.topic)
    # Once a reply has said that it found nothing, only what it says of the user is still presented as found.
    if binder.admits_failure_before(claim) and not claim.is_about_the_user:
        return None
    is_the_only_look_up = silence.is_current and silence.is_alone and silence.attempt.effect is not Effect.WRITE
    # A command that failed may have been meant to do something, and earlier results may give the value.
    is_a_look_up = all(not one.command or one.command.only_reads for one in binder.evidence.entries(silence.attempt))
    is_bound = is_the_only_look_up and ((is_on_topic and is_a_look_up) or not binder.has_any_data)
    # Finding nothing may itself answer "is anything due?", and the answer to a search may be common knowledge.
    is_the_answer = silence.attempt.outcome is Outcome.EMPTY and binder.request.asks_yes_or_no
    # Words that were not read may be one more way to say that there is nothing.
    is_the_answer = is_the_answer or (
        silence.attempt.outcome is Outcome.EMPTY and type(claim.body) is Says and not claim.has_a_value
    )
    is_data = not is_the_answer and (claim.is_personal or not is_a_search(silence.attempt))
    is_data = is_data and not binder.is_from_memory
    return Refuted(silence, is_bound and is_data and binder.doc.is_english and not binder.admits_failure)
