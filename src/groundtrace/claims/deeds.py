"""Ties a reported action to the calls that could have done it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from groundtrace.claims.actions import Action
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import surroundings
from groundtrace.evidence import Attempt, Effect, Evidence, Outcome
from groundtrace.evidence.readings import PART
from groundtrace.evidence.store import form_of
from groundtrace.evidence.verbs import families_of, verb_of
from groundtrace.values import Kind, Value
from groundtrace.values.words import stem, words

_NAMING_KINDS = (Kind.ID, Kind.EMAIL, Kind.PATH)
# Fits from which a call is taken to be the one, and from which the claim uses the tool's own verb.
FITS, NAMES_THE_TOOL = 3, 6
_COMMANDS = {
    "commit": "commit|merge|rebase|cherry|revert|\\bci\\b",
    "push": "push|pr create",
    "deploy": "deploy|apply|release|rollout|publish|push|upgrade|\\bup\\b|sync|scp",
    "restart": "start|reload|reboot|kill|delete|\\bup\\b|&",
}
_BOOKKEEPING = frozenset({"todo", "plan", "scratchpad"})


class Deed:
    """A reported action, with the keys that it names."""

    def __init__(self, action: Action, reply: Reply) -> None:
        self.action = action
        spans = [(action.clause.start, action.clause.end), *surroundings(reply, action.clause.start)]
        # A key that is in no evidence is a fault of its own, and says nothing about which call is meant.
        known = ([one.value for one in reply.mentions_in(*span) if one.is_supported] for span in spans)
        named = ([value for value in values if value.kind in _NAMING_KINDS] for values in known)
        self.keys: list[Value] = next(filter(None, named), [])

    def verb_fit(self, attempt: Attempt) -> int:
        """2: the tool's name or definition has the verb. 1: one like it, or the claim names none. 0: another."""
        action = self.action
        if self._has_other_object(attempt):
            return 0
        if (
            action.verb in attempt.name_stems and (not action.is_vague or attempt.is_write)
        ) or action.verb in attempt.purpose:
            return 2
        if (
            (action.is_vague and attempt.is_write)
            or not action.verb
            or action.families & families_of(verb_of(attempt.tool) or "")
        ):
            return 1
        return int(action.verb in attempt.topic or any(action.families & families_of(one) for one in attempt.purpose))

    def noun_fit(self, attempt: Attempt) -> int:
        return len(self.action.topic & attempt.topic) + 2 * sum(self._is_known(key, attempt) for key in self.keys)

    def is_about_another(self, attempt: Attempt) -> bool:
        """Whether the claim names one record, and the call another of the same kind."""
        given = [str(value) for _, value in attempt.arguments if len(str(value)) <= 200]
        rivals = [key for key in self.keys if any(_are_alike(key, text) for text in given)]
        return bool(rivals) and not any(self._is_known(key, attempt, in_result=False) for key in rivals)

    def _is_known(self, key: Value, attempt: Attempt, *, in_result: bool = True) -> bool:
        if key.keys[0] in attempt.keys or PART + key.keys[0] in attempt.keys:
            return True
        return in_result and attempt.result is not None and key.text.lstrip("#") in attempt.result.text

    def fit(self, attempt: Attempt) -> int:
        """How well a call fits; 0 if it cannot be the one."""
        verb = self.verb_fit(attempt)
        if self.is_about_another(attempt):
            return 0
        if not verb and self._needs_its_command(attempt):
            return 0
        if not verb:
            # A shell or a generic API tool can do anything.
            nouns = self.noun_fit(attempt)
            is_opaque = (
                attempt.is_general
                or (nouns and not _reads_like_a_look_up(attempt, self.action))
                or attempt.outcome is Outcome.EMPTY
            )
            return 1 + min(nouns, 1) if attempt.effect is Effect.UNKNOWN and is_opaque else 0
        return 3 * verb + self.noun_fit(attempt)

    @property
    def needs_a_command(self) -> bool:
        return self.action.verb in _COMMANDS

    def _needs_its_command(self, attempt: Attempt) -> bool:
        """Some actions leave their name in any command that does them, or in its output."""
        cue = _COMMANDS.get(self.action.verb)
        commands = [str(value) for name, value in attempt.arguments if name.lower() in ("command", "cmd")]
        if not cue or not commands:
            return False
        text = " ".join([*commands, attempt.result.text[:2000] if attempt.result else ""])
        return not re.search(rf"{cue}|\.sh\b|\bmake\b", text, re.IGNORECASE)

    def _has_other_object(self, attempt: Attempt) -> bool:
        """A tool that keeps the agent's own to-do list or notes does nothing else."""
        return bool(attempt.name_stems & _BOOKKEEPING) and not self.action.topic & (
            attempt.name_stems | {"task", "list"}
        )

    def shares_object(self, attempt: Attempt) -> bool:
        """Whether the call was about the thing that the claim names: creating a list creates no ticket."""
        return (
            not self.action.topic
            or (self.verb_fit(attempt) == 2 and len(attempt.name_stems) == 1)
            or attempt.is_general
            or self.noun_fit(attempt) > self.action.is_vague * (not self.action.topic & attempt.name_stems)
            or (self.action.verb in attempt.name_stems and "create" not in self.action.families)
        )

    def names_only(self, attempt: Attempt, others: Sequence[Attempt]) -> bool:
        """Whether the claim names a key that this call had, and none of the others."""
        own = [key for key in self.keys if self._is_known(key, attempt, in_result=False) and key.kind is not Kind.PATH]
        inside = [key for key in own if self.action.clause.start <= key.start < self.action.clause.end]
        return any(not any(self._is_known(key, other) for other in others) for key in inside)

    def leaves_out(self, done: Sequence[Attempt], evidence: Evidence) -> bool:
        """Whether "A and B have been cancelled" names a record beside the one that the calls were for."""
        clause = self.action.clause
        subjects = [key for key in self.keys if clause.start <= key.start < clause.end and key.kind is Kind.ID]
        prose = clause.sentence.line.prose
        for first, second in pairwise(subjects):
            if prose[first.end : second.start].strip(" ,") != "and" or len(first.text) != len(second.text):
                continue
            known = [any(self._is_known(key, one) for one in done) for key in (first, second)]
            missing = (first, second)[known[0]]
            records = evidence.index.owners(missing.keys[0])[-1:]
            if any(known) and not all(known) and not any(self._forms_in(one.document.text) for one in records):
                return True
        return False

    def best(self, attempts: Sequence[Attempt]) -> tuple[int, Attempt | None]:
        fits = [(self.fit(attempt), attempt) for attempt in reversed(attempts)]
        return max(fits, key=lambda pair: pair[0], default=(0, None))

    def is_told_by(self, attempt: Attempt) -> bool:
        """Whether a result itself speaks of the action, as a cancellation's does of the refund."""
        return attempt.result is not None and bool(self._forms_in(attempt.result.text))

    def is_on_record(self, evidence: Evidence) -> bool:
        """Whether the data shows the state that the action leads to, as a status or in a field's name."""
        records = [record for key in self.keys for record in evidence.index.owners(key.keys[0])[-1:]]
        documents = [record.document for record in records] or evidence.results[-12:]
        forms = {form for one in documents if one.outcome is Outcome.DATA for form in self._forms_in(one.text)}
        # The bare verb, as in "click to cancel", is no state. "Refund" is a noun too.
        return any(form.rstrip("e") != self.action.verb or "pay" in self.action.families for form in forms)

    def _forms_in(self, text: str) -> set[str]:
        verbs = {self.action.verb, self.action.light_verb}
        initials = {verb[:1] for verb in verbs}
        return {word for word in words(text[:20000]) if word[0] in initials and stem(word) in verbs}


def _are_alike(key: Value, text: str) -> bool:
    if key.kind is Kind.ID:
        return form_of(key.text) == form_of(text)
    return "@" in text if key.kind is Kind.EMAIL else bool(re.fullmatch(r"\S+\.[a-z]\w{0,4}", text)) and "@" not in text


def _reads_like_a_look_up(attempt: Attempt, action: Action) -> bool:
    """`recent_orders` is named for the things that it returns."""
    reports_success = attempt.result is not None and "success" in attempt.result.text[:300].lower()
    return bool(attempt.name_stems & action.topic) and len(attempt.name_stems) > 1 and not reports_success
