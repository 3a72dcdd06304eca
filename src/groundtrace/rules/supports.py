"""Why each supported value passed."""

from collections.abc import Iterator, Sequence
from typing import Any

from groundtrace.binding.binder import value_of
from groundtrace.binding.rivals import key_of
from groundtrace.claims import Claim, Passes, Role
from groundtrace.evidence import Field
from groundtrace.findings import Support
from groundtrace.rules.turn import Turn
from groundtrace.values.value import Value
from groundtrace.verify import Supported


def supported_values(turn: Turn) -> Iterator[tuple[Claim[Any], Value, Supported]]:
    for claim, verdict in turn.verdicts:
        body = claim.body
        value = body.value if isinstance(body, Passes) and body.role is not Role.CALL else value_of(claim)
        if value and isinstance(verdict, Supported):
            yield claim, value, verdict


def support_of(turn: Turn, claim: Claim[Any], value: Value, verdict: Supported) -> Support:
    fields = _in_scope(turn, claim, verdict.fields)
    source = turn.source_of(fields[-1], value.text) if fields else None
    return Support(turn.index, claim.span, value.text, source, verdict.working)


def _in_scope(turn: Turn, claim: Claim[Any], fields: Sequence[Field]) -> Sequence[Field]:
    """Of several fields that hold a value, those of the record that the reply is talking about."""
    index = turn.evidence.index
    for _, references in turn.binder.subjects.scopes(claim) if len(fields) > 1 else ():
        wanted = set(map(key_of, references))
        if own := [
            one
            for one in fields
            if any(key.keys[0] in wanted for record in one.record.lineage() for key in index.keys_of(record))
        ]:
            return own
    return fields
