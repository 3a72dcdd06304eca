"""Names and quotations that a reply gives as data, and that the evidence lacks."""

import re
from collections.abc import Iterator

from groundtrace.claims.mentions import Mention
from groundtrace.claims.reply import Reply
from groundtrace.claims.stance import Stance, plain, stance_of
from groundtrace.evidence import Evidence
from groundtrace.values import Kind, Value
from groundtrace.values.quotations import find_quotations, is_quoted_from
from groundtrace.values.words import fold, name_stems, stem, stems, words

_ATTRIBUTION = re.compile(
    r"\b(?:says|said|reads|states|stated|wrote|writes|replied|commented|noted|according to|quote)\b[^\"“.]{0,40}[\"“]$",
    re.IGNORECASE,
)
_OFFER = re.compile(r"\b(?:(?:how|what) about|i (?:recommend|suggest)(?! \w+ing| you| that)|do you (?:like|prefer))\b")
_TITLES = ("dr", "mr", "mrs", "ms", "prof")
_TITLED = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Prof)\.? ([A-Z][a-z]{2,24})\b(?! [A-Z])")
_ROLES = stems(
    "name doctor physician dr mr mrs ms manager owner assignee assigned agent author sender recipient contact driver "
    "customer patient technician host organizer reviewer approver courier teacher lead by signed"
)
_RECENT_DOCUMENTS = 60


def unknown_names(reply: Reply) -> Iterator[Value]:
    """Capitals also mark headings and well-known things, so a name counts only where it fills a role or a field."""
    evidence = reply.evidence
    if not evidence.has_data or not (evidence.this_turn or (evidence.results and not evidence.attempts)):
        return
    for match in _TITLED.finditer(reply.prose) if not reply.vocabulary.isdisjoint(_TITLES) else ():
        if not evidence.index.knows(fold(match[1])):
            yield Value(Kind.NAME, *match.span(), match[0])
    for value in strange_names(reply):
        clause = reply.clause_of(value)
        line = clause.sentence.line
        before = words(reply.prose[max(clause.start, value.start - 40) : value.start])
        label = name_stems(line.label_at(value.start))
        near = label or {stem(word) for word in before[-3:]}
        after = words(reply.prose[value.end : min(clause.end, value.end + 30)])[:4]
        if after[:1] in (["is"], ["was"]):
            near = {*near, *map(stem, after[1:])}
        fills_role = not _ROLES.isdisjoint(near - {"name", "by"}) or before[-1:] == ["by"] or label == {"name"}
        # In "Ana Ruiz and Bo Chen" the second is of the same kind as the first.
        beside = (
            one
            for one in reply.names[:200]
            if _is_known(one, reply) and reply.prose[one.value.end : value.start] in (" and ", ", ")
        )
        is_listed = any(len(words(one.value.text)) == 2 == len(words(value.text)) for one in beside)
        if fills_role or is_listed or any(_holds_names(evidence, one) for one in near):
            yield value


def _is_known(name: Mention, reply: Reply) -> bool:
    """Whether the data has it as somebody's name, whole or in parts."""
    index = reply.evidence.index
    parts = [index.fields(word) for word in words(name.value.text)]
    return all(any("name" in field.name.lower() and field.record.is_data for field in fields) for fields in parts)


def strange_names(reply: Reply, *, offers_too: bool = False) -> Iterator[Value]:
    """Asserted names with words that the evidence never uses."""
    index = reply.evidence.index
    for mention in reply.names:
        value = mention.value
        if mention.is_supported or reply.prose[value.end : value.end + 1] == ":":
            continue
        line = reply.layout.line_at(value.start)
        if line.is_title or value.start < line.value_start or all(map(index.knows, words(value.text))):
            continue
        clause = reply.clause_of(value)
        # "LAX (Los Angeles)" spells out what the evidence abbreviates.
        is_gloss = reply.prose[value.start - 1 : value.start] == "(" or re.match(
            r"[\w. ]{0,20}\(", reply.prose[value.end : value.end + 22]
        )
        is_offer = offers_too and not clause.stance & Stance.CONDITION and _OFFER.search(clause.plain)
        if not ((clause.stance and not is_offer) or is_gloss or reply.is_example(value)):
            yield value


def _holds_names(evidence: Evidence, name_stem: str) -> bool:
    index = evidence.index
    fields = (index.by_name[name][-1] for name in index.names_by_stem.get(name_stem, ()) if len(name_stems(name)) == 1)
    return any(value.kind == "name" and value.text == field.text for field in fields for value in field.reading.values)


def unknown_quotations(reply: Reply) -> Iterator[Value]:
    evidence = reply.evidence
    if not evidence.has_data or ('"' not in reply.prose and "“" not in reply.prose):
        return
    for value in (one for one in find_quotations(reply.prose) if _says(one, reply)):
        lead = plain(reply.prose[reply.layout.sentence_at(value.start).start : value.start])
        if not stance_of(lead, words(lead)) and not is_quoted(value, evidence):
            yield value


def _says(quotation: Value, reply: Reply) -> bool:
    return bool(_ATTRIBUTION.search(" ".join(reply.prose[max(0, quotation.start - 70) : quotation.start].split())))


def is_attributed(quotation: Value, reply: Reply) -> bool:
    """Whether a quotation is given as someone's words or as an entry of a list, and not as the agent's own draft."""
    line = reply.layout.line_at(quotation.start)
    return _says(quotation, reply) or (line.is_item and ">" not in reply.text[max(0, line.start - 4) : line.start])


def is_quoted(quotation: Value, evidence: Evidence) -> bool:
    documents = [*evidence.documents[-_RECENT_DOCUMENTS:], *evidence.documents[:-_RECENT_DOCUMENTS][:5]]
    return any(is_quoted_from(quotation, evidence.wording_of(document)) for document in reversed(documents))
