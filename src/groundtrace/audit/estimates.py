"""From the labels on a stratified sample to rates in the whole logs."""

from collections.abc import Callable, Mapping

from groundtrace.audit.key import Key, Marks
from groundtrace.audit.statistics import share_of_both, weighted_sum
from groundtrace.support.intervals import Interval, weighted_mean

Where = Callable[[Marks], bool]

# With no label from a larger share of the messages than this, an estimate would be mostly assumption.
MOST_UNSEEN = 0.1


class Estimator:
    """`faultiness` maps an item to 1 for a fault, 0 for none, and a half while its labellers disagree."""

    def __init__(self, key: Key, faultiness: Mapping[str, float]) -> None:
        self._population = key.population
        self._labelled = [(item, faultiness[item.id]) for item in key.items if item.id in faultiness]

    def messages(self, where: Where) -> int:
        return sum(cell.messages for cell in self._population if where(cell.marks))

    def labelled(self, where: Where) -> int:
        return sum(where(item.marks) for item, _ in self._labelled)

    def precision(self, flags: Where) -> Interval | None:
        return weighted_mean((value, item.weight) for item, value in self._labelled if flags(item.marks))

    def recall(self, flags: Where, among: Where) -> Interval | None:
        """The share of the faulty messages `among` that it flags."""
        found = self._faults(lambda marks: among(marks) and flags(marks))
        missed = self._faults(lambda marks: among(marks) and not flags(marks))
        return share_of_both(found, missed) if found and missed else None

    def fault_rate(self, among: Where) -> Interval | None:
        faults, messages = self._faults(among), self.messages(among)
        if not faults or not messages:
            return None
        return Interval(*(min(count / messages, 1.0) for count in (faults.estimate, faults.low, faults.high)))

    def _faults(self, among: Where) -> Interval | None:
        """How many are faulty. Flagged and unflagged messages are counted apart, for their rates differ most."""
        parts: dict[bool, Where] = {
            True: lambda marks: among(marks) and bool(marks.flaggers),
            False: lambda marks: among(marks) and not marks.flaggers,
        }
        terms = []
        for flagged, part in parts.items():
            rate, messages = self.precision(part), self.messages(part)
            if rate is None and messages > MOST_UNSEEN * self.messages(among):
                return None
            terms.append((rate or Interval(float(flagged), 0, 1), messages))
        return weighted_sum(terms)
