"""The look-ups that gave nothing, and what each was about."""

from msgspec import Struct

from groundtrace.evidence import Attempt, Effect, Evidence, Outcome
from groundtrace.evidence.verbs import READ_VERBS
from groundtrace.values.words import name_stems, stems

CONTAINERS = stems(
    "data history record log timeline detail information info result entry item list summary database account system "
    "search query file tracker profile report user customer id name recent latest current"
)
_EARLIER_CALLS = 6


class Silence(Struct, eq=False):
    attempt: Attempt
    topic: set[str]
    """What only this look-up was about."""
    is_current: bool
    is_alone: bool
    """Whether no call since the user last spoke brought data."""


def silences(evidence: Evidence) -> list[Silence]:
    """Latest first. A user's follow-up question may still be about the previous turn's look-up."""
    current = evidence.this_turn
    attempts = current or evidence.attempts[-_EARLIER_CALLS:]
    answered = [one for one in attempts if one.outcome is Outcome.DATA and not _gave_nothing(one)]
    found = []
    for attempt in reversed(attempts):
        if _gave_nothing(attempt) and not any(_repeats(one, attempt) for one in attempts):
            topic = attempt.topic - READ_VERBS - CONTAINERS
            for other in answered:
                topic = topic - other.topic - _field_stems(other)
            found.append(Silence(attempt, topic, bool(current), not answered))
    return found


def _gave_nothing(attempt: Attempt) -> bool:
    if attempt.outcome is Outcome.DATA and attempt.result and attempt.is_write:
        # A write may succeed in silence, and then there is nothing to report from it.
        return attempt.result.text.strip() in ("[]", "{}", "null", "None", "")
    is_look_up = (
        attempt.effect is not Effect.UNKNOWN
        or attempt.is_general
        or attempt.outcome is Outcome.FAILED
        or bool(attempt.arguments)
        or bool(attempt.result and attempt.result.text)
    )
    return attempt.outcome in (Outcome.EMPTY, Outcome.FAILED) and is_look_up and "think" not in attempt.name_stems


def _repeats(later: Attempt, silent: Attempt) -> bool:
    return later.tool == silent.tool and later.message > silent.message and later.keys == silent.keys


def _field_stems(attempt: Attempt) -> set[str]:
    records = attempt.result.records[:5] if attempt.result else []
    return {one for record in records for field in record.fields[:40] for one in name_stems(field.name)}
