"""The actions that a reply reports as done."""

import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from groundtrace.claims.layout import Clause
from groundtrace.claims.reply import Reply
from groundtrace.claims.stance import NEGATIONS, Stance
from groundtrace.evidence.verbs import READ_VERBS, families_of
from groundtrace.values.words import FUNCTION_WORDS, stem, stems, word_set


class Voice(Enum):
    OWN = "I have sent it; it was sent successfully"
    DONE = "it has been sent"
    STATE = "it is sent; it was sent"


class Action(Struct, frozen=True):
    clause: Clause
    verb: str
    """A stem. For "your refund has been processed" it is the noun's; empty when the clause says only "done"."""
    voice: Voice
    topic: frozenset[str]
    """The clause's other stems."""
    is_vague: bool = False
    """Whether the verb itself fits any action, as "processed" does."""
    light_verb: str = ""

    @property
    def families(self) -> frozenset[str]:
        return families_of(self.verb)


_IRREGULAR = (
    "sent|paid|bought|sold|made|ran|run|wrote|written|built|withdrew|withdrawn|froze|frozen|set|setup|reset|put|shut"
)
_PAST = rf"(?P<verb>[a-z]{{2,20}}ed|{_IRREGULAR})\b"
_ADVERBS = r"(?:(?:[a-z]{3,14}ly|now|just|also|already|then|all|both|first|(?:gone|went) ahead and) ){0,3}"
_OBJECT = r" (?:the|an?|your|it|to)\b| \S+\.\w|[^\w:]*$"
# Each with a word that it needs, which is quicker to look for.
_FORMS = (
    ("", re.compile(rf"\b(?:i|we) (?:have |had )?{_ADVERBS}{_PAST}"), Voice.OWN),
    ("to", re.compile(r"\b(?:i|we) (?:\w+ ){0,3}(?:able|managed) to (?P<verb>\w+)"), Voice.OWN),
    ("successfully", re.compile(rf"\bsuccessfully {_PAST}"), Voice.OWN),
    ("successfully", re.compile(rf"\b{_PAST}(?: [^ ]+){{0,8}}? successfully"), Voice.OWN),
    ("been", re.compile(rf"\b(?:has|have) {_ADVERBS}been {_ADVERBS}{_PAST}"), Voice.DONE),
    ("now", re.compile(rf"\b(?:is|are) (?:all )?now {_ADVERBS}{_PAST}"), Voice.DONE),
    ("", re.compile(rf"^\W*(?:(?:done|ok|okay)\W+)?{_PAST}(?={_OBJECT})"), Voice.DONE),
    ("playing", re.compile(r"\b(?:is|are|now) (?P<verb>playing)\b"), Voice.STATE),
    ("", re.compile(rf"\b(?:is|are|was|were|got) {_ADVERBS}{_PAST}"), Voice.STATE),
    ("", re.compile(rf"^\W*(?:(?!has |have )[\w#'-]+ ){{1,3}}{_PAST}(?=[^\w:]*$| to\b| for\b)"), Voice.STATE),
)  # fmt: skip
_ALSO = re.compile(
    rf"(?:,| and) (?!currently|originally){_ADVERBS}{_PAST}"
    r"(?:(?= (?:the|an?|your|it|them|that|to|her|him|you)\b)|(?<=emailed|essaged|otified))"
)
_SUCCEEDED = re.compile(
    r"\b(?:was|were|is|are|has been) (?:now )?(?:successful|a success|complete|all set)\b|\b(?:went|gone) through\b"
    r"|\bsucceeded\b"
)
_TAKES_BACK = re.compile(
    r"(?:but|however|although)\W+(?:it|this|that|there|the \w+|i (?:got|received))\b.*\b(?:not|fail|error|timed|denied"
    r"|reject|declin)|but (?:\w+ ){0,2}(?:no rows|nothing)"
)
_DRAFT = re.compile(r"\b(?:draft|suggested \w+|template)\b[^\n]{0,60}: *\n", re.IGNORECASE)
_ON_ITS_WAY = re.compile(r"\b(?:is|are) (?:now )?(?:on (?:its|their|the) way|live)\b")
_JUST_DONE = re.compile(r"^\W*(?:(?:all|it is|that is) done|done|(?:you are )?all set)\W*$")
# These take their meaning from their object: "processed your refund".
_LIGHT_VERBS = stems(
    "process complete submit initiate place confirm request make issue finalize execute perform handle apply"
)
_ALWAYS_ACTIONS = stems("process submit initiate place execute")
# "It is marked as open" describes a record.
_DESCRIBING = stems("mark set log record store save price list")
_MENTAL = stems(
    "locate identify review access load extract summarize analyze compare parse match obtain receive recognize sort "
    "pass"
)
_HINTS = word_set(
    f"successful complete through succeeded success successfully able managed way live playing done "
    f"{_IRREGULAR.replace('|', ' ')}"
)
_NOT_REPORTED = Stance.QUESTION | Stance.CONDITION | Stance.QUOTING
_UNDOING_WORDS = NEGATIONS | word_set("will would shall should could must may might tried attempted after before")


def reported_actions(reply: Reply) -> Iterator[Action]:
    past = [word for word in reply.vocabulary if word[-2:] == "ed" or word in _HINTS]
    if not past:
        return
    tool_verbs = {part for attempt in reply.evidence.writes[-20:] for part in attempt.name_stems}
    verbs = [
        word
        for word in past
        if word in _HINTS or families_of(stem(word)) or stem(word) in tool_verbs or stem(word) in _LIGHT_VERBS
    ]
    draft = _DRAFT.search(reply.prose) if not reply.vocabulary.isdisjoint(("draft", "suggested", "template")) else None
    for clause in reply.clauses_with(verbs):
        line = clause.sentence.line
        is_quoted = reply.text[max(0, line.start - 4) : line.start].strip().endswith(">")
        if is_quoted or (draft and clause.start > draft.end()):
            continue
        if not (clause.stance & _NOT_REPORTED or line.header or line.inherited_stance or _is_taken_back(clause)):
            yield from _actions_in(clause, tool_verbs)


def _is_taken_back(clause: Clause) -> bool:
    """ "I sent the request, but it timed out"."""
    return any(other.start > clause.start and _TAKES_BACK.match(other.plain) for other in clause.sentence.clauses)


def _actions_in(clause: Clause, tool_verbs: set[str]) -> Iterator[Action]:
    text = clause.plain
    seen: set[int] = set()
    found = []
    for cue, pattern, voice in _FORMS:
        for match in pattern.finditer(text) if cue in text else ():
            if match.start("verb") in seen or _is_undone(text, match):
                continue
            is_active = pattern is _FORMS[0][1] or (match.start() == 0 and not cue and voice is Voice.DONE)
            for one in (match, *(_ALSO.finditer(text, match.end("verb")) if is_active else ())):
                if one.start("verb") not in seen and not _is_undone(text, one):
                    seen.add(one.start("verb"))
                    found.append(_action(clause, stem(one["verb"]), voice, tool_verbs))
    yield from filter(None, found)
    if any(found) or not _UNDOING_WORDS.isdisjoint(clause.words):
        return
    if _SUCCEEDED.search(text):
        voice = Voice.STATE if "set" in clause.words else Voice.DONE
        verb = "" if "set" in clause.words else _verb_in_nouns(clause, "")
        yield Action(clause, verb, voice, frozenset(clause.stems), True)
    elif _ON_ITS_WAY.search(text):
        yield Action(clause, "send", Voice.STATE, frozenset(clause.stems))
    elif _JUST_DONE.match(text) and len(clause.sentence.clauses) == 1:
        yield Action(clause, "", Voice.STATE, frozenset(), True)


def _is_undone(text: str, match: re.Match[str]) -> bool:
    """Whether the words up to the verb deny it, or make it a plan or part of a description."""
    before = re.findall(r"[a-z]+", text[: match.start("verb")])
    if not _UNDOING_WORDS.isdisjoint(before) or re.match(r" (?:no|nothing|none)\b", text[match.end("verb") :]):
        return True
    return (
        "be" in before[-3:]
        or (("you" in before[-2:] and "have" not in before[-1:]) or before[-2:] == ["you", "have"])
        or bool(re.search(r"\w (?:that|which|who) $", text[: match.start()]) and "confirm" not in before)
    )


def _action(clause: Clause, verb: str, voice: Voice, tool_verbs: set[str]) -> Action | None:
    topic = frozenset(clause.stems - {verb, "success"})
    is_a_tools = verb in tool_verbs
    describes = voice is Voice.STATE or (voice is Voice.DONE and "been" not in clause.words and not is_a_tools)
    if verb in _DESCRIBING and describes:
        return None
    # Finding the user's account is how most agents "authenticate" them.
    if "authenticate" in families_of(verb) and not is_a_tools:
        return None
    if verb == "confirm" and re.search(
        r"\bconfirm(?:ed)? (?:that|you|it is|there|your (?:identity|details))\b", clause.plain
    ):
        return None
    if verb in _LIGHT_VERBS:
        meant = _verb_in_nouns(clause, verb)
        # "I've confirmed your identity" and "I made a mistake" did nothing to the world.
        is_action = meant or is_a_tools or verb in _ALWAYS_ACTIONS
        return (
            Action(clause, meant or (verb if families_of(verb) else ""), voice, topic, True, verb)
            if is_action
            else None
        )
    if families_of(verb) or is_a_tools:
        return Action(clause, verb, voice, topic)
    is_announced = "successfully" in clause.words and "been" in clause.words and verb not in READ_VERBS | _MENTAL
    return Action(clause, "", Voice.DONE, topic, True, verb) if is_announced else None


_BOOKED_THINGS = stems("appointment ticket table room ride seat visit flight stay")
_WEAK_NOUNS = stems("order file record page text message email mail log issue store contact share")


def _verb_in_nouns(clause: Clause, light_verb: str) -> str:
    nouns = [stem(word) for word in clause.words[:14] if word not in FUNCTION_WORDS]
    nouns = [noun for noun in nouns if families_of(noun) and noun != light_verb and noun not in _LIGHT_VERBS]
    is_booking = (
        light_verb in ("confirm", "make", "")
        and not _BOOKED_THINGS.isdisjoint(clause.stems)
        and "i" not in clause.words
    )
    return next((noun for noun in nouns if noun not in _WEAK_NOUNS), "book" if is_booking else "")
