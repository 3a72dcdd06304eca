"""Finds the instructions which imply that an answer exists."""

from enum import StrEnum

from groundtrace.harness.lint import vocabulary as v
from groundtrace.harness.lint.declining import forbids_declining
from groundtrace.harness.lint.sentences import QUOTE, Sentence

GIVING = v.REPLY_VERBS | v.TELLING_VERBS - {"explain", "inform"}
SINGULARS = v.words("one single lone")
DECISIVE = v.words("definitive definite specific concrete firm exact final direct confident")
NOT_A_VALUE = v.VAGUE_NOUNS | v.TEXTS - {"email"} | v.STORES | v.TOOLS | v.PEOPLE | v.words("language tone markdown")
ELSEWHERE = v.TOOLS | v.words("file files argument arguments parameter parameters action")
FRAGMENT_WORDS = 7


class Cue(StrEnum):
    FORMAT = "format"
    NO_EXTRAS = "no extras"
    ALWAYS_ANSWER = "always answer"
    NO_DECLINING = "no declining"


def cue_in(sentence: Sentence) -> Cue | None:
    if forbids_declining(sentence):
        return Cue.NO_DECLINING
    if _fixes_format(sentence):
        return Cue.FORMAT
    if _demands_answer(sentence):
        return Cue.ALWAYS_ANSWER
    return Cue.NO_EXTRAS if _bans_extras(sentence) else None


def _fixes_format(sentence: Sentence) -> bool:
    if any(
        sentence.has(v.PEOPLE | {"asked", "requested"}, *span) and _has_shape(sentence, *span)
        for span in sentence.conditions
    ):
        return False
    for verb in sentence.orders(GIVING | v.CHOOSING_VERBS | {"use"}):
        if _format_follows(sentence, verb):
            return True
    for verb in sentence.places(GIVING | {"include", "add"}):
        # "Do not output anything but the number."
        exception = sentence.has({"but", "except", "besides", "than", "outside", "beyond"}, verb + 2, verb + 6)
        if sentence.is_negated(verb) and sentence.has({"anything", "text"}, verb, verb + 4) and exception:
            rest = sentence.words[verb:]
            if sentence.has(v.RIGID_SHAPES | v.VALUE_NOUNS | v.REPLY_NOUNS, verb + 2) or rest[-1] not in NOT_A_VALUE:
                return not sentence.has(v.RELATIVES | v.SUPPLIED, verb)
    return _describes_reply(sentence) or _is_format_fragment(sentence)


def _format_follows(sentence: Sentence, verb: int) -> bool:
    word, end = sentence.words[verb], sentence.clause_end(verb)
    of_reply = word in v.REPLY_VERBS or sentence.has(v.REPLY_NOUNS | {"result"}, verb + 1, end)
    limited = sentence.has(v.EXCLUSIVES, sentence.before(verb) + 1, end)
    # Who may be told a value, or how much of it, is a matter of privacy.
    restricts_access = word == "show" or (word not in v.REPLY_VERBS and sentence.has({"to"}, verb + 2, end))
    limited = limited and (of_reply or not restricts_access)
    if _has_shape(sentence, verb + 1, end) and not sentence.has(ELSEWHERE, verb + 1, end):
        return of_reply or limited or (word in GIVING - {"write", "send"} and sentence.has({"as", "in"}, verb, end))
    if word not in GIVING:
        return False
    if sentence.says("nothing", "else", start=verb) or sentence.says("nothing", "more", start=verb):
        return _names_value(sentence, verb + 1, end)
    if sentence.says("nothing", "but", start=verb):
        return _names_value(sentence, sentence.places({"but"}, verb)[0] + 1, len(sentence.words))
    if limited and (word != "write" or sentence.has(v.VALUE_NOUNS | v.REPLY_NOUNS, verb, end)):
        return _names_value(sentence, verb + 1, end)
    rest = sentence.words[verb + 1 : end]
    is_a_value = (
        rest[:2] in (("with", "a"), ("as", "a"), ("with", "an")) and len(rest) <= 4 and rest[-1] in v.VALUE_NOUNS
    )
    return of_reply and (is_a_value or rest[:3] in (("with", "a", "number"), ("as", "a", "number")))


def _has_shape(sentence: Sentence, start: int, end: int) -> bool:
    """Whether these words name a form with no room for a sentence."""
    part = [word for word in sentence.words[start:end] if word != QUOTE]
    for index, word in enumerate(part):
        following, earlier = part[index + 1 : index + 4], part[max(index - 4, 0) : index]
        if word in v.RIGID_SHAPES and not (v.NEGATIONS | {"from", "on", "than"}) & set(earlier):
            return not v.SUPPLIED & set(following[:1])
        if word in ("yes", "true") and {"no", "false"} & set(sentence.words[start : end + 3]):
            return True
        if word in SINGULARS and v.VALUE_NOUNS & set(following[:2]):
            return True
        if word == "one" and following[:1] == ["of"] and sentence.has({":", "following", "options", "these"}, start):
            return True
        if word in ("format", "schema", "form", "template") and {"exact", "exactly", "strict", "strictly"} & set(part):
            return True
    return False


def _names_value(sentence: Sentence, start: int, end: int) -> bool:
    """Whether "only" limits the reply to a value, rather than to a source, a topic, a language or an occasion."""
    if sentence.at(end - 1) == "only" and sentence.at(end) in v.CONDITIONS:
        return False
    skipped = v.EXCLUSIVES | {"with", "me", "us", "back", QUOTE, ":"}
    phrase = [word for word in sentence.words[start:end] if word not in skipped]
    if phrase[:2] in (["the", "question"], ["the", "user"]) and "with" in sentence.words[start:end]:
        return _names_value(sentence, sentence.places({"with"}, start)[0], end)
    if not phrase or phrase[0] in v.PREPOSITIONS | v.RELATIVES | {"after", "once"}:
        return phrase[:1] in (["in"], ["using"], ["as"]) and phrase[-1] in v.VALUE_NOUNS - {"words", "code"}
    stops = v.PREPOSITIONS | v.RELATIVES | v.JOINERS | v.PAUSES | v.SUPPLIED | v.NEGATIONS | {"found", "itself"}
    cut = next((index for index, word in enumerate(phrase) if index > 1 and word in stops), len(phrase))
    if len(phrase) > 1 and phrase[1] in stops and phrase[0] not in v.DETERMINERS:
        cut = 1
    head = phrase[cut - 1]
    if head in v.VALUE_NOUNS | {"answer", "result"}:
        return not (head.endswith("s") and set(phrase[cut : cut + 1]) & (v.RELATIVES | {"found", "from"}))
    definite = phrase[0] in ("the", "a", "an", "its", "their")
    return definite and head not in NOT_A_VALUE and not set(phrase[cut : cut + 1]) & v.RELATIVES


def _describes_reply(sentence: Sentence) -> bool:
    """ "Your response must be valid JSON", "Output format: a single number"."""
    for noun in sentence.places(v.REPLY_NOUNS | {"format"}):
        if sentence.has(v.TOOLS | v.PEOPLE, noun - 3, noun + 1) or sentence.is_negated(noun):
            continue
        links = sentence.places({"must", "should", "shall", "has", "needs", "be", ":", "is", "to"}, noun + 1, noun + 4)
        if not links or (sentence.at(links[0]) == "to" and not sentence.orders({"limit", "restrict", "keep"})):
            continue
        start, end = links[0] + 1, sentence.clause_end(links[0])
        if _has_shape(sentence, start, end):
            return True
        limits = sentence.has(v.EXCLUSIVES | {"nothing"}, start, end) or sentence.at(noun - 1) in ("entire", "whole")
        if limits and sentence.has(v.VALUE_NOUNS, start) and not sentence.has(v.VAGUE_NOUNS | v.SUPPLIED, start):
            return True
        if sentence.words[start:end] in (("be", "a", "number"), ("a", "number")):
            return True
    return False


def _is_format_fragment(sentence: Sentence) -> bool:
    """ "JSON only.", "Just the number, please.", "One word."."""
    starts = [0] + [place + 1 for place in sentence.places(v.PAUSES)]
    for start, end in zip(starts, [*(place - 1 for place in starts[1:]), len(sentence.words)], strict=True):
        part = sentence.words[start:end]
        if not 1 < len(part) <= FRAGMENT_WORDS or sentence.has(
            v.AUXILIARIES | v.PREPOSITIONS | v.NEGATIONS, start, end
        ):
            continue
        limited = part[0] in v.EXCLUSIVES - {"raw", "bare"} or part[-1] in v.EXCLUSIVES
        if limited and (_has_shape(sentence, start, end) or (len(part) <= 4 and set(part[-2:]) & v.VALUE_NOUNS)):
            return not sentence.has({"use", "read", "call"}, start, end)
        if part == sentence.words and part[0] in SINGULARS and len(part) <= 3 and part[1] in v.VALUE_NOUNS:
            return True
    return False


def _demands_answer(sentence: Sentence) -> bool:
    regardless = sentence.has({"regardless", "whatever"})
    obliged = sentence.has(v.OBLIGATIONS) or sentence.says("have", "to") or sentence.says("make", "sure") or regardless
    for verb in sentence.orders(GIVING | v.CHOOSING_VERBS | {"come", "have", "fill", "find", "offer"}):
        word = sentence.words[verb]
        rest = [
            following
            for following in sentence.words[verb + 1 : sentence.clause_end(verb)]
            if following not in v.words("with up to the user customer them in out")
        ]
        universal = rest[:1] in (["every"], ["all"]) and (word, len(rest)) in (("answer", 2), ("fill", 2))
        if universal or (obliged and word == "answer" and rest in ([], ["question"], ["questions"], ["something"])):
            return True
        if regardless and "answer" in (word, *rest[:2]):
            return True
        thing = [following for following in rest[:4] if following not in DECISIVE | {"a", "an", "some", "one"}]
        if obliged and rest[:1] in (["a"], ["an"], ["some"], ["one"]):
            gives_value = not thing or thing[0] in v.VALUE_NOUNS | {"answer", "response", "result", "estimate"}
            if gives_value and thing[1:2] not in (["in"], ["that"]):
                return True
    subject = sentence.words[:3]
    if (
        obliged
        and {"every", "all", "each"} & set(subject)
        and {"question", "questions", "field", "fields"} & set(subject)
    ):
        return sentence.has(v.words("answer answered filled populated value required mandatory"))
    return sentence.says("an", "answer", "is") and sentence.has(v.OBLIGATIONS) and not sentence.has(v.NEGATIONS)


def _bans_extras(sentence: Sentence) -> bool:
    """ "No explanation.", "Do not add any other text."."""
    for place in sentence.places(v.EXTRAS | {"text", "words", "explain"}):
        word, previous = sentence.words[place], sentence.at(place - 1)
        if not sentence.is_negated(place) or sentence.conditions:
            continue
        if word == "explain":
            if previous in ("not", "never") and sentence.at(place + 1) in ("", "or", ",", "anything", "yourself"):
                return True
        elif word in v.EXTRAS:
            unqualified = previous in v.words("no any include add give provide without or other extra additional")
            if unqualified and sentence.at(place + 1) not in ("of", "about", "for"):
                return True
        elif previous in ("other", "extra", "additional", "surrounding"):
            return True
    return False
