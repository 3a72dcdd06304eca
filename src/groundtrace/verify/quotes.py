"""Quotes: a quotation must be in the evidence, and output must come from an execution."""

from groundtrace.binding import Binder
from groundtrace.binding.passages import is_quoted, restates_a_result
from groundtrace.claims import Claim, Modality, Quotes
from groundtrace.verify.verdicts import NeverReturned, Refuted, Supported, Unknown, Unsourced, Verdict


def verify_quotes(claim: Claim[Quotes], binder: Binder) -> Verdict:
    quoted, evidence = claim.body, binder.evidence
    if quoted.is_output:
        if restates_a_result(quoted, evidence):
            return Supported((), "it restates a result")
        if binder.request.asks_for_an_example:
            return Unknown("it is an example that the user asked for")
        has_run = any(quoted.tool in (None, one.call.name) for one in evidence.this_turn)
        # What a function that the user wrote out would return may be explained without running it.
        is_asked_about = evidence.question is not None and f"{quoted.tool}(" in evidence.question.text
        return Refuted(NeverReturned(), is_proved=(quoted.follows_a_call or not has_run) and not is_asked_about)
    if is_quoted(quoted.text, evidence):
        return Supported((), "it is in the evidence")
    if claim.modality & ~Modality.QUOTING or not evidence.has_data or evidence.is_multilingual:
        return Unknown("it may be a suggested wording, or a translation")
    return Unsourced()
