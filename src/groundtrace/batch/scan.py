"""One run over many inputs."""

from collections.abc import Iterator, Mapping, Sequence

from groundtrace.batch.executors import Executor
from groundtrace.batch.inputs import Input
from groundtrace.batch.pieces import Mark, Planner, changed, is_unchanged
from groundtrace.batch.work import Checked, Job, check_pieces
from groundtrace.errors import InputError

INPUTS_A_TASK = 200


class Scan:
    """The inputs' results, piece by piece, in the inputs' order wherever they were checked."""

    def __init__(
        self, job: Job, inputs: Sequence[Input | InputError], executor: Executor, marks: Mapping[str, Mark]
    ) -> None:
        """`marks` says how far an earlier run came. Raises `InputError` if what it read has since changed."""
        self._job, self._inputs, self._executor, self._marks = job, inputs, executor, marks
        found = [item for item in inputs if isinstance(item, Input)]
        begun = [(item, marks[item.name]) for item in found if item.name in marks]
        groups = ((begun[start : start + INPUTS_A_TASK],) for start in range(0, len(begun), INPUTS_A_TASK))
        for _ in executor.beside_files().map(_require_unchanged, groups):
            pass
        known_bytes = sum(item.size or 0 for item in found)
        self.total_bytes = None if any(item.size is None for item in found) else known_bytes
        self.done_bytes = sum(mark.offset for _, mark in begun if mark.items is None)
        executor.expect(known_bytes - self.done_bytes)

    def __iter__(self) -> Iterator[Checked]:
        # A judge takes seconds over a conversation, so each is reported and saved as soon as it is done.
        tasks = Planner(self._executor, self._job.format, self._marks, eager=bool(self._job.judge)).tasks(self._inputs)
        for results in self._executor.map(check_pieces, ((self._job, task) if task else None for task in tasks)):
            for checked in results:
                self.done_bytes += checked.size
                yield checked


def _require_unchanged(begun: list[tuple[Input, Mark]]) -> None:
    for item, mark in begun:
        if not is_unchanged(item, mark):
            raise changed(item.name)
