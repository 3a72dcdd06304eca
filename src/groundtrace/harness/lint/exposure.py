"""Whether a prompt can face a question that has no answer: it looks things up, uses tools or is given records."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from groundtrace.findings import Span
from groundtrace.harness.lint import vocabulary as v
from groundtrace.harness.lint.instructions import Instruction, Words
from groundtrace.harness.lint.prompt import name_parts
from groundtrace.text import Word
from groundtrace.values.words import stem, stems

# {name}, {{ name }}, ${name}, %(name)s, <name>, and what a template loops over.
SLOT = re.compile(r"(?:\{\{?-?\s{0,3}|\$\{?|%\(|<|\{%-?\s{0,3}for [\w, ]{1,40} in )([A-Za-z_][\w.]{0,60})(?![\w.\"'])")
NAMED_TOOL = re.compile(r"\b(?:call|use|invoke|using|calling|via)\s(?:the\s)?`?[a-z]+_[a-z_]+", re.IGNORECASE)
RECORD_LINE = re.compile(r"^(?=.{0,80}\d\d)(?:[^\n|,:\t]{0,60}[|,:\t]){1,20}[^\n]{0,60}$", re.MULTILINE)
# What a question is made of, as against what it is answered from.
TASKS = stems(
    "question problem task query request instruction rule guideline step format example equation puzzle riddle "
    "message input option choice schema expression exercise history conversation category label language user"
)
SUPPLIED = stems("below above following follow provided given attached supplied retrieved enclosed pasted here receive")
DRAWING_ON = stems("from use based according against read")
FINDING_OUT = stems("question extract find identify locate pull determine cite") | {"?"}
READING = stems("look find check get pull read")
INVOKING = stems("call invoke access available provided")
MIN_RECORD_LINES, OPENING = 3, 4
LOOKS_UP, USES_TOOLS, GIVEN_RECORDS = "looks things up", "uses tools", "is given records"


class Exposure(NamedTuple):
    reason: str
    span: Span


def exposure_of(text: str, instructions: Sequence[Instruction], has_tools: bool) -> Exposure | None:
    if any(_invents_or_recasts(one.words) for one in instructions[:OPENING]) and not any(
        map(_asks_for_facts, instructions)
    ):
        return None
    asks = any(_asks(one.words) for one in instructions)
    for one in instructions:
        if _looks_up(one):
            return Exposure(LOOKS_UP, one.span)
        if _uses_tools(one.words) or NAMED_TOOL.search(text, *one.span):
            return Exposure(USES_TOOLS, one.span)
        if not has_tools and _is_given_records(one.words, asks):
            return Exposure(GIVEN_RECORDS, one.span)
    # A heading or a template's field says little about which prompt this is.
    opening = next((one for one in instructions if len(one.words) > OPENING), instructions[0])
    if has_tools:
        return Exposure(USES_TOOLS, opening.span)
    if _has_record_slot(text, asks) or (asks and len(RECORD_LINE.findall(text)) >= MIN_RECORD_LINES):
        return Exposure(GIVEN_RECORDS, opening.span)
    return None


def states_role(words: Words) -> bool:
    if words.part(0, 2).says("you are"):
        return words.part(2, 6).has(Word.DETERMINER) or words.part(2, 8).has(stems("assistant agent bot given"))
    return words.part(0, 2).says("act as", "your job", "your task", "your role", "you help", "you play")


def _invents_or_recasts(words: Words) -> bool:
    if any(not words.part(0, at).has(Word.CONDITION) for at in words.orders(v.RECASTING)):
        return not words.has(stems("sql query"))
    if (words.word(0) == "convert" and words.has(v.RIGID_SHAPES)) or (
        states_role(words) and words.part(0, 12).has(v.FICTION)
    ):
        return True
    return any(words.part(at, at + 7).has(v.FICTION) for at in words.orders(v.MAKING))


def _asks(words: Words) -> bool:
    """The model is to find something out, as against being told how to word its answer."""
    if words.has(FINDING_OUT) or words.says("tell me") or words.word(0) in ("what", "which", "who"):
        return True
    is_sourced = words.has(v.TEXTS | v.STORES | SUPPLIED) and words.has(DRAWING_ON)
    return (words.has(v.PEOPLE) and words.has(stems("ask"))) or (is_sourced and words.has(stems("answer")))


def _asks_for_facts(one: Instruction) -> bool:
    """Even a translator or a storyteller may be set to look up an order."""
    words, craft = one.words, stems("glossary dictionary term terminology word inspiration idea") | v.FICTION
    return (_looks_up(one) and not words.has(craft)) or bool(
        words.orders({"answer"}) and _is_given_records(words, True)
    )


def _looks_up(one: Instruction) -> bool:
    words = one.words
    for at in words.places(v.LOOKING_UP | READING):
        token, rest = words[at], words.part(at + 1, at + 8)
        acts = words.opens_at(at) or words.word(at - 1) in ("that", "who", "by", "after", "before")
        if token in one.banned:
            continue
        is_a_means = token.word == "search" and words.part(at - 3, at).says("with", "have", "use")
        if token.stem == "lookup" or is_a_means or (token.stem == "look" and rest.part(0, 4).says("up")):
            return True
        if acts and (
            rest.has(v.STORES | stems("system base")) or (token.stem in v.LOOKING_UP and rest.word(0).isalpha())
        ):
            return True
    return False


def _uses_tools(words: Words) -> bool:
    for at in words.places(v.TOOLS):
        around = words.part(at - 7, at + 2)
        # A programmer's prompt speaks of functions too.
        verbs = (
            INVOKING
            if words[at].stem == "function"
            else INVOKING | stems("use with have has via through run following") | {":"}
        )
        if around.has(verbs | stems("result")) and not words.part(at - 4, at).has(Word.NEGATION):
            return True
    has_access = words.says("access to", "connected to", "database access") and not words.has(Word.NEGATION)
    return has_access and words.has(v.STORES | v.TEXTS | stems("system base web internet"))


def _is_given_records(words: Words, asks: bool) -> bool:
    if words.says("knowledge base"):
        return not words.has(Word.NEGATION)
    for at in words.places(v.STORES | v.TEXTS if asks else v.STORES):
        before = words.part(at - 5, at)
        is_label = words.word(at + 1) == ":" and at < 3 and words[at].stem != "note"
        is_drawn_on = before.has(DRAWING_ON) and (asks or words[at].stem not in stems("table data"))
        is_asked_about = _asks(words) and before.says("in", "about")
        if not before.has(Word.NEGATION) and (
            words.part(at - 6, at + 3).has(SUPPLIED) or is_label or is_drawn_on or is_asked_about
        ):
            return True
    # Whatever it is called: "from the timetable below", "you are given a customer's bookings".
    return asks and any(
        not words.part(at - 2, at + 4).has(v.FICTION | TASKS)
        and (at < OPENING or (_asks(words) and words.part(at - 5, at).has(DRAWING_ON | stems("in about on of"))))
        for at in words.places(SUPPLIED)
        if words[at].word not in ("provide", "follow")
    )


def _has_record_slot(text: str, asks: bool) -> bool:
    names = list(filter(None, map(name_parts, SLOT.findall(text))))
    asks = asks or any(name[-1] in ("question", "query") for name in names)
    for name in names:
        if set(map(stem, name)) & (v.STORES - stems("index result directory log") | stems("context retrieved tools")):
            return True
        is_many, last = name[-1].endswith("s") and not name[-1].endswith(("ss", "us")), stem(name[-1])
        if asks and last not in TASKS and (is_many or last in v.TEXTS | {"json", "info"}):
            return True
    return False
