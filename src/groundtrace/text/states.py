"""The words for what state a thing is in, and for yes and no."""

from groundtrace.values.words import stems

# Words of one group can describe one state, so none of them contradicts another.
_GROUPS = (
    "active enabled live valid current open running online operational healthy ok good",
    "inactive disabled suspended paused frozen blocked locked deactivated stopped offline down hold",
    "pending waiting awaiting queued unprocessed submitted requested received open new placed review unconfirmed todo "
    "created",
    "processing progress ongoing underway started working preparing running",
    "shipped dispatched transit sent route",
    "delivered arrived received",
    "cancelled canceled voided void terminated revoked withdrawn",
    "completed complete done finished closed resolved succeeded successful success fulfilled processed passed fixed",
    "confirmed booked approved accepted scheduled reserved success successful succeeded",
    "failed error errored unsuccessful declined denied rejected broken",
    "paid settled",
    "unpaid overdue due late outstanding delinquent",
    "delayed late postponed",
    "expired lapsed ended",
    "refunded reimbursed returned",
    "available vacant free",
    "unavailable full taken sold occupied",
    "reserved hold held",
    "merged",
    "draft",
)
# Each group by its first word, with those that a writer may loosely use for it: an unpaid invoice is "open".
_OVERLAPS = {
    "active": "pending processing unpaid confirmed shipped delayed paid available",
    "pending": "unpaid processing draft delayed inactive",
    "processing": "shipped",
    "completed": "delivered paid merged refunded confirmed",
    "confirmed": "paid unavailable",
    "inactive": "cancelled expired unavailable failed",
    "failed": "unpaid",
}
_NUMBERS = {group.split()[0]: number for number, group in enumerate(_GROUPS)}
_OVERLAPPING = {frozenset((_NUMBERS[one], _NUMBERS[other])) for one in _OVERLAPS for other in _OVERLAPS[one].split()}
_GROUPS_BY_STEM: dict[str, frozenset[int]] = {}
for _number, _group in enumerate(_GROUPS):
    for _stem in stems(_group):
        _GROUPS_BY_STEM[_stem] = _GROUPS_BY_STEM.get(_stem, frozenset()) | {_number}
_UNBEGUN = frozenset({_NUMBERS["pending"], _NUMBERS["failed"], _NUMBERS["draft"]})
_ENDS = stems("approved shipped delivered cancelled canceled refunded merged resolved")

# As often said of an errand, an offer or a day as of a record's state.
VAGUE_STATES = stems(
    "good ok current new free full due working sent received done complete success successful available down review "
    "valid open live hold late taken route error fixed placed submitted requested started confirmed scheduled "
    "processed created"
)
LOOSE_STATES = VAGUE_STATES | stems("progress underway ongoing")
TRUTHS = dict.fromkeys(
    [
        "yes",
        "true",
        "on",
        "enabled",
        "available",
        "included",
        "allowed",
        "offered",
        "accepted",
        "provided",
        "active",
        "✅",
        "✓",
        "✔",
    ],
    True,
) | (dict.fromkeys(["no", "not", "false", "off", "disabled", "unavailable", "none", "prohibited", "❌", "✗"], False))


def groups_of(roots: frozenset[str]) -> frozenset[int]:
    return frozenset(group for root in roots for group in _GROUPS_BY_STEM.get(root, ()))


def is_state(root: str) -> bool:
    return root in _GROUPS_BY_STEM


def may_overlap(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two states can hold of one thing at once."""
    pairs = [frozenset((first, second)) for first in groups_of(one) for second in groups_of(other)]
    return bool(pairs) and _OVERLAPPING.issuperset(pairs)


def is_short_of(actual: frozenset[str], said: frozenset[str]) -> bool:
    """Whether a thing in one state cannot have passed through another."""
    has_not_begun = bool(groups_of(actual)) and groups_of(actual) <= _UNBEGUN
    return has_not_begun and not _ENDS.isdisjoint(said)
