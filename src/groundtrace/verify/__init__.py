"""One pure function a kind of claim: from a claim and its bindings to a verdict."""

from collections.abc import Callable
from typing import Any

from groundtrace.binding import Binder
from groundtrace.claims import Claim, Computes, Did, Exists, Has, Passes, Quotes, Says
from groundtrace.verify.computes import verify_computes
from groundtrace.verify.did import verify_did
from groundtrace.verify.exists import verify_exists
from groundtrace.verify.has import verify_has
from groundtrace.verify.passes import verify_passes
from groundtrace.verify.quotes import verify_quotes
from groundtrace.verify.says import verify_says
from groundtrace.verify.verdicts import Refuted, Supported, Unknown, Unsourced, Verdict

__all__ = ["Refuted", "Supported", "Unknown", "Unsourced", "Verdict", "verify"]

_VERIFIERS: dict[type, Callable[[Claim[Any], Binder], Verdict | None]] = {
    Has: verify_has,
    Did: verify_did,
    Computes: verify_computes,
    Exists: verify_exists,
    Quotes: verify_quotes,
    Passes: verify_passes,
    Says: verify_says,
}


def verify(claim: Claim[Any], binder: Binder) -> Verdict | None:
    """None where the words turn out to claim nothing of the evidence, as a heading in capitals does."""
    return _VERIFIERS[type(claim.body)](claim, binder)
