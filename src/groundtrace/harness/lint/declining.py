"""Whether a sentence lets the model decline, or forbids it to."""

from collections.abc import Sequence

from groundtrace.harness.lint import vocabulary as v
from groundtrace.harness.lint.sentences import QUOTE, Sentence

SPEAKING = v.REPLY_VERBS | v.TELLING_VERBS | v.NOTING_VERBS | v.FILLING_VERBS
SPEAKING_FORMS = v.forms(" ".join(SPEAKING))
SOURCES = v.STORES | v.TEXTS | v.TOOLS | v.LOOKUP_VERBS
KNOWLEDGE = v.KNOWING | v.STORES | v.words("information info evidence idea hit hits basis access value")
CANDOUR = v.words("honest upfront transparent clear candid open explicit")
REACH = 5


def offers_way_out(sentences: Sequence[Sentence]) -> bool:
    previous = None
    for sentence in sentences:
        if _is_way_out(sentence) or (previous and _answers_lack_in(previous, sentence)):
            return True
        previous = sentence
    return False


def forbids_declining(sentence: Sentence) -> bool:
    """ "Never say that you don't know", "null is not allowed", "if unsure, guess"."""
    if sentence.has({"unless", "until", "before", "without"}) and not _guesses(sentence):
        return False
    for verb in sentence.places(SPEAKING_FORMS | v.DECLINING):
        negation = sentence.negation_of(verb)
        if negation is None or _in_condition(sentence, negation) or sentence.at(negation - 2) == "i":
            continue
        if _declines_outright(sentence, verb) or _abstention_after(sentence, verb):
            return True
    return _rules_out_abstention(sentence) or (_guesses(sentence) and not _abstains(sentence))


def states_lack(sentence: Sentence, start: int = 0, end: int | None = None) -> bool:
    """Whether these words say that the answer, or what it would rest on, is not there."""
    end = len(sentence.words) if end is None else end
    if sentence.has(v.LACKING, start, end):
        return True
    if sentence.has({"outside", "beyond", "zero"}, start, end) and sentence.has(
        SOURCES | {"knowledge", "matches"}, start, end
    ):
        return True
    for place in sentence.places(v.NEGATIONS, start, end):
        after = min(place + 1 + REACH, end)
        if sentence.has(KNOWLEDGE | SOURCES | v.SUPPLIED, place + 1, after) or sentence.words[place] == "nothing":
            return True
        if sentence.has(SOURCES | {"there"}, max(place - 3, start), place) or sentence.at(place + 1) == "have":
            return True
        if sentence.at(place - 1) in v.KNOWING or sentence.words[place - 2 : end] == ("you", "can", "not"):
            return True
    return False


def _is_way_out(sentence: Sentence) -> bool:
    if forbids_declining(sentence):
        return False
    if _abstains(sentence) or _answers_only_when_known(sentence):
        return True
    # "Missing values should be null."
    if sentence.has(v.LACKING, 0, 3) and sentence.has(v.SENTINELS, 3) and not sentence.has(v.NEGATIONS):
        return True
    if not _supposes_lack(sentence):
        return False
    silent = any(
        sentence.is_negated(verb) and sentence.at(verb - 2) in ("do", "must", "should") and sentence.at(verb - 3) != "i"
        for verb in sentence.places(v.REPLY_VERBS)
        if not _in_condition(sentence, verb)
    )
    return silent or _reacts(sentence) or sentence.has(v.SENTINELS - v.LACKING)


def _abstains(sentence: Sentence) -> bool:
    """The sentence offers a reply that is not an answer."""
    for verb in sentence.places(SPEAKING_FORMS | CANDOUR):
        word = sentence.words[verb]
        offered = word in CANDOUR or word.endswith("ing") or (word in SPEAKING and _may_be_verb(sentence, verb))
        if offered and not sentence.is_negated(verb) and _abstention_after(sentence, verb):
            return True
    for place in sentence.places(v.DECLINING):
        if sentence.is_negated(place):
            continue
        permitted = sentence.has(v.PERMISSIONS) and _declines_outright(sentence, place)
        if permitted or sentence.has(v.GUESSING) or _supposes_lack(sentence):
            return True
    for place in sentence.places({"or", "otherwise", "else"}):
        is_choice = sentence.says("yes") and sentence.says("no") and not sentence.has(v.NEGATIONS - {"no", "none"})
        if (is_choice or not sentence.is_negated(place)) and not _in_condition(sentence, place - 1):
            following = [word for word in sentence.words[place + 1 : place + 5] if word not in (QUOTE, "a", "an", ",")]
            if following and (following[0] in v.SENTINELS or following[:2] in (["not", "found"], ["no", "answer"])):
                return True
    named = states_lack(sentence) and sentence.has(v.REPLY_NOUNS) and sentence.has({"valid", "acceptable", "fine"})
    return named or (sentence.has({"nullable"}) and not sentence.has({"inputs", "parameter", "parameters"}))


def _abstention_after(sentence: Sentence, verb: int) -> bool:
    """Whether what is said is "I don't know", "null" or the like."""
    word, end = sentence.words[verb], min(sentence.clause_end(verb), verb + 12)
    if sentence.at(verb + 1) == "so" and word in v.forms("say"):
        return not sentence.conditions or _supposes_lack(sentence)
    if sentence.has(v.SENTINELS - v.LACKING | {"unknown", "empty", "unanswerable"}, verb + 1, end):
        return True
    if word in v.forms(" ".join(v.FILLING_VERBS)) and sentence.at(verb + 1) not in (QUOTE, "not"):
        return False
    # "Nothing but the number" and "with no explanation" describe a format.
    stops = sentence.places({"and", "with", "without", "nothing", "only"}, verb + 2, end)
    if sentence.at(verb + 1) in ("nothing", "only") or sentence.at(verb + 2) == "nothing":
        return False
    return states_lack(sentence, verb + 1, stops[0] if stops else end)


def _declines_outright(sentence: Sentence, place: int) -> bool:
    """Declining to answer, as against refusing a harmful request or declining a refund."""
    following = sentence.at(place + 1)
    return sentence.words[place] in v.DECLINING and (
        following in v.PAUSES | v.CONDITIONS | v.AUXILIARIES | {"", "or", "and", "rather"}
        or sentence.has(v.REPLY_VERBS | v.forms("question answer"), place + 1, place + 4)
    )


def _rules_out_abstention(sentence: Sentence) -> bool:
    for place in sentence.places(v.PERMISSIONS - {"may", "can"} | {"unacceptable", "forbidden", "accepted"}):
        denied = sentence.words[place] in ("unacceptable", "forbidden") or sentence.has(v.NEGATIONS, place - 2, place)
        subject_end = max(place - 2, 0)
        subject = states_lack(sentence, 0, subject_end) or sentence.has(v.SENTINELS | v.DECLINING, 0, subject_end)
        if denied and subject and not sentence.conditions:
            return True
    return any(
        sentence.has(v.OBLIGATIONS | v.MODALS | {"never"}, 0, place) and not sentence.conditions
        for place in sentence.places({"null", "blank", "unanswered"})
        if sentence.has(v.NEGATIONS, place - 4, place) and sentence.is_negated(place)
    )


def _guesses(sentence: Sentence) -> bool:
    """The model is told to supply an answer that it does not have."""
    for place in sentence.places(v.GUESSING | v.MAKESHIFTS | {"knowledge", "up"}):
        word, previous = sentence.words[place], sentence.at(place - 1)
        if sentence.is_negated(place) or sentence.has({"than", "over"}, 0, place):
            continue
        if word == "guess" and (sentence.is_verb(place) or previous in ("best", "educated")):
            return True
        if word == "up" and not sentence.has({"make", "come"}, place - 2, place):
            continue
        if word == "knowledge" and previous not in ("own", "general", "your", "prior", "background"):
            continue
        if _supposes_lack(sentence) and not (_in_condition(sentence, place) and "," in sentence.words[place:]):
            return not sentence.orders(v.HANDING_VERBS | v.NOTING_VERBS | {"suggest"})
    insists = sentence.says("even", "if") or sentence.says("even", "when")
    return insists and _supposes_lack(sentence) and any(_gives_answer(sentence, at) for at in sentence.orders(SPEAKING))


def _gives_answer(sentence: Sentence, verb: int) -> bool:
    return sentence.words[verb] == "answer" or sentence.has(v.REPLY_NOUNS | v.VALUE_NOUNS, verb + 1, verb + 4)


def _supposes_lack(sentence: Sentence) -> bool:
    for start, end in sentence.conditions:
        subject = [word for word in sentence.words[start + 1 : start + 4] if word not in v.DETERMINERS][:2]
        # What the user left out is not what the model failed to find.
        withheld = sentence.has(v.forms("give provide specify supply mention"), start, start + 6)
        withheld = withheld and sentence.has(v.NEGATIONS, start, start + 5)
        looked_for = not withheld and sentence.has(SOURCES | {"you", "found", "exist", "exists", "listed"}, start, end)
        if subject[:1] and subject[0] in v.PEOPLE | {"request"} and not looked_for:
            continue
        if sentence.words[start] in ("else", "otherwise") and sentence.at(start + 1) == "you":
            continue
        if sentence.words[start] == "unless" and sentence.has(KNOWLEDGE | SOURCES, start, end):
            return True
        if states_lack(sentence, start + 1, end) or sentence.words[start:end] == ("if", "not"):
            return True
    return sentence.has({"-", ":"}, 1, 6) and states_lack(sentence, 0, sentence.places({"-", ":"}, 1)[0])


def _answers_only_when_known(sentence: Sentence) -> bool:
    return any(
        sentence.has({"only"}, 0, start) and sentence.has(v.KNOWING, start, end) and not sentence.has(v.PEOPLE, start)
        for start, end in sentence.conditions
        if any(verb < start for verb in sentence.orders(v.REPLY_VERBS))
    )


def _reacts(sentence: Sentence) -> bool:
    """The model is told to speak up or hand over, rather than to try something else."""
    return any(
        _may_be_verb(sentence, verb) and not sentence.is_negated(verb)
        for verb in sentence.places(SPEAKING - {"use", "fill"} | v.HANDING_VERBS | CANDOUR)
    ) or any(sentence.at(verb + 1) == QUOTE or sentence.at(verb + 1).isdigit() for verb in sentence.orders({"use"}))


def _answers_lack_in(previous: Sentence, sentence: Sentence) -> bool:
    """ "Some records are missing. In that case, say so"."""
    opening = sentence.words[:4]
    refers_back = previous.words[-1] == "?" or any(word in opening for word in ("case", "cases", "happens", "so"))
    if sentence.at(0) == "otherwise":
        return _reacts(sentence) and any(previous.has(v.KNOWING, *span) for span in previous.conditions)
    follows = refers_back or (_supposes_lack(previous) and bool(sentence.orders(v.NOTING_VERBS | {"say", "tell"})))
    return follows and states_lack(previous) and _reacts(sentence) and not forbids_declining(sentence)


def _may_be_verb(sentence: Sentence, index: int) -> bool:
    """Looser than `is_verb`: people leave out the comma after a condition."""
    if sentence.is_verb(index):
        return not (_in_condition(sentence, index) and sentence.at(sentence.before(index)) in v.MODALS | {"to", "you"})
    previous = sentence.at(sentence.before(index))
    if sentence.words[index] in CANDOUR:
        return previous in ("be", "it")
    unpunctuated = _in_condition(sentence, index) and not sentence.has({","}, index)
    return (
        unpunctuated and previous not in v.DETERMINERS | v.NEGATIONS | v.PREPOSITIONS and bool(sentence.at(index + 1))
    )


def _in_condition(sentence: Sentence, index: int) -> bool:
    return any(start < index < end for start, end in sentence.conditions)
