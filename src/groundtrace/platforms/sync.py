"""One sync: pull a period's traces to disk, check them a session at a time, and write their scores."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from msgspec.structs import replace

from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.findings import Report
from groundtrace.formats import read_object
from groundtrace.formats.traces.logs import NO_AGENT_SPANS
from groundtrace.platforms.base import Refusal, Scores, Store, StoreError
from groundtrace.platforms.retries import patiently
from groundtrace.platforms.scores import part_of, scores_of, trace_ids
from groundtrace.platforms.state import Pull, SyncState, Trace
from groundtrace.platforms.window import LEAD_IN, start_of

# A root span arrives last. After this long without one, it is taken to be in another service or lost.
RUNNING_FOR = timedelta(minutes=10)


@dataclass
class Tally:
    """Traces, by what became of them."""

    in_period: int = 0
    running: int = 0
    without_agent: int = 0
    done: int = 0
    written: int = 0
    unchanged: int = 0
    refused: int = 0


class Sync:
    """The steps, in order: `pull`, `group`, `check`."""

    def __init__(self, store: Store, project_id: str, state: SyncState, notify: Callable[[str], None]) -> None:
        self._store, self._project, self._state, self._notify = store, project_id, state, notify
        self._waiting: list[Scores] = []
        self._sessions: defaultdict[str, dict[str, Trace]] = defaultdict(dict)
        self.tally = Tally()

    def pull(self, since: str, on_page: Callable[[Pull], None]) -> Pull:
        earlier, now = self._state.unfinished(), datetime.now(UTC)
        if earlier and earlier.since == since:
            self._notify(f"Resuming the sync of {earlier.end:%Y-%m-%d %H:%M} UTC, after {earlier.records:,} spans.")
            earlier = self._read_pages(earlier, on_page)
            # It goes on to the present, or a scheduled sync that was stopped would leave a gap.
            pull = Pull(since, earlier.start, earlier.end - LEAD_IN, now, records=earlier.records)
        else:
            self._state.forget_pull()
            start = start_of(since, now)
            pull = Pull(since, start, start - LEAD_IN, now)
        return self._read_pages(pull, on_page)

    def _read_pages(self, pull: Pull, on_page: Callable[[Pull], None]) -> Pull:
        seen = {pull.cursor}
        while not pull.is_whole:
            request = partial(self._store.page, self._project, pull.read_from, pull.end, pull.cursor)
            try:
                page = patiently(self._store, request, self._notify)
            except Refusal:
                # A cursor that has expired would stop every later run.
                self._state.forget_pull()
                raise
            if page.next_cursor and page.next_cursor in seen:
                raise StoreError(f"{self._store.title} gave the same page twice, so its paging would never end")
            seen.add(page.next_cursor)
            records = pull.records + len(page.records)
            pull = replace(pull, cursor=page.next_cursor, records=records, is_whole=not page.next_cursor)
            self._state.add(page, pull)
            on_page(pull)
        return pull

    def group(self, pull: Pull) -> Iterator[InputError]:
        """Files each finished trace under its session, by the trace id that its messages will have."""
        for trace in self._state.traces():
            counts = trace.start >= pull.start
            self.tally.in_period += counts
            if trace.last_active >= (pull.end if trace.has_ended else pull.end - RUNNING_FOR):
                self.tally.running += counts
                continue
            try:
                first, *_ = read_object(self._state.contents(trace.id), self._store.format)
            except InputError as error:
                if error.cause == NO_AGENT_SPANS:
                    self.tally.without_agent += counts
                elif counts:
                    yield InputError(error.cause, f"trace {trace.id}")
                continue
            self._sessions[first.id][next(filter(None, trace_ids(first)), trace.id)] = trace

    def check(self, pull: Pull, check: Callable[[Conversation], Report], write: bool) -> Iterator[Report | InputError]:
        for session, traces in self._sessions.items():
            wanted = {id: trace for id, trace in traces.items() if trace.start >= pull.start}
            if wanted:
                yield from self._check_session(session, list(traces.values()), wanted, check, write)
                self.tally.done += len(wanted)
        self._flush()
        self._state.forget_pull()

    def _check_session(
        self,
        session: str,
        traces: list[Trace],
        wanted: dict[str, Trace],
        check: Callable[[Conversation], Report],
        write: bool,
    ) -> Iterator[Report | InputError]:
        contents = {trace.id: self._state.contents(trace.id) for trace in traces}
        try:
            conversations = read_object([one for each in contents.values() for one in each], self._store.format)
        except InputError as error:
            yield InputError(error.cause, f"session {session}")
            return
        parts = defaultdict(list)
        for conversation in conversations:
            ids = trace_ids(conversation)
            if present := wanted.keys() & ids:
                report = check(conversation)
                for id in present:
                    parts[id].append(part_of(report, ids, {id}))
                yield part_of(report, ids, present)
        for id, trace in wanted.items():
            if write and id in parts:
                self._queue(scores_of(trace, parts[id], contents[trace.id][0].get("environment")))

    def _queue(self, scores: Scores) -> None:
        if unwritten := self._state.unwritten(scores):
            self._waiting.append(unwritten)
        else:
            self.tally.unchanged += 1
        if len(self._waiting) >= self._store.traces_a_write:
            self._flush()

    def _flush(self) -> None:
        batch, self._waiting = self._waiting, []
        if not batch:
            return
        try:
            patiently(self._store, partial(self._store.write, self._project, batch), self._notify)
        except Refusal as refusal:
            self.tally.refused += len(batch)
            self._notify(f"error: {refusal}")
        else:
            self._state.mark_written(batch)
            self.tally.written += len(batch)
