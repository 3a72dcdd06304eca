"""Names and quotations that a reply gives as data, and that the evidence lacks."""

import re
from collections.abc import Iterator

from groundtrace.claims.reply import Reply
from groundtrace.claims.stance import Stance
from groundtrace.evidence import Evidence
from groundtrace.values import Value
from groundtrace.values.quotations import find_quotations, is_quoted_from
from groundtrace.values.words import name_stems, stem, stems, words

_ATTRIBUTION = re.compile(
    r"\b(?:says|said|reads|states|stated|wrote|writes|replied|commented|noted|according to|quote)\b[^\"“.]{0,40}[\"“]$",
    re.IGNORECASE,
)
_OFFER = re.compile(r"\b(?:(?:how|what) about|i (?:recommend|suggest)(?! \w+ing| you| that)|do you (?:like|prefer))\b")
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
        if fills_role or any(_holds_names(evidence, one) for one in near):
            yield value


def strange_names(reply: Reply, *, offers_too: bool = False) -> Iterator[Value]:
    """Asserted names with words that the evidence never uses."""
    index = reply.evidence.index
    for mention in reply.names:
        value = mention.value
        if mention.is_supported or all(map(index.knows, words(value.text))) or reply.is_example(value):
            continue
        clause = reply.clause_of(value)
        line = clause.sentence.line
        is_heading = line.is_title or value.start < line.value_start or reply.prose[value.end : value.end + 1] == ":"
        # "LAX (Los Angeles)" spells out what the evidence abbreviates.
        is_gloss = reply.prose[value.start - 1 : value.start] == "(" or re.match(
            r"[\w. ]{0,20}\(", reply.prose[value.end : value.end + 22]
        )
        is_offer = offers_too and not clause.stance & Stance.CONDITION and _OFFER.search(clause.plain)
        if not ((clause.stance and not is_offer) or is_heading or is_gloss):
            yield value


def _holds_names(evidence: Evidence, name_stem: str) -> bool:
    index = evidence.index
    fields = (index.by_name[name][-1] for name in index.names_by_stem.get(name_stem, ()) if len(name_stems(name)) == 1)
    return any(value.kind == "name" and value.text == field.text for field in fields for value in field.reading.values)


def unknown_quotations(reply: Reply) -> Iterator[Value]:
    evidence = reply.evidence
    if not evidence.has_data or ('"' not in reply.prose and "“" not in reply.prose):
        return
    for value in find_quotations(reply.prose):
        if _says(value, reply) and not reply.clause_of(value).stance and not is_quoted(value, evidence):
            yield value


def _says(quotation: Value, reply: Reply) -> bool:
    return bool(_ATTRIBUTION.search(" ".join(reply.prose[max(0, quotation.start - 70) : quotation.start].split())))


def is_attributed(quotation: Value, reply: Reply) -> bool:
    """Whether a quotation is given as someone's words or as an entry of a list, and not as the agent's own draft."""
    return _says(quotation, reply) or reply.layout.line_at(quotation.start).is_item


def is_quoted(quotation: Value, evidence: Evidence) -> bool:
    documents = [*evidence.documents[-_RECENT_DOCUMENTS:], *evidence.documents[:-_RECENT_DOCUMENTS][:5]]
    return any(is_quoted_from(quotation, evidence.wording_of(document)) for document in reversed(documents))
