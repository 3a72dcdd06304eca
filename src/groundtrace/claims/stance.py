"""What a clause does with its content: assert it, ask, plan, suppose, deny, or generalise."""

import re

from groundtrace.values.words import word_set


class Stance:
    """Bits that combine. They are plain integers because `enum.Flag` is ten times slower to test."""

    ASSERTED = 0
    QUESTION = 1
    PLAN = 2
    CONDITION = 4
    DENIAL = 8
    QUOTING = 16
    GENERAL = 32
    """Said of things at large, or as a guess."""


UNREAL = Stance.QUESTION | Stance.PLAN | Stance.CONDITION | Stance.QUOTING

NEGATIONS = word_set(
    "no not never none nothing neither nor cannot unable without failed fails lack lacks lacking unavailable "
    "missing absent unknown unfortunately"
)
_PLANS = word_set("will would shall can could should must let going need needs want wants wish recommend suggest try")
_CONDITIONS = word_set("if once unless whether when whenever assuming suppose supposing until either")
_GENERALISING = word_set(
    "typically usually generally commonly normally often sometimes may might perhaps possibly probably likely "
    "hypothetically"
)
_IMPERATIVES = word_set(
    "please kindly check consider contact ask make ensure use visit call keep tell provide confirm verify"
)
_QUOTING = re.compile(r"\byou (?:have |had |just )?(?:said|mentioned|asked|told|stated|indicated|believe|think)\b")
_PERCEIVING = re.compile(r"\b(?:i|we) can (?:now |also )?(?:see|confirm|tell you)\b")
_CONTRACTION = re.compile(r"\b(?:won't|can't)|n't\b|'(?:ll|ve|d|re|m)\b|(?:(?<=\bit)|(?<=hat|ere))'s\b")
_EXPANDED = {
    "won't": "will not", "can't": "cannot", "n't": " not", "'ll": " will", "'ve": " have", "'d": " would",
    "'re": " are", "'m": " am", "'s": " is",
}  # fmt: skip
_EXAMPLE_CUE = re.compile(
    r"(?:\be\.g\b|\bfor (?:example|instance)|\bexamples?\b|\bsuch as|\(like\b|\bformat(?:ted)?\b|\bsay,|\bpor ejemplo"
    r"|\bz\. ?B\.|\bzum Beispiel)[^)\n]{0,120}$|(?:\blooks?|\bsomething|,) like(?: this| so)?\W*(?:\S+ or \W*)?$",
    re.IGNORECASE,
)
_EXAMPLE_HINTS = ("e.g", "example", "instance", "such as", "like", "format", "say,", "ejemplo", "z.", "beispiel")


def plain(text: str) -> str:
    """Lower case, single spaces and no contractions."""
    lowered = " ".join(text.lower().replace("’", "'").split())
    return _CONTRACTION.sub(lambda match: _EXPANDED[match[0]], lowered) if "'" in lowered else lowered


def stance_of(text: str, words: list[str]) -> int:
    """The stance that a clause's own words give it. `text` is in `plain` form."""
    present = set(words)
    bits = 0
    if not _PLANS.isdisjoint(present) and not (present & _PLANS == {"can"} and _PERCEIVING.search(text)):
        bits |= Stance.PLAN
    opening = text.partition(": ")[2].split()[:1] if ": " in text[:48] else words[:1]
    if not _IMPERATIVES.isdisjoint(opening) or ("please" in present and ":" not in text[:24]):
        bits |= Stance.QUESTION
    if not _CONDITIONS.isdisjoint(present):
        bits |= Stance.CONDITION
    if not NEGATIONS.isdisjoint(present):
        bits |= Stance.DENIAL
    if "you" in present and _QUOTING.search(text):
        bits |= Stance.QUOTING
    if (general := _GENERALISING & present) and not (
        general == {"may"} and re.search(r"may,? \d|\d\w* (of )?may", text)
    ):
        bits |= Stance.GENERAL
    return bits


def ends_in_example(text: str) -> bool:
    """Whether what follows `text` is offered as an example."""
    tail = text[-160:].lower()
    return any(hint in tail for hint in _EXAMPLE_HINTS) and bool(_EXAMPLE_CUE.search(tail))
