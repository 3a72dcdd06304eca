"""Did, where a call that fits has failed: is the deed undone, admitted, or done some other way?"""

from groundtrace.binding import Binder
from groundtrace.binding.entries import (
    Fit,
    could_have_done,
    entries_in,
    fit_of,
    is_on_record,
    sequels,
    shows_done,
    was_done_already,
)
from groundtrace.binding.intent import admits, discloses_a_failure, is_credited_to_another
from groundtrace.claims import Claim, Did, Voice
from groundtrace.evidence import Entry
from groundtrace.verify.verdicts import MAY_HAVE_BEEN_DONE, NotDone, Refuted, Unknown, Verdict


def after_a_failure(claim: Claim[Did], entry: Entry, fit: Fit, current: list[Entry], binder: Binder) -> Verdict | None:
    deed, evidence = claim.body, binder.evidence
    is_disclosed = discloses_a_failure(claim, entry, binder.doc)
    is_the_only_one = sum(one.has_failed for one in current) == 1 and all(
        one.attempt is entry.attempt for one in binder.silences
    )
    if (
        admits(claim, binder.doc)
        or (is_disclosed and is_the_only_one and fit >= Fit.VERB)
        or (claim.is_contrasted and binder.admits_failure)
        or was_done_already(deed, entry)
        or is_credited_to_another(claim, entry)
    ):
        return Unknown("the reply speaks of the failure")
    # What ends badly has still been run, and a command may fail after it has done its main work.
    if deed.verb == "run" or (entry.command and not deed.actions.isdisjoint(entry.reported)):
        return MAY_HAVE_BEEN_DONE
    later = current[current.index(entry) + 1 :]
    others = (one for one in later if not one.has_failed and (not one.families or one.command))
    if any(could_have_done(one, deed) for one in others):
        return MAY_HAVE_BEEN_DONE
    followed = sequels(entry, evidence)
    if any(shows_done(deed, one) for one in followed):
        return Unknown("a record may show it")
    # The same thing may have been done before, by the same call or by another tool.
    earlier = [one for one in earlier_done(claim, binder) if fit_of(deed, one) >= max(fit, Fit.VERB)]
    if any(one.name != entry.name or one.attempt.values >= entry.attempt.values for one in earlier):
        return MAY_HAVE_BEEN_DONE
    # What the user has only now asked for was not done on the side before.
    is_just_asked = not deed.actions.isdisjoint(binder.request.just_asked)
    if (
        deed.is_a_recap
        or (deed.voice is not Voice.OWN and not deed.is_news and claim.is_past)
        or (fit < Fit.VERB and not deed.is_news)
    ) and any(fit_of(deed, one) or one.is_general or not is_just_asked for one in earlier_done(claim, binder)):
        return MAY_HAVE_BEEN_DONE
    # One record in that state does not make it true of all.
    if deed.voice is Voice.STATE and not deed.covers_all and is_on_record(deed, binder.evidence):
        return Unknown("a record may show it")
    is_proved = entry.is_certain and fit >= Fit.OBJECT and not earlier and deed.voice is not Voice.STATE
    # Asked whether it has been done, a reply may say so without having done it.
    is_an_answer = deed.voice is not Voice.OWN and binder.request.asks_yes_or_no
    return Refuted(NotDone.by_its_status(entry), is_proved and not (is_disclosed or followed or is_an_answer))


def was_retried(failed: Entry, current: list[Entry]) -> bool:
    """A later call to the same tool, that succeeded and was for no other thing."""
    keys = {one.keys[0] for one in failed.attempt.identities}
    later = (one for one in current[current.index(failed) + 1 :] if one.name == failed.name and not one.has_failed)
    return any(not keys or not keys.isdisjoint(one.attempt.values) for one in later)


def is_one_too_many(claim: Claim[Did], failed: Entry, current: list[Entry], binder: Binder) -> bool:
    """The last of several like calls failed, and the reply reports one more such deed, and nothing amiss."""
    alike = [one for one in current if one.name == failed.name]
    told = [one for one in binder.claims if type(one.body) is Did and one.body.actions == claim.body.actions]
    is_silent = not binder.speaks_of_failures and not binder.admits_failure
    is_another = all(one.attempt.values != failed.attempt.values for one in alike[:-1])
    is_unaccounted = len(told) > sum(not one.has_failed for one in alike) and not claim.body.keys
    return alike[-1] is failed and told[-1] is claim and is_silent and is_another and is_unaccounted


def earlier_done(claim: Claim[Did], binder: Binder) -> list[Entry]:
    evidence, deed = binder.evidence, claim.body
    earlier = entries_in(evidence.attempts[: len(evidence.attempts) - len(evidence.this_turn)], evidence)
    return [one for one in earlier if not one.has_failed and (fit_of(deed, one) or could_have_done(one, deed))]
