"""Has: that something has, or lacks, the property that a yes/no field stands for. The field's name is read as words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from msgspec import Struct

from groundtrace.claims.model import Claim, Has, Truth
from groundtrace.evidence.index import Index
from groundtrace.text import Clause, Modality, Token, Word
from groundtrace.text.states import TRUTHS
from groundtrace.text.tokens import span_of, words_at
from groundtrace.values.words import FUNCTION_WORDS, name_stems, name_words, stem, stems, word_set

# Words that make a field a question without saying what about.
_FRAMING = FUNCTION_WORDS - {"out", "in", "up", "on"} | word_set(
    "offers accepts allows allowed enabled available serves supports includes included good flag provides"
)
# `{"autopay": {"enabled": false}}` is about autopay.
_SWITCHES = word_set("enabled included active available allowed supported covered enrolled")
_OF_THE_CALL = word_set("success ok status error found data more result value exists truncated interrupted")
HAVING = stems("offer provide accept take feature allow include support serve boast come has have is are does do with")
_OF_THE_DATA = stems(
    "information info specify specified specific mention unknown unclear listed data indicate details null sure stated "
    "say said unconfirmed recorded"
)
_OTHER_PEOPLE = stems("review reviewer customer patron user guest comment")
_SETTING = word_set("also still now currently turned switched set to been \" “ '")
_NEW_STATEMENT = word_set("but while although though which that it its the they there")
_OFFERING = stems("offer provide accept feature allow serve boast")
_AMENITY = stems("option service facility atmosphere ambiance ambience setting access available enabled")
_JOINTS = word_set(", and or ( :")
_LONGEST_PHRASE = 4


class Phrase(Struct, frozen=True):
    words: tuple[str, ...]
    group: str
    names: tuple[str, ...]
    own: frozenset[str] = frozenset()
    """Where several groups have the field: the stems that tell this group from the rest."""
    rivals: frozenset[str] = frozenset()
    """And those that tell the rest from this one."""


def phrases_of(index: Index) -> dict[str, list[Phrase]]:
    """The phrases for the evidence's yes/no fields, by their first two letters."""
    return _phrases(tuple(index.flags))


@lru_cache(maxsize=256)
def _phrases(flags: tuple[tuple[str, str], ...]) -> dict[str, list[Phrase]]:
    steps = {name_words(step) for group, name in flags for step in (group + name).split(".")}
    firsts = [parts[0] for parts in steps if len(parts) > 1]
    # A word that begins several names is their namespace: `ShopAcceptsCoupons` is about coupons.
    spaces = {word for word in firsts if firsts.count(word) > 1}
    groups: dict[str, list[str]] = {}
    for group, name in flags:
        groups.setdefault(name, []).append(group)
    found = [
        Phrase(_telling(group[:-1].rpartition(".")[2], set()), group, (name,))
        if group and name.lower() in _SWITCHES
        else Phrase(_telling(name, spaces), group, (name,), *_told_apart(group, groups[name]))
        for group, name in flags
        if {"no", "not"}.isdisjoint(name_words(name))
    ]
    for group in dict.fromkeys(group for group, _ in flags if group):
        members = tuple(name for own, name in flags if own == group)
        activity = name_words(group)[-1:]
        if len(members) > 1 and activity and activity[0].endswith("ing"):
            found.append(Phrase(activity, group, members))
    table: dict[str, list[Phrase]] = {}
    for phrase in found:
        if phrase.words and phrase.words[-1] not in _OF_THE_CALL and len("".join(phrase.words)) > 3:
            table.setdefault(phrase.words[0][:2], []).append(phrase)
    return table


def _told_apart(group: str, groups: list[str]) -> tuple[frozenset[str], frozenset[str]]:
    if len(groups) == 1:
        return frozenset(), frozenset()
    named = list(map(name_stems, groups))
    shared, own = frozenset.intersection(*named), name_stems(group)
    return own - shared, frozenset.union(*named) - own


def _is_of_its_group(phrase: Phrase, clause: Clause, at: int) -> bool:
    """ "The front door is locked" says nothing of `back_door.locked`. The last group named before it is meant."""
    named = [token.stem for token in clause.tokens[:at] if token.stem in phrase.own | phrase.rivals]
    return named[-1] in phrase.own if named else not phrase.own and phrase.rivals.isdisjoint(clause.stems)


def _telling(name: str, spaces: set[str]) -> tuple[str, ...]:
    parts = name_words(name)
    parts = parts[1:] if len(parts) > 1 and parts[0] in spaces else parts
    return tuple(word for word in parts if word not in _FRAMING) or parts[-1:]


def read_properties(clause: Clause, phrases: dict[str, list[Phrase]], index: Index) -> Iterator[Claim[Has]]:
    tokens = clause.tokens
    for at, token in enumerate(tokens):
        for phrase in phrases.get(token.word[:2], ()):
            end = _end_of(phrase.words, tokens, at)
            if end and _is_stated(clause, phrase, at, index) and (holds := _holds(clause, at, end)) is not None:
                is_hearsay = not _OTHER_PEOPLE.isdisjoint(clause.stems) and not clause.flags & Word.CAN
                truth = Truth(holds, phrase.names, phrase.group, phrase.words, is_hearsay)
                yield Claim(Has(truth), _list_member(tokens, at, end), clause, at)


def _end_of(words: tuple[str, ...], tokens: Sequence[Token], at: int) -> int:
    """ "Wi-Fi", "wifi" and `WiFi` are one phrase."""
    wanted, joined = "".join(words), ""
    for end in range(at, min(at + _LONGEST_PHRASE, len(tokens))):
        if tokens[end].flags & (Word.VALUE | Word.MARK):
            break
        joined += tokens[end].word
        if joined == wanted or (joined[:4] == wanted[:4] and _is_a_form_of(joined, wanted)):
            return end + 1
        if not wanted.startswith(joined) and not wanted.startswith(joined.removesuffix("s")):
            break
    return 0


def _is_a_form_of(written: str, wanted: str) -> bool:
    is_plain = len(wanted) <= 4 or wanted.endswith("y")
    return written == wanted + "s" or (not is_plain and stem(written) == stem(wanted) and not written.endswith("ly"))


def _is_stated(clause: Clause, phrase: Phrase, at: int, index: Index) -> bool:
    tokens, sentence = clause.tokens, clause.sentence
    if (
        clause.line.is_title
        or not _is_of_its_group(phrase, clause, at)
        or "seem" in clause.stems
        or tokens[0].word == "i"
        or not _OF_THE_DATA.isdisjoint(clause.stems - stems(" ".join(phrase.words)))
    ):
        return False
    around = sentence.stems | (clause.line.parent.sentences[-1].stems if clause.line.parent else frozenset())
    activity = name_words(phrase.group)[-1:]
    if len(phrase.names) > 1:
        return around.isdisjoint(stem(word) for name in phrase.names for word in name_words(name))
    # `parking.street` is about no other street, and a "USB port" is not `port` where USB is a field of its own.
    if activity and activity[0].endswith("ing") and stem(activity[0]) not in around:
        return False
    others = index.names_by_stem.get(tokens[at - 1].stem, ()) if at else ()
    if any(len(name_words(name)) == 1 and not index.names[name][-1].reading.is_flag for name in others):
        return False
    # "Guests can park on the street" says what there is; "it can be cancelled with insurance" does not.
    return not clause.modality or (clause.modality == Modality.POSSIBLE and not _OTHER_PEOPLE.isdisjoint(clause.stems))


def _holds(clause: Clause, at: int, end: int) -> bool | None:
    """None where the words give the property some other value, as in "Parking: street only"."""
    tokens = clause.tokens
    after = tokens[end : end + 10]
    is_free_of = words_at(after, 0, 1) == ["free"] and after[0].start == tokens[end - 1].end + 1
    colon = next((place for place, token in enumerate(after[:3]) if token.flags & Word.COLON), None)
    if colon is not None:
        answer = TRUTHS.get(after[colon + 1].word) if colon + 1 < len(after) else None
        return None if answer is None else answer is not is_free_of
    if clause.column >= 0:
        cells = clause.line.columns
        return TRUTHS.get(cells[1][0].word) if clause.column == 0 and len(cells) == 2 and cells[1] else None
    if is_free_of:
        return None if clause.is_negated else False
    if (
        after
        and after[0].word in ("yes", "no", "true", "false", "on", "off")
        and not any(one.word.isalpha() for one in after[1:2])
    ):
        return TRUTHS[after[0].word]
    before = [token for token in clause.sentence.tokens if token.end <= tokens[at].start]
    governor = _governor(before)
    # "None of them is …" denies what its verb seems to say.
    if tokens[0].word in ("none", "neither") and governor is not None and not before[governor].flags & Word.NEGATION:
        return False if governor == len(before) - 1 else None
    is_free = governor is None or any(token.word in (",", "and") for token in before[governor:][-3:])
    if is_free and (verb := _own_verb(after)) is not None:
        said = (one.word for one in after[verb + 1 :] if one.word not in _SETTING and not one.flags & Word.ADVERB)
        own = TRUTHS.get(next(said, ""))
        return own and not (governor == 0 and before[0].word in ("no", "neither"))
    if governor is not None:
        return _as_governed(before, governor, after)
    line = clause.line
    if (mark := TRUTHS.get(line.tokens[0].word)) is not None and line.tokens[0].flags & Word.MARK and len(tokens) < 6:
        return mark
    lead = line.parent.sentences[-1].clauses[-1] if line.is_item and line.parent and line.parent.is_lead_in else None
    is_listed = lead is not None and len(tokens) < 6 and any(token.stem in _OFFERING for token in lead.tokens)
    return not lead.is_negated if lead and is_listed else None


def _governor(before: Sequence[Token]) -> int | None:
    """The last negation or verb of having governs a property. A verb right after a negation belongs to it."""
    for at in range(len(before) - 1, -1, -1):
        token = before[at]
        if token.word in ("but", ";") or (token.word == "no" and words_at(before, at + 1, at + 2) == [","]):
            return None
        if (token.flags & Word.NEGATION and words_at(before, at + 1, at + 2) != ["only"]) or token.word == "non":
            return at
        is_verb = token.stem in HAVING and words_at(before, at - 1, at) != ["or"]
        if is_verb and (token.word != "with" or words_at(before, at + 1, at + 2) in (["a"], ["an"])):
            near = takewhile(lambda one: not before[one].flags & Word.MARK, range(at - 1, max(-1, at - 4), -1))
            return next(
                (
                    one
                    for one in near
                    if before[one].word in ("not", "never", "nothing", "none") and before[one + 1].word != "only"
                ),
                at,
            )
    return None


def _as_governed(before: Sequence[Token], governor: int, after: Sequence[Token]) -> bool | None:
    """The property must be what is had or lacked, and no part of a remark about it: "is only for those with cover"."""
    between = before[governor + 1 :]
    # "Public rather than private" and "free of sugar" turn the verb round.
    if any(
        one.word in ("than", "instead", "except") or (one.word == "free" and two.flags & Word.PREPOSITION)
        for one, two in pairwise([*between, *between[-1:]])
    ):
        return None
    member = list(takewhile(lambda token: token.word not in _JOINTS, reversed(between)))
    is_denied = bool(before[governor].flags & Word.NEGATION) or before[governor].word == "non"
    is_offered = any(token.stem in _OFFERING for token in before[governor : governor + 3])
    # "The lack of a lift", "with a lift available".
    if member and member[-1].word == "of" and before[governor].stem == "lack" and len(member) == len(between):
        member.pop()
    elif words_at(between, len(between) - 1, len(between)) == ["with"] and "available" in words_at(after, 0, 2):
        return None if is_denied or "not" in words_at(after, 0, 2) else True
    if not is_offered and (len(member) > 3 or any(token.flags & (Word.PREPOSITION | Word.VALUE) for token in member)):
        return None
    # "The insurance fee" is about the fee.
    is_a_modifier = (
        bool(after) and not after[0].flags & (Word.MARK | Word.FUNCTION | Word.PAST) and after[0].stem not in _AMENITY
    )
    return None if is_a_modifier and not is_offered else not is_denied


def _own_verb(after: Sequence[Token]) -> int | None:
    """Where a property is the subject of a verb: "… is turned off", "… are not available"."""
    for at, token in enumerate(after):
        if token.word in _NEW_STATEMENT:
            return None
        if token.flags & Word.BE:
            return at
    return None


def _list_member(tokens: Sequence[Token], at: int, end: int) -> tuple[int, int]:
    """The part of a clause that states one property: one member of a list, or the whole of a short clause."""
    breaks = (",", ";", "(", ")", "and", "but", "or", "with")
    while at and tokens[at - 1].word not in breaks and not tokens[at - 1].flags & Word.COLON:
        at -= 1
    while end < len(tokens) and tokens[end].word not in breaks:
        end += 1
    return span_of(tokens[at:end])
