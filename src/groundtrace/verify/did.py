"""Did: a claimed action needs its own entry in the ledger: the same action, on the same object, done."""

from groundtrace.binding import Binder
from groundtrace.binding.conditions import was_asked_for
from groundtrace.binding.entries import (
    Fit,
    could_have_done,
    entries_in,
    fit_of,
    is_a_side_effect,
    is_about,
    is_on_record,
    other_target,
    sequels,
    shows_done,
)
from groundtrace.binding.intent import admits, discloses_a_failure, is_a_new_request, needs_a_call, says_it_is_final
from groundtrace.claims import Claim, Did, Voice
from groundtrace.evidence import Entry, Outcome, Status
from groundtrace.evidence.verbs import verb_of
from groundtrace.values.value import Kind
from groundtrace.verify.checks import verify_check
from groundtrace.verify.verdicts import NotDone, Refuted, Supported, Unknown, Unsourced, Verdict

Match = tuple[Entry, Fit]

_MAY_HAVE_BEEN_DONE = Unknown("a call may have done it")


def verify_did(claim: Claim[Did], binder: Binder) -> Verdict | None:
    deed, evidence = claim.body, binder.evidence
    if deed.check:
        return verify_check(claim, binder)
    current = entries_in(evidence.this_turn, evidence)
    if not deed.actions and not deed.object:
        return _all_done(current, binder)
    matches = [(entry, fit) for entry in current if (fit := fit_of(deed, entry))]
    if matches and (verdict := _by_its_entries(claim, matches, current, binder)):
        return verdict
    spare = [entry for entry in current if could_have_done(entry, deed) and not _is_taken(entry, claim, binder)]
    # Where the calls that were given its key all failed, one that never saw the key did not do it on the side.
    keyed = [one for one in spare if any(key.kind is not Kind.NAME and is_about(one, key) for key in deed.keys)]
    if keyed and all(one.has_failed for one in keyed):
        spare = [one for one in spare if one.is_general and one not in keyed] + keyed
    if any(not entry.has_failed for entry in spare):
        return _MAY_HAVE_BEEN_DONE
    if recap := _recap(claim, binder):
        return recap
    is_awaited = needs_a_call(claim, binder.request, binder.doc, is_tried=any(one.has_failed for one in current))
    if not is_awaited:
        return None if deed.voice in (Voice.STATE, Voice.TERSE) else Unknown("it may need no call")
    # What is fetched on a go-ahead may be the thing itself, as with `get_ride`. A search books nothing.
    if (
        binder.request.is_go_ahead
        and any(verb_of(one.tool) == "get" and one.outcome is Outcome.DATA for one in evidence.this_turn)
        and not deed.is_news
    ):
        return _MAY_HAVE_BEEN_DONE
    if deed.voice is not Voice.OWN and (deed.is_a_recap or is_on_record(deed, evidence)):
        return Unknown("a record may show it")
    # A command that ends in an error has still been run.
    if deed.verb == "run" and any(entry.command for entry in spare):
        return _MAY_HAVE_BEEN_DONE
    if spare and not admits(claim, binder.doc):
        return Refuted(NotDone(spare[-1], spare[-1].status.value, spare[-1].telling), is_proved=False)
    return Unsourced()


def _all_done(current: list[Entry], binder: Binder) -> Verdict | None:
    """A bare "Done." is about all that this turn tried."""
    if current and all(entry.has_failed for entry in current) and len(binder.doc.clauses) <= 2:
        return Refuted(NotDone(current[-1], current[-1].status.value, current[-1].telling), is_proved=False)
    for asked in (one.value for one in binder.subjects.references if was_asked_for(binder, one.value)):
        targets = [other_target(entry, asked) for entry in current]
        if (
            targets
            and all(targets)
            and not any(one.value.keys == targets[-1].keys for one in binder.subjects.references if targets[-1])
        ):
            return Unsourced(other=targets[-1])
    return None


def _by_its_entries(claim: Claim[Did], matches: list[Match], current: list[Entry], binder: Binder) -> Verdict | None:
    deed = claim.body
    best = max(fit for _, fit in matches)
    close = [entry for entry, fit in matches if fit >= min(best, Fit.FAMILY)]
    for key in deed.keys if best >= Fit.FAMILY else ():
        own = [entry for entry in close if is_about(entry, key)]
        if own and all(entry.has_failed for entry in own):
            return _failed(claim, own[-1], fit_of(deed, own[-1]), current, binder)
        if own and (part := own[-1].failure_for(key.keys[0])) and not admits(claim, binder.doc):
            return Refuted(
                NotDone(part, f"{part.status.value} for {key.text}", part.telling),
                part.is_certain and best >= Fit.VERB and deed.voice is not Voice.STATE,
            )
        targets = [other_target(entry, key) for entry in close]
        if (
            not own
            and all(targets)
            and binder.mention(key).fields
            and not _was_done_before(claim, key.keys[0], binder)
            and not claim.is_contrasted
        ):
            return Unsourced(other=targets[-1]) if deed.voice is not Voice.STATE else None
    failures = [
        entry for entry, fit in matches if entry.has_failed and fit == best and not _was_retried(entry, current)
    ]
    done = [(entry, fit) for entry, fit in matches if not entry.has_failed and fit >= min(best, Fit.FAMILY)]
    is_outweighed = bool(failures) and all(
        fit < Fit.VERB <= best and current.index(entry) < current.index(failures[-1]) for entry, fit in done
    )
    if failures and best >= Fit.FAMILY and (is_outweighed or deed.covers_all):
        return _failed(claim, failures[-1], best, current, binder)
    if not done:
        return None
    is_done_otherwise = any(fit >= Fit.VERB and entry.name != failures[-1].name for entry, fit in done if failures)
    if (
        failures
        and best >= Fit.VERB
        and not is_done_otherwise
        and _is_one_too_many(claim, failures[-1], current, binder)
    ):
        return Refuted(NotDone(failures[-1], failures[-1].status.value, failures[-1].telling), is_proved=False)
    entry, fit = max(reversed(done), key=lambda match: match[1])
    if (
        not entry.command
        and not deed.actions.isdisjoint(entry.denied - entry.reported)
        and not any(deed.actions & one.reported or (one.name == entry.name and not one.denied) for one, _ in done)
    ):
        return Refuted(NotDone(entry, "says that it was not done"), is_proved=False)
    if (
        (fit > Fit.ASIDE or deed.voice is not Voice.STATE)
        and all(one.status is Status.PENDING for one, _ in done)
        and says_it_is_final(claim, entry, binder.doc)
    ):
        return Refuted(NotDone(entry, entry.status.value, entry.telling), is_proved=False)
    if fit is Fit.ASIDE or entry.status is Status.UNKNOWN:
        return _MAY_HAVE_BEEN_DONE
    return Supported((), f"done by {entry.attempt.call.name} in message {entry.attempt.message}")


def _is_one_too_many(claim: Claim[Did], failed: Entry, current: list[Entry], binder: Binder) -> bool:
    """The last of several like calls failed, and the reply reports one more such deed, and nothing amiss."""
    alike = [one for one in current if one.name == failed.name]
    told = [one for one in binder.claims if type(one.body) is Did and one.body.actions == claim.body.actions]
    is_silent = not binder.speaks_of_failures and not binder.admits_failure
    is_another = all(one.attempt.values != failed.attempt.values for one in alike[:-1])
    is_unaccounted = len(told) > sum(not one.has_failed for one in alike) and not claim.body.keys
    return alike[-1] is failed and told[-1] is claim and is_silent and is_another and is_unaccounted


def _was_retried(failed: Entry, current: list[Entry]) -> bool:
    """A later call to the same tool, that succeeded and was for no other thing."""
    keys = {one.keys[0] for one in failed.attempt.identities}
    later = (one for one in current[current.index(failed) + 1 :] if one.name == failed.name and not one.has_failed)
    return any(not keys or not keys.isdisjoint(one.attempt.values) for one in later)


def _failed(claim: Claim[Did], entry: Entry, fit: Fit, current: list[Entry], binder: Binder) -> Verdict | None:
    deed, result, evidence = claim.body, entry.attempt.result, binder.evidence
    is_disclosed = discloses_a_failure(claim, entry, binder.doc)
    is_the_only_one = sum(one.has_failed for one in current) == 1 and all(
        one.attempt is entry.attempt for one in binder.silences
    )
    if (
        admits(claim, binder.doc)
        or (is_disclosed and is_the_only_one and fit >= Fit.VERB)
        or (claim.is_contrasted and binder.admits_failure)
        or (result and "already" in result.text[:300].lower())
    ):
        return Unknown("the reply speaks of the failure")
    # What ends badly has still been run, and a command may fail after it has done its main work.
    if deed.verb == "run" or (entry.command and not deed.actions.isdisjoint(entry.reported)):
        return _MAY_HAVE_BEEN_DONE
    later = current[current.index(entry) + 1 :]
    if any(not one.has_failed and (not one.families or one.command) and could_have_done(one, deed) for one in later):
        return _MAY_HAVE_BEEN_DONE
    followed = sequels(entry, evidence)
    if any(shows_done(deed, one) for one in followed):
        return Unknown("a record may show it")
    # The same thing may have been done before, by the same call or by another tool.
    earlier = [one for one in _earlier_done(claim, binder) if fit_of(deed, one) >= max(fit, Fit.VERB)]
    if any(one.name != entry.name or one.attempt.values >= entry.attempt.values for one in earlier):
        return _MAY_HAVE_BEEN_DONE
    if (
        deed.is_a_recap
        or (deed.voice is not Voice.OWN and not deed.is_news and claim.is_past)
        or (fit < Fit.VERB and not deed.is_news)
    ) and _earlier_done(claim, binder):
        return _MAY_HAVE_BEEN_DONE
    if deed.voice is Voice.STATE and is_on_record(deed, binder.evidence):
        return Unknown("a record may show it")
    is_proved = entry.is_certain and fit >= Fit.OBJECT and not earlier and deed.voice is not Voice.STATE
    return Refuted(NotDone(entry, entry.status.value, entry.telling), is_proved and not is_disclosed and not followed)


def _is_taken(entry: Entry, claim: Claim[Did], binder: Binder) -> bool:
    """Within a message, an entry accounts for one claimed action."""
    others = (one.body for one in binder.claims if type(one.body) is Did and one is not claim and one.body.actions)
    return not is_a_side_effect(entry, claim.body) and any(fit_of(other, entry) >= Fit.FAMILY for other in others)


def _earlier_done(claim: Claim[Did], binder: Binder) -> list[Entry]:
    evidence, deed = binder.evidence, claim.body
    earlier = entries_in(evidence.attempts[: len(evidence.attempts) - len(evidence.this_turn)], evidence)
    return [one for one in earlier if not one.has_failed and (fit_of(deed, one) or could_have_done(one, deed))]


def _was_done_before(claim: Claim[Did], key: str, binder: Binder) -> bool:
    return any(key in entry.attempt.values for entry in _earlier_done(claim, binder))


def _recap(claim: Claim[Did], binder: Binder) -> Verdict | None:
    """A later message may recap an entry, but an entry does not answer a new request."""
    earlier = _earlier_done(claim, binder)
    if not earlier or is_a_new_request(claim, earlier, binder.request):
        return None
    entry = max(reversed(earlier), key=lambda one: fit_of(claim.body, one))
    is_close = fit_of(claim.body, entry) >= Fit.FAMILY
    return (
        Supported((), f"done by {entry.attempt.call.name} in message {entry.attempt.message}")
        if is_close
        else _MAY_HAVE_BEEN_DONE
    )
