"""Whether a result itself says that it found nothing, or failed."""

from enum import Enum

from groundtrace.tools.response import Response


class Admission(Enum):
    NO_DATA = "no data"
    FAILURE = "failure"


def admission_in(response: Response) -> Admission | None:
    """A bare `None`, `""` or `{}` admits nothing: it is what a stub returns."""
    # Most guarded calls never get here, so they need not load the evidence package.
    from groundtrace.evidence import Outcome, outcome_of

    if response.text.strip() in ("", "{}", "null", "None"):
        return None
    return {Outcome.EMPTY: Admission.NO_DATA, Outcome.FAILED: Admission.FAILURE}.get(outcome_of(response.text))
