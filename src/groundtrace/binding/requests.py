"""What the user has asked for, and what the agent's last reply proposed."""

from collections.abc import Iterable, Iterator, Sequence

from groundtrace.evidence import Document, Evidence
from groundtrace.text import Clause, Doc, Modality, Token, Word
from groundtrace.text.times import TimeWords
from groundtrace.text.tokens import words_at
from groundtrace.text.verbs import families_of
from groundtrace.values.lazy import lazy
from groundtrace.values.value import NUMERIC_KINDS, Kind, Value
from groundtrace.values.words import stems, word_set

# A request is made over a few messages: the wish, the details, the go-ahead.
_RECENT = 4
_LONGEST = 4000
_AGREEING = stems("confirm provide tell know reply share specify")
_SOME = word_set("a an some two three few")
_BEFORE_A_VERB = (
    "please",
    "kindly",
    "mind",
    "you",
    "to",
    "and",
    "i",
    "we",
    "us",
    "just",
    "also",
    "then",
    "now",
    ",",
    ":",
)


class Request:
    def __init__(self, evidence: Evidence, replies: Sequence[Doc], docs: dict[Document, Doc]) -> None:
        """`docs` keeps the user's messages once they are read."""
        self._evidence, self._replies, self._docs = evidence, replies, docs

    def _read(self, count: int) -> list[Doc]:
        for document in self._evidence.questions[-count:]:
            if document not in self._docs:
                self._docs[document] = Doc(document.text[-_LONGEST:])
        return [self._docs[document] for document in self._evidence.questions[-count:]]

    @lazy
    def clauses(self) -> list[Clause]:
        """Those of the user's last message."""
        return [clause for doc in self._read(1) for clause in doc.clauses]

    @lazy
    def stems(self) -> frozenset[str]:
        return frozenset().union(*(clause.stems for clause in self.clauses))

    @lazy
    def recent_tokens(self) -> list[Token]:
        return [token for doc in self._read(2 * _RECENT) for line in doc.lines for token in line.tokens]

    @lazy
    def recent_stems(self) -> frozenset[str]:
        return frozenset(token.stem for token in self.recent_tokens if not token.flags & Word.NO_CONTENT)

    @lazy
    def time_words(self) -> TimeWords:
        return TimeWords(self.recent_tokens)

    @lazy
    def figures(self) -> list[Value]:
        fields = (
            field for one in self._evidence.questions[-_RECENT:] for record in one.records for field in record.fields
        )
        return [value for field in fields for value in field.reading.values if value.kind in NUMERIC_KINDS]

    @lazy
    def bare_numbers(self) -> list[tuple[float, str]]:
        """Five or six digits in the user's last message look like an id, and may be a meter's reading."""
        values = (token.value for clause in self.clauses for token in clause.tokens if token.value)
        return [(one.numbers[0], "") for one in values if one.kind is Kind.ID and one.numbers and len(one.text) < 7][:2]

    @lazy
    def times_told(self) -> list[Value]:
        """The times of day in the agent's last replies, which may be in the user's zone where the data is not."""
        tokens = (token for reply in list(self._replies)[-2:] for line in reply.lines for token in line.tokens)
        return [token.value for token in tokens if token.value and token.value.kind is Kind.TIME][:_RECENT]

    @lazy
    def asked(self) -> frozenset[str]:
        """The verbs, and their families, of what the user has lately asked for."""
        clauses = (clause for doc in self._read(_RECENT if self.is_go_ahead else 2) for clause in doc.clauses)
        return _with_families(token for clause in clauses for token in _wished(clause))

    @lazy
    def just_asked(self) -> frozenset[str]:
        """The very verbs of the user's last message, unless it also reports them as done."""
        told = {token.stem for clause in self.clauses for token in _reported(clause)}
        asking = (one for one in self.clauses if one.modality & (Modality.QUESTION | Modality.ADVICE))
        return frozenset(token.stem for clause in asking for token in _wished(clause)) - told

    @lazy
    def verbs(self) -> frozenset[str]:
        return frozenset(
            token.stem for doc in self._read(2 * _RECENT) for one in doc.clauses for token in _verbs_of(one)
        )

    @lazy
    def asks_yes_or_no(self) -> bool:
        """ "Is it free?", "anything due?"; and not the polite "can you tell me …?"."""
        openings = (clause.tokens[0] for clause in self.clauses if clause.modality & Modality.QUESTION)
        return any(one.flags & (Word.BE | Word.HAVE | Word.DO) or one.word in ("any", "anything") for one in openings)

    @lazy
    def asks_for_an_example(self) -> bool:
        """ "Mock up an example call", and not "for example, in Oslo"."""
        places = (
            (one.tokens, at)
            for one in self.clauses
            for at, token in enumerate(one.tokens)
            if token.flags & Word.EXAMPLE
        )
        return any(
            words_at(tokens, at - 1, at) != ["for"] and not _SOME.isdisjoint(words_at(tokens, at - 3, at))
            for tokens, at in places
        )

    @lazy
    def asks_for_a_change(self) -> bool:
        kinds = {family for root in self.verbs | self.proposed_stems for family in families_of(root)}
        return not kinds.isdisjoint(("change", "book", "create", "return"))

    @lazy
    def offered(self) -> frozenset[str]:
        """The actions that the agent's last reply proposed to take, if it asked for a go-ahead and got one."""
        if not self.is_go_ahead:
            return frozenset()
        last = self._replies[-1]
        clauses = last.clauses if _seeks_a_go_ahead(last) else self._proposals
        # A reply may report one deed and propose the next.
        proposed = (
            one for one in clauses if not _asks_the_user(one) and not (one.flags & Word.HAVE and one.flags & Word.PAST)
        )
        return _with_families(token for one in proposed for token in one.tokens if not token.flags & Word.NO_CONTENT)

    @lazy
    def proposed_stems(self) -> frozenset[str]:
        return frozenset().union(*(clause.stems for clause in self._proposals))

    @lazy
    def _proposals(self) -> list[Clause]:
        clauses = self._replies[-1].clauses if self._replies else []
        return [one for one in clauses if one.modality & (Modality.PLAN | Modality.QUESTION | Modality.POSSIBLE)]

    @lazy
    def is_go_ahead(self) -> bool:
        """Whether the user has just answered a request for confirmation, and neither refuses nor reports back."""
        asks = any(clause.modality & Modality.QUESTION for clause in self._proposals) or any(
            map(_seeks_a_go_ahead, list(self._replies)[-1:])
        )
        objects = any(one.flags & Word.NEGATION or one.tokens[-1].word == "?" for one in self.clauses[:1])
        reports = any(
            one.tokens[0].word == "done" or (any(_reported(one)) and one.flags & Word.SELF) for one in self.clauses[:2]
        )
        return asks and not objects and not reports

    @lazy
    def done_by_the_user(self) -> frozenset[str]:
        """What the user says has just happened, or has at any time been told to do."""
        told = (token for clause in self.clauses for token in _reported(clause))
        return _with_families(told).union(*map(_instructions, self._replies))

    @lazy
    def stated(self) -> frozenset[str]:
        """The stems of what the user has asserted."""
        clauses = (clause for doc in self._read(2 * _RECENT) for clause in doc.clauses)
        return frozenset().union(*(clause.stems for clause in clauses if not clause.modality))


def _verbs_of(clause: Clause) -> Iterator[Token]:
    """The words that stand where a request has its verb or its object: "please cancel", "a refund"."""
    for at, token in enumerate(clause.tokens):
        before = clause.tokens[at - 1] if at else None
        is_placed = (
            before is None
            or before.word in _BEFORE_A_VERB
            or (before.word in ("a", "an", "the") and token.flags & Word.ACTION and token.word[-1] != "s")
        )
        if (
            is_placed
            and not token.flags & Word.NO_CONTENT
            and not (token.flags & Word.PAST and token.word.endswith("ed"))
        ):
            yield token


def _wished(clause: Clause) -> Iterator[Token]:
    """A negation takes back only what follows it, and the word just before."""
    end = next((token.start for token in clause.tokens if token.flags & Word.NEGATION), None)
    return (token for token in _verbs_of(clause) if end is None or token.end < end - 1)


def _asks_the_user(clause: Clause) -> bool:
    opening = [token.word for token in clause.tokens[:4]]
    is_polite = "please" in opening or ("you" in opening and bool(clause.flags & Word.CAN) and "like" not in opening)
    return is_polite and clause.stems.isdisjoint(_AGREEING)


def _seeks_a_go_ahead(reply: Doc) -> bool:
    return not reply.words.isdisjoint(("confirm", "proceed", "shall"))


def _instructions(reply: Doc) -> frozenset[str]:
    """In a reply that seeks a go-ahead, a bare "Cancel the order" is a proposal."""
    is_guiding = not _seeks_a_go_ahead(reply)
    told = (one for one in reply.clauses if _asks_the_user(one) or (is_guiding and one.own_modality & Modality.ADVICE))
    verbs = (token for clause in told for token in _verbs_of(clause))
    return _with_families(token for token in verbs if token.stem not in ("make", "note") and families_of(token.stem))


def _reported(clause: Clause) -> Iterator[Token]:
    """ "I've restarted it", "it is now enabled"; and not "I want it cancelled"."""
    if (
        not clause.modality
        and not clause.is_negated
        and clause.stems.isdisjoint(("want", "need", "like", "get", "request"))
    ):
        yield from (token for token in clause.tokens if token.flags & Word.PAST)


def _with_families(tokens: Iterable[Token]) -> frozenset[str]:
    roots = {token.stem for token in tokens}
    return frozenset(roots | {f"*{family}" for root in roots for family in families_of(root)})
