"""Whether a prompt can face a question that has no answer: it looks things up, uses tools or is given records."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from groundtrace.findings import Span
from groundtrace.harness.lint import vocabulary as v
from groundtrace.harness.lint.prompt import name_parts
from groundtrace.harness.lint.sentences import Sentence

# {name}, {{ name }}, ${name}, %(name)s, <name>, and what a template loops over.
SLOT = re.compile(r"(?:\{\{?-?\s{0,3}|\$\{?|%\(|<|\{%-?\s{0,3}for [\w, ]{1,40} in )([A-Za-z_][\w.]{0,60})(?![\w.\"'])")
NAMED_TOOL = re.compile(r"\b(?:call|use|invoke|using|calling|via)\s(?:the\s)?`?[a-z]+_[a-z_]+", re.IGNORECASE)
RECORD_LINE = re.compile(r"^(?=.{0,80}\d\d)(?:[^\n|,:\t]{0,60}[|,:\t]){1,20}[^\n]{0,60}$", re.MULTILINE)
# What a question is made of, as against what it is answered from.
TASKS = v.forms(
    "question problem task query request instruction rule guideline step format example equation puzzle riddle"
    " message input option choice schema expression exercise history conversation category label language user"
)
MIN_RECORD_LINES = 3
LOOKS_UP, USES_TOOLS, GIVEN_RECORDS = "looks things up", "uses tools", "is given records"


class Exposure(NamedTuple):
    reason: str
    span: Span


def exposure_of(text: str, sentences: Sequence[Sentence], has_tools: bool) -> Exposure | None:
    if not sentences:
        return None
    invents = any(_invents_or_recasts(sentence) for sentence in sentences[:4])
    asks = any(map(_asks, sentences))
    if invents and not any(_asks_for_facts(sentence) for sentence in sentences):
        return None
    for sentence in sentences:
        if _looks_up(sentence):
            return Exposure(LOOKS_UP, sentence.span)
        if _uses_tools(sentence) or NAMED_TOOL.search(text, *sentence.span):
            return Exposure(USES_TOOLS, sentence.span)
        if not has_tools and _is_given_records(sentence, asks):
            return Exposure(GIVEN_RECORDS, sentence.span)
    # A heading or a template's field says little about which prompt this is.
    opening = next((sentence for sentence in sentences if len(sentence.words) > 3), sentences[0])
    if has_tools:
        return Exposure(USES_TOOLS, opening.span)
    if _has_record_slot(text, asks) or (asks and len(RECORD_LINE.findall(text)) >= MIN_RECORD_LINES):
        return Exposure(GIVEN_RECORDS, opening.span)
    return None


def states_role(sentence: Sentence) -> bool:
    opening = sentence.words[:3]
    if opening[:2] == ("you", "are"):
        return sentence.has({"a", "an", "the", "our"}, 2, 6) or sentence.has(
            {"assistant", "agent", "bot", "given"}, 2, 8
        )
    return opening[:2] in (("act", "as"), ("your", "job"), ("your", "task"), ("your", "role"), ("you", "help"))


def _invents_or_recasts(sentence: Sentence) -> bool:
    if any(not sentence.has(v.CONDITIONS, 0, verb) for verb in sentence.orders(v.RECASTING_VERBS)):
        return not sentence.has({"sql", "query", "queries"})
    if sentence.at(0) == "convert" and sentence.has(v.RIGID_SHAPES):
        return True
    if states_role(sentence) and sentence.has(v.FICTION_ROLES | v.forms("joke story translate"), 0, 9):
        return True
    return any(sentence.has(v.FICTION | v.FICTION_ROLES, verb, verb + 7) for verb in sentence.orders(v.MAKING_VERBS))


def _asks(sentence: Sentence) -> bool:
    """The model is to find something out, as against being told how to word its answer."""
    if sentence.has(v.forms("question extract find identify locate pull determine cite")):
        return True
    if sentence.at(len(sentence.words) - 1) == "?" or sentence.says("tell", "me"):
        return True
    if sentence.at(0) in ("what", "which", "who") or (sentence.has(v.PEOPLE) and sentence.has(v.forms("ask"))):
        return True
    sourced = sentence.has(v.TEXTS | v.STORES | v.SUPPLIED)
    return sourced and sentence.has({"answer", "answering"}) and sentence.has({"from", "using", "use", "based"})


def _asks_for_facts(sentence: Sentence) -> bool:
    """Even a translator or a storyteller may be set to look up an order."""
    craft = v.words("glossary dictionary term terms terminology word words inspiration idea ideas") | v.FICTION
    looks_up = _looks_up(sentence) and not sentence.has(craft | v.FICTION_ROLES)
    return looks_up or (bool(sentence.orders({"answer"})) and _is_given_records(sentence, _asks(sentence)))


def _looks_up(sentence: Sentence) -> bool:
    for place in sentence.places(v.LOOKUP_VERBS | v.forms("look find check get pull read")):
        word = sentence.words[place]
        if sentence.is_negated(place):
            continue
        if word.startswith("look") and (word.startswith("lookup") or sentence.has({"up"}, place + 1, place + 5)):
            return True
        acts = sentence.is_verb(place) or sentence.at(place - 1) in ("that", "who", "by", "after", "before")
        if word in v.LOOKUP_VERBS and (acts or word.startswith("retriev")) and sentence.at(place + 1) not in ("", ":"):
            return True
        if acts and sentence.has(v.STORES | {"system", "base"}, place + 1, sentence.clause_end(place)):
            return True
    return False


def _uses_tools(sentence: Sentence) -> bool:
    for place in sentence.places(v.TOOLS):
        if sentence.is_negated(place):
            continue
        # A programmer's prompt speaks of functions too.
        verbs = (
            v.forms("call invoke access") | {"available"} if sentence.words[place].startswith("func") else v.INVOKING
        )
        if sentence.has(verbs, place - 7, place) or sentence.has(
            {":", "available", "results", "result", "output", "returns"}, place + 1, place + 2
        ):
            return True
    return any(
        sentence.has(v.STORES | v.TEXTS | {"system", "systems", "base", "web", "internet"}, place, place + 8)
        for place in sentence.places({"access", "connected"})
        if sentence.at(place + 1) == "to" and not sentence.is_negated(place)
    )


def _is_given_records(sentence: Sentence, asks: bool) -> bool:
    if sentence.says("knowledge", "base") and not sentence.has(v.NEGATIONS):
        return True
    for place in sentence.places(v.STORES | v.TEXTS):
        if sentence.is_negated(place) or (sentence.words[place] in v.TEXTS and not asks):
            continue
        handed = sentence.has(v.SUPPLIED | {"here", "receive", "shown"}, place - 6, place + 3)
        drawn_on = sentence.has({"from", "using", "use", "based", "according", "against", "read"}, place - 5, place)
        labelled = sentence.at(place + 1) == ":" and place < 3 and not sentence.words[place].startswith("note")
        if handed or labelled or (drawn_on and (asks or sentence.words[place] not in ("table", "tables", "data"))):
            return True
        if asks and _asks(sentence) and sentence.has({"in", "about"}, place - 4, place):
            return True
    if not (asks and (_asks(sentence) or sentence.has({"given", "here", "below", "receive"}, 0, 4))):
        return False
    # Whatever it is called: "from the timetable below", "you are given a customer's bookings".
    for place in sentence.places(v.SUPPLIED | {"here", "receive"}):
        near = sentence.words[max(place - 2, 0) : place + 4]
        sourced = sentence.has({"from", "using", "use", "based", "in", "about", "on"}, place - 5, place)
        if not v.FICTION & set(near) and not TASKS & set(near) and (sourced or place < 4):
            return True
    return False


def _has_record_slot(text: str, asks: bool) -> bool:
    names = list(filter(None, map(name_parts, SLOT.findall(text))))
    asks = asks or any(name[-1] in ("question", "query") for name in names)
    for name in names:
        if set(name) & (v.STORES - {"index", "result", "directory", "log"} | {"context", "retrieved", "tools"}):
            return True
        many = name[-1].endswith("s") and not name[-1].endswith(("ss", "us"))
        if asks and (name[-1] in v.TEXTS | {"json", "info", "history"} - TASKS or (many and name[-1] not in TASKS)):
            return True
    return False
