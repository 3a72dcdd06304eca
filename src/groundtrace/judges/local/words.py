"""The core's tokens as written words, each with its part of speech, which the core knows only for closed classes."""

from collections.abc import Sequence
from dataclasses import dataclass

from textblob.en import lexicon, parser, sentiment

from groundtrace.text import Doc, Sentence, Token
from groundtrace.text import Word as Class
from groundtrace.text.tokens import flags_of


@dataclass(frozen=True)
class Word:
    text: str
    tag: str
    """Penn Treebank."""
    start: int
    end: int
    flags: int = 0

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_opinion(self) -> bool:
        return self.lower in sentiment and not self.tag.startswith("NN")


def join(words: Sequence[Word]) -> str:
    gaps = ("" if n == 0 or words[n - 1].end == word.start else " " for n, word in enumerate(words))
    return "".join(gap + word.text for gap, word in zip(gaps, words, strict=True))


def words_of(sentence: Sentence, doc: Doc) -> list[Word]:
    groups: list[list[Token]] = []
    for token in sentence.tokens:
        if groups and _is_one_word(groups[-1][-1], token, doc):
            groups[-1].append(token)
        else:
            groups.append([token])
    starts = [group[0].start for group in groups]
    # A contraction is spelled out.
    texts = [
        group[0].word if starts.count(group[0].start) > 1 else doc.prose[group[0].start : group[-1].end]
        for group in groups
    ]
    flags = list(map(flags_of, groups))
    # "No-show" negates nothing.
    flags = [bits if len(group) == 1 else bits & Class.VALUE for bits, group in zip(flags, groups, strict=True)]
    tagged = zip(texts, _tags(texts, flags), groups, flags, strict=True)
    return [Word(text, tag, group[0].start, group[-1].end, bits) for text, tag, group, bits in tagged]


def _is_one_word(one: Token, other: Token, doc: Doc) -> bool:
    """ "Wi-Fi", "B2B" and "the guest's"."""
    if one.start == other.start:
        return other.word == "s"
    return not (one.flags | other.flags) & Class.MARK and doc.prose[one.end : other.start] in ("", "-")


def _tags(texts: list[str], flags: list[int]) -> list[str]:
    first = texts[0].lower() if texts[0].lower() in lexicon else texts[0]
    tags = [tag for _, tag in parser.find_tags([first, *texts[1:]])]
    tags = ["CD" if bits & Class.VALUE else tag for bits, tag in zip(flags, tags, strict=True)]
    for n, bits in enumerate(flags):
        before, after = tags[n - 1] if n else "", tags[n + 1] if n + 1 < len(tags) else ""
        # The lexicon gives a word its commonest tag; its neighbours show when "features" or "use" is the other thing.
        if tags[n] == "NNS" and _is_verb_here(before, after, texts[n - 1] if n else ""):
            tags[n] = "VBZ"
        elif tags[n] == "NN" and before in ("MD", "PRP"):
            tags[n] = "VB"
        elif tags[n] in ("VB", "VBZ", "VBP") and before in ("JJ", "PRP$") and not bits & Class.AUXILIARY:
            tags[n] = "NN"
    return tags


def _is_verb_here(before: str, after: str, previous_word: str) -> bool:
    """From the tags on either side."""
    takes_figure = before in ("NN", "NNP") and after == "CD"
    return takes_figure or after in ("DT", "PRP$") or before in ("PRP", "WDT") or previous_word == "also"
