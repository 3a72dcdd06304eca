"""Things that a reply says there are, and that the evidence never mentions: "it comes with a prepaid label"."""

from collections.abc import Callable, Sequence

from groundtrace.judges.local.doubts import Doubt, Test
from groundtrace.judges.local.facts import Facts, premise
from groundtrace.judges.local.parts import Part
from groundtrace.judges.local.words import Word, join
from groundtrace.judges.retrieval import terms
from groundtrace.values.words import squeeze, stem, stems

Likeness = Callable[[Sequence[str], Sequence[str]], list[list[float]]]

_HAVING = stems("has have offer provide include feature serve support accept boast come cover contain sell equip")
_GETTING = stems("receive get")
_ON_OFFER = frozenset({"available", "included", "provided", "offered"})
# Nouns that name no thing of their own. Words near them in the model's vocabulary count too.
_ABSTRACT = (
    "variety", "option", "range", "quality", "experience", "feature", "aspect", "ability", "selection", "choice",
    "issue", "thing", "service", "performance", "convenience", "item", "information", "detail", "type", "place", "way",
    "time", "people", "use", "mood", "style", "environment", "opinion", "feedback", "problem", "instruction",
    "opportunity",
)  # fmt: skip
_ABSTRACT_FROM = 0.2
_LONGEST_ITEM = 4
_NEIGHBOURS = 3
_ENTAILED = 0.1


def invention(part: Part, facts: Facts, likeness: Likeness) -> Doubt | None:
    item = _item(part)
    named = [word for word in item if terms(word.text) and word.lower != "free"]
    if any(word.is_opinion for word in named):
        return None
    if not named or all(_is_known(word, facts) for word in named):
        return None
    closeness = likeness([word.lower for word in named], _ABSTRACT)
    specific = [word for word, row in zip(named, closeness, strict=True) if sum(sorted(row)[-3:]) / 3 < _ABSTRACT_FROM]
    if not specific or _is_known(specific[-1], facts):
        return None
    # The evidence may say it in other words, so the model reads the facts with the nearest ones.
    vocabulary = facts.vocabulary
    rows = likeness([word.lower for word in specific], vocabulary)
    nearest = [word for row in rows for _, word in sorted(zip(row, vocabulary, strict=True))[-_NEIGHBOURS:]]
    premises = (premise(facts.covering(terms(word), facts.holding(terms(word))[:50])) for word in nearest)
    statement = f"It has {join(item)}."
    unless = tuple(Test(text, statement, "entailed", _ENTAILED) for text in dict.fromkeys(premises))
    return Doubt("unsupported", f'Nothing in the evidence mentions "{join(item)}".', None, unless=unless)


def _item(part: Part) -> tuple[Word, ...]:
    """The plain noun phrase that the part says something has, or none."""
    words = (*part.words, *part.tail)
    # Figures and identifiers are the rules' to trace.
    if not _says_there_is(part) or any(word.tag == "CD" or "_" in word.text for word in words):
        return ()
    item: list[Word] = []
    for word in words:
        if word.lower == "of":
            # "a mix of", "plenty of": the thing itself follows.
            item.clear()
        elif word.tag in ("IN", "TO", "WDT") or word.lower in _ON_OFFER or word.lower in ("is", "are"):
            break
        elif item or word.lower not in ("a", "an", "both", "also"):
            item.append(word)
    return tuple(item) if 0 < len(item) <= _LONGEST_ITEM and _names_a_thing(item, part) else ()


def _says_there_is(part: Part) -> bool:
    verbs = [word.lower for word in part.lead if word.is_verb]
    verb, subject = (stem(verbs[-1]), part.lead[0].lower) if verbs else ("", "")
    # A bare "have" is as often a wish ("have fun") as a statement.
    if part.is_negative or part.is_hearsay or (verbs == ["have"] and subject not in ("they", "we")):
        return False
    is_promised = verb in _GETTING and subject == "you"
    is_offered = (*part.words, *part.tail)[-1].lower in _ON_OFFER
    return part.is_example or part.is_attached or verb in _HAVING or is_promised or is_offered


def _names_a_thing(item: list[Word], part: Part) -> bool:
    first, last = item[0], item[-1]
    # "other dishes" only sums up the list that it ends.
    if any(word.tag not in ("NN", "NNS", "JJ", "VBG") or word.lower == "other" for word in item):
        return False
    # "with" also brings in events and appraisals: "with prices rising", "with generous room".
    if part.is_attached and any(word.tag in ("JJ", "VBG") for word in item):
        return False
    # "such as paying bills", "providing shade"
    is_activity = stem(first.lower) in _HAVING or (part.is_example and len(item) > 1 and first.lower.endswith("ing"))
    # "expandable by card"
    is_description = last.tag == "JJ" and last is not (*part.words, *part.tail)[-1]
    return not (is_activity or is_description)


def _is_known(word: Word, facts: Facts) -> bool:
    return stem(squeeze(word.text)) in facts.index or all(term in facts.index for term in terms(word.text))
