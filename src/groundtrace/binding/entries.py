"""Which of the ledger's entries a claimed action may be."""

from collections.abc import Iterable
from enum import IntEnum

from groundtrace.claims import Did, Voice
from groundtrace.evidence import Attempt, Effect, Entry, Evidence, Outcome
from groundtrace.text.lexicon import Word, classes_of
from groundtrace.text.states import groups_of
from groundtrace.text.verbs import LIGHT_VERBS, families_of
from groundtrace.values.identifiers import form_of
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, stem, stems, words

# A command that does one of these names it, so no other command can have done it on the side.
_SHOWS_IN_A_COMMAND = stems("commit push merge deploy restart publish")
_MESSAGES = stems("email mail message text sms letter notification notify confirmation receipt invite link")
_ANY_OBJECT = stems("request change successfully information details account system success")


class Fit(IntEnum):
    NONE = 0
    ASIDE = 1
    """The call's arguments or its result speak of the action, or its name of the object."""
    FAMILY = 2
    """A verb of like meaning."""
    OBJECT = 3
    """A verb of like meaning, on the same kind of thing."""
    VERB = 4
    BOTH = 5


def families(deed: Did) -> frozenset[str]:
    return frozenset(family for action in deed.actions for family in families_of(action))


def marks(deed: Did) -> frozenset[str]:
    """The action as `Request` lists actions."""
    return deed.actions | {f"*{family}" for family in families(deed)}


def fit_of(deed: Did, entry: Entry) -> Fit:
    if entry.effect is Effect.READ:
        return Fit.NONE
    things = deed.object - _ANY_OBJECT
    has_object = not things.isdisjoint(entry.names - entry.verbs) or any(is_about(entry, key) for key in deed.keys)
    actions = deed.actions - LIGHT_VERBS or deed.actions
    if not actions.isdisjoint(
        entry.verbs if entry.has_failed else entry.verbs | entry.reported | entry.denied
    ) or not actions.isdisjoint(entry.names):
        return Fit.BOTH if has_object else Fit.VERB
    if not families(deed).isdisjoint(entry.families):
        return Fit.OBJECT if has_object or not things.isdisjoint(entry.names) else Fit.FAMILY
    if (not actions or actions <= LIGHT_VERBS) and not things.isdisjoint(entry.names):
        return Fit.OBJECT
    is_mentioned = not actions.isdisjoint(entry.topic) or ("pay" in families(deed) and "pay" in entry.topic)
    return (
        Fit.ASIDE if is_mentioned or (not things.isdisjoint(entry.names) and "send" not in families(deed)) else Fit.NONE
    )


def entries_in(attempts: Iterable[Attempt], evidence: Evidence) -> list[Entry]:
    """Those that may have changed something."""
    entries = (
        entry for attempt in attempts if attempt.effect is not Effect.READ for entry in evidence.entries(attempt)
    )
    return [entry for entry in entries if entry.effect is not Effect.READ and not _is_inert(entry)]


def _is_inert(entry: Entry) -> bool:
    """A listing, or a scratchpad: it takes one text in prose and returns nothing, or keeps a list of things to do."""
    attempt = entry.attempt
    if "todo" in entry.names and "content" in dict(attempt.arguments):
        return True
    # A name that is only a plural noun, answered with a list of records, is a look-up.
    first = attempt.result.records[0] if attempt.result and attempt.result.records else None
    is_a_listing = first is not None and first.position is not None and len(first.fields) > 1
    if is_a_listing and entry.name.endswith("s") and len(entry.names) == 1 and not entry.verbs and not entry.is_general:
        return True
    takes_prose = len(attempt.arguments) == 1 and str(attempt.arguments[0][1]).count(" ") > 5
    is_blank = attempt.result is not None and not attempt.result.text.strip()
    return entry.effect is Effect.UNKNOWN and not entry.is_general and takes_prose and is_blank


def is_about(entry: Entry, key: Value) -> bool:
    attempt, wanted = entry.attempt, key.text.lstrip("#").lower()
    is_given = key.keys[0] in attempt.values or any(wanted in str(value).lower() for _, value in attempt.arguments)
    return is_given or (attempt.result is not None and not entry.has_failed and wanted in attempt.result.text.lower())


def other_target(entry: Entry, key: Value) -> Value | None:
    """The key of the same kind that the call was given in place of this one."""
    if key.kind is Kind.NAME or is_about(entry, key):
        return None
    alike = (one for one in entry.attempt.identities if one.kind is key.kind)
    return next((one for one in alike if key.kind is Kind.EMAIL or form_of(one.text) == form_of(key.text)), None)


def could_have_done(entry: Entry, deed: Did) -> bool:
    """Whether a call that does not name the action may still have done it. Tools and replies often use other words."""
    if entry.command and "tests" in entry.checks and "change" in families(deed) and deed.keys:
        return False
    if entry.command:
        return deed.actions.isdisjoint(_SHOWS_IN_A_COMMAND) or not entry.names.isdisjoint(("sh", "make", "script"))
    if deed.keys and not entry.is_general and all(other_target(entry, key) for key in deed.keys):
        return False
    if entry.families == {"authenticate"} and not entry.is_general:
        return not families(deed) or "authenticate" in families(deed)
    is_a_message = "send" in families(deed) and not _MESSAGES.isdisjoint(deed.object | deed.actions)
    return entry.is_general or not entry.families or not is_a_message or not _MESSAGES.isdisjoint(entry.names)


def is_a_side_effect(entry: Entry, deed: Did) -> bool:
    """Whether a call that another claim accounts for may have done this too."""
    if entry.is_general or not entry.families or not families(deed):
        return True
    is_related = any(is_about(entry, key) for key in deed.keys) or not (deed.object - _ANY_OBJECT).isdisjoint(
        entry.topic
    )
    return "send" not in families(deed) and (is_related or deed.voice is not Voice.OWN)


def is_on_record(deed: Did, evidence: Evidence) -> bool:
    """Whether a look-up shows the thing in the state that the action leaves. News needs the thing's own record."""
    index, roots = evidence.index, deed.actions | {deed.verb}
    keyed = [member for key in deed.keys for record in index.owners(key.keys[0]) for member in record.family()]
    records = keyed or ([] if deed.is_news else [one for document in evidence.results for one in document.records])
    groups = groups_of(roots)
    for field in (field for record in records if record.is_data for field in record.fields):
        said = stems(field.text) if isinstance(field.value, str) else frozenset()
        if field.reading.is_state and (not roots.isdisjoint(said) or groups & groups_of(said)):
            return True
        if deed.verb in said or (field.value and deed.verb in name_stems(field.name)):
            return True
    return False


def sequels(failed: Entry, evidence: Evidence) -> list[Attempt]:
    """The later calls that brought something on the same thing: a check of it, or another way to do it."""
    own, things = failed.attempt, failed.names - failed.verbs
    keys = {key.keys[0] for key in own.identities}
    later = (one for one in evidence.this_turn if one.message > own.message and one.outcome is Outcome.DATA)
    return [
        one
        for one in later
        if one.tool != own.tool and not (things.isdisjoint(name_stems(one.tool)) and keys.isdisjoint(one.values))
    ]


def shows_done(deed: Did, attempt: Attempt) -> bool:
    """Whether a later result has the state that the action leaves, or the key that the reply gives for a new thing."""
    records = attempt.result.records if attempt.result else []
    said = frozenset(
        root for one in records for field in one.fields if field.reading.is_state for root in stems(field.text)
    )
    is_made = "create" in families(deed) and any(
        key.keys == own.keys for key in deed.keys for one in records for own in one.keys
    )
    return is_made or not deed.actions.isdisjoint(said)


def was_done_already(deed: Did, failed: Entry) -> bool:
    """Whether a call failed because there was nothing left to do. "Already shipped" has not cancelled an order."""
    said = words(failed.attempt.result.text[:300]) if failed.attempt.result else []
    if "already" not in said:
        return "exists" in said and {"no", "not"}.isdisjoint(said) and "create" in families(deed)
    following = [word for word in said[said.index("already") + 1 :] if word != "been"][:1]
    states = frozenset(stem(word) for word in following if classes_of(word) & Word.PAST)
    theirs = {family for root in states for family in families_of(root)}
    is_another = bool(theirs or groups_of(states)) and theirs.isdisjoint(families(deed))
    return not is_another or not states.isdisjoint(deed.actions) or bool(groups_of(states) & groups_of(deed.actions))
