"""The look-ups that gave nothing, and what each was about."""

from typing import Any

from groundtrace.binding.model import Silence
from groundtrace.claims import Claim, Says
from groundtrace.claims.statements import CONTAINERS
from groundtrace.evidence import Attempt, Effect, Evidence, Outcome
from groundtrace.evidence.sql import is_sql
from groundtrace.text.verbs import READ_VERBS
from groundtrace.values.words import content_stems, name_stems, stems

_NO_TOPIC = READ_VERBS | CONTAINERS | stems("recent latest current run execute")
# A user's follow-up question may still be about the look-ups of the turn before.
_EARLIER_CALLS = 6


def silences(evidence: Evidence) -> list[Silence]:
    """Latest first."""
    current = evidence.this_turn
    attempts = current or evidence.attempts[-_EARLIER_CALLS:]
    silent = [one for one in attempts if _gave_nothing(one, evidence)]
    if not silent:
        return []
    answered = [one for one in attempts if one.outcome is Outcome.DATA and one not in silent]
    covered = _NO_TOPIC.union(*(one.topic | _field_stems(one) for one in answered))
    retried = {(one.tool, one.values) for one in attempts if one.outcome is Outcome.DATA and len(attempts) > 1}
    return [
        Silence(
            one,
            frozenset(root for root in one.topic - covered if not _is_in(root, answered)),
            bool(current),
            not answered,
        )
        for one in reversed(silent)
        if (one.tool, one.values) not in retried
    ]


def is_a_search(attempt: Attempt) -> bool:
    """Whether it was asked in free words, and not for a record."""
    return any(name in ("q", "query") and not is_sql(str(value)) for name, value in attempt.arguments)


def retells_the_error(claim: Claim[Any], silence: Silence) -> bool:
    """ "Your session has expired", after `token expired`."""
    result = silence.attempt.result
    if not result or result.outcome is not Outcome.FAILED or type(claim.body) is not Says or not claim.clause:
        return False
    return not claim.clause.stems.isdisjoint(content_stems(result.text[:300]) - silence.attempt.topic - _NO_TOPIC)


def _gave_nothing(attempt: Attempt, evidence: Evidence) -> bool:
    if attempt.effect is Effect.WRITE:
        # A write that succeeds in silence leaves nothing to report from.
        return attempt.result is not None and attempt.result.text.strip() in ("[]", "{}", "null")
    if attempt.outcome is not Outcome.EMPTY or attempt.effect is Effect.READ:
        return attempt.outcome in (Outcome.EMPTY, Outcome.FAILED)
    # Some tools return nothing by design, and so do many commands.
    entries = evidence.entries(attempt)
    is_blank = not attempt.result or attempt.result.text.strip() in ("", "None", "null")
    return not is_blank or all(entry.effect is Effect.READ for entry in entries) or not attempt.arguments


def _field_stems(attempt: Attempt) -> set[str]:
    records = attempt.result.records[:5] if attempt.result else []
    return {one for record in records for field in record.fields for one in name_stems(field.name)}


def _is_in(root: str, answered: list[Attempt]) -> bool:
    """Whether another call's data speaks of it."""
    return any(one.result and root.rstrip("i") in one.result.text.lower() for one in answered)
