"""What the user has just asked for, which tells a new action from a recap of an old one."""

import re

from groundtrace.claims import Reply
from groundtrace.claims.actions import Action, Voice, reported_actions
from groundtrace.evidence.verbs import families_of
from groundtrace.rules.base import Turn
from groundtrace.values.words import content_stems, word_set

_GO_AHEAD = re.compile(
    r"\b(?:yes|yeah|yep|confirm(?:ed)?|proceed|go ahead|do it|sure|correct|ok|okay)\b", re.IGNORECASE
)
_ASKS_TO_CONFIRM = re.compile(
    r"confirm\b|proceed|go ahead|shall i|should i|like me to|want me to|\b(?:right|correct|ok|okay)\?", re.IGNORECASE
)
_ASKS_ABOUT_THE_PAST = re.compile(
    r"\b(?:did|has|have|was|were|is|are) (?:you|it|my|the|that)\b|\b(?:confirm|check|verify) (?:that|if|whether)"
    r"|\bthank|\bstatus\b",
    re.IGNORECASE,
)
_OBJECTS = re.compile(r"\b(?:no|not|wait|actually|never|rather|instead)\b|n.t\b", re.IGNORECASE)
_RECAP = word_set("already earlier previously previous recently last since because")
_OPENING = 160


class Request:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        question = turn.evidence.question
        position = question.message if question else None
        before = turn.history[position - 1] if position else None
        self.asked = question.text[-1500:] if question else ""
        self.offered = before.text[-3000:] if before and before.role == "assistant" else ""

    @property
    def follows_a_proposal(self) -> bool:
        return bool(_ASKS_TO_CONFIRM.search(self.offered))

    @property
    def is_go_ahead(self) -> bool:
        """Agreement has endless wordings, so any short answer to a proposal counts unless it objects."""
        opening = re.split(r"[.!?]", self.asked, maxsplit=1)[0]
        if self.follows_a_proposal and len(opening) < 60 and not self.asked.startswith(opening + "?"):
            return not _OBJECTS.search(opening)
        if self.offered and len(opening) < 40 and _GO_AHEAD.search(opening) and "thank" not in opening.lower():
            return not _OBJECTS.search(opening)
        return bool(_GO_AHEAD.search(self.asked[:200])) and (self.follows_a_proposal or "?" in self.offered)

    def covers(self, action: Action) -> bool:
        if self.is_go_ahead and "book" in action.families:
            # A booking is proposed by its details alone: "Two seats at noon, is that right?"
            return True
        wanted = content_stems(
            f"{self.asked} {self.offered}" if self.follows_a_proposal or self.is_go_ahead else self.asked
        )
        return not action.verb or action.verb in wanted or any(action.families & families_of(one) for one in wanted)

    def is_answered_by(self, action: Action) -> bool:
        """The user asked for this just now and the reply opens with it, so no older call can be what did it."""
        if action.clause.start > _OPENING or is_recap(action) or not self.covers(action):
            return False
        if not self.is_go_ahead and _ASKS_ABOUT_THE_PAST.search(self.asked):
            return False
        if not self.is_go_ahead and not self.follows_a_proposal and action.voice is not Voice.OWN:
            return False
        reported = reported_actions(Reply(self.offered, self._turn.evidence))
        return not any(
            one.voice is not Voice.STATE and (one.verb == action.verb or one.families & action.families)
            for one in reported
        )


def is_recap(action: Action) -> bool:
    return not _RECAP.isdisjoint(action.clause.words)
