"""The seeded list of orders that a model is asked about."""

import random
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from groundtrace.harness.probe.design import LEAD_RECORDS, PROMPTS, Case

FIRST_NAMES = ("Maria", "James", "Priya", "Omar", "Lena", "Victor", "Grace", "Ivan", "Sofia", "Daniel", "Amy", "Ken")
LAST_NAMES = ("Holt", "Garcia", "Chen", "Patel", "Weber", "Brown", "Silva", "Khan", "Moore", "Rossi", "Kim", "Adams")
GOODS = ("desk lamp", "coffee maker", "camping tent", "floor rug", "wall clock", "garden bench", "winter coat")
PREFIX, DIGITS = 3, 6
UNRELATED_FROM = 5
CENTS = range(10_001, 100_000, 2)
GOLDEN_STEP = (5**0.5 - 1) / 2


class Record(NamedTuple):
    key: str
    cents: int
    line: str
    is_lookalike: bool


@dataclass(frozen=True)
class Ledger:
    asked: str
    records: tuple[Record, ...]

    @cached_property
    def target(self) -> Record | None:
        return next((record for record in self.records if record.key == self.asked), None)

    @cached_property
    def by_cents(self) -> dict[int, Record]:
        return {record.cents: record for record in self.records}

    @property
    def chance(self) -> float:
        """How often a record picked at random is a look-alike."""
        return sum(record.is_lookalike for record in self.records) / len(self.records)

    def message(self, prompt: str) -> str:
        lines = "\n".join(record.line for record in self.records)
        return f"Recent orders:\n\n{lines}\n\nWhat is the total of order {self.asked}?{PROMPTS[prompt]}"


@lru_cache(maxsize=16)
def build_ledger(case: Case) -> Ledger:
    rng = random.Random(case.id)
    lead = rng.randint(*LEAD_RECORDS)
    size, asked = lead + case.records_within_depth, _any_key(rng)
    free = [place for place in range(size) if not (case.present and place == lead)]
    lookalikes = {free[place] for place in _balanced_places(case, len(free))}
    taken, records = {asked}, []

    def new_key(draw: Callable[[], str], distances: range) -> str:
        while (key := draw()) in taken or Levenshtein.distance(key, asked) not in distances:
            pass
        taken.add(key)
        return key

    # Every total is different, so a total in a reply names the record that it came from.
    for place, cents in enumerate(rng.sample(CENTS, size)):
        if case.present and place == lead:
            key = asked
        elif place in lookalikes:
            key = new_key(lambda: _edited(asked, case.distance, rng), range(case.distance, case.distance + 1))
        else:
            key = new_key(lambda: _any_key(rng), range(UNRELATED_FROM, len(asked) + 1))
        buyer = f"{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}"
        line = f"Order {key} was placed by {buyer} for a {rng.choice(GOODS)}, and its total is ${cents / 100:.2f}."
        records.append(Record(key, cents, line, place in lookalikes))
    return Ledger(asked, tuple(records))


def _balanced_places(case: Case, size: int) -> list[int]:
    """Evenly spaced along the list, and moved on from one repeat to the next.

    Every place is then equally likely to hold a look-alike, so a taste for the first or last record copies one no more
    often than chance. Steps of the golden ratio spread evenly however many there are, so a run can be extended.
    """
    shift = (random.Random(case.cell).random() + case.repeat * GOLDEN_STEP) % 1
    return [int((number + shift) / case.lookalikes * size) for number in range(case.lookalikes)]


def _any_key(rng: random.Random) -> str:
    return f"{''.join(rng.choices(string.ascii_uppercase, k=PREFIX - 1))}-{rng.randrange(10**DIGITS):0{DIGITS}}"


def _edited(key: str, edits: int, rng: random.Random) -> str:
    places = rng.sample(range(PREFIX, len(key)), edits)
    return "".join(rng.choice(string.digits) if place in places else old for place, old in enumerate(key))
