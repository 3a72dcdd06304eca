"""Ties a reported action to the calls that could have done it."""

import re
from collections.abc import Sequence

from groundtrace.claims.actions import Action
from groundtrace.claims.reply import Reply
from groundtrace.claims.scope import surroundings
from groundtrace.evidence import Attempt, Effect
from groundtrace.evidence.store import form_of
from groundtrace.evidence.verbs import families_of, verb_of
from groundtrace.values import Kind, Value
from groundtrace.values.words import stem, words

_NAMING_KINDS = (Kind.ID, Kind.EMAIL, Kind.PATH)


class Deed:
    """A reported action, with the keys that it names."""

    def __init__(self, action: Action, reply: Reply) -> None:
        self.action = action
        spans = [(action.clause.start, action.clause.end), *surroundings(reply, action.clause.start)]
        named = ([one.value for one in reply.mentions_in(*span) if one.value.kind in _NAMING_KINDS] for span in spans)
        self.keys: list[Value] = next(filter(None, named), [])

    def verb_fit(self, attempt: Attempt) -> int:
        """2: the tool's name or definition has the verb. 1: one like it, or the claim names none. 0: another."""
        action = self.action
        if action.verb in attempt.name_stems or action.verb in attempt.purpose:
            return 2
        if not action.verb or action.families & families_of(verb_of(attempt.tool) or ""):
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
        if key.keys[0] in attempt.keys or f"~{key.keys[0]}" in attempt.keys:
            return True
        return in_result and attempt.result is not None and key.text.lstrip("#") in attempt.result.text

    def fit(self, attempt: Attempt) -> int:
        """How well a call fits; 0 if it cannot be the one."""
        verb = self.verb_fit(attempt)
        if self.is_about_another(attempt):
            return 0
        if not verb:
            # A shell or a generic API tool can do anything.
            return 1 + self.noun_fit(attempt) if attempt.effect is Effect.UNKNOWN and attempt.is_general else 0
        return 3 * verb + self.noun_fit(attempt)

    def best(self, attempts: Sequence[Attempt]) -> tuple[int, Attempt | None]:
        fits = [(self.fit(attempt), attempt) for attempt in reversed(attempts)]
        return max(fits, key=lambda pair: pair[0], default=(0, None))

    def is_told_by(self, attempt: Attempt) -> bool:
        """Whether a result itself speaks of the action, as a cancellation's does of the refund."""
        text = attempt.result.text[:6000] if attempt.result else ""
        start = self.action.verb[:4]
        return any(stem(word) == self.action.verb for word in words(text) if word.startswith(start[:2]))


def _are_alike(key: Value, text: str) -> bool:
    if key.kind is Kind.ID:
        return form_of(key.text) == form_of(text)
    return "@" in text if key.kind is Kind.EMAIL else bool(re.fullmatch(r"\S+\.\w{1,5}", text)) and "@" not in text
