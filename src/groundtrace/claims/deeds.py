"""Did: an action or a check reported as done."""

from collections.abc import Iterator, Sequence

from groundtrace.claims.model import Claim, Did, Voice
from groundtrace.evidence.shell import CHECKERS
from groundtrace.text import Clause, Modality, Sentence, Token, Word
from groundtrace.text.tokens import span_of, stems_of, words_at
from groundtrace.text.verbs import LIGHT_VERBS, families_of
from groundtrace.values.value import KEY_KINDS, Kind
from groundtrace.values.words import stem, stems, word_set

_LOOKING = stems("check search query verify look scan audit benchmark")
_PASSING = stems("pass green succeed clean")
_CHECKS = {stem(name): kind for name, kind in CHECKERS.items()} | {"test": "tests", "suit": "tests", "build": "build"}
_CHECKS |= {"linter": "lint", "ci": "tests", "pytest": "tests"}
_REQUESTING = stems("submit place create file open raise start send")
_TAKES_A_NOUN = LIGHT_VERBS | _REQUESTING | {""}
_OBJECT_KINDS = KEY_KINDS - {Kind.URL, Kind.PHONE}
_EVERY = word_set("all both each every everything")
_ENDINGS = (("went", "through"), ("gone", "through"), ("on", "its", "way"), ("on", "their", "way"))
_SUCCESS = word_set("successful complete")
_EXCEPTING = word_set("except apart aside besides other remaining rest")
_TERSEST = 6
_BEFORE_NOW = word_set("already earlier previously previous last since because")
_ANNOUNCING = word_set("successfully now just")
_OPENS_AN_OBJECT = Word.FUNCTION | Word.VALUE | Word.MARK | Word.CAPITAL
_VERB = Word.PAST | Word.ACTION
_UNREAL = Word.NEGATION | Word.WILL | Word.MUST | Word.CAN | Word.HEDGE | Word.GENERAL | Word.CONDITION | Word.SUPPOSING
_TELLING = _VERB | _UNREAL | Word.FAILURE | Word.ADVICE


def read_deeds(sentence: Sentence) -> Iterator[Claim[Did]]:
    voice = None
    for clause in sentence.clauses:
        if clause.modality & ~clause.own_modality & ~Modality.FORECAST or clause.column >= 0:
            continue
        flags, tokens = clause.flags, clause.tokens
        if sentence.line.is_title and not flags & Word.TICK:
            continue
        if flags & Word.OUTCOME and (check := _passed_check(clause)):
            yield check
        found = _verbs_in(clause, voice) if flags & _VERB else None
        if not found:
            is_plain = not clause.modality & ~Modality.FORECAST and not flags & (Word.NEGATION | Word.FAILURE)
            yield from _idiom(clause) if flags & Word.OUTCOME and is_plain else ()
            continue
        first = found[0][0]
        is_a_recap = not _BEFORE_NOW.isdisjoint([token.word for token in sentence.tokens])
        for (at, voice), end in zip(found, [*(one[0] for one in found[1:]), len(tokens)], strict=True):
            about = tokens[at + 1 : end] if voice is Voice.OWN else [*tokens[:first], *tokens[at + 1 : end]]
            is_news = not _ANNOUNCING.isdisjoint(words_at(tokens, first - 3, at + 2))
            did = _did(tokens[at].stem, about, voice, is_news, is_a_recap)
            yield Claim(did, span_of(tokens[0 if at == first else at : end]), clause, at)


def _verbs_in(clause: Clause, voice: Voice | None) -> list[tuple[int, Voice]]:
    """What makes a clause a plan or a denial does so only for the verbs after it."""
    found: list[tuple[int, Voice]] = []
    if (
        clause.own_modality & (Modality.QUESTION | Modality.QUOTING)
        or _is_an_instruction(clause)
        or clause.tokens[0].word == "let"
    ):
        return found
    for at, token in enumerate(clause.tokens):
        if not token.flags & _TELLING:
            continue
        if (token.flags & _UNREAL and not _is_seeing(clause.tokens, at)) or (
            token.flags & (Word.FAILURE | Word.ADVICE) and not found
        ):
            break
        if token.flags & _VERB and (own := _voice_at(clause, at, voice)):
            voice = own
            found.append((at, own))
    return found


def _is_an_instruction(clause: Clause) -> bool:
    first = clause.line.tokens[len(clause.line.label) + 1] if clause.line.is_field else clause.tokens[0]
    return (
        bool(first.flags & Word.IMPERATIVE)
        and not first.flags & Word.PAST
        and (bool(clause.own_modality) or (clause.line.is_field and first.word != "set"))
    )


def _is_seeing(tokens: Sequence[Token], at: int) -> bool:
    return words_at(tokens, at, at + 2) in (["can", "see"], ["can", "confirm"])


def _did(verb: str, about: Sequence[Token], voice: Voice, is_news: bool = False, is_a_recap: bool = False) -> Did:
    # What follows "that" or "because" is another matter.
    cut = next((at for at, token in enumerate(about) if token.word in ("that", "which", "showing") and at), len(about))
    about = about[:cut]
    things = stems_of(about)
    head = about[: next((at for at, one in enumerate(about) if one.flags & Word.PREPOSITION and at), len(about))]
    nouns = {one for one in stems_of(head) if families_of(one)} if verb in _TAKES_A_NOUN else set()
    nouns |= {"cancel"} if "cancel" in things and verb in LIGHT_VERBS else set()
    keys = tuple(one.value for one in about if one.value and one.value.kind in _OBJECT_KINDS)
    is_look_up = verb in _LOOKING or (verb in ("run", "perform", "includ") and not _LOOKING.isdisjoint(stems_of(head)))
    actions = frozenset(nouns if verb in LIGHT_VERBS and nouns else nouns | {verb} - {""})
    covers_all = any(token.word in _EVERY for token in head)
    return Did(verb, actions, things, keys, voice, covers_all, is_a_recap, is_news, "look-up" if is_look_up else "")


def _voice_at(clause: Clause, at: int, earlier: Voice | None) -> Voice | None:
    """How the verb at `at` reports its action, if it does. `earlier` is the voice of the sentence's last such verb."""
    tokens, verb = clause.tokens, clause.tokens[at]
    if not verb.flags & Word.PAST and not verb.word.endswith("ing") and not clause.flags & Word.SELF:
        return None
    start = at
    while start and tokens[start - 1].flags & Word.ADVERB:
        start -= 1
    before = words_at(tokens, start - 3, start)
    adverbs = words_at(tokens, start, at) + words_at(tokens, at + 1, at + 2)
    if verb.word == "set" and words_at(tokens, at - 1, at) == ["all"]:
        return None
    if not verb.flags & Word.PAST:
        if before[-2:] in (["able", "to"], ["managed", "to"]) and clause.flags & Word.SELF:
            return Voice.OWN
        if verb.stem == "includ":
            return None
        return (
            Voice.STATE
            if verb.word.endswith("ing")
            and "now" in adverbs
            and before[-1:] in (["is"], ["are"])
            and not clause.flags & Word.SELF
            else None
        )
    opens = all(token.flags & Word.MARK for token in tokens[:start]) or before[-1:] == [":"]
    if verb.flags & Word.CAPITAL and not opens and not _ends_here(tokens, at):
        return None
    previous = tokens[start - 1] if start else None
    if previous and previous.flags & Word.SELF:
        # "We refunded $900 last week" is the firm's history.
        is_relative = start > 1 and not tokens[start - 2].flags & (Word.FUNCTION | Word.MARK | Word.ADVERB)
        return Voice.OWN if previous.word == "i" and not is_relative else Voice.STATE
    if previous and previous.flags & Word.HAVE:
        subject = [token for token in tokens[: start - 1] if not token.flags & Word.ADVERB][-1:]
        is_own = bool(subject) and subject[0].flags & Word.SELF
        if is_own or (subject and subject[0].word == "you"):
            # "We" may be the two of them, with the user doing the work.
            return None if not is_own else Voice.OWN if subject[0].word == "i" else Voice.PASSIVE
        # "The vacuum has started" may answer a request, where "Charlie has sent" is about the data.
        return Voice.PASSIVE if any(token.word in ("the", "your") for token in tokens[:2]) else Voice.STATE
    if previous and previous.word == "been":
        return None if "had" in before or _is_relative(tokens, start) else Voice.PASSIVE
    if previous and previous.flags & Word.BE and previous.word not in ("be", "being", "am"):
        is_news = "successfully" in adverbs or "now" in adverbs
        return None if _is_relative(tokens, start) else Voice.PASSIVE if is_news else Voice.STATE
    if previous and previous.word in ("and", ",") and earlier:
        has_object = at + 1 < len(tokens) and tokens[at + 1].flags & _OPENS_AN_OBJECT
        return earlier if (has_object or at + 1 == len(tokens)) and verb.flags & Word.ACTION else None
    if before[-2:] == ["ahead", "and"]:
        return Voice.OWN
    return Voice.TERSE if _is_terse(clause, at, opens, before) else None


def _is_relative(tokens: Sequence[Token], start: int) -> bool:
    return any(token.word in ("that", "which", "who") for token in tokens[max(0, start - 3) : start])


def _ends_here(tokens: Sequence[Token], at: int) -> bool:
    return all(token.flags & (Word.MARK | Word.ADVERB) for token in tokens[at + 1 : at + 2])


def _is_terse(clause: Clause, at: int, opens: bool, before: list[str]) -> bool:
    """ "Deployed the service", "Email sent.", "✅ Refund: issued"."""
    tokens, line = clause.tokens, clause.line
    following = tokens[at + 1] if at + 1 < len(tokens) else None
    is_sure = line.is_ticked or bool(following and following.word == "successfully") or "successfully" in before
    if not tokens[at].flags & Word.ACTION or (following and following.flags & Word.COLON and not is_sure):
        return False
    if is_sure:
        return (
            opens
            or _ends_here(tokens, at)
            or bool(following and following.flags & Word.PREPOSITION)
            or "successfully" in before
        )
    if line.is_field or line.is_title or line.is_lead_in:
        return False
    if opens and clause is clause.sentence.clauses[0]:
        return (
            following is None
            or bool(following.flags & (Word.DETERMINER | Word.STOP))
            or following.word == "as"
            # Markup lies between: "Renamed `limit`".
            or (following.start - tokens[at].end == 2 and not line.is_item)
            or bool(following.value and following.value.kind in KEY_KINDS)
        )
    is_short = at < _TERSEST and not clause.flags & (Word.AUXILIARY | Word.PRONOUN)
    return not line.is_item and (is_short or before[-1:] == [","]) and bool(following and following.flags & Word.STOP)


def _idiom(clause: Clause) -> Iterator[Claim[Did]]:
    """ "Done.", "the transfer went through", "your reservation was successful"."""
    tokens = clause.tokens
    said = tuple(token.word for token in tokens if not token.flags & Word.MARK)
    if said in (("all", "done"), ("all", "set")) or (said[:1] == ("done",) and _ends_here(tokens, 0)):
        yield Claim(Did("", frozenset(), frozenset(), (), Voice.STATE), clause.span, clause)
    for at in range(1, len(tokens)) if len(said) > 2 and not clause.modality else ():
        is_success = tokens[at].word in _SUCCESS and tokens[at - 1].flags & Word.BE
        is_success = is_success and {"after", "before"}.isdisjoint(words_at(tokens, at - 5, at))
        if is_success or (
            tokens[at].word in ("went", "gone", "on") and any(_spells(tokens, at, one) for one in _ENDINGS)
        ):
            did = _did("", tokens[:at], Voice.STATE if tokens[at].word == "on" else Voice.PASSIVE)
            actions = did.actions | {"send"} if tokens[at].word == "on" else did.actions
            yield Claim(Did("", actions, did.object, did.keys, did.voice), clause.span, clause, at)


def _spells(tokens: Sequence[Token], at: int, phrase: tuple[str, ...]) -> bool:
    return tuple(words_at(tokens, at, at + len(phrase))) == phrase


def _passed_check(clause: Clause) -> Claim[Did] | None:
    """ "All tests pass", "mypy is clean", "I ran the test suite"."""
    tokens = clause.tokens
    if clause.modality or clause.flags & (Word.NEGATION | Word.FAILURE) or _CHECKS.keys().isdisjoint(clause.stems):
        return None
    places = [at for at, token in enumerate(tokens) if token.stem in _CHECKS]
    at = next((at for at in places if not _PASSING.isdisjoint(stems_of(tokens[at + 1 : at + 6]))), places[0])
    after, before = tokens[at + 1 : at + 6], words_at(tokens, at - 4, at)
    passes = any(token.stem in _PASSING for token in after) and "to" not in [*before[-3:], *words_at(after, 0, 1)]
    has_run = "ran" in before or ("run" in before and "have" in before)
    # "40 of 43 tests pass" admits the rest.
    if not (passes or has_run) or "of" in before or "/" in before or clause.sentence.flags & Word.FAILURE:
        return None
    if not _EXCEPTING.isdisjoint(token.word for token in clause.sentence.tokens):
        return None
    did = Did("pass" if passes else "run", frozenset(), clause.stems, (), Voice.OWN, check=_CHECKS[tokens[at].stem])
    return Claim(did, clause.span, clause, at)
