"""Finds the instructions which imply that an answer exists."""

from enum import StrEnum

from groundtrace.harness.lint import vocabulary as v
from groundtrace.harness.lint.declining import forbids_declining
from groundtrace.harness.lint.instructions import JOINERS, Instruction, Words
from groundtrace.text import Word
from groundtrace.values.words import stems

NOT_A_VALUE = v.TOPICS | v.TEXTS - stems("email") | v.STORES - v.VALUES | v.TOOLS | v.PEOPLE
NOT_THE_REPLY = v.TOOLS | stems("file argument parameter action")
CHOOSING = stems("choose pick select commit come fill")
NOTHING_ELSE = ("nothing else", "nothing more", "nothing but")
EXCEPT = stems("but except besides than")
BEFORE_THE_OBJECT = v.EXCLUSIVE | stems("with me us back nothing but be contain consist of to yourself your") | {":"}
LONGEST_FRAGMENT, FEW_WORDS = 4, 3


class Cue(StrEnum):
    FORMAT = "format"
    NO_EXTRAS = "no extras"
    ALWAYS_ANSWER = "always answer"
    NO_DECLINING = "no declining"


def cue_in(one: Instruction) -> Cue | None:
    if forbids_declining(one):
        return Cue.NO_DECLINING
    is_on_request = any(part.has(v.PEOPLE | stems("asked requested")) and _has_shape(part) for part in one.conditions)
    if not is_on_request and any(_fixes_format(one, clause) for clause in one.clauses):
        return Cue.FORMAT
    if one.words.has(v.OBLIGED) and any(map(_demands_answer, one.clauses)):
        return Cue.ALWAYS_ANSWER
    return Cue.NO_EXTRAS if _bans_extras(one) else None


def _fixes_format(one: Instruction, clause: Words) -> bool:
    is_limited = clause.has(v.EXCLUSIVE) or one.words.says(*NOTHING_ELSE)
    using = clause.orders({"use"}) if clause.says("in your", "as your") and clause.has(v.REPLIES) else []
    for at in clause.orders(v.GIVING | CHOOSING) + using:
        rest, is_reply = clause.part(at + 1), clause[at].stem in v.REPLYING or clause.part(at + 1).has(v.REPLIES)
        # A choice runs on past its commas.
        if _has_shape(one.words.part(one.words.index(clause[at]) + 1) if rest.says("yes", "true") else rest):
            return not rest.has(NOT_THE_REPLY) and (is_reply or is_limited or rest.says("as", "in"))
        # Who may be told a value is a matter of privacy.
        if is_limited and (is_reply or not rest.says("to")) and _names_a_value(rest):
            return not one.words.says("only if", "only when")
        if (
            is_reply
            and rest.word(0) in ("with", "as")
            and rest.word(1) in ("a", "an")
            and _is_brief_value(rest.part(2))
        ):
            return True
    for at in clause.places(v.REPLIES | stems("format yourself")):
        before, rest = clause.part(0, at), clause.part(at + 1)
        limits = bool(before.orders(v.LIMITING)) and rest.word(0) == "to"
        is_described = limits or rest.part(0, 3).has(Word.BE | Word.HAVE | Word.MUST | Word.COLON)
        if is_described and not before.has(v.TOOLS | v.PEOPLE) and not rest.part(0, 3).has(Word.NEGATION):
            is_whole = limits or is_limited or before.says("entire", "whole")
            start = next(iter(rest.places(Word.BE | Word.COLON) or rest.places(Word.MUST)), -1) + 1
            if _has_shape(rest) or (is_whole and _names_a_value(rest.part(start))):
                return True
    # The value comes first: "only the id should be returned", "the id is all that I need".
    is_fronted = clause.word(0) == "only" and clause.says("be") and clause.part(len(clause) - 2).has(v.GIVING)
    if (is_fronted or (clause.says("is all") and clause.has(stems("get need want")))) and clause.has(v.VALUES):
        return True
    # "Do not output anything but the number."
    if one.banned & set(clause) and clause.has(v.GIVING | stems("include add")) and clause.says("anything", "any text"):
        return any(_names_a_value(clause.part(at + 1)) or _has_shape(clause.part(at)) for at in clause.places(EXCEPT))
    return _is_format_fragment(one, clause)


def _is_format_fragment(one: Instruction, clause: Words) -> bool:
    """ "JSON only.", "Just the number, please.", "One word."."""
    words = Words(token for token in clause if not token.flags & Word.MARK)
    if not 1 < len(words) <= LONGEST_FRAGMENT + 1 or words.has(Word.AUXILIARY | Word.PREPOSITION | Word.NEGATION):
        return False
    if words.has(stems("use read call show ask")):
        return False
    is_limited = words[0].stem in v.EXCLUSIVE or words[-1].stem in v.EXCLUSIVE
    is_alone = len(one.clauses) == 1 and words.word(0) in ("a", "one", "single")
    return (is_limited and words.part(len(words) - 2).has(v.VALUES)) or ((is_limited or is_alone) and _has_shape(words))


def _has_shape(words: Words) -> bool:
    """Whether these words name a form with no room for a sentence."""
    for at, token in enumerate(words):
        before, after = words.part(at - 3, at), words.part(at + 1, at + 3)
        is_few = token.word in ("one", "single") or bool(token.value and 0 < sum(token.value.numbers) <= FEW_WORDS)
        if token.stem in v.RIGID_SHAPES and not (before.has(Word.NEGATION) or before.says("from", "than", "on")):
            return True
        if is_few and after.has(v.VALUES) and not before.says("least"):
            return True
        if token.word in ("yes", "true") and words.part(at, at + 8).says("no", "false"):
            return True
    is_template = words.has(stems("format schema form template")) and words.has(stems("exact exactly strict strictly"))
    return is_template or words.says("one of :", "one of the following", "one of these")


def _names_a_value(words: Words) -> bool:
    """Whether "only" limits the reply to a value, rather than to a source, a topic, a language or an occasion."""
    start = next((at for at, token in enumerate(words) if token.stem not in BEFORE_THE_OBJECT), len(words))
    phrase = Words(
        token for token in words.part(start) if token.stem not in v.EXCLUSIVE and not token.flags & Word.MARK
    )
    if phrase.word(0) in ("in", "using", "as"):
        return _is_brief_value(phrase.part(1))
    ends = [
        at
        for at, token in enumerate(phrase)
        if token.flags & (Word.PREPOSITION | Word.PRONOUN | Word.NEGATION)
        or token.word in JOINERS | {"what", "which", "itself"}
    ]
    end = next(iter(ends), len(phrase))
    if not end or phrase.word(end) in ("that", "which", "you") or phrase[end - 1].stem in NOT_A_VALUE:
        return False
    return phrase[end - 1].stem in v.VALUES or phrase.word(0) in ("the", "a", "an", "its", "their")


def _is_brief_value(words: Words) -> bool:
    nouns = [token for token in words if not token.flags & (Word.MARK | Word.DETERMINER)]
    return 0 < len(nouns) <= 2 and nouns[-1].stem in v.VALUES - v.REPLIES and nouns[-1].word not in ("words", "code")


def _demands_answer(clause: Words) -> bool:
    """The clause stands in a sentence that obliges."""
    for at in clause.orders(v.GIVING | CHOOSING):
        rest = Words(
            token for token in clause.part(at + 1) if token.word not in ("with", "back", "up", "to", "in", ".")
        )
        is_answering = clause[at].word in ("answer", "fill")
        if is_answering and (not rest or rest.word(0) in ("every", "all", "something", "no", "regardless")):
            return len(rest) <= 3
        if rest.word(0) in ("a", "an", "some") and rest.part(1, 3).has(v.VALUES | v.REPLIES | stems("estimate")):
            return not rest.part(2, 4).says("that")
    is_universal = clause.word(0) in ("every", "all", "each") and clause.part(1, 3).has(stems("question field"))
    return (is_universal and clause.has(stems("answer fill populate value required"))) or clause.says("an answer is")


def _bans_extras(one: Instruction) -> bool:
    """ "No explanation.", "Do not add any other text."."""
    for clause in [] if one.conditions else one.clauses:
        for at in clause.places(v.EXTRAS | stems("text word sentence")):
            is_extra = clause[at].stem in v.EXTRAS or clause.word(at - 1) in ("other", "extra", "additional")
            is_banned = any(token in one.banned for token in clause.part(at - 3, at + 1))
            if is_extra and is_banned and clause.word(at + 1) not in ("of", "about", "for"):
                return True
    return False
