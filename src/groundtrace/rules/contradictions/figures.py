"""A number given under a field's name, against that field; and counts, against the list that was counted."""

import re
from collections.abc import Iterator

from groundtrace.claims import Mention, Reply
from groundtrace.claims.field_scope import fields_in_scope, latest, may_be_outdated
from groundtrace.evidence import Field, Outcome, Record
from groundtrace.rules.contradictions.base import Contradiction, says_otherwise
from groundtrace.values import NUMERIC_KINDS, Kind
from groundtrace.values.words import content_stems, name_stems, name_words, stem, stems

_NOUN_AFTER = re.compile(r"[ -]+([a-z]{3,20})\b")
_NAME_BEFORE = re.compile(r"([A-Za-z]{3,20}) +(?:is|of|was) +$")
_COUNTING = stems("count total number num")
_STATES_A_COUNT = re.compile(
    r"\b(?:you (?:currently )?have|there (?:are|were)|(?:has|contains|holds)|i found|a total of) (?:a total of "
    r"|exactly )?$",
    re.IGNORECASE,
)
_ENDS_THE_COUNT = re.compile(
    r" *(?:[.:!]|$|in total|altogether|(?:in|on) (?:your|the|this) (?:account|file|list|cart|inbox)\b *[.:])"
)


def contradicted_figures(reply: Reply) -> Iterator[Contradiction]:
    for mention in reply.mentions[:400]:
        value = mention.value
        if value.kind not in NUMERIC_KINDS:
            continue
        if mention in reply.unsupported or (value.kind is Kind.NUMBER and value.numbers[0] <= 100):
            found = _against_field(reply, mention) or _against_list(reply, mention)
            yield from filter(None, [found])


def _against_field(reply: Reply, mention: Mention) -> Contradiction | None:
    value, index, prose = mention.value, reply.evidence.index, reply.prose
    line = reply.layout.line_at(value.start)
    is_labelled = line.header is not None or not prose[line.value_start : value.start].strip()
    label = name_stems(line.label_at(value.start)) if is_labelled else frozenset()
    after, before = (
        _NOUN_AFTER.match(prose, value.end),
        _NAME_BEFORE.search(prose, max(0, value.start - 30), value.start),
    )
    if label:
        names = [name for name in index.names_by_stem.get(min(label), ()) if name_stems(name) == label]
    else:
        word = stem(after[1]) if after and value.kind is Kind.NUMBER else stem(before[1].lower()) if before else ""
        names = [name for name in index.names_by_stem.get(word, ()) if _is_measure_of(name, word)]
    if not names or reply.clause_of(value).stance or mention.working:
        return None
    fields, is_named = fields_in_scope(
        reply, value.start, names, lambda field: field.reading.is_number and not field.reading.identities
    )
    if not fields or any(field in mention.fields or _is_near(field, mention) for field in fields):
        return None
    current = latest(fields)
    is_small = mention not in reply.unsupported
    if is_small and (
        any(
            field.name in names or (not field.record.is_data and field.record.document.role != "system")
            for field in mention.fields
        )
        or not (label or _is_whole_statement(reply, mention))
    ):
        return None
    outermost = min(len(field.record.lineage()) for field in current)
    own = [field for field in current if len(field.record.lineage()) == outermost]
    if len({field.text for field in own}) > 1 or may_be_outdated(own[-1], reply.evidence):
        return None
    if not is_named and (len(index.by_name[own[-1].name]) > 1 or not own[-1].record.document.is_result):
        return None
    return says_otherwise(value.span, own[-1])


def _is_near(field: Field, mention: Mention) -> bool:
    return any(
        abs(number - claimed) < mention.value.step
        for number, _ in field.reading.numbers
        for claimed in mention.value.numbers
    )


def _is_measure_of(name: str, word: str) -> bool:
    parts = [stem(part) for part in name_words(name) if stem(part) not in _COUNTING]
    return parts[-1:] == [word]


def _is_whole_statement(reply: Reply, mention: Mention) -> bool:
    """ "You have 3 orders." counts them all; "3 orders are late" does not."""
    value, prose = (
        mention.value,
        " ".join(reply.prose[max(0, mention.value.start - 40) : mention.value.start].split()) + " ",
    )
    noun = _NOUN_AFTER.match(reply.prose, value.end)
    line = reply.layout.line_at(value.start)
    return bool(noun and _STATES_A_COUNT.search(prose) and _ENDS_THE_COUNT.match(reply.prose[: line.end], noun.end()))


def _against_list(reply: Reply, mention: Mention) -> Contradiction | None:
    value, evidence = mention.value, reply.evidence
    noun = _NOUN_AFTER.match(reply.prose, value.end)
    if (
        value.kind is not Kind.NUMBER
        or not noun
        or not _is_whole_statement(reply, mention)
        or reply.clause_of(value).stance
    ):
        return None
    results = [
        one.result for one in evidence.this_turn if one.result and one.outcome is Outcome.DATA and not one.is_write
    ]
    counts: list[tuple[float, Field]] = []
    for document in results:
        counts += _counts(document.records[:2000], stem(noun[1]), name_stems(document.tool or ""))
    if len(counts) != 1 or len(results) != 1 or evidence.gap or counts[0][0] == value.numbers[0]:
        return None
    count, field = counts[0]
    # The user may have asked for some of them, or a field may give the number.
    if any(one.record.document is results[0] for one in mention.fields) or (
        value.numbers[0] < count and _may_be_filtered(reply)
    ):
        return None
    return Contradiction(
        (value.start, noun.end()), field, f"The result gives {count:g}, not {value.numbers[0]:g}.", f"{count:g}"
    )


def _may_be_filtered(reply: Reply) -> bool:
    question = reply.evidence.question
    return not question or not re.search(
        r"how many \w+(?: (?:do|are|does|is|have|there|i|we|it))*(?: in (?:my|the) \w+| \S+ have)?\W*$",
        question.text[-200:],
        re.I,
    )


def _counts(records: list[Record], noun: str, tool: frozenset[str]) -> list[tuple[float, Field]]:
    """How many of `noun` a result has: a count beside its unit, or a list of that name."""
    for record in records[:1]:
        numbers = [field for field in record.fields if field.reading.is_number and name_stems(field.name) <= _COUNTING]
        if numbers and any(content_stems(field.text[:20]) == {noun} for field in record.fields):
            return [(float(numbers[0].value), numbers[0])]
    groups: dict[object, list[Field]] = {}
    for record in records:
        step = record.shape.rpartition(".")[2]
        if record.fields and not record.line and step.endswith("[]") and noun in (name_stems(step) or tool):
            groups.setdefault(record.parent, []).append(record.fields[0])
        for field in record.fields:
            if (
                name_stems(field.name) == {noun}
                and field.name.endswith("s")
                and field.text
                and not field.reading.is_number
            ):
                groups.setdefault((record, field.name), []).append(field)
    has_quantities = any(
        name_stems(field.name) & {"quantiti", "qti", "qty"} for record in records for field in record.fields
    )
    return [] if has_quantities else [(len(fields), fields[0]) for fields in groups.values() if len(fields) > 1]
