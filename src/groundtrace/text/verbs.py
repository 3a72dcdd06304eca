"""What verbs do, so that "I've emailed her" can be tied to a tool called `send_message`."""

from functools import lru_cache

from groundtrace.values.words import stems

_FAMILIES = {
    "create": "create add make insert register open generate write save store log record put append file set touch "
    "mkdir upload import draft issue raise enroll subscribe invite attach schedule document note remember plot new",
    "change": "update change modify edit set rename replace switch adjust correct fix patch configure reset upgrade "
    "downgrade reschedule extend amend revise apply write overwrite assign reassign mark increase decrease toggle "
    "lower reduce turn dim waive renew rotate scale shift",
    "remove": "delete remove cancel clear drop erase purge revoke unsubscribe void terminate withdraw rm rmdir "
    "archive discard uninstall retract",
    "send": "send email mail message notify forward reply post publish share text invite alert tweet comment "
    "dispatch page escalate transfer submit contact report inform flag",
    "pay": "pay charge refund transfer credit debit deposit withdraw fund wire bill reimburse checkout",
    "book": "book reserve schedule order place buy purchase sell rent hire arrange checkout",
    "return": "return exchange swap refund",
    "move": "move copy mv cp transfer relocate migrate sync backup restore export download",
    "start": "start restart reboot launch deploy enable activate reactivate turn resume play install release press",
    "stop": "stop disable deactivate pause suspend block freeze close resolve turn shut kill end mute",
    "secure": "lock unlock engage unfreeze unblock",
    "fill": "fill refill refuel fuel top",
    "approve": "approve reject accept decline grant sign",
    "version": "merge commit push rebase revert",
    "authenticate": "authenticate login logout",
}
_FAMILIES_BY_STEM: dict[str, frozenset[str]] = {}
for _family, _verbs in _FAMILIES.items():
    for _stem in stems(_verbs):
        _FAMILIES_BY_STEM[_stem] = _FAMILIES_BY_STEM.get(_stem, frozenset()) | {_family}

ACTION_VERBS = frozenset(_FAMILIES_BY_STEM)
READ_VERBS = stems(
    "get list search find fetch read lookup look query retrieve show view display check describe select browse "
    "count calculate compute estimate convert verify validate inspect scan grep glob cat ls goto navigate"
)
# These take their meaning from their object: to process a refund is to refund.
LIGHT_VERBS = stems("process complete confirm finalize finalise make issue initiate execute perform do finish handle")


@lru_cache(maxsize=8192)
def families_of(verb_stem: str) -> frozenset[str]:
    """To reopen is to open."""
    is_repeat = verb_stem.startswith("re") and len(verb_stem) > 5
    return _FAMILIES_BY_STEM.get(verb_stem) or _FAMILIES_BY_STEM.get(verb_stem[2:] if is_repeat else "", frozenset())
