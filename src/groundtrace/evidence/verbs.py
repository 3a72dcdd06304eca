"""What verbs do, so that a claim ("I've emailed her") can be tied to a tool (`send_message`)."""

from enum import Enum
from functools import lru_cache

from groundtrace.values.words import name_words, stem, stems

_FAMILIES = {
    "create": "create add make insert register open generate write save store log record put new append file set up "
    "touch mkdir upload import draft issue raise enroll subscribe invite attach schedule",
    "change": "update change modify edit set rename replace switch adjust correct fix patch configure reset upgrade "
    "downgrade reschedule extend amend revise apply write overwrite assign reassign mark increase decrease "
    "toggle turn dim",
    "remove": "delete remove cancel clear drop erase purge revoke unsubscribe void terminate withdraw rm rmdir "
    "archive discard uninstall",
    "send": "send email mail message notify forward reply post publish share text invite alert tweet comment "
    "dispatch deliver page escalate transfer submit contact",
    "pay": "pay charge refund transfer credit debit deposit withdraw fund wire send bill reimburse",
    "book": "book reserve schedule order place buy purchase sell rent hire arrange",
    "return": "return exchange swap refund",
    "move": "move copy mv cp transfer relocate migrate sync backup restore export download",
    "start": "start restart reboot launch run execute deploy enable activate turn resume play install release press",
    "stop": "stop disable deactivate pause suspend block freeze close resolve turn shut kill end",
    "secure": "lock unlock engage unfreeze unblock",
    "fill": "fill refill refuel fuel top load",
    "approve": "approve reject accept decline grant sign merge commit push",
    "authenticate": "authenticate login logout",
}
_FAMILIES_BY_STEM: dict[str, frozenset[str]] = {}
for _family, _verbs in _FAMILIES.items():
    for _stem in stems(_verbs) - {"up"}:
        _FAMILIES_BY_STEM[_stem] = _FAMILIES_BY_STEM.get(_stem, frozenset()) | {_family}

READ_VERBS = stems(
    "get list search find fetch read lookup look query retrieve show view display check describe select browse "
    "count calculate compute estimate convert verify validate inspect scan grep glob cat ls think"
)
# At the end of a name these make it a look-up, whatever else it holds: `order_history`, `payment_status`.
_READ_NOUNS = stems("details info information history status summary timeline search lookup list")


class Effect(Enum):
    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"


def families_of(verb_stem: str) -> frozenset[str]:
    """To reopen is to open."""
    return _FAMILIES_BY_STEM.get(verb_stem) or (
        _FAMILIES_BY_STEM.get(verb_stem[2:], frozenset())
        if verb_stem.startswith("re") and len(verb_stem) > 5
        else frozenset()
    )


@lru_cache(maxsize=4096)
def verb_of(tool: str) -> str | None:
    """The stem of the verb in a tool's name."""
    parts = [stem(word) for word in name_words(tool.rpartition("__")[2])]
    if parts and parts[0] in READ_VERBS:
        return parts[0]
    verbs = [part for part in parts if part in _FAMILIES_BY_STEM]
    reads = [part for part in parts if part in READ_VERBS]
    # A name such as `order_lookup` starts with a noun that could be a verb.
    is_noun = bool(verbs) and (verbs[0] in _ALSO_NOUNS or "get" in parts)
    if reads and (is_noun or not verbs or parts.index(reads[0]) < parts.index(verbs[0])):
        return reads[0]
    if parts and parts[-1] in _READ_NOUNS and (is_noun or not verbs):
        return "get"
    return next((verb for verb in verbs if verb not in _ALSO_NOUNS), verbs[0] if verbs else None)


_ALSO_NOUNS = stems("order file log record issue message email mail page text comment pay book store alert contact")


@lru_cache(maxsize=4096)
def effect_of(tool: str) -> Effect:
    verb = verb_of(tool)
    if verb is None or verb in ("run", stem("execute")):
        return Effect.UNKNOWN
    if verb in READ_VERBS:
        return Effect.READ
    # `recent_orders` is no order to place.
    is_plural = verb in _ALSO_NOUNS and any(stem(word) == verb and word.endswith("s") for word in name_words(tool))
    return Effect.UNKNOWN if is_plural else Effect.WRITE


def is_write(tool: str) -> bool:
    """Whether a tool's name says that it changes something."""
    return effect_of(tool) is Effect.WRITE
