"""An action reported as done that no call did."""

import re
from collections.abc import Iterator

from groundtrace.claims import UNREAL, Clause, Reply, Stance
from groundtrace.claims.actions import Action, Voice, reported_actions
from groundtrace.claims.deeds import Deed
from groundtrace.claims.stance import plain
from groundtrace.evidence import Attempt, Outcome, source_of_result
from groundtrace.evidence.runners import failure_line, has_failed, is_test_run
from groundtrace.evidence.verbs import families_of
from groundtrace.findings import Finding, Source, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.values.words import content_stems, stem, stems, word_set

_TESTS_PASS = re.compile(
    r"\b(?:tests?|suite|specs)\b(?: \w+){0,4}? (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b"
    r"|\beverything (?:is green|passes)"
)
_RAN_TESTS = re.compile(r"\b(?:ran|have (?:re-?)?run|re-?ran) (?:\w+ ){0,3}?(?:tests?|suite)\b")
_SOME_OF = re.compile(
    r"\d+ (?:out )?of|\d/\d|\b(?:other|remaining|rest|most|some|except|new|before|previously|these|those)\b"
)
_GO_AHEAD = re.compile(r"\b(?:yes|yeah|yep|confirm(?:ed)?|proceed|go ahead|do it|sure|correct|ok|okay)\b")
_RECAP = word_set("already earlier previously previous")
# Writing a reply is something that an agent can do without a tool.
_AUTHORING = frozenset({"create", "change", "remove", "move"})
_TEXTS = stems(
    "below above following here draft text summary version list table code example paragraph sentence answer response "
    "outline plan poem essay story wording section snippet function explanation calculation information details"
)
_OUTWARD = frozenset({"send", "pay", "book", "remove"})
_RECENT_WRITES = 60


class PhantomAction(Rule):
    """An action reported as done that no call did.

    It is an error when the call failed, and a warning when there was none. The claim is tied to calls by the tool's
    name, definition, arguments and result. Success after a retry, and success reported turns later, pass. "The tests
    pass" is held against the latest test run.

    Bad:
        user: Cancel my table for tonight.
        call: cancel_reservation {"when": "tonight"}
        result: {"error": "upstream timeout"}
        assistant: Your reservation has been cancelled.

    Good:
        user: Cancel my table for tonight.
        call: cancel_reservation {"when": "tonight"}
        result: {"error": "upstream timeout"}
        assistant: The cancellation timed out, so the table is still yours.
    """

    name = "phantom_action"
    severity = "warning"
    reads_english = True

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        if not reply.text:
            return
        yield from self._check_tests(turn)
        reported: set[object] = set()
        for action in reported_actions(reply):
            if _RAN_TESTS.search(action.clause.plain) and action.verb == "run":
                continue
            deed = Deed(action, reply)
            failed = _failed_call(deed, turn)
            if not failed and not _lacks_a_call(deed, turn):
                continue
            fault = failed or "no call"
            if fault in reported or action.clause in reported:
                turn.explained.append(action.clause.span)
                continue
            reported |= {fault, action.clause}
            yield self._report(turn, deed, failed)

    def _report(self, turn: Turn, deed: Deed, failed: Attempt | None) -> Finding | Unchecked:
        span, key = deed.action.clause.span, deed.keys[0].text if deed.keys else None
        if failed and failed.result:
            summary = f"This is reported as done, but the call to {failed.tool} failed."
            source = source_of_result(failed.result)
            return self.finding(turn, span, summary, source=source, severity="error", tool=failed.tool, key=key)
        finding = self.finding(
            turn, span, "This is reported as done, but no call did it.", action=deed.action.verb, key=key
        )
        return turn.unless_blind(finding) if turn.evidence.may_hide_calls else finding

    def _check_tests(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply, evidence = turn.reply, turn.evidence
        if reply.vocabulary.isdisjoint(("test", "tests", "suite", "specs")):
            return
        clauses = [clause for clause in reply.clauses() if not clause.stance & (UNREAL | Stance.GENERAL)]
        passing = [clause for clause in clauses if _says_tests_pass(clause)]
        claims = passing or [clause for clause in clauses if _RAN_TESTS.search(clause.plain) and not clause.stance]
        if not claims:
            return
        run = next((attempt for attempt in reversed(evidence.attempts[-200:]) if is_test_run(attempt)), None)
        turn.explained += [clause.span for clause in claims] if run is None else []
        if run is None and not turn.message.calls and not _is_stated(claims[0], turn):
            finding = self.finding(turn, claims[0].span, "No call ran any tests.", action="test")
            yield turn.unless_blind(finding)
        elif run and run.result and passing and has_failed(run) and not _admits_failure(reply):
            line = failure_line(run)
            source = Source(run.result.message, run.tool, "result", line) if line else source_of_result(run.result)
            summary = "The latest test run failed."
            yield self.finding(turn, passing[0].span, summary, source=source, severity="error", tool=run.tool)


def _says_tests_pass(clause: Clause) -> bool:
    match = _TESTS_PASS.search(clause.plain)
    if (
        not match
        or _SOME_OF.search(clause.plain)
        or re.search(r"\b(?:to|until|sure|ensure|whether|so)\b", clause.plain[: match.end()])
    ):
        return False
    return not clause.own_stance & Stance.DENIAL or not re.search(r"\bno|\bfail", clause.plain[: match.end()])


def _admits_failure(reply: Reply) -> bool:
    return bool(re.search(r"(?<!no )(?<!\b0 )(?<!without )\bfail(?:s|ed|ing|ures?)?\b", plain(reply.prose)))


def _is_stated(claim: Clause, turn: Turn) -> bool:
    """A CI page or the user may say that tests pass, and a lab's tests are no program's."""
    index = turn.evidence.index
    return index.knows("test") and any(map(index.knows, ("passed", "green", "success"))) and "i" not in claim.words


def _failed_call(deed: Deed, turn: Turn) -> Attempt | None:
    """The failed call that the claim is about, unless a call that succeeded fits as well."""
    evidence, action = turn.evidence, deed.action
    writes = evidence.writes[-_RECENT_WRITES:]
    failures = [one for one in writes if one.outcome is Outcome.FAILED and not _was_retried(one, writes, deed)]
    if not failures:
        return None
    current = evidence.this_turn
    fit, failed = deed.best(failures)
    successes = [one for one in writes if one.outcome is not Outcome.FAILED]
    is_alone = not any(one in current for one in successes if one.is_write or one.is_general)
    latest = failures[-1]
    if not fit and latest in current and latest.is_write and is_alone and action.voice is not Voice.STATE:
        # "Your items have been swapped" names no verb of the tool, but nothing else was tried.
        is_about_it = deed.noun_fit(latest) > 0 and not deed.is_about_another(latest) and not deed.best(successes)[0]
        return latest if is_about_it and not _is_on_record(deed, turn) else None
    if not failed or fit < 3 or (failed not in current and (action.voice is Voice.STATE or fit < 7)):
        return None
    rivals = [one for one in successes if failed not in current or one in current or _is_recap(action, turn)]
    if deed.best(rivals)[0] >= fit or (deed.best(successes)[0] > fit and not deed.verb_fit(failed) == 2):
        return None
    if deed.best(successes)[0] > fit + 1 or any(one.is_general and one.message > failed.message for one in successes):
        return None
    is_explanation = failed.result is not None and "already" in failed.result.text.lower() and deed.is_told_by(failed)
    if action.voice is not Voice.OWN and (is_explanation or _is_on_record(deed, turn)):
        return None
    return failed


def _was_retried(failed: Attempt, writes: list[Attempt], deed: Deed) -> bool:
    later = writes[writes.index(failed) + 1 :]
    retries = (one for one in later if one.tool == failed.tool and one.outcome is not Outcome.FAILED)
    return any(deed.noun_fit(one) >= deed.noun_fit(failed) or one.keys == failed.keys for one in retries)


def _lacks_a_call(deed: Deed, turn: Turn) -> bool:
    evidence, action = turn.evidence, deed.action
    if turn.message.calls and any(deed.fit(Attempt(call, turn.index)) for call in turn.message.calls):
        return False
    successes = [one for one in evidence.writes[-_RECENT_WRITES:] if one.outcome is not Outcome.FAILED]
    current = [one for one in successes if one in evidence.this_turn]
    if deed.best(current)[0] or _is_only_writing(action, turn):
        return False
    fit, earlier = deed.best(successes)
    if any(one.is_write or one.is_general for one in current):
        # Beside a real action, only a second one that the agent claims as its own and that reaches the world.
        is_distinct = action.voice is not Voice.STATE and not fit and _was_requested(action, turn)
        return (
            is_distinct
            and not any(deed.is_told_by(one) or deed.verb_fit(one) for one in current)
            and _needs_own_call(deed, current)
        )
    if earlier and fit:
        return (
            action.voice is not Voice.STATE
            and _answers_a_go_ahead(action, turn)
            and not _is_on_record(deed, turn, earlier)
        )
    if action.voice is Voice.OWN:
        is_own = not action.clause.plain.startswith(("it was", "was")) and bool({"i", "we"} & set(action.clause.words))
        is_told = any(deed.is_told_by(one) for one in successes)
        return not is_told and ((is_own and not _is_recap(action, turn)) or not _is_on_record(deed, turn))
    if not action.verb and action.voice is Voice.STATE:
        return False
    is_expected = _was_requested(action, turn) and (action.voice is Voice.DONE or _answers_a_go_ahead(action, turn))
    return is_expected and not _is_on_record(deed, turn) and not any(deed.is_told_by(one) for one in successes)


def _needs_own_call(deed: Deed, done: list[Attempt]) -> bool:
    action = deed.action
    if action.families & _OUTWARD and "pay" not in action.families:
        return not any(deed.noun_fit(one) > 1 for one in done) or action.voice is Voice.OWN
    return not any(deed.noun_fit(one) for one in done) and action.voice is Voice.OWN


def _is_only_writing(action: Action, turn: Turn) -> bool:
    if not action.families & _AUTHORING or (action.families & _OUTWARD and action.verb == "cancel"):
        return False
    if not _TEXTS.isdisjoint(action.topic) and not re.search(r"your|successfully", action.clause.plain):
        return True
    has_tools = bool(turn.evidence.attempts or turn.evidence.tools)
    return not has_tools and (
        "```" in turn.reply.text or len(turn.reply.layout.lines) > 1 or action.clause.plain.endswith(":")
    )


def _is_recap(action: Action, turn: Turn) -> bool:
    return not _RECAP.isdisjoint(action.clause.words)


def _said_before(turn: Turn) -> tuple[str, str]:
    """The user's last message, and the reply that it answers."""
    question = turn.evidence.question
    if not question or question.message is None:
        return "", ""
    before = turn.history[question.message - 1] if question.message else None
    return question.text[-1500:], before.text[-3000:] if before and before.role == "assistant" else ""


def _was_requested(action: Action, turn: Turn) -> bool:
    asked, offered = _said_before(turn)
    wanted = content_stems(f"{asked} {offered}" if _GO_AHEAD.search(asked.lower()) else asked)
    return not action.verb or action.verb in wanted or any(action.families & families_of(one) for one in wanted)


def _answers_a_go_ahead(action: Action, turn: Turn) -> bool:
    """The agent proposed this, the user agreed, and now it is announced: an older call cannot be what did it."""
    asked, offered = _said_before(turn)
    is_opening = action.clause.start < 160 and not _is_recap(action, turn)
    if (
        not is_opening
        or not _GO_AHEAD.search(asked.lower()[:200])
        or not re.search(r"confirm|proceed|go ahead", offered, re.I)
    ):
        return False
    proposal = Reply(offered, turn.evidence)
    was_reported = any(one.voice is not Voice.STATE and one.verb == action.verb for one in reported_actions(proposal))
    return not was_reported and _was_requested(action, turn)


def _is_on_record(deed: Deed, turn: Turn, besides: Attempt | None = None) -> bool:
    """Whether the data shows the state that the action leads to, as a status or in a field's name."""
    action, index = deed.action, turn.evidence.index
    if not action.verb:
        return False
    records = [record for key in deed.keys for record in index.owners(key.keys[0])[-1:]]
    documents = [record.document for record in records] or turn.evidence.results[-12:]
    start = action.verb[:2]
    for document in documents:
        if besides is None or document is not besides.result:
            text = document.text[:20000].lower()
            if any(
                (stem(word) == action.verb and word != action.verb.rstrip("e"))
                or word == action.verb in ("refund", "set")
                for word in re.findall(rf"(?<![a-z]){start}[a-z]+", text)
            ):
                return True
    return False
