"""A status or another short text attribute, against the record's."""

import re
from collections.abc import Iterator

from groundtrace.claims import UNREAL, Clause, Reply, Stance
from groundtrace.claims.field_scope import fields_in_scope, latest, may_be_outdated, own_records
from groundtrace.claims.scope import surroundings
from groundtrace.evidence import Field
from groundtrace.evidence.readings import STATE_WORDS
from groundtrace.evidence.verbs import verb_of
from groundtrace.findings import Span
from groundtrace.rules.contradictions.base import Contradiction, says_otherwise
from groundtrace.values.words import FUNCTION_WORDS, content_stems, name_stems, name_words, squeeze, stem, stems, words

# Words that people use for one another. A state in one group contradicts a state in another.
_ALIKE = tuple(
    map(
        stems,
        (
            "pending waiting awaiting queued processing progress unfulfilled open new submitted placed unresolved",
            "active open enabled live running current valid ongoing operational online healthy",
            "complete completed done finished fulfilled closed resolved succeeded successful success executed filled "
            "ok",
            "confirmed booked reserved accepted approved scheduled successful success ok",
            "cancelled canceled voided revoked terminated withdrawn",
            "shipped dispatched transit sent",
            "delivered arrived received",
            "delayed late postponed",
            "failed failing error unsuccessful rejected declined denied",
            "inactive disabled suspended paused frozen blocked locked stopped offline",
            "unlocked open",
            "expired lapsed overdue due unpaid",
            "paid settled",
            "refunded returned",
        ),
    )
)
_STATES = frozenset().union(*_ALIKE)
_UNMISTAKABLE = stems(
    "pending active inactive completed cancelled canceled shipped delivered delayed suspended expired overdue resolved "
    "approved rejected closed refunded confirmed paid unpaid"
)
# What has happened by the time a state is reached.
_EARLIER = {"deliv": stems("shipped paid confirmed completed"), "ship": stems("paid confirmed")}
_LINK = (
    r"(?:[ *_]{0,4}[:=]| (?:is|are|remains|shows as|of [^.:\n]{1,40}? is)\b)"
    r"""(?: +(?:currently|now|still|set to|marked as|listed as))*[ *_"“'`:]*"""
)
_VALUE = r"(?P<value>[^\W\d][^\n,.;:()\[\]\"”|!?]{0,60})"
_STATEMENT = re.compile(rf"(?P<name>[^\W\d][\w-]{{1,30}}){_LINK}{_VALUE}", re.IGNORECASE)
_PREDICATE = re.compile(
    r"\b(?:is|are|was|were|has|have)(?P<between>(?: (?:not|been|already|still|currently|now|yet|in"
    r"|marked as)){0,4}) \W?(?P<state>[a-z]+)"
    r"(?! (?:to|by|with|for|from|via|within|using|as|in|on|at|when|after)\b)\b"
)
_IS_A = re.compile(
    r"\)? +is +(?:(?:currently|now|still|in|on|an?|the) +){0,3}+([a-z]{3,20})\b(?! (?:to|for|by|with)\b)( [a-z]+|)"
)
_PREPOSITIONS = ("on", "for", "of", "in", "to", "with", "from")
_PASSING_STATES = stems("paid confirmed approved refunded completed")
_OWN_STATE = stems("current present overall")
_LONGEST_VALUE = 3


def contradicted_states(reply: Reply) -> Iterator[Contradiction]:
    index = reply.evidence.index
    if named := reply.words_with(index.attribute_stems):
        yield from _by_name(reply, named)
    if index.states and (states := reply.words_with(_UNMISTAKABLE)):
        yield from _by_state_word(reply, states)
    yield from _by_option(reply)


def _by_name(reply: Reply, named: list[str]) -> Iterator[Contradiction]:
    """ "Status: open", "the colour is red"."""
    index, prose = reply.evidence.index, reply.prose
    for start, end in reply.places_of(named)[:400]:
        match, last = _STATEMENT.match(prose, start), reply.folded[start:end]
        if not match or match.end("name") != end:
            continue
        clause = reply.layout.clause_at(match.start())
        lead = content_stems(prose[max(clause.start, match.start() - 30) : match.end("name")].replace("_", " "))
        names = [name for name in index.names_by_stem[stem(last)] if _is_called(name, stem(last), lead, reply, start)]
        if not names or (clause.stance & (UNREAL | Stance.GENERAL) and not _is_stated_beside_a_plan(clause, match)):
            continue
        fields, is_named = fields_in_scope(reply, match.start(), names, _is_short_text)
        span = match.start(), match.start("value") + len(match["value"].rstrip(" *_'`"))
        if fields and (found := _compare(reply, clause, span, match["value"], fields, is_named)):
            yield found


def _is_called(name: str, last: str, lead: set[str], reply: Reply, position: int) -> bool:
    """`door_status` may be called "status" under a heading about doors."""
    parts, missing = name_words(name), name_stems(name) - lead
    if stem(parts[-1]) != last or not missing or parts[-1] not in STATE_WORDS:
        return stem(parts[-1]) == last and not missing
    return missing <= content_stems(" ".join(reply.prose[slice(*span)][:200] for span in surroundings(reply, position)))


def _is_stated_beside_a_plan(clause: Clause, match: re.Match[str]) -> bool:
    """A record's details are often listed under "here is what I can do:", and they are still its details."""
    is_present = not clause.own_stance & (Stance.CONDITION | Stance.PLAN) and not clause.stance & Stance.CONDITION
    return is_present and match["name"].lower() in STATE_WORDS


def _is_short_text(field: Field) -> bool:
    reading = field.reading
    return bool(reading.phrase) and reading.phrase.count(" ") < _LONGEST_VALUE and not reading.identities


def _compare(
    reply: Reply, clause: Clause, span: Span, written: str, fields: list[Field], is_named: bool
) -> Contradiction | None:
    said = words(written)
    line = clause.sentence.line
    is_past = re.search(r"\b(?:was|previous\w*|original\w*|old|before|from)\b", clause.plain)
    current = [*reply.evidence.index.by_name[fields[-1].name][-60:], *fields] if is_past else latest(fields)
    around = content_stems(reply.prose[span[0] : min(line.end, span[1] + 300)])
    if not said or said[0] in FUNCTION_WORDS or any(_agrees(field, around, written) for field in current):
        return None
    field = current[-1]
    if may_be_outdated(field, reply.evidence) or re.search(
        r"→|->|\b(?:new|after|updated|resulting|next)\b",
        reply.prose[max(line.start, span[0] - 20) : min(line.end, span[1] + 300)],
        re.I,
    ):
        return None
    claimed = stem(said[0])
    if (field.reading.is_state and _group_of(content_stems(field.text))) or "status" in field.name.lower():
        # "Refund status" is not the order's.
        qualifier = re.search(r"([A-Za-z]+) $", reply.prose[max(line.start, span[0] - 20) : span[0]])
        is_other = qualifier and content_stems(qualifier[1]) - name_stems(field.name) - _OWN_STATE - _kind_of(field)
        is_state = claimed in _STATES or " ".join(said) in reply.evidence.index.states
        if (
            is_other
            or not is_state
            or any(_means(one, claimed, exactly=True) for one in current)
            or _was_just_done(claimed, field)
        ):
            return None
        return says_otherwise(span, field)
    if (
        len(said) > _LONGEST_VALUE
        or any(one.reading.values or len(one.text) <= 3 for one in current)
        or said[0] in ("yes", "no", "none")
    ):
        return None
    is_bound = is_named and (line.is_item or bool(reply.anchors_in(clause.start, clause.end)))
    is_an_option = any(one.name == field.name for one in reply.evidence.index.fields("".join(said)))
    is_listed = line.is_field and line.value_start >= span[0] and len(said) == len(field.reading.phrase.split()) == 1
    if (is_bound or len(current) == 1) and (is_an_option or is_listed) and not _is_wanted(said, reply, clause):
        return says_otherwise(span, field)
    return None


def _is_wanted(said: list[str], reply: Reply, clause: Clause) -> bool:
    """Whether the value is what the user asks for, or what stands under "new item"."""
    line = clause.sentence.line
    above = [one.text for one in (line.parent, line.parent and line.parent.parent) if one]
    if re.search(r"\b(?:new|to|replacement|desired|requested|instead|prefer\w*)\b", " ".join(above), re.I):
        return True
    question = reply.evidence.question
    return question is not None and not question.text.rstrip().endswith("?") and said[0] in words(question.text[:2000])


def _agrees(field: Field, around: set[str], written: str) -> bool:
    own = content_stems(" ".join(name_words(field.text)) or field.text)
    return (
        not own or bool(own & around) or "".join(words(written)).startswith(field.reading.phrase.replace(" ", "")[:4])
    )


def _kind_of(field: Field) -> set[str]:
    """The words by which a record's kind is known."""
    record = field.record
    names = [
        record.document.tool or "",
        record.shape,
        *(one.name for one in record.fields[:30] if one.reading.identities),
    ]
    return {one for name in names for one in name_stems(name)} - {verb_of(record.document.tool or "") or ""}


def _group_of(state: set[str]) -> frozenset[str]:
    return frozenset().union(*(group for group in _ALIKE if not group.isdisjoint(state)))


def _means(field: Field, claimed: str, *, exactly: bool = False) -> bool:
    own = content_stems(" ".join(name_words(field.text)))
    implied = set() if exactly else {one for state in own for one in _EARLIER.get(state, ())}
    return claimed in own or claimed in _group_of(own) or claimed in implied


def _was_just_done(claimed: str, field: Field) -> bool:
    """The status of a call that succeeded says nothing of the record's."""
    return field.text.lower() in ("ok", "success", "successful", "succeeded")


def _by_state_word(reply: Reply, states: list[str]) -> Iterator[Contradiction]:
    """ "Order 4471 has been delivered"."""
    index = reply.evidence.index
    names = [
        name
        for word in STATE_WORDS
        for name in index.names_by_stem.get(stem(word), ())
        if name_words(name)[-1] in STATE_WORDS
    ]
    for clause in reply.clauses_with(states)[:400]:
        if clause.stance & (UNREAL | Stance.GENERAL):
            continue
        for match in _PREDICATE.finditer(clause.plain):
            claimed = stem(match["state"])
            is_active_voice = match[0].startswith("ha") and "been" not in match["between"]
            if claimed not in _UNMISTAKABLE or (is_active_voice and claimed not in stems("shipped expired")):
                continue
            fields, _ = fields_in_scope(reply, clause.start, names, lambda field: field.reading.is_state)
            fields = [field for field in fields if _group_of(content_stems(" ".join(name_words(field.text))))]
            if (
                not fields
                or not _is_subject(clause, match, fields, reply)
                or any(_was_just_done(claimed, one) for one in fields)
            ):
                continue
            is_denied = "not" in match["between"]
            current = fields if match[0].startswith(("was", "were")) and not is_denied else latest(fields)
            if any(may_be_outdated(field, reply.evidence) for field in current):
                continue
            if is_denied:
                is_wrong = all(claimed in content_stems(field.text) for field in current)
            else:
                is_owed = any(content_stems(field.text) & stems("overdue unpaid") for field in current)
                is_happened = "been" in match["between"] and claimed in _PASSING_STATES and not is_owed
                is_wrong = (
                    not is_happened
                    and not clause.own_stance & Stance.DENIAL
                    and not any(_means(field, claimed) or _says_elsewhere(field, claimed) for field in current)
                )
            if is_wrong:
                yield says_otherwise(clause.span, current[-1])


def _says_elsewhere(field: Field, claimed: str) -> bool:
    """A record may be "returned" and still have a `delivered_at`."""
    own = [
        one
        for record in field.record.family()[:30]
        for one in record.fields
        if one.value and not one.reading.identities
    ]
    if any(claimed in name_stems(one.name) or claimed in content_stems(one.text[:200]) for one in own):
        return True
    return claimed in stems("delivered shipped paid") and bool(
        content_stems(field.text) & stems("return exchange refund")
    )


def _is_subject(clause: Clause, match: re.Match[str], fields: list[Field], reply: Reply) -> bool:
    """Whether the words before the verb stand for the record, and not for its refund or a rule about its like."""
    before = [word for word in words(clause.plain[: match.start()]) if len(word) > 1]
    if {"only", "that", "which", "whose", "all", "any", "other", "another"} & set(before[-3:]):
        return False
    head = before[-1] if before else ""
    if head in ("it", "this"):
        return len(fields) == 1 or bool(reply.anchors_in(clause.sentence.start, clause.start))
    kinds = _kind_of(fields[-1]) - {"get", "id"}
    anchors = reply.anchors_in(clause.start, clause.end)
    is_key = any(field.record in anchor.records for anchor in anchors for field in fields)
    nouns = {stem(word) for word in before if word not in FUNCTION_WORDS}
    if is_key:
        return not nouns & stems("refund payment return request exchange item part") or nouns <= kinds
    # "January's bill" is one of several.
    is_the_one = before[-2:-1] in (["the"], ["your"], ["this"], ["that"], [])
    return is_the_one and stem(head) in kinds and not head.endswith("s")


def _by_option(reply: Reply) -> Iterator[Contradiction]:
    """ "Seat 14C is a window", where window is a state, or what the same field says of another record."""
    index = reply.evidence.index
    for anchor in reply.anchors[:200]:
        match = _IS_A.match(reply.folded, anchor.value.end)
        if (
            not match
            or reply.clause_of(anchor.value).stance
            or reply.folded[: anchor.value.start][-12:].rstrip().rpartition(" ")[2] in _PREPOSITIONS
        ):
            continue
        word = match[1]
        others = [
            one
            for key in (word, squeeze(match[1] + match[2]))
            for one in index.fields(key)
            if one.reading.phrase and not one.reading.identities
        ]
        names = {(one.group, one.name) for one in others if one.name and one.record.is_data}
        fields = [field for record in own_records(anchor) for field in record.fields]
        states = [
            one
            for one in fields
            if one.reading.is_state and stem(word) in _STATES and _group_of(content_stems(one.text))
        ]
        own = latest([field for field in fields if (field.group, field.name) in names] or states)
        if not own or may_be_outdated(own[-1], reply.evidence) or _was_just_done(word, own[-1]):
            continue
        around = content_stems(reply.layout.sentence_at(match.start()).text) | {word}
        is_borne_out = any(_agrees(one, around, word) or _means(one, stem(word)) for one in own) or _says_elsewhere(
            own[-1], stem(word)
        )
        if all(map(_is_short_text, own)) and not is_borne_out:
            yield says_otherwise((anchor.value.start, match.end(1)), own[-1])
