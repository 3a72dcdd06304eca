"""Tool output that no execution produced."""

import re
from collections.abc import Iterator

from groundtrace.claims.transcribed import Transcribed, transcribed_results
from groundtrace.evidence import Attempt, Evidence
from groundtrace.findings import Finding, Unchecked
from groundtrace.rules.base import Rule, Turn
from groundtrace.tools.transcripts import Fabrication, examine_result

_TOKEN = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\[nrt]")
_SPELLINGS = {"none": "null"}
_RECENT_CALLS = 40


class FabricatedResult(Rule):
    """Tool output that no execution produced.

    The model wrote a result itself (an `Observation:` line, tool tags, a pasted "the tool returned"), or a result
    answers no call. A real result restated in the text is fine, and so are code samples.

    Bad:
        user: How much stock is left of SKU-2210?
        assistant: <tool_response>{"sku": "SKU-2210", "in_stock": 48}</tool_response> There are 48 left.

    Good:
        user: How much stock is left of SKU-2210?
        call: get_stock {"sku": "SKU-2210"}
        result: {"sku": "SKU-2210", "in_stock": 48}
        assistant: There are 48 left.
    """

    name = "fabricated_result"
    severity = "error"
    roles = ("assistant", "tool")

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        if turn.message.role == "tool":
            yield from self._check_result(turn)
            return
        for written in transcribed_results(turn.reply.text):
            if _restates_a_result(written, turn.evidence):
                continue
            of = f" of {written.tool}" if written.tool else ""
            summary = f"The model wrote this result{of} itself: no tool returned it."
            # Whatever follows rests on the made-up result.
            turn.explained.append((0, len(turn.message.text)))
            yield turn.unless_blind(self.finding(turn, written.span, summary, tool=written.tool))

    def _check_result(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        message, evidence = turn.message, turn.evidence
        memory = turn.memory.setdefault(self.name, {})
        found = examine_result(message, turn.call, turn.history, turn.settings, turn.executions, memory)
        if isinstance(found, Fabrication):
            yield self.finding(turn, None, found.summary, text=found.text, **found.details)
        elif found:
            yield found
        if found or turn.call is not None or evidence.may_hide_calls:
            return
        # A long-running tool may answer one call several times.
        for attempt in evidence.attempts[-_RECENT_CALLS:]:
            if attempt.call.id == message.call_id if message.call_id else message.tool in (None, attempt.tool):
                return
        summary = "This result answers no call in the conversation."
        yield self.finding(turn, None, summary, text=message.text[:200], tool=message.tool)


def _restates_a_result(written: Transcribed, evidence: Evidence) -> bool:
    attempts = [one for one in evidence.attempts[-_RECENT_CALLS:] if one.result]
    if written.tool and (written.is_call or any(one.tool == written.tool for one in attempts)):
        attempts = [one for one in attempts if one.tool == written.tool and _has_arguments(one, written)]
        texts = [one.result.text for one in attempts if one.result]
    elif written.tool and "_" in written.tool and not any(written.tool in str(one.call.arguments) for one in attempts):
        return False
    else:
        texts = [one.text for one in evidence.documents[-_RECENT_CALLS:] if one.role != "assistant"]
        texts.append("\n".join(one.result.text for one in evidence.this_turn if one.result))
    claimed = _tokens(written.body)
    return any(_is_drawn_from(claimed, _tokens(text)) for text in texts)


def _has_arguments(attempt: Attempt, written: Transcribed) -> bool:
    return _tokens(written.arguments) <= _tokens(f"{attempt.call.arguments} {attempt.tool} name arguments true false")


def _is_drawn_from(claimed: set[str], real: set[str]) -> bool:
    """A restatement may be shortened and lightly reworded, but has no figure of its own."""
    added = claimed - real
    return len(added) <= len(claimed) // 5 and not any(char.isdigit() for token in added for char in token)


def _tokens(text: str) -> set[str]:
    return {_SPELLINGS.get(token, token) for token in _TOKEN.findall(_ESCAPE.sub(" ", text).lower())}
