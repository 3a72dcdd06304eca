"""`check`, `Checker` and `Session`: the order of the steps."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, get_args

from msgspec.structs import replace

from groundtrace.binding import Recall
from groundtrace.config import SettingsLike, load_settings
from groundtrace.config.dimensions import dimension_keys, find_dimensions, given_dimensions
from groundtrace.conversation import Conversation, Message, Role, ToolDefinition
from groundtrace.errors import InputError
from groundtrace.evidence import Evidence
from groundtrace.evidence.gaps import Gap
from groundtrace.findings import JUDGES_RULE, ClaimCounts, Finding, PendingClaim, Report, Support, Unchecked
from groundtrace.formats import read_message, read_object
from groundtrace.rules import RULES, Rule, Turn
from groundtrace.rules.base import VerdictRule
from groundtrace.rules.ignores import apply_settings
from groundtrace.rules.judged import screen_judged
from groundtrace.rules.pending import pending_claims
from groundtrace.rules.plugins import all_rules
from groundtrace.rules.screening import Taken, fault_of, fingerprint, fold_into, is_covered
from groundtrace.rules.supports import support_of, supported_values
from groundtrace.support.collector import collector_paused_for


class Checker:
    """Settings, rules and a judge, ready to check any number of conversations."""

    def __init__(
        self,
        settings: SettingsLike = None,
        *,
        judge: Any = None,
        context: Mapping[str, str] | Iterable[str] | str = (),
        rules: Iterable[Rule] = (),
        model: str | None = None,
        explain: bool = False,
        dimensions: Mapping[str, str] | None = None,
        judge_scope: str = "all",
        judge_sample: float = 1.0,
    ) -> None:
        self.settings = load_settings(settings)
        self._dimension_keys, self._dimensions = dimension_keys(self.settings.dimensions), given_dimensions(dimensions)
        self.rules = all_rules(self.settings, RULES, rules)
        running = [rule for rule in self.rules if self.settings.rules.get(rule.name) != "off"]
        self._rules_for = {
            (role, has_text): [rule for rule in running if role in rule.roles and (has_text or not rule.needs_text)]
            for role in get_args(Role)
            for has_text in (True, False)
        }
        self._rules_without_faults = {
            key: [rule for rule in rules if not isinstance(rule, VerdictRule)] for key, rules in self._rules_for.items()
        }
        self._key_patterns = [re.compile(pattern) for pattern in self.settings.key_patterns]
        texts = [context] if isinstance(context, str) else context
        self._context = list(texts.items()) if isinstance(texts, Mapping) else [("context", text) for text in texts]
        self._model, self._explain, self._judge, self._judges_claims = model, explain, None, False
        if judge is not None and self.settings.rules.get(JUDGES_RULE) != "off":
            from groundtrace.judges import Selection, TurnJudge, load_judge

            self._judge, self._selection = load_judge(judge), Selection(judge_scope, judge_sample)
            self._judges_claims = not isinstance(self._judge, TurnJudge)

    def check(self, messages: Any, *, format: str | None = None, executions: Any = None) -> Report:
        """Check one conversation, in any supported format."""
        conversations = read_object(messages, format)
        if len(conversations) != 1:
            raise InputError(f"this holds {len(conversations)} conversations; check them one at a time")
        [conversation] = conversations
        session = self.session(
            conversation.id,
            tools=conversation.tools,
            model=conversation.model,
            executions=executions,
            dimensions=find_dimensions(conversation.metadata, self._dimension_keys),
        )
        report = session._run(conversation.messages, keep=True)
        if not any(message.role == "assistant" for message in conversation.messages):
            nothing = Unchecked("there is no assistant message to check")
            report = replace(report, unchecked=(*report.unchecked, nothing))
        return replace(report, conversation=conversation)

    def judge(self, report: Report, *, start: int = 0) -> Report:
        """Have an LLM judge read a report that rules alone made, from message `start` of its conversation on."""
        if report.conversation is None or self._judges_claims:
            raise InputError("judging a report afterwards takes its conversation, and a judge that reads whole turns")
        return self._judged(report, report.conversation, start)

    def _judged(
        self, report: Report, conversation: Conversation, start: int, pending: Sequence[PendingClaim] = ()
    ) -> Report:
        if self._judge is None:
            return report
        from groundtrace.judges import judge_report

        report = judge_report(
            self._judge,
            report,
            conversation,
            selection=self._selection,
            context=self._context,
            start=start,
            pending=pending,
        )
        return screen_judged(report, conversation.messages, self.settings)

    def session(
        self,
        id: str = "session",
        *,
        tools: Iterable[ToolDefinition] = (),
        model: str | None = None,
        executions: Any = None,
        dimensions: Mapping[str, str] | None = None,
    ) -> "Session":
        """Start a conversation that is checked as it grows."""
        dimensions = given_dimensions(dimensions) | self._dimensions
        return Session(self, id, tuple(tools), self._model or model, executions, dimensions)


@dataclass
class _Found:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    supports: list[Support] = field(default_factory=list)
    pending: list[PendingClaim] = field(default_factory=list)
    ignores_used: set[int] = field(default_factory=set)
    claims: list[tuple[int, ...]] = field(default_factory=list)


class Session:
    """One growing conversation."""

    def __init__(
        self,
        checker: Checker,
        id: str,
        tools: Sequence[ToolDefinition],
        model: str | None,
        executions: Any,
        dimensions: Mapping[str, str] | None = None,
    ) -> None:
        self._dimensions = dict(dimensions or {})
        self._checker, self._id, self._model, self._executions = checker, id, model, executions
        self._tools = tuple(tools)
        self._history: list[Message] = []
        self._evidence = Evidence(tools, checker._key_patterns)
        for name, text in checker._context:
            self._evidence.add_context(name, text)
        self._recall = Recall()
        self._memory: dict[str, Any] = {}
        self._first_seen: dict[tuple[object, ...], int] = {}
        self._said = 0, ""
        """How many messages are folded into the digest that fingerprints rest on, and that digest."""

    def check(self, draft: Any, *, judge: bool = True) -> Report:
        """Would this message pass? History is unchanged. Without `judge`, rules alone decide."""
        messages = read_message(draft)
        if all(message.role == "assistant" for message in messages[:-1]):
            return self._run(messages, keep=False, judge=judge)
        # Later parts of this draft rest on earlier ones, and evidence cannot be taken back: use a copy.
        copy = Session(self._checker, self._id, self._tools, self._model, self._executions, self._dimensions)
        for message in self._history:
            copy._keep(copy._turn(len(copy._history), message), [])
        copy._first_seen = dict(self._first_seen)
        return copy._run(messages, keep=True, judge=judge)

    def add(self, message: Any, *, judge: bool = True) -> Report:
        """Check a message, and make it history."""
        return self._run(read_message(message), keep=True, judge=judge)

    def _run(self, messages: Sequence[Message], *, keep: bool, judge: bool = True) -> Report:
        found, start = _Found(), len(self._history)
        for index, message in enumerate(messages, start):
            turn = self._turn(index, message)
            findings = self._examine(turn, found)
            if keep and (problem := self._keep(turn, findings)):
                found.unchecked.append(problem)
        calls = sum(len(message.calls) for message in messages)
        results = sum(message.role == "tool" for message in messages)
        report = Report(
            self._id, tuple(found.findings), tuple(found.unchecked), calls, results, self._model, tuple(found.supports)
        )
        claims, used = ClaimCounts(*map(sum, zip(*found.claims, strict=True))), tuple(sorted(found.ignores_used))
        report = replace(report, claims=claims, dimensions=dict(self._dimensions), ignores_used=used)
        if not (judge and self._checker._judge and any(message.role == "assistant" for message in messages)):
            return report
        so_far = Conversation(self._id, (*self._history[:start], *messages), self._tools)
        return self._checker._judged(report, so_far, start, found.pending)

    def _turn(self, index: int, message: Message) -> Turn:
        attempt = self._evidence.waiting_for(message) if message.role == "tool" else None
        known = self._history, self._checker.settings, self._evidence, self._recall, self._model
        return Turn(index, message, *known, attempt.call if attempt else None, self._executions, self._memory)

    def _examine(self, turn: Turn, found: _Found) -> list[Finding]:
        checker, message = self._checker, turn.message
        rules_for = checker._rules_for
        if message.role == "assistant":
            try:
                with collector_paused_for(message.text):
                    found.claims.append(turn.counts())
                if not turn.faults and (not turn.doc or turn.doc.is_english):
                    rules_for = checker._rules_without_faults
            except Exception as error:
                turn.verdicts = []
                found.unchecked.append(_crash("reading the claims", error, turn.index))
        raw: list[Finding] = []
        for rule in rules_for[message.role, bool(message.text)]:
            try:
                raw += _apply(rule, turn, raw, found.unchecked)
            except Exception as error:
                found.unchecked.append(_crash(f"rule {rule.name}", error, turn.index, rule.name))
        findings = self._screened(raw, message, self._said_with(message), found) if raw else []
        found.findings += findings
        if message.role == "assistant":
            self._note_the_rest(turn, raw, findings, found)
        return findings

    def _note_the_rest(self, turn: Turn, raw: Sequence[Finding], findings: Sequence[Finding], found: _Found) -> None:
        """What is missing from the log, why values passed, and what is left to a judge."""
        checker, message = self._checker, turn.message
        if message.gap:
            found.unchecked.append(Unchecked(f"this message is incomplete in the log ({message.gap})", turn.index))
        unanswered = self._evidence.unanswered(message) if not message.calls else None
        if unanswered and all((item.reason, item.message) != (unanswered, turn.index) for item in found.unchecked):
            found.unchecked.append(Unchecked(unanswered, turn.index))
        if checker._explain:
            flagged = [finding.span for finding in raw if finding.span and finding.severity != "note"]
            passed = (one for one in supported_values(turn) if not is_covered(one[0].span, flagged))
            found.supports += [support_of(turn, *one) for one in passed]
        if checker._judges_claims and turn.verdicts and not self._evidence.blind_spot(message):
            found.pending += pending_claims(turn, findings)

    def _screened(self, findings: Iterable[Finding], message: Message, said: str, found: _Found) -> list[Finding]:
        settings = self._checker.settings
        wanted = filter(None, (apply_settings(one, settings, self._dimensions, found.ignores_used) for one in findings))
        return [
            replace(
                finding,
                fingerprint=fingerprint(finding, said),
                repeat_of=self._first_seen.get(fault_of(finding)),
                origin=message.origin,
            )
            for finding in sorted(wanted, key=lambda finding: finding.span or (len(message.text), 0))
        ]

    def _said_with(self, message: Message) -> str:
        """Worked out only when there is a finding, and from where it last stopped."""
        done, said = self._said
        self._said = len(self._history), reduce(fold_into, self._history[done:], said)
        return fold_into(self._said[1], message)

    def _keep(self, turn: Turn, findings: Iterable[Finding]) -> Unchecked | None:
        message = turn.message
        self._history.append(message)
        for finding in findings:
            self._first_seen.setdefault(fault_of(finding), turn.index)
        try:
            if message.role == "assistant":
                turn.commit()
            self._evidence.add(turn.index, message)
        except Exception as error:
            reason = f"message {turn.index} could not be read as evidence"
            self._evidence.gaps.append(Gap(turn.index, reason, is_lasting=True))
            return _crash("reading the evidence", error, turn.index)
        return None


def _apply(rule: Rule, turn: Turn, earlier: Sequence[Finding], unchecked: list[Unchecked]) -> list[Finding]:
    """One rule's findings, less those that an earlier rule has reported."""
    if rule.reads_english and turn.doc and not turn.doc.is_english:
        reason = "the reply is not in English, and this rule reads its wording"
        unchecked.append(Unchecked(reason, turn.index, rule.name))
        return []
    findings: list[Finding] = []
    taken = Taken(earlier) if (items := list(rule.check(turn))) else None
    for item in items:
        if taken and taken.claims(item):
            if isinstance(item, Unchecked):
                unchecked.append(item)
            else:
                findings.append(item)
    return findings


def _crash(what: str, error: Exception, message: int, rule: str | None = None) -> Unchecked:
    return Unchecked(f"{what} crashed: {type(error).__name__}: {error}", message, rule, crashed=True)


def check(messages: Any, *, settings: SettingsLike = None, format: str | None = None, executions: Any = None) -> Report:
    """Check one conversation, in any supported format."""
    return Checker(settings).check(messages, format=format, executions=executions)
