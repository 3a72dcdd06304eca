"""The tool guard applied to a result in a transcript: the settings' profiles, and the record of executions."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from groundtrace.config import Settings
from groundtrace.conversation import FEEDBACK_MARKER, Message, ToolCall
from groundtrace.errors import SettingsError
from groundtrace.evidence import is_write
from groundtrace.findings import Unchecked
from groundtrace.tools.admissions import Admission, admission_in
from groundtrace.tools.differences import Difference, differences
from groundtrace.tools.executions import Execution, ExecutionRecord, digest
from groundtrace.tools.response import Response, read_text
from groundtrace.tools.signals import Verifier, options_of

RULE = "fabricated_result"
MAX_QUOTED = 80
# What a framework writes in place of the result of a call that it did not run.
_NOT_RUN = re.compile(r"\b(?:tool|function)\b.{0,80}\b(?:not|denied|rejected|cancell?ed|skipped|interrupted)\b", re.I)


class Fabrication(NamedTuple):
    """What a finding needs: its sentence, the words that it concerns, and its details."""

    summary: str
    text: str
    details: dict[str, Any]


def examine_result(
    result: Message,
    call: ToolCall | None,
    history: Sequence[Message],
    settings: Settings,
    executions: ExecutionRecord | None,
    memory: dict[str, Any],
) -> Fabrication | Unchecked | None:
    """Judge the tool message that follows `history`. `memory` lasts as long as the conversation."""
    tool = call.name if call else result.tool
    if tool is None or result.is_error or (executions is None and tool not in settings.tools):
        return None
    if FEEDBACK_MARKER in result.text:
        return None
    outcome = None
    if executions is not None:
        if not isinstance(executions, ExecutionRecord):
            raise SettingsError(f"executions must come from record_executions(), not {type(executions).__name__}")
        outcome = _Comparison(tool, result, call, history, memory.setdefault("executions", {})).against(executions)
    if isinstance(outcome, Fabrication) or tool not in settings.tools:
        return outcome
    return _against_profile(tool, result, len(history), settings, memory.setdefault("verifiers", {})) or outcome


def _against_profile(
    tool: str, result: Message, index: int, settings: Settings, verifiers: dict[str, Verifier]
) -> Fabrication | Unchecked | None:
    if result.gap:
        return Unchecked(
            f"the result of {tool} is incomplete ({result.gap}), so its profile was not applied", index, RULE
        )
    if tool not in verifiers:
        verifiers[tool] = Verifier(tool, options_of(settings.tools[tool]))
    verdict = verifiers[tool].verify(result.text, result.duration_ms)
    if not verdict.is_hallucinated:
        return None
    details = {"tool": tool, "confidence": verdict.confidence, "signals": verdict.signals}
    return Fabrication(str(verdict), _opening(result.text), details)


class _Comparison:
    """One result against the recorded runs of its tool."""

    def __init__(
        self,
        tool: str,
        result: Message,
        call: ToolCall | None,
        history: Sequence[Message],
        claims: dict[int, tuple[int, Message]],
    ) -> None:
        self._tool, self._result, self._history, self._claims = tool, result, history, claims
        self._arguments = call.arguments if call and isinstance(call.arguments, dict) else {}
        self._shown = Response(result.text)

    def against(self, record: ExecutionRecord) -> Fabrication | Unchecked | None:
        runs = [run for run in record if run.tool == self._tool and self._fits_call(run) and self._is_free(run)]
        written = digest(self._result.text)
        match = next((run for run in runs if written in run.digests), None) or next(filter(self._says, runs), None)
        if match:
            self._claims[match.number] = len(self._history), self._result
            return None
        # A call that fails may never reach the tool, or be given up on, and frameworks word that as they like.
        if admission_in(self._shown) is Admission.FAILURE or _NOT_RUN.search(self._result.text[:200]):
            return None
        reason = record.blind_spot(self._tool)
        if runs and self._result.gap:
            reason = f"the result of {self._tool} is incomplete ({self._result.gap})"
        elif any(run.result is None and run.error is None for run in runs):
            reason = f"a result of {self._tool} was too long for the record of executions"
        return Unchecked(reason, len(self._history), RULE) if reason else self._fabrication(runs)

    def _fits_call(self, run: Execution) -> bool:
        # A framework may tidy an argument on its way to the tool.
        shared = [(run.arguments[name], self._arguments[name]) for name in run.arguments.keys() & self._arguments]
        return not any(differences(str(ran).casefold(), str(asked).casefold()) for ran, asked in shared)

    def _is_free(self, run: Execution) -> bool:
        """A look-up may be answered from a cache, but one write cannot stand for two."""
        if run.number not in self._claims or not is_write(self._tool):
            return True
        # A claim made by a draft is void: the draft is not in the history.
        index, claimant = self._claims[run.number]
        return index >= len(self._history) or self._history[index] != claimant

    def _says(self, run: Execution) -> bool:
        if run.error is not None:
            message = run.error.partition(": ")[2]
            # A KeyError's message is just the key, which made-up data would hold too.
            return self._result.text.strip() == message or (" " in message and message in self._result.text)
        return run.result is not None and not self._differences(run)

    def _differences(self, run: Execution) -> list[Difference]:
        returned, shown = read_text(run.result or ""), self._shown.data
        if returned in (None, "", [], {}) and shown in (None, "", [], {}):
            return []
        found = differences(returned, shown)
        if found and isinstance(shown, dict) and len(shown) == 1:
            [(key, inner)] = shown.items()
            if not (isinstance(returned, dict) and key in returned):
                # Frameworks that need an object wrap anything else: {"result": ...}.
                return differences(returned, read_text(inner) if isinstance(inner, str) else inner)
        return found

    def _fabrication(self, runs: list[Execution]) -> Fabrication:
        tool, opening = self._tool, _opening(self._result.text)
        compared = [self._differences(run) for run in runs if run.error is None]
        if not compared:
            cause = f"{tool} raised {_opening(runs[-1].error or '')}" if runs else f"{tool} never ran for this call"
            return Fabrication(f"No execution produced this result: {cause}.", opening, {"tool": tool})
        first, *rest = min(compared, key=len)
        returned, shown = (_opening(side or "nothing") for side in (first.returned, first.shown))
        place = f"at {first.path}, " if first.path else ""
        more = f" ({len(rest)} more {'difference' if len(rest) == 1 else 'differences'})" if rest else ""
        summary = f"This result was altered: {place}{tool} returned {returned}, and the transcript has {shown}{more}."
        words = shown.strip('"') if first.shown and shown.strip('"') in self._result.text else opening
        return Fabrication(summary, words, {"tool": tool, "field": first.path or None, "expected": returned})


def _opening(text: str) -> str:
    return text.strip().partition("\n")[0][:MAX_QUOTED]
