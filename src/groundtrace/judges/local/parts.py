"""A sentence, cut into the smallest parts that can be true or false on their own.

"It has a pool and a gym, but no sauna" becomes "It has a pool", "It has a gym" and "It has no sauna". A small model
judges these far better than the whole, and the finding points at the words that are wrong.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from textblob.en import lexicon, parser, sentiment

from groundtrace.findings import Span
from groundtrace.values.words import stem, stems

_TOKEN = re.compile(
    r"(?i:such as|as well as|along with|in addition to)\b|\w+(?=n['’]t)|n['’]t|['’](?:s|re|ve|ll|d|m)\b"
    r"|[ap]\.m\.|[$€£#]?\w+(?:(?:[-/@&+]|(?<=\d)[,:](?=\d)|\.(?=\w))\w+)*%?|[^\s*`_]"
)
_JOINERS = frozenset({",", ";", "—", "and", "or", "nor", "as well as", "along with", "in addition to"})
_TURNS = frozenset({"but", "while", "whereas", "although", "though", "however", "because", "which", "where"})
_EXAMPLES = frozenset({"including", "such as", "with"})
_NEGATIONS = frozenset(
    {
        "no",
        "not",
        "n't",
        "never",
        "without",
        "neither",
        "nor",
        "none",
        "cannot",
        "lack",
        "lacks",
        "lacking",
        "false",
        "unavailable",
        "absent",
    }
)
_REPORTING = stems(
    "praise mention note say said report describe complain appreciate enjoy love criticize express rave recommend "
    "found felt commend highlight"
)
_FINITE = ("VBZ", "VBP", "VBD", "MD")


@dataclass(frozen=True)
class Word:
    text: str
    tag: str
    """Penn Treebank."""
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def lower(self) -> str:
        return self.text.lower().replace("’", "'")

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_opinion(self) -> bool:
        return self.lower in sentiment and not self.tag.startswith("NN")


_THERE_IS = (Word("There", "EX", -20), Word("is", "VBZ", -10))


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
        return (
            not words[0].is_verb and not self.is_attached and all(0 <= b.start - a.end < 4 for a, b in pairwise(words))
        )

    @property
    def span(self) -> Span:
        """Its own words, with the verb if that stands right before them."""
        start = self.words[0].start
        for word in reversed(self.lead):
            if not 0 <= start - word.end < 4 or not (word.is_verb or word.tag in ("RB", "IN", "TO")):
                break
            start = word.start
        return start, self.words[-1].end

    @property
    def statement(self) -> str:
        text = join((*self.lead, *self.words, *self.tail))
        return f"{text[0].upper()}{text[1:]}."

    @property
    def is_negative(self) -> bool:
        return any(word.lower in _NEGATIONS for word in (*self.lead, *self.words))


def join(words: Sequence[Word]) -> str:
    gaps = ("" if n == 0 or words[n - 1].end == word.start else " " for n, word in enumerate(words))
    return "".join(gap + word.text for gap, word in zip(gaps, words, strict=True))


def is_command(sentence: str) -> bool:
    words = _tagged(sentence[:60])
    return bool(words) and words[0].tag == "VB"


def split(sentence: str) -> list[Part]:
    tagged = _tagged(sentence)
    fragments = list(_fragments(tagged))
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
            own, is_example = words, is_example or opener in ("including", "such as")
            if opener in _TURNS:
                lead = tuple(word for word in lead if word.lower not in _NEGATIONS)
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
    reported = next((word.start for word in tagged if stem(word.lower) in _REPORTING), len(sentence))
    return [replace(part, is_hearsay=reported < part.span[1]) for part in parts[first:]]


def _tagged(sentence: str) -> list[Word]:
    matches = list(_TOKEN.finditer(sentence))
    tokens = [match[0].replace("’", "'") for match in matches]
    if tokens and tokens[0].lower() in lexicon:
        tokens[0] = tokens[0].lower()
    tags = [tag for _, tag in parser.find_tags(tokens)]
    tags = ["CD" if any(map(str.isdigit, token)) else tag for token, tag in zip(tokens, tags, strict=True)]
    for n, token in enumerate(tokens):
        before, after = tags[n - 1] if n else "", tags[n + 1] if n + 1 < len(tags) else ""
        # The lexicon gives a word its commonest tag; its neighbours show when "features" or "use" is the other thing.
        if tags[n] == "NNS" and _is_verb_here(before, after, tokens[n - 1] if n else ""):
            tags[n] = "VBZ"
        elif tags[n] == "NN" and before in ("MD", "PRP"):
            tags[n] = "VB"
        elif tags[n] in ("VB", "VBZ", "VBP") and before in ("JJ", "PRP$") and not _is_auxiliary(token):
            tags[n] = "NN"
    return [Word(match[0], tag, match.start()) for match, tag in zip(matches, tags, strict=True)]


def _is_verb_here(before: str, after: str, previous_word: str) -> bool:
    """From the tags on either side."""
    takes_figure = before in ("NN", "NNP") and after == "CD"
    return takes_figure or after in ("DT", "PRP$") or before in ("PRP", "WDT") or previous_word == "also"


def _is_auxiliary(token: str) -> bool:
    return token.lower() in ("is", "are", "has", "have", "does", "do")


def _fragments(words: list[Word]) -> Iterator[tuple[str, tuple[Word, ...]]]:
    """The stretches between commas and conjunctions, each with the word that opened it."""
    opener, current, depth, quoted = "", list[Word](), 0, False
    for n, word in enumerate(words):
        depth += (word.text == "(") - (word.text == ")" and depth > 0)
        quoted ^= word.text in '"“”'
        cuts = word.lower in _JOINERS or word.lower in _TURNS or word.lower in _EXAMPLES
        if cuts and not depth and not quoted and not (current and _holds_together(current, word, words[n + 1 :])):
            if _has_content(current):
                yield opener, _trimmed(current)
                opener = ""
            current = []
            opener = opener if opener in _TURNS or opener in _EXAMPLES else word.lower
        else:
            current.append(word)
    if _has_content(current):
        yield opener, _trimmed(current)


def _holds_together(before: list[Word], word: Word, after: list[Word]) -> bool:
    """Ranges, dates, addresses, and phrases that only qualify what they follow."""
    if word.lower == "and":
        return any(earlier.lower == "between" for earlier in before[-4:])
    if word.lower == "with":
        return before[-1].is_verb
    if word.text != "," or not after:
        return False
    names = ("NNP", "NNPS", "CD")
    qualifies = after[0].tag in ("IN", "TO") and after[0].lower not in _TURNS | _EXAMPLES | _JOINERS
    is_place = before[-1].tag in names and after[0].tag in names and any(w.tag == "IN" for w in before[-6:])
    return qualifies or is_place


def _has_content(words: Sequence[Word]) -> bool:
    return any(word.tag.startswith(("NN", "JJ", "VB", "CD")) for word in words)


def _trimmed(words: list[Word]) -> tuple[Word, ...]:
    kept = [n for n, word in enumerate(words) if word.text not in ".!:-•|>#"]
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
        return word.tag == "VBN" and after_subject and (not has_lead or opener in _TURNS)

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
