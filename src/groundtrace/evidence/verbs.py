"""What a tool's name says of its effect. A name is only a hint."""

from enum import Enum
from functools import lru_cache

from groundtrace.text.verbs import ACTION_VERBS, READ_VERBS
from groundtrace.values.words import name_words, stem, stems

# At the end of a name these make it a look-up, whatever else it holds: `order_history`, `payment_status`.
_READ_NOUNS = stems("details info information history status summary timeline search lookup list")
_ALSO_NOUNS = stems(
    "order file log record issue message email mail page text comment pay book store alert contact document note "
    "report new bill credit flag schedule top end fuel return exchange"
)
_ON_A_LIST = stems("add append remove delete create update clear")


class Effect(Enum):
    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"


def _words_of(tool: str) -> tuple[str, ...]:
    return name_words(tool.rpartition("__")[2].rpartition(".")[2])


def _nouns_in(tool: str) -> frozenset[str]:
    """`settings` and `terminal` have the stems of verbs, and are none."""
    formed = (word for word in _words_of(tool) if word.endswith(("s", "al")) and not word.endswith("ss"))
    return _ALSO_NOUNS.union(map(stem, formed))


@lru_cache(maxsize=4096)
def verb_of(tool: str) -> str | None:
    """The stem of the verb in a tool's name."""
    parts = list(map(stem, _words_of(tool)))
    nouns = _nouns_in(tool)
    if parts[:1] == ["list"] and parts[-1] in _ON_A_LIST - nouns:
        return parts[-1]
    if parts and parts[0] in READ_VERBS and parts[1:2] not in (["in"], ["out"]):
        return parts[0]
    verbs = [part for part in parts if part in ACTION_VERBS]
    reads = [part for part in parts if part in READ_VERBS and parts[1:2] not in (["in"], ["out"])]
    # A name such as `order_lookup` starts with a noun that could be a verb.
    is_noun = bool(verbs) and (verbs[0] in nouns or "get" in parts)
    if reads and (is_noun or not verbs or parts.index(reads[0]) < parts.index(verbs[0])):
        return reads[0]
    if parts and parts[-1] in _READ_NOUNS and (is_noun or not verbs):
        return "get"
    if (
        verbs
        and verbs[0] == parts[0] not in nouns - _ALSO_NOUNS
        and len(parts) > 1
        and parts[1] not in ACTION_VERBS - nouns
    ):
        return verbs[0]
    either = (verb for verb in verbs if verb in _ALSO_NOUNS)
    return next((verb for verb in verbs if verb not in nouns), next(either, None))


@lru_cache(maxsize=4096)
def effect_of(tool: str) -> Effect:
    verb = verb_of(tool)
    if verb is None:
        return Effect.UNKNOWN
    if verb in READ_VERBS:
        return Effect.READ
    # `recent_orders` is no order to place, and `tool_store` stores nothing.
    first = _words_of(tool)[0]
    is_noun = verb in _ALSO_NOUNS and (stem(first) != verb or first.endswith("s"))
    return Effect.UNKNOWN if is_noun else Effect.WRITE


def is_write(tool: str) -> bool:
    """Whether a tool's name says that it changes something."""
    return effect_of(tool) is Effect.WRITE
