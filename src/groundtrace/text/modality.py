"""What a clause does with its content: assert it, ask, plan, propose, suppose, advise or quote."""

from collections.abc import Sequence

from groundtrace.text.lexicon import Word
from groundtrace.text.tokens import Token, words_at
from groundtrace.values.words import word_set


class Modality:
    """Bits that combine."""

    ASSERTED = 0
    QUESTION = 1
    PLAN = 2
    """What the writer will do."""
    FORECAST = 4
    """What will happen."""
    POSSIBLE = 8
    CONDITION = 16
    ADVICE = 32
    """An instruction, a recommendation or a proposal."""
    HEDGED = 64
    GENERAL = 128
    """Said of things at large."""
    EXAMPLE = 256
    """A sample, an assumption or a disclosed estimate."""
    DRAFT = 512
    QUOTING = 1024

    MADE_UP = ADVICE | GENERAL | EXAMPLE | DRAFT
    """The writer is free to choose the figures."""


_CUES = (
    Word.WILL | Word.CAN | Word.MUST | Word.HEDGE | Word.GENERAL | Word.ADVICE | Word.SUPPOSING | Word.CONDITION
) | Word.YOU
_PERCEIVING = word_set("see confirm tell report")
_USERS_SPEECH = word_set("said mentioned asked told stated indicated believe think requested provided gave wanted")
_DESIRES = word_set("want wish prefer like")
_INTENTIONS = word_set("going about trying waiting working")
_DRAFTS = word_set("draft drafts template script outline agenda plan itinerary routine recipe mockup")
_ESTIMATES = word_set("estimate estimates estimation approximation ballpark benchmarks formula")
_GUIDES = word_set(
    "steps ways tips how instructions considerations strategy strategies ideas practices checklist factors"
)


def modality_of(tokens: Sequence[Token], flags: int) -> int:
    """The modality that a clause's own words give it."""
    found = _of_opening(tokens)
    if not flags & _CUES:
        return found
    is_own = False
    for at, token in enumerate(tokens):
        bits = token.flags
        if bits & Word.SELF:
            is_own = True
        if not bits & _CUES:
            continue
        if bits & Word.WILL:
            found |= Modality.PLAN if is_own else Modality.FORECAST
        elif bits & Word.CAN:
            # "I can see" and "I could not find" report what is so.
            following = words_at(tokens, at + 1, at + 3)
            if not (is_own and (not _PERCEIVING.isdisjoint(following) or following[:1] == ["not"])):
                found |= Modality.POSSIBLE
        elif bits & Word.MUST:
            found |= Modality.PLAN if is_own else Modality.FORECAST
        elif bits & Word.HEDGE:
            found |= 0 if at and bits & Word.CAPITAL and token.word == "may" else Modality.HEDGED
        elif bits & Word.GENERAL:
            found |= Modality.GENERAL
        elif bits & Word.ADVICE:
            found |= Modality.ADVICE
        elif bits & Word.SUPPOSING:
            found |= Modality.EXAMPLE
        elif bits & Word.CONDITION:
            found |= Modality.CONDITION if token.word != "until" or flags & Word.HAVE else 0
        elif token.word == "you":
            following = words_at(tokens, at + 1, at + 3)
            if not _USERS_SPEECH.isdisjoint(following) and words_at(tokens, at - 1, at) != ["as"]:
                found |= Modality.QUOTING if at < 3 else 0
            elif not _DESIRES.isdisjoint(following):
                found |= Modality.POSSIBLE
    return found


def _of_opening(tokens: Sequence[Token]) -> int:
    at = 0
    while at < len(tokens) - 1 and (
        tokens[at].flags & (Word.MARK | Word.ADVERB) or tokens[at].word in ("and", "or", "so")
    ):
        at += 1
    first = tokens[at]
    if at + 1 >= len(tokens):
        return 0
    second = tokens[at + 1]
    if first.word == "let":
        return Modality.PLAN
    if first.flags & Word.SELF:
        is_intent = second.flags & Word.BE and not _INTENTIONS.isdisjoint(words_at(tokens, at + 2, at + 4))
        return Modality.PLAN if is_intent else 0
    if first.word in ("most", "many") and (second.word.endswith("s") or second.word == "people"):
        is_present = not any(token.flags & (Word.PAST | Word.VALUE | Word.YOU) for token in tokens[at + 2 : at + 3])
        return Modality.GENERAL if is_present and not any(token.flags & Word.YOU for token in tokens) else 0
    if first.word in ("how", "what") and second.word == "about":
        return Modality.POSSIBLE
    # A plain word that takes an object at the start of a clause is a verb in the imperative.
    is_plain = not first.flags & (Word.NO_CONTENT | Word.PAST | Word.COURTESY) and not first.word.endswith(("s", "ing"))
    if (is_plain and second.word in ("the", "your", "it", "them", "each")) or first.word == "be":
        return Modality.ADVICE
    if first.word in ("please", "kindly"):
        # "Please note that" only draws attention.
        return 0 if second.word == "note" else Modality.QUESTION
    if not first.flags & Word.IMPERATIVE or second.flags & (Word.COLON | Word.AUXILIARY | Word.PAST):
        return 0
    # "Check-in: 3 PM" and "Start time: 9:00" are labels.
    if any(token.flags & Word.COLON for token in tokens[at + 2 : at + 4]):
        return 0
    return Modality.ADVICE


def modality_of_heading(tokens: Sequence[Token], flags: int) -> int:
    """What a heading or a lead-in says of the block under it, by its nouns."""
    present = {token.word for token in tokens}
    found = Modality.ADVICE if flags & Word.ADVICE or not _GUIDES.isdisjoint(present) else 0
    if ("next" in present or _are_done(tokens, flags)) and not flags & Word.ADVICE:
        found = 0
    if flags & (Word.EXAMPLE | Word.SUPPOSING) or not _ESTIMATES.isdisjoint(present):
        found |= Modality.EXAMPLE
    if flags & Word.GENERAL or "general" in present or "common" in present:
        found |= Modality.GENERAL
    # "Your plan" is a record, where "a plan" is being made.
    if not _DRAFTS.isdisjoint(present) and ("a" in present or "an" in present or "draft" in present):
        found |= Modality.DRAFT
    return found


def _are_done(tokens: Sequence[Token], flags: int) -> bool:
    """ "All the steps are done:" heads a report, and no guide."""
    is_done = words_at(tokens, len(tokens) - 3, len(tokens) - 1) in (
        ["are", "done"],
        ["are", "complete"],
        ["are", "completed"],
    )
    return is_done and not flags & (Word.CONDITION | Word.SUBORDINATOR)


def example_starts(tokens: Sequence[Token]) -> int | None:
    """Where a sentence begins to give examples: "e.g.", "such as", "it looks like"."""
    for at, token in enumerate(tokens):
        word = token.word
        # "The data in JSON format" says where it came from.
        if word == "format" and at and tokens[at - 1].word in ("json", "csv", "xml", "yaml"):
            continue
        if token.flags & Word.EXAMPLE or word in ("format", "formatted", "instance", "eg", "ej"):
            return token.start
        if word in ("g", "as", "like", "say") and at:
            before = tokens[at - 1].word
            if (
                (word == "g" and words_at(tokens, at - 2, at) == ["e", "."])
                or (word == "as" and before == "such")
                or (word == "say" and before in (",", "(", "us"))
                or (word == "like" and before in ("(", ",", "something"))
                or (word == "like" and before in ("look", "looks") and not _opens_a_clause(tokens, at + 1))
            ):
                return token.start
    return None


def _opens_a_clause(tokens: Sequence[Token], at: int) -> bool:
    return any(token.flags & (Word.AUXILIARY | Word.PAST | Word.YOU) for token in tokens[at : at + 5])
