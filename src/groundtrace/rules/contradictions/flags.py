"""Yes/no properties, with their field names read as words, and nulls stated as facts."""

import re
from collections.abc import Iterator
from functools import lru_cache

from groundtrace.claims import UNREAL, Clause, Reply, Stance
from groundtrace.claims.field_scope import fields_in_scope, latest, may_be_outdated
from groundtrace.claims.polarity import is_affirmed, phrase_around
from groundtrace.claims.stance import plain
from groundtrace.evidence import Field, Record
from groundtrace.evidence.readings import truth_of
from groundtrace.rules.contradictions.base import Contradiction, says_otherwise
from groundtrace.values.words import FUNCTION_WORDS, name_stems, name_words, stem, word_set

# Words that make a field a question without saying what about.
_FRAMING = FUNCTION_WORDS - {"out", "in", "up", "on"} | word_set(
    "offers accepts allows allowed enabled available serves supports includes included good flag provides"
)
# These are said of everything, so they count only right beside the record's key.
_GENERIC = word_set(
    "available active enabled valid open new read public default online verified free complete in stock"
)
_OF_THE_CALL = word_set("success ok status error found data more result value exists truncated interrupted")
_ABOUT_THE_DATA = re.compile(
    r"\b(?:information|info|specif\w+|mention\w*|unknown|unclear|listed|data|indicat\w+|details?|null|n/a|sure|stated?|"
    r"say|says|said|known(?! for| as)|unconfirmed|recorded)\b"
)
_WHAT_ONE_CAN_DO = re.compile(r"\b(?:you|customers|guests|visitors|users) can\b")
_DENIES_ITS_BEARER = re.compile(r"\bno (?:\w+ ){1,5}(?:with|that)\b")
_HEARSAY = re.compile(r"\b(?:reviews?|reviewers?|customers?|patrons|users|guests?|comments?)\b(?! can)")
_HAVING = re.compile(
    r"\b(?:has|have|offers?|provides?|features?|accepts?|takes?|allows?|includ\w+|with|is|are|serves|supports)\b|:"
)


def contradicted_flags(reply: Reply) -> Iterator[Contradiction]:
    index = reply.evidence.index
    if not index.flags:
        return
    squeezed = "".join(reply.tokens)
    for (group, name), example in list(index.flags.items())[-300:]:
        phrase = _phrase(name, example)
        if phrase and all(stem(word)[:-1] in squeezed for word in phrase):
            yield from _check(reply, phrase, [name], group)
    for group in dict.fromkeys(group for group, _ in index.flags if group):
        members = [name for own, name in index.flags if own == group]
        phrase = _phrase(group.rstrip(".").rpartition(".")[2], index.flags[group, members[0]])
        if len(members) > 1 and len(phrase) == 1 and phrase[0].endswith("ing") and phrase[0] in reply.vocabulary:
            yield from _check(reply, phrase, members, group, is_group=True)


def _phrase(name: str, example: Field) -> tuple[str, ...]:
    """The words that say what a flag is about: `ShopAcceptsCoupons` is "coupons"."""
    parts = name_words(name)
    if len(parts) > 1 and parts[0] in _prefixes(example.record):
        parts = parts[1:]
    telling = tuple(word for word in parts if word not in _FRAMING) or parts[-1:]
    return () if not telling or telling[-1] in _OF_THE_CALL or len("".join(telling)) < 4 else telling


def _prefixes(record: Record) -> frozenset[str]:
    return _shared_first_words(tuple(field.group + field.name for field in record.fields[:100]))


@lru_cache(maxsize=256)
def _shared_first_words(paths: tuple[str, ...]) -> frozenset[str]:
    """A word that begins several names is their namespace."""
    names = {name_words(step) for path in paths for step in path.split(".")}
    firsts = [parts[0] for parts in names if len(parts) > 1]
    return frozenset(word for word in firsts if firsts.count(word) > 1)


@lru_cache(maxsize=2048)
def _pattern(phrase: tuple[str, ...]) -> re.Pattern[str]:
    def form(word: str) -> str:
        if len(word) <= 4 or word.endswith("y"):
            return "-?".join(map(re.escape, word))
        root = stem(word).rstrip("ie")
        return f"(?:{re.escape(word)}|{re.escape(root)}(?:e|ed|ing|al|ation)?)"

    forwards = "[ -]?".join(map(form, phrase))
    backwards = (
        f"|{form(phrase[1])} (?:(?:to|for|by|is|are) )?{form(phrase[0])}"
        if len(phrase) == 2 and min(map(len, phrase)) > 3
        else ""
    )
    return re.compile(rf"(?<![a-z])(?:{forwards}{backwards})s?(?![a-z])", re.IGNORECASE)


def _check(
    reply: Reply, phrase: tuple[str, ...], names: list[str], group: str, *, is_group: bool = False
) -> Iterator[Contradiction]:
    for match in list(_pattern(phrase).finditer(reply.prose))[:20]:
        clause = reply.layout.clause_at(match.start())
        if _is_no_claim(clause) or not (is_group or _is_in_its_group(clause, group)):
            continue
        fields, _ = fields_in_scope(reply, match.start(), names, lambda field: field.group == group)
        fields = latest(fields)
        if not fields or any(may_be_outdated(field, reply.evidence) for field in fields):
            continue
        if _GENERIC.issuperset(phrase) and not _is_beside_its_key(reply, clause, match, fields):
            continue
        claimed = is_affirmed(clause, match.span())
        truths = [_truth(field) for field in fields]
        if is_group:
            if any(word in clause.sentence.text.lower() for name in names for word in name_words(name)):
                continue
            truths = [True] if any(truths) else [None] if None in truths else [False]
        if _may_be_another(reply, clause, fields, claimed) or _ends_another_name(reply, match):
            continue
        if claimed in truths or not _is_stated(clause, match, fields, claimed, phrase, reply):
            continue
        telling = next((field for field in fields if truth_of(field.value) is truths[-1]), fields[-1])
        yield says_otherwise(phrase_around(clause, match.span()), telling)
        return


def _may_be_another(reply: Reply, clause: Clause, fields: list[Field], claimed: bool) -> bool:
    """Whether some other record has the property, and the sentence leaves open which one it is about."""
    sentence = clause.sentence
    if (
        sentence.line.is_item
        or reply.anchors_in(sentence.start, sentence.end)
        or clause.words[0] in ("it", "they", "yes", "no")
    ):
        return False
    return any(
        _truth(one) is claimed
        for one in reply.evidence.index.by_name[fields[-1].name][-200:]
        if one.group == fields[-1].group
    )


def _is_in_its_group(clause: Clause, group: str) -> bool:
    """`parking.street` is about no other street."""
    activity = name_words(group)[-1:]
    if not activity or not activity[0].endswith("ing"):
        return True
    line = clause.sentence.line
    return stem(activity[0]) in f"{clause.sentence.text} {line.parent.text if line.parent else ''}".lower()


def _ends_another_name(reply: Reply, match: re.Match[str]) -> bool:
    """A "USB port" is not the field `port` where USB is a field of its own."""
    modifier = re.search(r"([a-z]{3,}) $", reply.folded[max(0, match.start() - 24) : match.start()])
    index = reply.evidence.index
    names = index.names_by_stem.get(stem(modifier[1]), ()) if modifier else ()
    return any(len(name_words(name)) == 1 and not index.by_name[name][-1].reading.is_flag for name in names)


def _truth(field: Field) -> bool | None:
    """Where one record has "no", another may have "free" or "not included"."""
    return truth_of(field.value) if field.reading.is_flag else not re.match(r"no\b|not|none|un", field.text.lower())


def _is_no_claim(clause: Clause) -> bool:
    if (
        clause.stance & (Stance.QUESTION | Stance.CONDITION)
        or clause.sentence.line.is_title
        or clause.words[:1] == ["i"]
    ):
        return True
    if clause.stance & (UNREAL | Stance.GENERAL) and not _WHAT_ONE_CAN_DO.search(clause.plain):
        return True
    return bool(_ABOUT_THE_DATA.search(clause.plain) or _DENIES_ITS_BEARER.search(clause.plain))


def _is_beside_its_key(reply: Reply, clause: Clause, match: re.Match[str], fields: list[Field]) -> bool:
    anchors = [
        one
        for one in reply.anchors_in(clause.start, match.start())
        if any(field.record in one.records for field in fields)
    ]
    between = reply.prose[anchors[-1].value.end : match.start()] if anchors else "."
    return bool(re.fullmatch(r"[\W_]*(?:is|are)(?: \w+){0,2} +", between)) and "." not in between


def _is_stated(
    clause: Clause, match: re.Match[str], fields: list[Field], claimed: bool, phrase: tuple[str, ...], reply: Reply
) -> bool:
    """Whether the words state the property, and no free text in the record bears them out."""
    field = fields[-1]
    is_null = all(one.value is None for one in fields)
    if is_null and not _is_among_flags(field):
        return False
    if clause.sentence.line.is_field and match.start() < clause.sentence.line.value_start:
        # A label with a value of its own: "Parking: street only".
        return not claimed or bool(
            re.match(r"\W*(?:yes|true|on|enabled|available|✅)", reply.prose[clause.sentence.line.value_start :], re.I)
        )
    if not _HAVING.search(plain(clause.sentence.text)) and len(phrase) == 1:
        return False
    prose = (one.text for record in field.record.family()[:60] for one in record.fields if len(one.text) > 40)
    if claimed and (is_null or field.group.count(".") > 1 or _HEARSAY.search(clause.plain)):
        return not any(_pattern(phrase).search(text) for text in prose)
    return not _HEARSAY.search(clause.plain)


def _is_among_flags(field: Field) -> bool:
    """A null is an unanswered yes/no question only where its neighbours are such questions."""
    top = field.group.partition(".")[0]
    neighbours = [one for one in field.record.fields[:100] if one.group.partition(".")[0] == top]
    flags = [one for one in neighbours if one.reading.is_flag]
    return (
        len(flags) >= 3
        and len(flags) * 3 >= len(neighbours) * 2
        and not name_stems(field.name) & {"date", "id", "at", "end"}
    )
