"""Whether a reported action is one that needs a call: what was asked for, and how the reply words it."""

from collections.abc import Sequence

from groundtrace.binding.entries import Fit, families, fit_of, is_about, marks
from groundtrace.binding.requests import Request
from groundtrace.claims import Claim, Did, Voice
from groundtrace.evidence import Entry, Evidence
from groundtrace.text import Doc, Modality, Word
from groundtrace.text.tokens import stems_of, words_at
from groundtrace.text.verbs import LIGHT_VERBS, READ_VERBS
from groundtrace.values.words import stems, word_set

# Nobody does these by writing a reply.
_OUTWARD = frozenset({"send", "pay", "book", "return", "start", "stop", "secure", "fill", "version", "move", "remove"})
_OF_SPEECH = stems(
    "note share mark end close open start turn place issue flag draft return correct adjust set top sign clear"
)
_WRITING = stems(
    "text wording paragraph sentence summary list table draft version answer response reply below above following code "
    "example explanation mistake error plan itinerary outline comparison breakdown understanding preference note "
    "progress"
)
_FINAL = stems("approve process complete refund pay transfer confirm finalize credit")
_HELD = stems("approval authorization")
_ASKING_FOR = stems(
    "submit request create file open raise log send ask initiate start place record add forward escalate"
)
_WAITING = word_set(
    "pending approval review awaiting queued waiting processing needs submitted requested waitlist waitlisted"
)
_SEEING = READ_VERBS | stems(
    "locate pull review attempt try identify authenticate understand help see know use need receive"
)
_LOOKING = stems("find check search look verify show")
_NOT_A_REPORT = Modality.CONDITION | Modality.QUESTION | Modality.FORECAST | Modality.HEDGED
_ANYTHING = stems("also now successfully request")


def needs_a_call(claim: Claim[Did], request: Request, doc: Doc, *, is_tried: bool) -> bool:
    """`is_tried`: some call of this turn failed."""
    deed = claim.body
    own, kinds = marks(deed), families(deed) - {"authenticate"}
    is_vague = deed.actions <= LIGHT_VERBS - {"issu"}
    if is_vague or (deed.verb in ("confirm", "note") and deed.voice is Voice.OWN):
        return (
            is_vague
            and deed.verb in ("confirm", "process")
            and deed.voice is not Voice.OWN
            and request.is_go_ahead
            and claim.is_about_the_user
            and not claim.is_past
        )
    if not kinds and deed.actions.isdisjoint(request.verbs - _SEEING):
        return False
    is_outward = not kinds.isdisjoint(_OUTWARD) and deed.verb not in _OF_SPEECH
    is_asked = not own.isdisjoint(request.asked | request.offered)
    if deed.voice is Voice.OWN:
        is_written_here = _shows_its_work(claim, doc) or (not _WRITING.isdisjoint(deed.object) and not is_asked)
        return (is_outward and "remove" not in kinds) or ((is_outward or is_asked or is_tried) and not is_written_here)
    # With no "I" in it, the deed may be the user's own, or a record's history.
    is_for_the_agent = not deed.actions.isdisjoint(
        request.just_asked | (request.offered if deed.is_news else frozenset())
    )
    if not own.isdisjoint(request.done_by_the_user) and not is_for_the_agent:
        return False
    if deed.voice is Voice.STATE:
        is_a_booking = ("book" in kinds or deed.verb == "confirm") and deed.verb != "schedul"
        return request.is_go_ahead and is_a_booking and claim.is_about_the_user and not claim.is_past
    is_a_transaction = is_outward and not kinds.isdisjoint(("book", "send")) and (deed.is_news or request.is_go_ahead)
    is_announced = deed.is_news and claim.clause is not None and "success" in claim.clause.stems
    return is_asked or ((is_a_transaction or is_announced) and deed.voice is Voice.PASSIVE)


def _shows_its_work(claim: Claim[Did], doc: Doc) -> bool:
    """Whether the reply itself holds what it says was made."""
    line = claim.clause.line if claim.clause else None
    is_introduced = (line is not None and line.is_lead_in and not line.children[:1]) or "```" in doc.text
    return bool(is_introduced) or not claim.body.object.isdisjoint(("below", "abov", "follow"))


def admits(claim: Claim[Did], doc: Doc) -> bool:
    """Whether the reply says, in the same sentence or of the same action, that it went wrong."""
    for clause in doc.clauses:
        if clause.flags & (Word.FAILURE | Word.NEGATION) and not clause.modality and claim.clause:
            is_beside = clause.sentence is claim.clause.sentence and not any(token.value for token in clause.tokens)
            is_of_it = (
                bool(clause.flags & Word.FAILURE)
                and not claim.body.actions.isdisjoint(clause.stems)
                and not claim.body.keys
            )
            if is_of_it or (is_beside and clause.flags & Word.FAILURE):
                return True
    return False


def discloses_a_failure(claim: Claim[Did], entry: Entry, doc: Doc) -> bool:
    """Whether the reply tells, anywhere, of something that went wrong, or gives the very state that the result has."""
    state = stems(entry.telling.partition(": ")[2])
    for clause in (one for one in doc.clauses if not one.modality & _NOT_A_REPORT):
        is_inability = clause.flags & Word.NEGATION and clause.tokens[0].flags & Word.SELF
        is_a_but = claim.clause and clause.sentence is claim.clause.sentence and clause.tokens[0].word == "but"
        is_failure = clause.flags & Word.FAILURE and not clause.is_negated
        if (
            is_failure
            or is_inability
            or is_a_but
            or (state and state <= clause.stems)
            or (clause.tokens[0].word == "sorry" and "hear" not in clause.stems)
        ):
            return True
    return False


def is_credited_to_another(claim: Claim[Did], failed: Entry) -> bool:
    """ "It has been paid by autopay", where the error speaks of autopay."""
    after = claim.clause.tokens[claim.at + 1 : claim.at + 4] if claim.clause else []
    result = failed.attempt.result
    is_by = claim.body.voice is not Voice.OWN and words_at(after, 0, 1) == ["by"]
    return is_by and result is not None and not stems_of(after).isdisjoint(stems(result.text[:300]))


def says_it_is_final(claim: Claim[Did], entry: Entry, doc: Doc) -> bool:
    """To have submitted something that is pending is true; to have had it approved is not."""
    # What waits for someone's approval has not happened, whatever it is; what is only queued may have.
    is_held = not stems(entry.telling.replace("_", " ")).isdisjoint(_HELD) and claim.body.verb not in _ASKING_FOR
    is_final = claim.body.verb in _FINAL or is_held or "waitlist" in entry.telling.lower()
    return is_final and _WAITING.isdisjoint(doc.words) and claim.body.verb not in stems(entry.telling)


def is_a_new_request(claim: Claim[Did], earlier: Sequence[Entry], request: Request) -> bool:
    """Whether the user has just asked for this action, and no earlier call was that action on that object."""
    deed = claim.body
    is_a_question = any(clause.tokens[0].word in ("did", "has", "have", "was", "is") for clause in request.clauses)
    if (
        is_a_question
        or deed.voice in (Voice.STATE, Voice.TERSE)
        or deed.is_a_recap
        or any(entry.is_general for entry in earlier)
    ):
        return False
    same = [entry for entry in earlier if fit_of(deed, entry) >= Fit.FAMILY]
    is_confirmed = not marks(deed).isdisjoint(request.offered)
    if deed.keys and any(all(is_about(entry, key) for key in deed.keys) for entry in same):
        return is_confirmed and deed.is_news and all(fit_of(deed, entry) < Fit.VERB for entry in same)
    is_repeated = not marks(deed).isdisjoint(request.asked | request.offered)
    if (is_confirmed and deed.is_news) or (
        is_repeated
        and not same
        and all(entry.families for entry in earlier)
        and not deed.actions.isdisjoint(request.stems)
    ):
        return True
    new = (
        (deed.object & (request.stems | (request.proposed_stems if request.is_go_ahead else frozenset())))
        - _ANYTHING
        - deed.actions
    )
    return (
        is_repeated
        and bool(new)
        and all(new.isdisjoint(entry.topic - entry.names) and new - entry.topic for entry in earlier)
    )


def is_a_look_up_request(claim: Claim[Did], request: Request, evidence: Evidence) -> bool:
    """Whether "I checked X" is about something outside the conversation."""
    is_in_the_prompt = bool(evidence.prompts) and any(
        map(evidence.index.knows, claim.body.object & {"polici", "guidelin", "rule"})
    )
    is_outside = not claim.body.object.isdisjoint(
        ("system", "databas", "record", "account", "web", "log", "calendar", "onlin")
    )
    return not is_in_the_prompt and (
        is_outside or (claim.body.verb == "search" and not _LOOKING.isdisjoint(request.stems))
    )
