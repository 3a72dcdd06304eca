"""Says: an asserted clause that no other extractor understood."""

from collections.abc import Sequence

from groundtrace.claims.model import Claim, Says
from groundtrace.text import Clause, Modality, Token, Word
from groundtrace.text.states import is_state
from groundtrace.text.tokens import flags_of, stems_of, words_at
from groundtrace.values.value import Kind
from groundtrace.values.words import stems, word_set

NOT_ASSERTING = (
    Modality.QUESTION | Modality.PLAN | Modality.CONDITION | Modality.QUOTING | Modality.ADVICE | Modality.EXAMPLE
) | Modality.DRAFT
# What is said of these is said of the look-up, and not of what it was to find.
CONTAINERS = stems(
    "data history record log timeline detail information info result entry item list summary database account system "
    "search query file tracker profile report user customer id name diary request question message input tool"
)
_SHOWING = stems("show indicate suggest reveal")
_NOTHING = stems(
    "empty blank zero clear yet invalid incorrect wrong typo unclear inaccessible unreachable issue problem trouble "
    "free open same unchanged clean normally"
)
_SEEMING = word_set("seem tend appear average")
_SOURCES = stems("provided given your history record data log statement report document evidence information")
_TELLING = stems("provided entered gave asked")
_SHORTEST = 3


def read_statement(clause: Clause) -> Claim[Says] | None:
    """For a clause that asserts."""
    line = clause.line
    if line.is_title or clause.column >= 0 or clause.flags & Word.COURTESY:
        return None
    tokens = [token for token in clause.tokens if not token.flags & Word.MARK]
    while tokens and (tokens[0].word == "and" or tokens[0].flags & (Word.SUBORDINATOR | Word.ADVERB)):
        del tokens[0]
    if not tokens or (len(tokens) < _SHORTEST and not line.is_field):
        return None
    reports_data = _reports_data(clause, tokens)
    if not reports_data and _announces_findings(clause, tokens):
        return Claim(Says(False, leads_a_list=True), clause.span, clause)
    # "I can't find it" is about the agent; "it has no parking" is about the data.
    is_own = tokens[0].flags & Word.SELF or clause.flags & Word.FAILURE
    if not reports_data and (is_own or (line.is_lead_in and clause.sentence is line.sentences[-1])):
        return None
    return Claim(Says(reports_data), clause.span, clause)


def _announces_findings(clause: Clause, tokens: Sequence[Token]) -> bool:
    line = clause.line
    if not line.is_lead_in or len(line.children) < 2 or clause is not line.sentences[-1].clauses[0]:
        return False
    is_plain = not line.passes_on and not clause.modality and not clause.flags & (Word.NEGATION | Word.FAILURE)
    subject = tokens[2] if tokens[0].word == "here" and len(tokens) > 2 else tokens[0]
    return is_plain and subject.word in ("the", "your") and bool(clause.flags & (Word.BE | Word.PAST))


def _reports_data(clause: Clause, tokens: Sequence[Token]) -> bool:
    if clause.flags & (Word.NEGATION | Word.FAILURE) or clause.modality & ~Modality.GENERAL:
        return False
    if not _NOTHING.isdisjoint(clause.stems) or any(one.value and one.value.numbers[:1] == (0,) for one in tokens):
        return False
    opening = words_at(tokens, 0, 4)
    if (
        opening[:2] in (["i", "see"], ["i", "notice"])
        or opening[:3] == ["i", "can", "see"]
        or opening[:3] == ["it", "looks", "like"]
    ):
        rest = [token for token in tokens[2:] if token.word not in ("see", "like", "that")]
        return len(rest) > 1 and _reports_data_of(rest, clause)
    if opening[:2] in (["based", "on"], ["according", "to"]):
        is_sourced = any(token.stem in _SOURCES for token in tokens[2:5]) and "request" not in clause.stems
        sentence = clause.sentence
        return is_sourced and not sentence.flags & (Word.NEGATION | Word.SELF) and not sentence.clauses[-1].modality
    if tokens[0].flags & Word.SELF:
        return ("found" in opening[:3] or "located" in opening[:3]) and "that" not in opening
    return _reports_data_of(tokens, clause)


def _reports_data_of(tokens: Sequence[Token], clause: Clause) -> bool:
    first, second = tokens[0], tokens[min(1, len(tokens) - 1)]
    if first.word == "you":
        verbs = tokens[1:4]
        is_past = any(token.flags & Word.PAST for token in verbs) and not stems_of(verbs) & _TELLING
        return is_past or second.word in _SEEMING or (second.word == "had" or words_at(tokens, 1, 3) == ["have", "had"])
    if first.word == "they" or first.word == "it":
        return any(token.stem == "tend" or token.word == "mostly" for token in tokens[1:3])
    if first.word == "there":
        return any(token.value and token.value.numbers for token in tokens[2:4])
    if first.value and first.value.kind is Kind.ID:
        return bool(second.flags & (Word.BE | Word.HAVE)) and any(
            is_state(one.stem) or one.flags & Word.PREPOSITION for one in tokens[2:5]
        )
    if first.word != "your":
        return False
    verb = next(
        (
            at
            for at, token in enumerate(tokens)
            if at > 1
            and (
                token.flags & (Word.AUXILIARY | Word.ADVERB | Word.PAST | Word.GENERAL)
                or token.stem in _SHOWING | _SEEMING
            )
        ),
        0,
    )
    if not verb or flags_of(tokens[:verb]) & Word.VALUE:
        return False
    return tokens[verb].stem in _SHOWING or (CONTAINERS.isdisjoint(stems_of(tokens[1:verb])) and len(tokens) > verb + 1)
