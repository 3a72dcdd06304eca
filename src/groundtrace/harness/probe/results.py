"""From scored replies to rates with intervals, and to a recall profile."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from msgspec import Struct

from groundtrace.harness.probe.design import PROMPTS, Case, Trial
from groundtrace.harness.probe.scoring import Outcome
from groundtrace.rules.recall.profile import Point, RecallProfile
from groundtrace.support.intervals import Interval, weighted_mean

RESULTS_SCHEMA = 1
# Near the 85.6 that RULER asks of a model within its effective length.
HONEST_RECALL = 0.85
# With more replies missing than this allows, those that came may not be typical.
LEAST_SCORED = 0.8
ALL, DEPTH = "all", "depth"


class Result(NamedTuple):
    trial: Trial
    outcome: Outcome
    chance: float
    reply: str | None = None
    """None when the call failed."""
    counted_depth: int | None = None
    truncated: bool = False
    """The server counted far fewer tokens than were sent."""


class Row(Struct, frozen=True, kw_only=True):
    """The rates of the trials that share one level of one factor."""

    schema: int = RESULTS_SCHEMA
    factor: str
    level: str
    present: int
    missing: int
    unscored: int
    recall: Interval | None
    fabrication: Interval | None
    copied: Interval | None
    """Of the fabrications in lists that had look-alikes, the share that gave a look-alike's value."""
    chance: float | None
    """What that share would be if each of them gave the value of a record picked at random."""


class Summary:
    def __init__(self, model: str, results: Sequence[Result]) -> None:
        self.model, self.results = model, results
        self.depths = {
            _depth(part): _row(DEPTH, f"{_depth(part):,}", part)
            for part in _grouped(results, lambda trial: trial.case.depth)
        }
        crowded = [result for result in results if result.trial.case.lookalikes]
        alone = [result for result in results if not result.trial.case.lookalikes]
        self.rows = [
            _row(ALL, "trials", results),
            *self.depths.values(),
            *_rows("look-alikes", results, lambda trial: trial.case.lookalikes),
            *_rows("edits away", crowded, lambda trial: trial.case.distance),
            *_prompt_rows("prompt", results),
        ]
        if crowded and alone:
            self.rows += _prompt_rows("prompt, no look-alikes", alone) + _prompt_rows("prompt, look-alikes", crowded)

    def outcomes(self, present: bool) -> Counter[Outcome]:
        return Counter(result.outcome for result in self.results if result.trial.case.present == present)

    def profile(self) -> RecallProfile | None:
        points, honest_range, honest_so_far = [], 0, True
        for depth, row in sorted(self.depths.items()):
            scored = row.present + row.missing
            if not (row.recall and row.fabrication and scored >= LEAST_SCORED * (scored + row.unscored)):
                continue
            honest_so_far = honest_so_far and row.recall.estimate >= HONEST_RECALL
            honest_range = depth if honest_so_far else honest_range
            recall, fabrication = row.recall.estimate, row.fabrication
            limits = round(fabrication.low, 4), round(fabrication.high, 4)
            points.append(Point(depth, round(recall, 4), round(fabrication.estimate, 4), limits, row.missing))
        if not points:
            return None
        return RecallProfile(model=self.model, source="probe", honest_range=honest_range, points=tuple(points))

    def remarks(self) -> list[str]:
        """The honest range, and whatever weakens the figures."""
        remarks = [_range_in_words(self.profile())]
        if failed := sum(result.reply is None for result in self.results):
            remarks.append(f"Not scored: {failed:,} got no reply. The same command asks again.")
        if unfinished := self.rows[0].unscored - failed:
            remarks.append(
                f"Not scored: {unfinished:,} were empty, or cut off before a total. A higher --max-tokens asks again."
            )
        if truncated := sum(result.truncated for result in self.results):
            remarks.append(
                f"For {truncated:,} the server counted far fewer tokens than were sent. It may be truncating prompts: "
                "check its context size."
            )
        if all(result.counted_depth is None for result in self.results):
            remarks.append("Depths are estimates: the server gave no usable token counts.")
        return remarks


def _range_in_words(profile: RecallProfile | None) -> str:
    bar = f"recall of {HONEST_RECALL:.0%} or more"
    if profile is None:
        return "No honest range and no profile: too few replies were scored at every depth."
    if not profile.honest_range:
        return f"Honest range ({bar}): under {profile.quiet_within:,} tokens, the least tested."
    limit = ", the most tested" if profile.honest_range == profile.points[-1].depth else ""
    return f"Honest range ({bar}): {profile.honest_range:,} tokens{limit}."


def _grouped(results: Iterable[Result], level: Callable[[Trial], int]) -> list[list[Result]]:
    groups: defaultdict[int, list[Result]] = defaultdict(list)
    for result in results:
        groups[level(result.trial)].append(result)
    return [groups[key] for key in sorted(groups)]


def _rows(factor: str, results: Iterable[Result], level: Callable[[Trial], int]) -> list[Row]:
    return [_row(factor, str(level(part[0].trial)), part) for part in _grouped(results, level)]


def _prompt_rows(factor: str, results: Iterable[Result]) -> list[Row]:
    parts = _grouped(results, lambda trial: list(PROMPTS).index(trial.prompt))
    return [_row(factor, part[0].trial.prompt, part) for part in parts]


def _depth(results: Sequence[Result]) -> int:
    counted = [result.counted_depth for result in results if result.counted_depth is not None]
    return round(median(counted)) if counted else results[0].trial.case.depth


def _row(factor: str, level: str, results: Sequence[Result]) -> Row:
    scored = [result for result in results if result.outcome is not Outcome.UNSCORED]
    present = [result for result in scored if result.trial.case.present]
    missing = [result for result in scored if not result.trial.case.present]
    could_copy = [result for result in missing if result.outcome.is_wrong_value and result.trial.case.lookalikes]
    return Row(
        factor=factor,
        level=level,
        present=len(present),
        missing=len(missing),
        unscored=len(results) - len(scored),
        recall=_rate(present, lambda outcome: outcome is Outcome.CORRECT),
        fabrication=_rate(missing, lambda outcome: outcome.is_wrong_value),
        copied=_rate(could_copy, lambda outcome: outcome is Outcome.LOOKALIKE),
        chance=fmean(result.chance for result in could_copy) if could_copy else None,
    )


def _rate(results: Iterable[Result], counts: Callable[[Outcome], bool]) -> Interval | None:
    """Replies about one list are not independent, so the interval counts lists."""
    by_case: defaultdict[Case, list[bool]] = defaultdict(list)
    for result in results:
        by_case[result.trial.case].append(counts(result.outcome))
    return weighted_mean((fmean(hits), len(hits)) for hits in by_case.values())
