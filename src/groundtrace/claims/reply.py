"""An assistant message as claims. Each part is worked out only when a rule asks for it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache

from groundtrace.claims.language import is_english
from groundtrace.claims.layout import Clause, Layout, without_markup, without_reasoning
from groundtrace.claims.mentions import Mention, look_up
from groundtrace.claims.stance import Stance, ends_in_example
from groundtrace.claims.tracing import Tracer
from groundtrace.evidence import Evidence
from groundtrace.evidence.readings import names_key
from groundtrace.findings import overlap
from groundtrace.values.identifiers import is_distinctive, letter_codes, read_key
from groundtrace.values.lazy import lazy
from groundtrace.values.names import find_names
from groundtrace.values.numbers import SPELLED_WORDS, show, spelled_numbers
from groundtrace.values.scan import scan
from groundtrace.values.value import NUMERIC_KINDS, Kind, Value
from groundtrace.values.words import fold_in_place, stem, words

_TOKEN = re.compile(r"[^\W_]+")
_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum()}
_ITEM_NUMBER = re.compile(r"(?:^|\n)[ \t#>|]*$")
_PRODUCT_NAME = re.compile(r"[A-Z]\w+\.js")
_SCALE = re.compile(r"(?:\bper |out of |/ ?)$")
_ALL_THE_TIME = re.compile(r"(?:seven|7) days (?:a|of the|per) week", re.IGNORECASE)
_FEW_LABELS = 30
_LONGEST_LABEL = 8
# Past this many values without a source, a reply's fault is plain, and each search has a cost.
_MAX_DERIVATIONS = 200
# Smaller whole numbers are counts, ranks and steps more often than data.
SMALL = 20


class Reply:
    def __init__(
        self, text: str, evidence: Evidence, earlier: Sequence[Value] = (), key_patterns: Sequence[re.Pattern[str]] = ()
    ) -> None:
        self.evidence = evidence
        self.text = text and without_reasoning(text)
        self.prose = text and without_markup(self.text)
        """The text with reasoning, code blocks and emphasis blanked out. Spans fit both."""
        self._earlier = earlier
        self.key_patterns = key_patterns

    @lazy
    def tracer(self) -> Tracer:
        return Tracer(self.evidence, self._earlier)

    @lazy
    def layout(self) -> Layout:
        return Layout(self.text, self.prose)

    @lazy
    def folded(self) -> str:
        """The prose in lower case and without accents, letter for letter."""
        return fold_in_place(self.prose)

    @lazy
    def tokens(self) -> list[str]:
        return self.folded.translate(_PUNCTUATION).split() if self.folded.isascii() else _TOKEN.findall(self.folded)

    def places_of(self, wanted: Iterable[str]) -> list[tuple[int, int]]:
        """Where these words of the vocabulary stand, in order."""
        folded, found = self.folded, []
        for word in wanted:
            start = folded.find(word)
            while start >= 0:
                end = start + len(word)
                if not folded[start - 1 : start].isalnum() and not folded[end : end + 1].isalnum():
                    found.append((start, end))
                start = folded.find(word, end)
        return sorted(found)

    def clauses_with(self, wanted: Iterable[str]) -> list[Clause]:
        return list(dict.fromkeys(self.layout.clause_at(start) for start, _ in self.places_of(wanted)))

    @lazy
    def vocabulary(self) -> set[str]:
        return set(self.tokens)

    @lazy
    def stems(self) -> dict[str, str]:
        """Each word of the vocabulary with its stem."""
        return dict(zip(self.vocabulary, map(stem, self.vocabulary), strict=True))

    def words_with(self, wanted: Set[str]) -> list[str]:
        """The words of the vocabulary that have these stems."""
        if wanted.isdisjoint(self.stems.values()):
            return []
        return [word for word, root in self.stems.items() if root in wanted]

    @lazy
    def is_english(self) -> bool:
        return is_english(self.tokens)

    def clauses(self) -> Iterator[Clause]:
        return (clause for line in self.layout.lines for sentence in line.sentences for clause in sentence.clauses)

    @lazy
    def first_denial(self) -> int | None:
        """Where the running text first denies something outright."""
        denials = (clause for clause in self.clauses() if clause.own_stance & Stance.DENIAL)
        outright = (one for one in denials if not one.sentence.line.is_item and not one.own_stance & Stance.CONDITION)
        return next((clause.start for clause in outright), None)

    @property
    def declines(self) -> bool:
        return self.first_denial is not None

    def clause_of(self, value: Value) -> Clause:
        return self.layout.clause_at(value.start)

    @lazy
    def mentions(self) -> list[Mention]:
        """Every value with a digit or a mark in it, with the fields that hold it."""
        prose, index = self.prose, self.evidence.index
        values = [value for value in with_own_keys(prose, self.key_patterns) if not self._numbers_an_item(value)]
        worded = [] if SPELLED_WORDS.isdisjoint(self.vocabulary) else list(spelled_numbers(prose))
        if index.has_codes:
            worded += filter(self._is_a_code, letter_codes(prose))
        if worded:
            values = sorted([*values, *worded], key=lambda value: value.start)
        return [look_up(value, index) for value in values]

    def _is_a_code(self, value: Value) -> bool:
        index = self.evidence.index
        if index.owners(value.keys[0]) or index.lookalikes(value):
            return True
        before = words(self.prose[max(0, value.start - 24) : value.start])[-1:]
        names = [name for word in before for name in index.names_by_stem.get(stem(word), ())]
        return any(map(names_key, names)) and (bool(index.fields(value.keys[0])) or not index.knows(value.keys[0]))

    def _numbers_an_item(self, value: Value) -> bool:
        if value.kind is not Kind.NUMBER or self.prose[value.end : value.end + 1] not in ".)":
            return False
        return (
            bool(_ITEM_NUMBER.search(self.prose[max(0, value.start - 12) : value.start]))
            and len(value.text) < 4
            and (self.prose[value.end + 1 : value.end + 2] == " ")
        )

    @lazy
    def names(self) -> list[Mention]:
        return [look_up(name, self.evidence.index) for name in find_names(self.prose)]

    @lazy
    def anchors(self) -> list[Mention]:
        """The ids and names of records, in order."""
        index = self.evidence.index
        found = [mention for mention in self.mentions if mention.records]
        for mention in self.mentions:
            value = mention.value
            owners = index.owners(value.keys[0]) if value.kind is Kind.NUMBER and value.keys else None
            if owners and (len(value.text) >= 3 or _is_called_id(self.prose, value)):
                found.append(Mention(value, mention.fields, owners))
        if index.labels:
            found += self._labels()
        return sorted(found, key=lambda mention: mention.value.start)

    def _labels(self) -> Iterator[Mention]:
        index, vocabulary = self.evidence.index, self.vocabulary
        named: dict[str, str] = {}
        for word in (
            vocabulary
            if len(vocabulary) < len(index.labels)
            else [one for one in index.labels if one in vocabulary or one + "s" in vocabulary]
        ):
            phrases = index.labels.get(word) or index.labels.get(word.removesuffix("s"))
            if phrases and len(phrases) > _FEW_LABELS:
                named |= self._phrases_from(word, phrases)
            elif phrases:
                for phrase, key in phrases.items():
                    last = phrase.rpartition(" ")[2]
                    if last in vocabulary or last + "s" in vocabulary:
                        named[phrase] = key
        taken: list[tuple[int, int]] = []
        for phrase in sorted(named, key=lambda phrase: (-len(phrase), phrase)):
            key = named[phrase]
            for match in _pattern(phrase).finditer(self.folded):
                is_inside = self.folded[match.start() - 1 : match.start()].isalnum()
                if not is_inside and not any(
                    start <= match.start() and match.end() <= end for start, end in taken[-200:]
                ):
                    taken.append(match.span())
                    value = Value(Kind.NAME, *match.span(), self.prose[match.start() : match.end()], (key,))
                    yield Mention(value, index.fields(key), index.owners(key))

    def _phrases_from(self, word: str, phrases: dict[str, str]) -> dict[str, str]:
        """Of very many names that begin alike, those in the reply, without going through them all."""
        tokens = self.tokens
        starts = [position for position, token in enumerate(tokens) if token == word]
        runs = (" ".join(tokens[start : start + length]) for start in starts for length in range(1, _LONGEST_LABEL + 1))
        return {form: phrases[form] for run in runs for form in (run, run.removesuffix("s")) if form in phrases}

    @lazy
    def _starts(self) -> tuple[list[int], list[int]]:
        return [one.value.start for one in self.anchors], [one.value.start for one in self.mentions]

    def anchors_in(self, start: int, end: int) -> list[Mention]:
        return _within(self.anchors, self._starts[0], start, end)

    def mentions_in(self, start: int, end: int) -> list[Mention]:
        return _within(self.mentions, self._starts[1], start, end)

    @lazy
    def unsupported(self) -> list[Mention]:
        """The values that need a source, and neither have one nor follow from others."""
        mentions = self.mentions
        lacking = [at for at, one in enumerate(mentions) if not one.is_supported and self._needs_source(one.value)]
        for position in lacking[:_MAX_DERIVATIONS]:
            self.derive(position)
        # A figure may follow from one that comes after it, and that had to be derived first.
        derived = [(position, mentions[position].working or "") for position in lacking if mentions[position].working]
        for position in lacking[:_MAX_DERIVATIONS]:
            later = [working for at, working in derived if at > position]
            numbers = mentions[position].value.numbers
            # Unless that one was derived from this.
            is_circular = bool(numbers) and any(show(numbers[0]) in working for working in later)
            if later and numbers and not is_circular and not mentions[position].is_supported:
                self.derive(position)
        return [mentions[position] for position in lacking if not mentions[position].is_supported]

    def derive(self, position: int) -> None:
        mention = self.mentions[position]
        value = mention.value
        # A wrong number is reported once: what follows from it is no further fault.
        others = [other.value for other in self.mentions[max(0, position - 60) : position]]
        others += [other.value for other in self.mentions[position + 1 : position + 30] if _is_operand(other)]
        others = [other for other in others if other.keys != value.keys or other.numbers != value.numbers]
        sentence = self.layout.sentence_at(value.start)
        others += self._figures_in_scope(value)
        self.tracer.derive(mention, others, sentence.text[:2000], self.prose[max(0, value.start - 16) : value.start])

    def _figures_in_scope(self, value: Value) -> list[Value]:
        """The amounts in the records named just before: their difference may be given without them."""
        if value.kind is not Kind.AMOUNT:
            return []
        named = [one for one in self.anchors_in(max(0, value.start - 400), value.start) if one.value.kind is Kind.ID][
            -3:
        ]
        found = {
            number: one.value.start
            for one in named
            for record in one.records[-2:]
            for field in record.fields[:30]
            for number, unit in field.reading.numbers[:1]
            if unit == value.unit
        }
        return [Value(value.kind, at, at, "", (), (number,), value.unit, 0.01) for number, at in found.items()]

    def _needs_source(self, value: Value) -> bool:
        if value.kind is Kind.ID and not value.numbers and not is_distinctive(value) and not self.is_own_key(value):
            return False
        if value.kind is Kind.PATH and _PRODUCT_NAME.fullmatch(value.text):
            return False
        if value.kind is Kind.DURATION and _ALL_THE_TIME.match(self.prose, value.start):
            return False
        if value.kind in (Kind.PATH, Kind.ID) and self._is_made_of_known_parts(value):
            return False
        if (
            value.numbers
            and value.numbers[0] in (10, 100, 1000)
            and _SCALE.search(self.prose, max(0, value.start - 8), value.start)
        ):
            return False
        if value.kind is Kind.NUMBER and value.step == 1 and value.numbers[0] <= SMALL:
            return False
        if value.kind in NUMERIC_KINDS and (value.numbers[0] == 0 or value.text.lower().startswith("one")):
            return False
        return not self.is_example(value)

    def _is_made_of_known_parts(self, value: Value) -> bool:
        """A folder above a known file, or figures run together as in "32GB-256GB"."""
        index = self.evidence.index
        if value.kind is Kind.PATH:
            return "." not in value.keys[0].rpartition("/")[2] and all(map(index.knows, words(value.text)))
        runs = re.findall(r"\d+", value.text)
        is_joined = (
            "-" in value.text
            and self.prose[value.start - 2 : value.start].strip(" -").rstrip('″"')[-1:] in "0123456789"
            and value.start > 1
        )
        return is_joined and all(len(run) <= 3 and any(index.between(float(run), float(run))) for run in runs)

    def is_own_key(self, value: Value) -> bool:
        return any(pattern.fullmatch(value.text) for pattern in self.key_patterns)

    def is_example(self, value: Value) -> bool:
        line = self.layout.line_at(value.start)
        if ends_in_example(
            self.prose[max(self.layout.sentence_at(value.start).start, value.start - 160) : value.start]
        ):
            return True
        return bool(line.parent and line.parent.text.endswith(":") and ends_in_example(line.parent.text[-40:]))


def with_own_keys(text: str, patterns: Sequence[re.Pattern[str]]) -> list[Value]:
    """The values in `text`, where whatever fits one of the user's key patterns is an id."""
    values = scan(text)
    spans = [match.span() for pattern in patterns for match in pattern.finditer(text) if match[0]]
    if not spans:
        return values
    kept = [value for value in values if not any(overlap(value.span, span) for span in spans)]
    return sorted([*kept, *(read_key(Kind.ID, text, *span) for span in spans)], key=lambda value: value.start)


def _within(mentions: list[Mention], starts: list[int], start: int, end: int) -> list[Mention]:
    first = bisect_left(starts, start)
    return mentions[first : min(first + 100, bisect_left(starts, end, first))]


def _is_operand(mention: Mention) -> bool:
    return mention.is_supported or (mention.value.kind is Kind.NUMBER and mention.value.numbers[0] <= SMALL)


def _is_called_id(prose: str, value: Value) -> bool:
    return bool(re.search(r"(?:#|\bid\W{0,5})$", prose[max(0, value.start - 8) : value.start], re.IGNORECASE))


@lru_cache(maxsize=4096)
def _pattern(phrase: str) -> re.Pattern[str]:
    return re.compile(r"[\W_]{1,3}".join(map(re.escape, phrase.split())) + r"s?(?![^\W_])")
