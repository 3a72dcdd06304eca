from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from groundtrace.conversation import Message
from groundtrace.errors import SettingsError
from groundtrace.findings import Finding, Support, Unchecked
from groundtrace.rules.base import Rule
from groundtrace.rules.recall.depth import BYTES_PER_TOKEN, Depth, Ruler
from groundtrace.rules.recall.lookup import find_profile
from groundtrace.rules.recall.profile import RecallProfile
from groundtrace.rules.supports import support_of, supported_values
from groundtrace.rules.turn import Turn

# Short conversations are no reason to send anyone off to measure a model.
WORTH_MEASURING = 8000
BASES = {"counted": "by the transcript's token counts", "estimated": f"estimated at {BYTES_PER_TOKEN} bytes a token"}


@dataclass
class _Memory:
    ruler: Ruler = field(default_factory=Ruler)
    profiles: dict[str, RecallProfile | None] = field(default_factory=dict)
    shares: dict[tuple[int, str], float] = field(default_factory=dict)
    advised: tuple[int, Message] | None = None
    """The message that got the advice to measure. It counts only once that message is history, not as a draft."""


@dataclass
class StaleRecall(Rule):
    """The only support for a value lies further back than the model recalls reliably.

    The value is right this time. The note gives the depth, the model's honest range, and a prior: how often the model
    goes wrong at that depth. A tool or the user restating the value clears it. The range comes from your own
    `groundtrace harness probe`, else from the RULER or NoLiMa tables; a model with neither gets no prior.

    Bad, with a model whose honest range is 8,000 tokens:

        tool: {"order": "A-88213", "total": "$310.40"}
        ... 20,000 tokens of other work ...
        assistant: The total is $310.40.

    Good:

        ... 20,000 tokens of other work ...
        tool: {"order": "A-88213", "total": "$310.40"}
        assistant: The total is $310.40.
    """

    name = "stale_recall"
    severity = "note"

    def check(self, turn: Turn) -> Iterator[Finding | Unchecked]:
        memory: _Memory = turn.memory.get(self.name) or turn.memory.setdefault(self.name, _Memory())
        model = turn.model or turn.settings.recall.model
        if model and model not in memory.profiles:
            try:
                memory.profiles[model] = find_profile(model, turn.settings)
            except SettingsError as error:
                if any(supported_values(turn)):
                    yield Unchecked(str(error), turn.index, self.name, crashed=True)
                return
        profile = memory.profiles[model] if model else None
        if not profile and _was_advised(turn, memory):
            return
        memory.ruler.catch_up(turn.history)
        limit = profile.quiet_within if profile else WORTH_MEASURING
        if not turn.history or memory.ruler.depth(0, 0, turn.message.input_tokens).tokens <= limit:
            return
        stale = _beyond(limit, turn, memory)
        if profile:
            yield from (self._note(turn, supports, depth, profile) for supports, depth in _by_line(turn, stale))
        elif next(stale, None):
            memory.advised = turn.index, turn.message
            yield self.finding(turn, None, _advice(model), model=model)

    def _note(self, turn: Turn, supports: list[Support], depth: Depth, profile: RecallProfile) -> Finding:
        spans = [support.span for support in supports if support.span]
        span = (min(start for start, _ in spans), max(end for _, end in spans)) if spans else None
        prior, details = _prior(profile, depth.tokens)
        reach = f"{profile.honest_range:,}" if profile.honest_range else f"under {profile.quiet_within:,}"
        untested = ", the most that was tested" if profile.honest_range >= profile.points[-1].depth else ""
        return self.finding(
            turn,
            span,
            f"Its only support lies {depth.tokens:,} tokens back ({BASES[depth.basis]}), and the honest range of "
            f"{profile.model} is {reach} tokens{untested}. {prior} Fetch it again before relying on it.",
            text=None if span else supports[0].text,
            source=supports[0].source,
            model=profile.model,
            depth=depth.tokens,
            depth_basis=depth.basis,
            honest_range=profile.honest_range,
            **details,
        )


def _prior(profile: RecallProfile, depth: int) -> tuple[str, dict[str, Any]]:
    point = profile.point_for(depth)
    prior = 1 - point.recall if point.fabrication is None else point.fabrication
    at = f"at {point.depth:,} tokens" + (", the deepest measured" if depth > point.depth else "")
    if point.fabrication is None:
        words = f"Prior: {prior:.1%}, an upper bound on fabrication {at} (1 − recall in {profile.source})."
    else:
        low, high = point.fabrication_interval or (0, 1)
        words = f"Prior: {prior:.0%} ({low:.0%}–{high:.0%}), the fabrication rate that your probe measured {at}."
    return words, {
        "prior": round(prior, 4),
        "prior_kind": "upper bound" if point.fabrication is None else "measured",
        "prior_source": profile.source,
        "prior_depth": point.depth,
    }


def _advice(model: str | None) -> str:
    opening = f"Some values rest on evidence over {WORTH_MEASURING:,} tokens back"
    if not model:
        return (
            f"{opening}, and the transcript names no model, so there is no prior. Name it with --model; "
            "`groundtrace harness probe` measures a model that has no published figures."
        )
    return (
        f"{opening}, and the recall of {model} is unknown, so there is no prior. "
        f"Measure it: groundtrace harness probe --model {model}"
    )


def _was_advised(turn: Turn, memory: _Memory) -> bool:
    if not memory.advised:
        return False
    index, message = memory.advised
    return index < len(turn.history) and turn.history[index] == message


def _beyond(limit: int, turn: Turn, memory: _Memory) -> Iterator[tuple[Support, Depth]]:
    for claim, value, verdict in supported_values(turn):
        # A support's source is in the record under discussion. A restatement need not name that record.
        stated = [turn.evidence.index.document_of(field).message for field in verdict.fields]
        if not stated or None in stated:
            continue
        index = max(filter(None, stated), default=0)
        if index >= len(turn.history) or memory.ruler.depth(index, 0, turn.message.input_tokens).tokens <= limit:
            continue
        support = support_of(turn, claim, value, verdict)
        assert support.source
        # A long result can start out of range and end within it.
        place = index, support.text
        if place not in memory.shares:
            text = turn.history[index].text
            found = max(text.rfind(support.text), text.rfind(support.source.text) if support.source.text else -1)
            memory.shares[place] = found / len(text) if found >= 0 and text else 1.0
        depth = memory.ruler.depth(index, memory.shares[place], turn.message.input_tokens)
        if depth.tokens > limit:
            yield support, depth


def _by_line(turn: Turn, stale: Iterator[tuple[Support, Depth]]) -> list[tuple[list[Support], Depth]]:
    """One note for the values on one line that came from one message."""
    groups: dict[tuple[int | str, int | None], tuple[list[Support], Depth]] = {}
    for support, depth in stale:
        line = turn.message.text.rfind("\n", 0, support.span[0]) if support.span else support.text
        groups.setdefault((line, support.source.message if support.source else None), ([], depth))[0].append(support)
    return list(groups.values())
