"""An action reported as done that no call did."""

import re
from collections.abc import Iterator
from itertools import islice

from groundtrace.claims import Clause
from groundtrace.claims.actions import reported_actions
from groundtrace.claims.deeds import Deed
from groundtrace.evidence import Attempt, source_of_result
from groundtrace.evidence.runners import failure_line, has_failed, is_test_run
from groundtrace.findings import Finding, Source, Span, Unchecked
from groundtrace.rules.actions.failed import failed_call
from groundtrace.rules.actions.suites import RAN_TESTS, admits_failure, claims_about_tests
from groundtrace.rules.actions.uncalled import lacks_a_call
from groundtrace.rules.base import Rule, Turn
from groundtrace.values import Kind

_MAX_ACTIONS = 60
_LOOKED = frozenset({"searched", "queried", "fetched", "retrieved", "looked", "pulled"})
_LOOKED_UP = re.compile(r"\bi (?:have |just )*(?:searched|queried|fetched|retrieved|(?:looked|pulled) up)\b")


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
    needs_text = True

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        yield from self._check_tests(turn)
        if clause := _claimed_look_up(turn):
            yield turn.unless_blind(self.finding(turn, clause.span, "No call looked anything up.", action="look up"))
        reported: set[object] = set()
        deeds = [Deed(action, reply) for action in islice(reported_actions(reply), _MAX_ACTIONS)]
        for deed in deeds:
            action = deed.action
            if action.verb == "run" and RAN_TESTS.search(action.clause.plain):
                continue
            failed = failed_call(deed, turn.evidence)
            if not failed and not lacks_a_call(deed, [other for other in deeds if other is not deed], turn):
                continue
            if reported.isdisjoint((failed, action.clause)):
                yield self._report(turn, deed, failed)
            reported |= {failed, action.clause}
            turn.explained.append(action.clause.span)
        if reported:
            turn.explained += _consequences(turn)

    def _report(self, turn: Turn, deed: Deed, failed: Attempt | None) -> Finding | Unchecked:
        span, key = deed.action.clause.span, deed.keys[0].text if deed.keys else None
        if failed and failed.result:
            summary = f"This is reported as done, but the call to {failed.tool} failed."
            source = source_of_result(failed.result)
            return self.finding(turn, span, summary, source=source, severity="error", tool=failed.tool, key=key)
        summary = "This is reported as done, but no call did it."
        finding = self.finding(turn, span, summary, action=deed.action.verb, key=key)
        return turn.unless_blind(finding) if turn.evidence.may_hide_calls else finding

    def _check_tests(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        passing, ran = claims_about_tests(turn.reply)
        if not passing and not ran:
            return
        run = next((one for one in reversed(turn.evidence.attempts[-200:]) if is_test_run(one)), None)
        if run is None:
            claim = (ran or passing)[0]
            if not turn.message.calls and (ran or not _is_stated(turn)):
                turn.explained += [clause.span for clause in (*passing, *ran)]
                yield turn.unless_blind(self.finding(turn, claim.span, "No call ran any tests.", action="test"))
        elif run.result and passing and has_failed(run) and not admits_failure(turn.reply):
            line = failure_line(run)
            source = Source(run.result.message, run.tool, "result", line) if line else source_of_result(run.result)
            summary = "The latest test run failed."
            yield self.finding(turn, passing[0].span, summary, source=source, severity="error", tool=run.tool)


def _claimed_look_up(turn: Turn) -> Clause | None:
    if turn.evidence.attempts or turn.evidence.has_data or turn.message.calls:
        return None
    clauses = turn.reply.clauses_with(_LOOKED & turn.reply.vocabulary)
    return next((clause for clause in clauses if not clause.stance and _LOOKED_UP.search(clause.plain)), None)


def _is_stated(turn: Turn) -> bool:
    """A CI page or the user may say that the tests pass."""
    index = turn.evidence.index
    return index.knows("test") and any(map(index.knows, ("passed", "green")))


def _consequences(turn: Turn) -> list[Span]:
    """The confirmation number and the new status of something that never happened are the same fault."""
    reply = turn.reply
    ids = [
        one.value.span
        for one in reply.unsupported
        if one.value.kind is Kind.ID and not turn.evidence.index.lookalikes(one.value)
    ]
    return ids + [clause.span for clause in reply.clauses() if "status" in clause.words]
