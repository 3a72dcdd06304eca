"""Whether a reported action is one whose call failed."""

import re

from groundtrace.claims.actions import Voice
from groundtrace.claims.deeds import FITS, NAMES_THE_TOOL, Deed
from groundtrace.evidence import Attempt, Evidence, Outcome
from groundtrace.rules.actions.requests import is_recap


def failed_call(deed: Deed, evidence: Evidence) -> Attempt | None:
    """The failed call that the claim is about, unless a call that succeeded fits as well."""
    action, writes, current = deed.action, evidence.recent_writes, evidence.this_turn
    failures = [one for one in writes if one.outcome is Outcome.FAILED]
    if not failures:
        return None
    successes = [one for one in writes if one.outcome is not Outcome.FAILED]
    for one in failures:
        # Of several calls to one tool, the claim may cover both one that worked and one that did not.
        siblings = [other for other in successes if other.tool == one.tool]
        if one in current and deed.verb_fit(one) and deed.best(siblings)[0] and deed.names_only(one, successes):
            return one
    if not (failures := [one for one in failures if not _was_retried(one, writes, deed)]):
        return None
    fit, failed = deed.best(failures)
    best_success = deed.best(successes)[0]
    if fit < FITS or not failed:
        return _only_thing_tried(deed, failures[-1], evidence) if not best_success else None
    if failed not in current and (action.voice is Voice.STATE or fit <= NAMES_THE_TOOL):
        return None
    is_past = action.voice is Voice.STATE and re.search(r"\b(?:was|were)\b", action.clause.plain)
    rivals = [one for one in successes if failed not in current or one in current or is_recap(action)]
    if deed.best(rivals)[0] >= fit or (is_past and best_success >= FITS):
        return None
    is_last_and_named = current[-1:] == [failed] and deed.verb_fit(failed) == 2
    if best_success > fit and not is_last_and_named:
        return None
    # A shell may have done what the tool could not.
    if any(one.is_general and one.message > failed.message for one in successes):
        return None
    says_already = failed.result and "already" in failed.result.text.lower() and deed.is_told_by(failed)
    if "already" in action.clause.words and re.search("already|exists", failed.result.text if failed.result else ""):
        return None
    return None if action.voice is not Voice.OWN and (says_already or deed.is_on_record(evidence)) else failed


def _only_thing_tried(deed: Deed, failed: Attempt, evidence: Evidence) -> Attempt | None:
    """ "Your items have been swapped" names no verb of the tool, but nothing else was done."""
    current = evidence.this_turn
    is_alone = not any(one.outcome is not Outcome.FAILED and (one.is_write or one.is_general) for one in current)
    is_about_it = (
        deed.noun_fit(failed) > 0 and not deed.is_about_another(failed) and deed.action.voice is not Voice.STATE
    )
    return (
        failed
        if failed in current and failed.is_write and is_alone and is_about_it and not deed.is_on_record(evidence)
        else None
    )


def _was_retried(failed: Attempt, writes: list[Attempt], deed: Deed) -> bool:
    """Whether the agent saw the failure and then did the thing, by the same tool or another."""
    later = [one for one in writes[writes.index(failed) + 1 :] if one.outcome is not Outcome.FAILED]
    retries = [one for one in later if one.message > failed.message or one.keys == failed.keys]
    needed = 2 if deed.action.is_vague else max(1, deed.verb_fit(failed))
    return any(
        one.tool == failed.tool or deed.verb_fit(one) >= needed for one in retries if not deed.is_about_another(one)
    )
