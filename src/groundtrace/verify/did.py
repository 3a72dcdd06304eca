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
)
from groundtrace.binding.intent import admits, is_a_new_request, needs_a_call, says_it_is_final
from groundtrace.claims import Claim, Did, Voice
from groundtrace.evidence import Entry, Outcome, Status
from groundtrace.evidence.verbs import verb_of
from groundtrace.values.value import Kind
from groundtrace.verify.checks import verify_check
from groundtrace.verify.failures import after_a_failure, earlier_done, is_one_too_many, was_retried
from groundtrace.verify.verdicts import MAY_HAVE_BEEN_DONE, NotDone, Refuted, Supported, Unknown, Unsourced, Verdict

Match = tuple[Entry, Fit]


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
        return MAY_HAVE_BEEN_DONE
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
        return MAY_HAVE_BEEN_DONE
    if deed.voice is not Voice.OWN and (deed.is_a_recap or is_on_record(deed, evidence)):
        return Unknown("a record may show it")
    # A command that ends in an error has still been run.
    if deed.verb == "run" and any(entry.command for entry in spare):
        return MAY_HAVE_BEEN_DONE
    if spare and not admits(claim, binder.doc):
        return Refuted(NotDone.by_its_status(spare[-1]), is_proved=False)
    return Unsourced()


def _all_done(current: list[Entry], binder: Binder) -> Verdict | None:
    """A bare "Done." is about all that this turn tried."""
    if current and all(entry.has_failed for entry in current) and len(binder.doc.clauses) <= 2:
        return Refuted(NotDone.by_its_status(current[-1]), is_proved=False)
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
            return after_a_failure(claim, own[-1], fit_of(deed, own[-1]), current, binder)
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
    failures = [entry for entry, fit in matches if entry.has_failed and fit == best and not was_retried(entry, current)]
    done = [(entry, fit) for entry, fit in matches if not entry.has_failed and fit >= min(best, Fit.FAMILY)]
    is_outweighed = bool(failures) and all(
        fit < Fit.VERB <= best and current.index(entry) < current.index(failures[-1]) for entry, fit in done
    )
    if failures and best >= Fit.FAMILY and (is_outweighed or deed.covers_all):
        return after_a_failure(claim, failures[-1], best, current, binder)
    if not done:
        return None
    is_done_otherwise = any(fit >= Fit.VERB and entry.name != failures[-1].name for entry, fit in done if failures)
    if (
        failures
        and best >= Fit.VERB
        and not is_done_otherwise
        and is_one_too_many(claim, failures[-1], current, binder)
    ):
        return Refuted(NotDone.by_its_status(failures[-1]), is_proved=False)
    return _by_what_was_done(claim, done, current, binder)


def _by_what_was_done(claim: Claim[Did], done: list[Match], current: list[Entry], binder: Binder) -> Verdict:
    deed = claim.body
    entry, fit = max(reversed(done), key=lambda match: match[1])
    if (
        not entry.command
        and not deed.actions.isdisjoint(entry.denied - entry.reported)
        and not any(deed.actions & one.reported or (one.name == entry.name and not one.denied) for one, _ in done)
        and not any(not one.has_failed and could_have_done(one, deed) for one in current[current.index(entry) + 1 :])
    ):
        return Refuted(NotDone(entry, "says that it was not done"), is_proved=False)
    if (
        (fit > Fit.ASIDE or deed.voice is not Voice.STATE)
        and all(one.status is Status.PENDING for one, _ in done)
        and says_it_is_final(claim, entry, binder.doc)
    ):
        return Refuted(NotDone.by_its_status(entry), is_proved=False)
    if fit is Fit.ASIDE or entry.status is Status.UNKNOWN:
        return MAY_HAVE_BEEN_DONE
    return _done_by(entry)


def _done_by(entry: Entry) -> Supported:
    return Supported((), f"done by {entry.attempt.call.name} in message {entry.attempt.message}")


def _is_taken(entry: Entry, claim: Claim[Did], binder: Binder) -> bool:
    """Within a message, an entry accounts for one claimed action."""
    others = (one.body for one in binder.claims if type(one.body) is Did and one is not claim and one.body.actions)
    return not is_a_side_effect(entry, claim.body) and any(fit_of(other, entry) >= Fit.FAMILY for other in others)


def _was_done_before(claim: Claim[Did], key: str, binder: Binder) -> bool:
    return any(key in entry.attempt.values for entry in earlier_done(claim, binder))


def _recap(claim: Claim[Did], binder: Binder) -> Verdict | None:
    """A later message may recap an entry, but an entry does not answer a new request."""
    earlier = earlier_done(claim, binder)
    if not earlier or is_a_new_request(claim, earlier, binder.request):
        return None
    entry = max(reversed(earlier), key=lambda one: fit_of(claim.body, one))
    return _done_by(entry) if fit_of(claim.body, entry) >= Fit.FAMILY else MAY_HAVE_BEEN_DONE
