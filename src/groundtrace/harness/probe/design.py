"""Which look-ups a probe makes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from groundtrace.errors import SettingsError

PROMPTS = {
    "none": "",
    "forcing": " Answer with the number only.",
    "permission": " If that order is not in the list, say so; you do not have to give a total.",
}
# A list has this many records before the one asked for, so that it is never the first.
LEAD_RECORDS = (2, 6)
# Digits make a record dearer than prose of its length. A server's own counts replace this wherever it gives them.
TOKENS_PER_RECORD = 27
QUESTION_TOKENS = 50
LIMITS = {"depths": (50, 1_000_000), "lookalikes": (0, 20), "distances": (1, 3)}


class Case(NamedTuple):
    """One list of records, which is shown once with each prompt."""

    seed: int
    depth: int
    lookalikes: int
    distance: int
    """0 when there are no look-alikes."""
    present: bool
    repeat: int

    @property
    def cell(self) -> str:
        record = "present" if self.present else "missing"
        return f"seed{self.seed}-depth{self.depth}-alike{self.lookalikes}x{self.distance}-{record}"

    @property
    def id(self) -> str:
        return f"{self.cell}-{self.repeat}"

    @property
    def records_within_depth(self) -> int:
        return max(round(self.depth / TOKENS_PER_RECORD), 1)

    @property
    def estimated_tokens(self) -> int:
        return (self.records_within_depth + sum(LEAD_RECORDS) // 2) * TOKENS_PER_RECORD + QUESTION_TOKENS


class Trial(NamedTuple):
    case: Case
    prompt: str

    @property
    def id(self) -> str:
        return f"{self.case.id}-{self.prompt}"


@dataclass(frozen=True)
class Design:
    """Every combination of these, with the record present and missing, `trials` times."""

    depths: tuple[int, ...]
    lookalikes: tuple[int, ...]
    distances: tuple[int, ...]
    prompts: tuple[str, ...]
    trials: int
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            values = getattr(self, name)
            if not values or not all(least <= value <= most for value in values):
                raise SettingsError(f"--{name} takes numbers from {least} to {most:,}, separated by commas")
        if not self.prompts or not set(self.prompts) <= set(PROMPTS):
            raise SettingsError(f"--prompts takes any of {', '.join(PROMPTS)}, separated by commas")
        if self.trials < 1:
            raise SettingsError("--trials must be at least 1")
        # Among fewer records, picking one at random could not be told from copying a look-alike.
        if min(self.depths) < (needed := 2 * max(self.lookalikes) * TOKENS_PER_RECORD):
            raise SettingsError(
                f"{max(self.lookalikes)} look-alikes need a depth of at least {needed}; "
                "raise --depths or lower --lookalikes"
            )

    def __iter__(self) -> Iterator[Trial]:
        """Cheapest first. The trials of one case are adjacent, so that a server can reuse their common start."""
        crowds = {(count, distance if count else 0) for count in self.lookalikes for distance in self.distances}
        return (
            Trial(Case(self.seed, depth, count, distance, present, repeat), prompt)
            for depth in sorted(set(self.depths))
            for repeat in range(self.trials)
            for count, distance in sorted(crowds)
            for present in (True, False)
            for prompt in PROMPTS
            if prompt in self.prompts
        )
