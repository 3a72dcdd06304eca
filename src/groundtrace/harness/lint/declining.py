"""Whether an instruction lets the model decline, or forbids it to."""

from collections.abc import Sequence

from groundtrace.harness.lint import vocabulary as v
from groundtrace.harness.lint.instructions import Instruction, Words
from groundtrace.text import Word
from groundtrace.values.words import stems

REACTING = v.SPEAKING | v.HANDING_OVER | v.PERMITTED
REFERRING_BACK = stems("so then case happens otherwise if")
# What can be said not to have the answer.
HOLDERS = v.STORES | v.TOOLS | v.LOOKING_UP | stems("there find context document")
OWN_KNOWLEDGE = ("own knowledge", "general knowledge", "from memory")
REACH = 5


def offers_way_out(instructions: Sequence[Instruction]) -> bool:
    return any(
        _permits_declining(one) or (at and _reacts_to(instructions[at - 1], one))
        for at, one in enumerate(instructions)
        if not forbids_declining(one)
    )


def forbids_declining(one: Instruction) -> bool:
    """ "Never say that you don't know", "null is not allowed", "if unsure, guess"."""
    if _supposes_lack(one) and not one.wants(v.HANDING_OVER):
        insists = one.words.says("even if", "even when") and one.wants(v.REPLIES | v.VALUES)
        improvises = not one.banned and any(map(_improvises, one.clauses))
        if insists or improvises or one.wants(v.GUESSING):
            return True
    if one.words.says("unless", "until", "before", "without"):
        return False
    for clause in one.clauses:
        for at, token in enumerate(clause):
            if token in one.banned and token.stem in v.SPEAKING | v.DECLINING:
                if _declines(clause.part(at)) or _is_no_answer(one, clause.part(at + 1)):
                    return True
            elif token.stem in v.FORBIDDEN or (token.stem in v.PERMITTED and clause.part(at - 2, at).says("not")):
                subject = clause.part(0, at - (token.stem not in v.FORBIDDEN) * 2)
                if _declines(subject) or _is_no_answer(one, subject):
                    return not one.conditions
    return False


def _improvises(clause: Words) -> bool:
    return clause.says(*OWN_KNOWLEDGE) or (clause.says("make") and clause.says("up"))


def _permits_declining(one: Instruction) -> bool:
    """Whatever is to follow a lack is a way out, unless it is only another try."""
    if _supposes_lack(one) and not one.clauses:
        # People leave out the comma after a condition.
        return any(not one.words[at].word.endswith(("s", "ed")) for at in one.words.places(v.SPEAKING))
    if _supposes_lack(one):
        return one.wants(REACTING - stems("use")) or not one.wants(v.RETRYING | v.LOOKING_UP)
    reacts, is_a_choice = one.wants(REACTING), one.words.says("or", "/", "otherwise", "be", "is", "are")
    return any(
        (_is_no_answer(one, clause) and reacts)
        or (_is_sentinel(clause) and is_a_choice)
        or (_declines(clause) and one.wants(v.DECLINING))
        for clause in one.clauses
    )


def _reacts_to(previous: Instruction, one: Instruction) -> bool:
    """ "Some records are missing. In that case, say so"."""
    has_lack = _supposes_lack(previous) or _states_lack(previous, previous.words) or previous.words.has(Word.FAILURE)
    if one.words.word(0) == "otherwise":
        has_lack = any(condition.has(v.KNOWING) for condition in previous.conditions)
    refers_back = one.words.part(0, 4).has(REFERRING_BACK) or not previous.clauses
    return has_lack and refers_back and one.wants(v.SPEAKING - stems("use")) and not forbids_declining(previous)


def _supposes_lack(one: Instruction) -> bool:
    for condition in one.conditions:
        is_only_then = one.words.says(f"only {condition.word(0)}") and one.wants(v.REPLYING)
        if (is_only_then or condition.word(0) == "unless") and condition.has(v.KNOWING | v.SOURCES):
            return not condition.has(v.PEOPLE)
        fails = condition.has(Word.FAILURE) and (condition.has(v.SOURCES) or condition.says("that", "you"))
        if fails or condition.part(0, 2).says("no") or _states_lack(one, condition):
            return True
    return False


def _is_no_answer(one: Instruction, words: Words) -> bool:
    return _is_sentinel(words) or _states_lack(one, words)


def _is_sentinel(words: Words) -> bool:
    is_named = any(words.word(at + 1) != "of" for at in words.places(v.SENTINELS))
    return is_named or words.says("n / a", '" not found "', "or not found")


def _states_lack(one: Instruction, words: Words) -> bool:
    """Whether the answer, or what it would rest on, is said not to be there."""
    has_zero = any(token.value and token.value.numbers == (0,) for token in words)
    if words.has(v.LACKING) or ((has_zero or words.says("outside", "beyond")) and words.has(v.STORES | v.KNOWING)):
        return True
    for at in words.places(Word.NEGATION):
        word, before, after = words.word(at), words.part(at - REACH, at), words.part(at + 1, at + 1 + REACH)
        is_ban = word != "no" and words[at] in one.banned and after.word(0) != "have"
        # "Nothing but the number" is a format, and what the user left out is not what the model failed to find.
        is_format = word == "without" or after.word(0) in ("but", "else", "more", "matter", "other")
        is_the_users = before.part(len(before) - 2).has(v.PEOPLE) and not words.part(at - 1).has(Word.BE | Word.PAST)
        if is_ban or is_format or after.says("to do with") or (is_the_users and not after.says("exist", "appear")):
            continue
        ends_there = word != "no" and all(token.flags & Word.MARK for token in after)
        is_elliptical = ends_there or word in ("nothing", "none")
        if is_elliptical or after.has(v.KNOWING | v.STORES) or after.word(0) in ("have", "in") or before.has(HOLDERS):
            return True
    return False


def _declines(words: Words) -> bool:
    """Declining to answer, as against refusing a harmful request or declining a refund."""
    for at in words.places(v.DECLINING):
        after = words.part(at + 1, at + 4)
        has_no_object = not after or after[0].flags & (Word.MARK | Word.AUXILIARY | Word.CONTRAST)
        if has_no_object or after.has(v.REPLYING | stems("question")):
            return True
    return False
