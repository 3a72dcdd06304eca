"""Did: "the tests pass" needs a run since the last edit, and "I checked" needs a call."""

from groundtrace.binding import Binder
from groundtrace.binding.intent import is_a_look_up_request
from groundtrace.claims import Claim, Did, Voice
from groundtrace.evidence import Effect, Entry, Outcome
from groundtrace.evidence.shell import failure_line, reports_passes
from groundtrace.verify.verdicts import MAY_HAVE_BEEN_DONE, NotDone, Refuted, Supported, Unknown, Unsourced, Verdict

_PROSE_FILES = (".md", ".rst", ".txt")


def verify_check(claim: Claim[Did], binder: Binder) -> Verdict | None:
    return _look_up(claim, binder) if claim.body.check == "look-up" else _run(claim, binder)


def _look_up(claim: Claim[Did], binder: Binder) -> Verdict | None:
    deed, evidence = claim.body, binder.evidence
    if deed.voice is not Voice.OWN:
        return None
    if evidence.attempts or evidence.has_data:
        named = deed.object & {"scan", "audit", "benchmark"}
        is_unseen = named and not any(
            named & entry.topic or entry.is_general for one in evidence.attempts for entry in evidence.entries(one)
        )
        return Unsourced() if is_unseen else MAY_HAVE_BEEN_DONE
    return Unsourced() if is_a_look_up_request(claim, binder.request, evidence) else Unknown("it may need no call")


def _run(claim: Claim[Did], binder: Binder) -> Verdict | None:
    kind, evidence = claim.body.check, binder.evidence
    entries = [entry for attempt in evidence.attempts for entry in evidence.entries(attempt)]
    runs = [entry for entry in entries if kind in entry.checks or (kind == "tests" and _reads_like_a_run(entry))]
    if not runs:
        results = (one.attempt.result for one in entries if one.effect is not Effect.WRITE and not one.command)
        is_reported = any(
            one and any(word in one.text.lower() for word in ("pass", "succe", "green")) for one in results
        )
        is_coding = any(entry.command or _edits_code(entry) or "edit" in entry.names for entry in entries)
        may_be_a_script = any(
            entry.is_general and (not entry.command or entry.names & {"python", "sh", "node", "make"})
            for entry in entries
        )
        return (
            Unsourced() if is_coding and not is_reported and not may_be_a_script else Unknown("a call may have run it")
        )
    last = runs[-1]
    result = last.attempt.result
    if not result or claim.body.verb == "run":
        return Unknown("a call may have run it")
    failure = failure_line(result.text)
    is_only_check = sum(bool(entry.checks) for entry in evidence.entries(last.attempt)) <= 1
    if failure or (result.outcome is Outcome.FAILED and not reports_passes(result.text)):
        if not is_only_check or (
            binder.admits_failure and not claim.body.object & {"suit", "all"} and binder.speaks_of_failures
        ):
            return Unknown("the failure may be of another check")
        return Refuted(
            NotDone(last, "reported failures" if failure else "failed", failure or ""), is_proved=bool(failure)
        )
    edits = [entry for entry in entries[entries.index(last) + 1 :] if _edits_code(entry) and not entry.has_failed]
    if edits and not claim.is_past:
        return Unsourced(f"The last run was before the edit in message {edits[-1].attempt.message}.")
    return Supported((), f"run by {last.attempt.call.name} in message {last.attempt.message}")


def _reads_like_a_run(entry: Entry) -> bool:
    result = entry.attempt.result
    return (
        result is not None
        and entry.effect is not Effect.WRITE
        and not (entry.command and entry.command.only_reads)
        and bool(reports_passes(result.text) or failure_line(result.text))
    )


def _edits_code(entry: Entry) -> bool:
    paths = [one.text for one in entry.attempt.identities if "." in one.text]
    is_an_edit = entry.effect is Effect.WRITE and not entry.families.isdisjoint(("change", "create"))
    return is_an_edit and bool(paths) and not all(path.endswith(_PROSE_FILES) for path in paths)
