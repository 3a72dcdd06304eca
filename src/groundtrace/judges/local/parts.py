"""Statements for the model: each member of a list in the core's clauses, with the subject and verb that it shares.

"It has a pool and a gym, but no sauna" becomes "It has a pool", "It has a gym" and "It has no sauna". A small model
judges these far better than the whole, and the finding points at the words that are wrong.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from groundtrace.findings import Span
from groundtrace.judges.local.words import Word, join, words_of
from groundtrace.text import Doc, Sentence
from groundtrace.text import Word as Class
from groundtrace.values.words import stem, stems

_JOINERS = frozenset({",", "and", "or", "nor", "as well as", "along with", "in addition to"})
_EXAMPLES = frozenset({"including", "such as"})
_LINKS = _JOINERS | _EXAMPLES | {"with"}
_NEW_CLAUSE = "clause"
_REPORTING = stems(
    "praise mention note say said report describe complain appreciate enjoy love criticize express rave recommend "
    "found felt commend highlight"
)
_FINITE = ("VBZ", "VBP", "VBD", "MD")
_THERE_IS = (Word("There", "EX", -20, -15), Word("is", "VBZ", -10, -8))


@dataclass(frozen=True)
class Part:
    lead: tuple[Word, ...]
    """The subject and verb, which it may share with other parts."""
    words: tuple[Word, ...]
    """What it says of them."""
    tail: tuple[Word, ...] = ()
    """A noun that it shares with the next part: "parking", in "street and valet parking"."""
    is_example: bool = False
    is_whole: bool = False
    """`words` is a clause that ends in its verb."""
    is_hearsay: bool = False
    """The sentence reports what someone said or felt, which has too many wordings for a small model."""

    @property
    def is_attached(self) -> bool:
        """It follows "with"."""
        return self.lead[:2] == _THERE_IS

    @property
    def is_clause(self) -> bool:
        """It has a subject and a verb of its own, so that `statement` is the writer's own wording."""
        if not self.lead:
            return self.is_whole
        words = (*self.lead, *self.words)
        return not words[0].is_verb and not self.is_attached and all(b.start - a.end < 4 for a, b in pairwise(words))

    @property
    def span(self) -> Span:
        """Its own words, with the verb if that stands right before them."""
        start = self.words[0].start
        for word in reversed(self.lead):
            if start - word.end >= 4 or not (word.is_verb or word.tag in ("RB", "IN", "TO")):
                break
            start = word.start
        return start, self.words[-1].end

    @property
    def statement(self) -> str:
        text = join((*self.lead, *self.words, *self.tail))
        return f"{text[0].upper()}{text[1:]}."

    @property
    def is_negative(self) -> bool:
        return any(word.flags & Class.NEGATION or word.lower == "false" for word in (*self.lead, *self.words))


def parts_of(doc: Doc) -> list[Part]:
    return [part for line in doc.lines for sentence in line.sentences for part in _parts(sentence, doc)]


def _parts(sentence: Sentence, doc: Doc) -> list[Part]:
    tagged = words_of(sentence, doc)
    fragments = [
        member
        for clause in sentence.clauses
        for member in _members([word for word in tagged if clause.start <= word.start < clause.tokens[-1].end])
    ]
    parts: list[Part] = []
    subject: tuple[Word, ...] = ()
    lead: tuple[Word, ...] = ()
    is_example = False
    for position, (opener, words) in enumerate(fragments):
        verb = _verb_group(words, opener, bool(lead))
        if verb:
            start, end = verb
            subject = words[:start] or subject
            lead = (*subject, *words[start:end])
            own, is_example = words[end:], False
            if not own:
                # "Parking is provided": the subject is the news.
                parts.append(Part(() if start else subject, words, is_whole=start > 0))
                continue
        else:
            own, is_example = words, is_example or opener in _EXAMPLES
            if opener == _NEW_CLAUSE:
                lead = tuple(word for word in lead if not word.flags & Class.NEGATION)
            elif opener == "with":
                lead = _THERE_IS
        following = fragments[position + 1] if position + 1 < len(fragments) else None
        goes_on = bool(following and following[0] in _JOINERS and not _verb_group(following[1], following[0], True))
        tail = _shared_noun(own, fragments[position + 1 :]) if goes_on else ()
        parts.append(Part(lead, own, tail, is_example))
        if (verb or opener == "with") and own[0].lower in ("no", "neither"):
            lead = (*lead, own[0])
    # What stands before the first verb is an opening phrase, or a subject that has been cut from its verb.
    first = next((n for n, part in enumerate(parts) if part.lead or part.is_whole or part.is_example), 0)
    reported = next((word.start for word in tagged if stem(word.lower) in _REPORTING), sentence.end)
    return [replace(part, is_hearsay=reported < part.span[1]) for part in parts[first:]]


def _members(words: list[Word]) -> Iterator[tuple[str, tuple[Word, ...]]]:
    """The members of a clause's lists, each with the link that opened it."""
    opener, current, depth, quoted = _NEW_CLAUSE, list[Word](), 0, False
    n = int(bool(words) and (bool(words[0].flags & Class.SUBORDINATOR) or words[0].tag == "WDT"))
    while n < len(words):
        word = words[n]
        depth += (word.text == "(") - (word.text == ")" and depth > 0)
        quoted ^= bool(word.flags & Class.QUOTE)
        link = next((said for size in (3, 2, 1) if (said := join(words[n : n + size]).lower()) in _LINKS), "")
        if not link or depth or quoted or (current and _holds_together(current, link, words[n + 1 :])):
            current.append(word)
            n += 1
            continue
        if _has_content(current):
            yield opener, _trimmed(current)
            opener = ""
        # In "but, as well as …" and "including, for one, …" the first link is the one that tells.
        is_kept = opener in _EXAMPLES or opener == "with" or (opener == _NEW_CLAUSE and link in _JOINERS)
        opener = opener if is_kept else link
        current, n = [], n + len(link.split())
    if _has_content(current):
        yield opener, _trimmed(current)


def _holds_together(before: list[Word], link: str, after: list[Word]) -> bool:
    """Ranges, addresses, and phrases that only qualify what they follow."""
    if link == "and":
        return any(earlier.lower == "between" for earlier in before[-4:])
    if link == "with":
        return before[-1].is_verb
    if link != "," or not after:
        return False
    names = ("NNP", "NNPS", "CD")
    is_linked = any(join(after[:size]).lower() in _LINKS for size in (1, 2, 3))
    is_place = before[-1].tag in names and after[0].tag in names and any(w.tag == "IN" for w in before[-6:])
    return (after[0].tag in ("IN", "TO") and not is_linked) or is_place


def _has_content(words: Sequence[Word]) -> bool:
    return any(word.tag.startswith(("NN", "JJ", "VB", "CD")) and not word.flags & Class.MARK for word in words)


def _trimmed(words: list[Word]) -> tuple[Word, ...]:
    kept = [n for n, word in enumerate(words) if not word.flags & Class.MARK or word.text in '()"“”%']
    return tuple(words[kept[0] : kept[-1] + 1])


def _verb_group(words: tuple[Word, ...], opener: str, has_lead: bool) -> Span | None:
    """Where the fragment's own verb stands, with its auxiliaries, adverbs and preposition."""

    def is_main(n: int, word: Word) -> bool:
        if n and words[n - 1].lower in ("that", "who", "to"):
            return False
        if word.tag in _FINITE or (word.tag == "VB" and n > 0):
            return True
        # A past tense, which the lexicon takes for a participle.
        after_subject = n > 0 and words[n - 1].tag.startswith(("NN", "PRP", "RB", "DT"))
        return word.tag == "VBN" and after_subject and (not has_lead or opener == _NEW_CLAUSE)

    start = next((n for n, word in enumerate(words) if is_main(n, word)), None)
    if start is None:
        return None
    end = start + 1
    while start and words[start - 1].tag == "RB":
        start -= 1
    while end < len(words) and _continues_verb(words, end):
        end += 1
    if end + 1 < len(words) and words[end].tag in ("IN", "TO") and words[end].lower != "that":
        end += 1
    return start, end


def _continues_verb(words: tuple[Word, ...], n: int) -> bool:
    word, following = words[n], words[n + 1].tag if n + 1 < len(words) else ""
    describes_noun = word.tag in ("VBN", "VBG") and following.startswith("NN")
    return word.tag == "RB" or (word.is_verb and not describes_noun)


def _shared_noun(own: tuple[Word, ...], rest: list[tuple[str, tuple[Word, ...]]]) -> tuple[Word, ...]:
    if not own[-1].tag.startswith(("JJ", "VBN")):
        return ()
    for _, words in rest:
        if len(words) > 1 and words[0].tag.startswith(("JJ", "VBN")) and words[1].tag.startswith("NN"):
            return (words[1],)
        if len(words) > 1:
            break
    return ()
