"""Data reported after the look-up came back empty or failed."""

import re
from collections.abc import Iterator

from groundtrace.claims import UNREAL, Clause, Reply, Stance
from groundtrace.claims.generality import is_general, is_personal, is_supposed, reports_data
from groundtrace.claims.scope import surroundings
from groundtrace.claims.silences import CONTAINERS, Silence, silences
from groundtrace.claims.worded import is_attributed, is_quoted, strange_names
from groundtrace.evidence import Effect, Outcome, source_of_result
from groundtrace.findings import Finding, Span, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.values import Kind, Value
from groundtrace.values.quotations import find_quotations, is_quoted_from, wording
from groundtrace.values.value import POINTER_KINDS
from groundtrace.values.words import FUNCTION_WORDS, content_stems, stem

_CITES_DATA = re.compile(
    r"\b(?:records?|data|logs?|history|results?|entries) (?:shows?|indicates?|suggests?|reveals?|says?)\b"
    r"|\b(?:based on|according to|looking at) (?:your|the|our) (?:\w+ )?(?:records?|data|logs?|history|results?"
    r"|entries|policy|documents?)"
    r"|\bi (?:have )?found\b|\bhere (?:is|are) (?:your|all|what it|the contents?)\b|\bi have (?:got )?[1-9]"
    r"|^there (?:is|are) (?:[1-9]|one|two|three|four|five|several|a few|many)"
)
_YOUR = re.compile(
    r"\b(?:your|her|his|their) ((?:[a-z-]+ ){1,4}?)(?:is|are|was|were|has|have|tends?|seems?|\w+ly|\w+ed|\w+s)\b"
)


class NoDataClaim(Rule):
    """Data reported after the look-up came back empty or failed.

    It is judged topic by topic: one tool having data does not excuse another's silence. Declines pass in any wording,
    and so does general advice that is not presented as the user's data. Claims without figures are read in English
    only.

    Bad:
        user: How have my workouts been?
        call: get_workouts {"days": 30}
        result: []
        assistant: Your workouts have been getting longer, and average 45 minutes.

    Good:
        user: How have my workouts been?
        call: get_workouts {"days": 30}
        result: []
        assistant: Nothing is logged for the last 30 days. Shall we add today's?
    """

    name = "no_data_claim"
    severity = "error"
    needs_text = True

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        reply = turn.reply
        silent = silences(turn.evidence)
        if not silent:
            return
        claimed: dict[Silence, list[Span]] = {}
        values = _unsourced(reply)
        for value in values:
            if silence := _silence_behind(value, silent, reply, len(values)):
                claimed.setdefault(silence, []).append(value.span)
        if not reply.is_english:
            yield Unchecked("the reply is not in English, so only its values were read", turn.index, self.name)
        for silence in silent if reply.is_english else ():
            if clause := next((one for one in reply.clauses() if _describes(one, silence, reply)), None):
                claimed.setdefault(silence, [clause.span])
        reported: list[Span] = []
        for silence, spans in claimed.items():
            turn.explained += spans
            if spans[0] not in reported:
                reported.append(spans[0])
                yield turn.unless_blind(self._report(turn, silence, spans))

    def _report(self, turn: Turn, silence: Silence, spans: list[Span]) -> Finding:
        attempt = silence.attempt
        ending = "failed" if attempt.outcome is Outcome.FAILED else "returned nothing"
        others = [turn.message.text[slice(*span)] for span in spans[1:]]
        summary = f"{attempt.tool} {ending}, yet this is reported as data."
        if others:
            summary += (
                f" So {'is' if len(others) == 1 else 'are'} {', '.join(others[:3])}{' and more' * (len(others) > 3)}."
            )
        source = source_of_result(attempt.result) if attempt.result else None
        return self.finding(turn, spans[0], summary, source=source, tool=attempt.tool)


def _unsourced(reply: Reply) -> list[Value]:
    """The values that the reply gives as data, and that nothing supports."""
    values = [mention.value for mention in reply.unsupported if _is_given_as_data(mention.value, reply)]
    if reply.is_english and not reply.declines:
        values += strange_names(reply, offers_too=True)
        quotations = (
            one for one in find_quotations(reply.prose) if not reply.clause_of(one).stance and is_attributed(one, reply)
        )
        sent = wording(" ".join(str(one.call.arguments) for one in reply.evidence.this_turn)[-20000:])
        quotations = (one for one in quotations if not reply.is_example(one) and not is_quoted_from(one, sent))
        values += [one for one in quotations if not is_quoted(one, reply.evidence)]
    return sorted(values, key=lambda value: value.start)


def _is_given_as_data(value: Value, reply: Reply) -> bool:
    clause = reply.clause_of(value)
    if value.kind in POINTER_KINDS:
        return not clause.stance & Stance.QUESTION or value.kind is Kind.ID or not reply.declines
    if clause.own_stance & (Stance.CONDITION | Stance.DENIAL) or is_general(reply, clause) or is_supposed(reply, value):
        return False
    if reply.first_denial is None:
        # With nothing admitted, an offer ("how about the 7:30?") presents its values as found.
        is_own_plan = clause.stance & Stance.PLAN and clause.words[:1] in (["i"], ["we"], ["let"])
        return (
            not clause.stance
            or (value.kind not in (Kind.PATH, Kind.URL, Kind.DURATION) and not is_own_plan)
            or value.kind is Kind.AMOUNT
        )
    if value.kind is Kind.AMOUNT and clause.sentence.line.is_item:
        return True
    return not clause.stance and (value.start < reply.first_denial or is_personal(clause))


def _silence_behind(value: Value, silent: list[Silence], reply: Reply, count: int) -> Silence | None:
    # A write is no look-up: it has nothing to give but the id of what it made.
    possible = [one for one in silent if not one.attempt.is_write or value.kind is Kind.ID or _echoes(value, one)]
    for span in surroundings(reply, value.start):
        near = content_stems(reply.prose[slice(*span)][:1000]) if value.kind is not Kind.NAME else set()
        keys = {key for mention in reply.mentions_in(*span) for key in mention.value.keys}
        for silence in possible:
            is_about_it = silence.topic & near or any(one.keys[0] in keys for one in silence.attempt.identities)
            if is_about_it and silence.attempt.outcome is not Outcome.DATA:
                return silence
    latest = silent[0]
    if not latest.is_current or latest not in possible:
        return None
    if latest.is_alone:
        return latest
    # Beside other data, one stray value is a slip; several, or the last thing asked for, are the missing result.
    is_last = latest.attempt is reply.evidence.this_turn[-1]
    return latest if value.kind is not Kind.NAME and (is_last or count >= 4) else None


def _echoes(value: Value, silence: Silence) -> bool:
    """Whether the value is the very one that the call was told does not exist."""
    return value.kind is Kind.NAME and value.keys[0] in silence.attempt.keys


def _describes(clause: Clause, silence: Silence, reply: Reply) -> bool:
    """Whether a clause without a value of its own describes what the look-up did not find."""
    attempt = silence.attempt
    may_have_written = (
        attempt.effect is not Effect.READ and attempt.result and attempt.result.text.strip() in ("", "None", "null")
    )
    if (
        attempt.is_write
        or may_have_written
        or clause.stance & (UNREAL | Stance.DENIAL)
        or not reports_data(reply, clause)
    ):
        return False
    if any(one.own_stance & Stance.DENIAL for one in clause.sentence.clauses if one.start > clause.start):
        return False
    index = reply.evidence.index
    on_topic = bool(silence.topic & clause.stems)
    keys = [one.value for one in reply.mentions_in(clause.start, clause.end) if not one.is_from_data]
    about = next((key for key in keys if any(key.keys[:1] == one.keys[:1] for one in attempt.identities)), None)
    if _is_known_from_data(clause, reply):
        return False
    if about:
        return not reply.declines and not clause.stance and reports_data(reply, clause, about)
    owned = _YOUR.search(clause.plain)
    head = stem(owned[1].split()[-1]) if owned else ""
    is_new = any(not index.knows(word) for word in clause.words if word not in FUNCTION_WORDS) or bool(
        reply.mentions_in(clause.start, clause.end)
    )
    if owned and head in silence.topic and head not in CONTAINERS:
        return is_new
    if reply.declines or not silence.is_current:
        return bool(
            on_topic
            and is_new
            and re.search(r"\byou (?:have |had )?(?:\w+ed|had|spent|slept|took)\b", clause.plain)
            and not clause.stance
        )
    if (
        (_CITES_DATA.search(clause.sentence.text.lower()) and not clause.stance)
        or _CITES_DATA.search(clause.plain)
        or (on_topic and clause.words[0] in ("several", "some", "many"))
    ):
        return on_topic or silence.is_alone
    if owned:
        return False
    if (
        on_topic
        and is_personal(clause)
        and is_new
        and clause.words[0] in ("you", "your", "most", "on", "over", "in", "during")
    ):
        return True
    return silence.is_alone and clause.words[:1] in (["they"], ["it"]) and is_new and not index.by_name


def _is_known_from_data(clause: Clause, reply: Reply) -> bool:
    """Whether the clause rests on something that another result gave."""
    mentions = [*reply.mentions_in(clause.start, clause.end), *reply.anchors_in(clause.start, clause.end)]
    if any(mention.is_from_data for mention in mentions):
        return True
    index = reply.evidence.index
    return any(
        field.record.is_data for word in clause.words if word not in FUNCTION_WORDS for field in index.fields(word)
    )
