"""Draws a seeded sample of assistant messages, stratified by what flagged them and by the agent's model."""

import hashlib
import heapq
import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import sqrt

from msgspec.structs import replace

from groundtrace.audit.key import UNKNOWN_MODEL, Cell, Item, Key, Marks
from groundtrace.audit.labels import judge_of
from groundtrace.conversation import Conversation
from groundtrace.errors import GroundtraceError
from groundtrace.findings import Finding, Report

UNFLAGGED = "unflagged"
OTHER_MODELS = "(other models)"
# Every miss hides among the unflagged messages, and they are most of the logs.
UNFLAGGED_SHARE = 0.5
# Below this many items a model, the models with the fewest messages share one stratum.
ITEMS_PER_MODEL = 2
ID_DIGITS = 10

Scores = Mapping[str, bool | None]
"""Outside scorers' verdicts on a conversation's last reply: True for a fault."""


@dataclass(order=True)
class _Candidate:
    ticket: int
    """A seeded random number. The highest are drawn, so the order of the logs does not matter."""
    item: Item = field(compare=False)
    conversation: Conversation = field(compare=False)


@dataclass(frozen=True)
class Sample:
    key: Key
    conversations: dict[str, Conversation]
    """By item id."""


class Sampler:
    """Takes reports one at a time, and keeps only the messages that could still be drawn."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._counts: Counter[Marks] = Counter()
        self._candidates: defaultdict[Marks, list[_Candidate]] = defaultdict(list)

    def add(self, conversation: Conversation, report: Report, scores: Scores | None = None) -> None:
        digest = hashlib.sha256(json.dumps([self._seed, conversation.id]).encode())
        marks_by_message = dict(_marks(conversation, report, scores or {}))
        for index, message in enumerate(conversation.messages):
            digest.update(ascii((message.role, message.text, message.calls)).encode())
            if (marks := marks_by_message.get(index)) is None:
                continue
            self._counts[marks] += 1
            # The ticket decides the draw, so an id made of the same digits would tell the strata apart.
            ticket, id = int(digest.hexdigest()[ID_DIGITS:], 16), f"item-{digest.hexdigest()[:ID_DIGITS]}"
            kept = self._candidates[marks]
            is_beaten = len(kept) == self._size and ticket < kept[0].ticket
            if is_beaten or any(candidate.ticket == ticket for candidate in kept):
                continue
            item = Item(id, conversation.id, index, marks, origin=message.origin or conversation.origin)
            push = heapq.heappush if len(kept) < self._size else heapq.heappushpop
            push(kept, _Candidate(ticket, item, conversation))

    def draw(self) -> Sample:
        if not self._counts:
            raise GroundtraceError(
                "the logs hold no assistant message to sample; `groundtrace show` prints what was read"
            )
        drawn: dict[str, tuple[Item, Conversation]] = {}
        for name, cells, size in self._strata():
            chosen = heapq.nlargest(size, itertools.chain.from_iterable(self._candidates[marks] for marks in cells))
            weight = self._messages(cells) / len(chosen)
            drawn |= {c.item.id: (replace(c.item, stratum=name, weight=weight), c.conversation) for c in chosen}
        items = tuple(drawn[id][0] for id in sorted(drawn))
        population = tuple(Cell(marks, count) for marks, count in sorted(self._counts.items()))
        return Sample(Key(seed=self._seed, items=items, population=population), {id: drawn[id][1] for id in drawn})

    def _messages(self, cells: list[Marks]) -> int:
        return sum(self._counts[marks] for marks in cells)

    def _strata(self) -> Iterator[tuple[str, list[Marks], int]]:
        groups = group_cells(self._counts)
        if self._size < len(groups):
            raise GroundtraceError(f"--size must be at least {len(groups)}: one item each for {', '.join(groups)}")
        others = max(len(groups) - 1, 1) * UNFLAGGED_SHARE / (1 - UNFLAGGED_SHARE)
        room = {group: self._messages(cells) for group, cells in groups.items()}
        for group, size in _apportion(self._size, room, dict.fromkeys(groups, 1.0) | {UNFLAGGED: others}).items():
            models = self._by_model(groups[group], size)
            room = {model: self._messages(cells) for model, cells in models.items()}
            # Square roots: between equal shares, best for each model's rate, and proportional, best for the total.
            for model, share in _apportion(size, room, {model: sqrt(room[model]) for model in room}).items():
                yield group, models[model], share

    def _by_model(self, cells: list[Marks], size: int) -> dict[str, list[Marks]]:
        models = defaultdict(list)
        for marks in cells:
            models[marks.model].append(marks)
        most = max(size // ITEMS_PER_MODEL, 1)
        if len(models) > most:
            largest_first = sorted(models, key=lambda model: -self._messages(models[model]))
            models[OTHER_MODELS] = [marks for model in largest_first[most - 1 :] for marks in models.pop(model)]
        return models


def group_cells(counts: Mapping[Marks, int]) -> dict[str, list[Marks]]:
    """A message that several checkers flagged goes with the rarest, so that common ones cannot crowd it out."""
    flags: Counter[str] = Counter()
    for marks, count in counts.items():
        flags.update(dict.fromkeys(marks.flaggers, count))
    groups = defaultdict(list)
    for marks in sorted(counts):
        passed = "lowered by a judge" if marks.lowered else "unchecked" if marks.unchecked else UNFLAGGED
        groups[min(marks.flaggers, key=flags.__getitem__, default=passed)].append(marks)
    return dict(sorted(groups.items()))


def _apportion(size: int, room: Mapping[str, int], claims: Mapping[str, float]) -> dict[str, int]:
    """One each, then by Sainte-Laguë's method, and never more than there is room for."""
    shares = dict.fromkeys(room, 1)
    for _ in range(min(size, sum(room.values())) - len(shares)):
        hungry = (name for name in shares if shares[name] < room[name])
        shares[max(hungry, key=lambda name: claims[name] / (shares[name] + 0.5))] += 1
    return shares


def _marks(conversation: Conversation, report: Report, scores: Scores) -> Iterator[tuple[int, Marks]]:
    replies = [
        index
        for index, message in enumerate(conversation.messages)
        if message.role == "assistant" and (message.text.strip() or message.calls)
    ]
    findings: defaultdict[int, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        findings[finding.message].append(finding)
    unchecked = {item.message for item in report.unchecked}
    for index in replies:
        flags = [(f.rule, judge_of(report, f)) for f in findings[index] if f.severity != "note"]
        verdicts = scores if index == replies[-1] else {}
        yield (
            index,
            Marks(
                report.model or conversation.model or UNKNOWN_MODEL,
                rules=tuple(sorted({rule for rule, judge in flags if not judge})),
                judges=tuple({judge for _, judge in flags if judge}),
                scorers=tuple(sorted(name for name in verdicts if verdicts[name])),
                scored_by=tuple(sorted(name for name in verdicts if verdicts[name] is not None)),
                lowered=any("lowered_by" in finding.details for finding in findings[index]),
                unchecked=index in unchecked or None in unchecked,
            ),
        )
