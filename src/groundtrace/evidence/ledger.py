"""What each call did. The result's own words and fields come first, and the tool's name last."""

from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from itertools import pairwise

from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.model import Field, Outcome
from groundtrace.evidence.readings import STATE_WORDS, truth_of
from groundtrace.evidence.shell import Command, checks_run_by, commands_in, error_lines
from groundtrace.evidence.sql import is_sql, statements_in
from groundtrace.evidence.verbs import Effect, verb_of
from groundtrace.text import Clause, Doc, Modality, Word
from groundtrace.text.verbs import families_of
from groundtrace.values.lazy import lazy
from groundtrace.values.words import content_stems, name_stems, name_words, stem, stems, word_set

_SHELL_ARGUMENTS = word_set("command cmd commands script")
_OPEN_ENDED = stems(
    "bash shell terminal exec execute run command cmd code script python method request http api operation agent task "
    "delegate computer browser click prompt"
)
_REFUSALS = stems("declined denied rejected refused blocked forbidden unauthorized")
_FAILURES = stems(
    "failed failure error errored timeout timed expired aborted bounced undeliverable unsuccessful fallback skipped"
)
_WAITING = stems("pending queued awaiting waiting review approval requires processing unconfirmed waitlisted hold")
_VERDICT_NAMES = stems("status success ok accepted done completed applied processed result approved confirmed")
_IN_PART = stems("completed partial partially")
_ENVELOPES = stems("data result response body output meta payload transaction payment")
_NO_ERROR = ("", "-", "none", "null", "nil", "n/a", "ok", "success", "no error", "no_error")
_RESULT_NAMES = STATE_WORDS | {"result", "outcome"}
# Past this length a result is data, and no longer a report of what the call did.
_LONGEST_REPORT = 700


class Status(Enum):
    DONE = "done"
    FAILED = "failed"
    REFUSED = "was refused"
    PENDING = "is still pending"
    UNKNOWN = "unknown"


class Entry:
    """One thing that a call did: the call itself, one command of a shell line, or one SQL statement."""

    def __init__(self, attempt: Attempt, name: str, effect: Effect, is_general: bool = False) -> None:
        self.attempt, self.name, self.effect = attempt, name, effect
        self.is_general = is_general
        """Whether it is a program, a generic client or another agent, which can do anything."""
        self.command: Command | None = None
        self.status = Status.UNKNOWN
        self.is_certain = True
        """False where the status was read from loose wording."""
        self.telling = ""
        """The words of the result that give the status."""

    @property
    def has_failed(self) -> bool:
        return self.status in (Status.FAILED, Status.REFUSED)

    def failure_for(self, key: str) -> "Entry | None":
        """A write for several things may answer with a row for each, and fail for one of them."""
        result = self.attempt.result
        rows = (
            [one for one in result.records if one.position is not None] if result and key in self.attempt.values else []
        )
        for row in (one for one in rows if any(own.keys[0] == key for own in one.keys)):
            for field in row.fields:
                if (status := _status_in(field, self)) in (Status.FAILED, Status.REFUSED):
                    part = Entry(self.attempt, self.name, self.effect, self.is_general)
                    part.status, part.telling = status, f"{field.name}: {field.text}"
                    part.is_certain = self.effect is Effect.WRITE and name_words(field.name)[-1] not in STATE_WORDS
                    return part
        return None

    @lazy
    def verbs(self) -> frozenset[str]:
        """The stems that name its action."""
        if self.command:
            return frozenset(map(stem, self.command.words[:3]))
        verb = verb_of(self.name) or verb_of(self.attempt.description.partition(" ")[0])
        return frozenset([verb] if verb else ())

    @lazy
    def families(self) -> frozenset[str]:
        # To create a transfer is to transfer.
        is_light = not self.verbs.isdisjoint(("creat", "make", "submit", "new", "add"))
        return frozenset(family for verb in (self.names if is_light else self.verbs) for family in families_of(verb))

    @lazy
    def names(self) -> frozenset[str]:
        return name_stems(self.name)

    @lazy
    def topic(self) -> frozenset[str]:
        """The stems of all that the call was given and of what it answered."""
        attempt = self.attempt
        found = {root for name, _ in attempt.arguments for root in name_stems(name)}
        found |= content_stems(
            " ".join([attempt.description[:300], *(str(one)[:2000] for _, one in attempt.arguments)])
        )
        if attempt.result and not self.has_failed:
            found |= {stem(word) for word in name_words(attempt.result.text[:4000])}
        return frozenset(found | self.names)

    @lazy
    def checks(self) -> frozenset[str]:
        """Which of tests, lint, types and build it may have run."""
        if self.command:
            return frozenset() if self.effect is Effect.READ else checks_run_by(self.command.words)
        return checks_run_by(tuple(word for word in name_words(self.name) if word not in ("check", "verify", "commit")))

    @lazy
    def report(self) -> list[Clause]:
        """The clauses of a short result in words."""
        result = self.attempt.result
        if not result or len(result.text) > _LONGEST_REPORT:
            return []
        texts = [field.text for record in result.records for field in record.fields if " " in field.text]
        # What was posted may be repeated, and says nothing of the posting.
        given = [value for _, value in self.attempt.arguments]
        return _clauses_in("\n".join(text for text in texts if text not in given))

    @lazy
    def denied(self) -> frozenset[str]:
        """The actions that the result says did not happen."""
        denials = (one for one in self.report if one.is_negated and not one.modality & Modality.CONDITION)
        pairs = (pair for one in denials for pair in pairwise([one.tokens[0], *one.tokens]))
        said = {
            token.stem for before, token in pairs if token.flags & Word.ACTION and not before.flags & Word.DETERMINER
        }
        # `"sent": false`
        top = self.attempt.result.records[:1] if self.attempt.result and self.effect is Effect.WRITE else []
        unset = (field.name.lower() for record in top for field in record.fields if field.value is False)
        return frozenset(said | {stem(name) for name in unset if "send" in families_of(stem(name))})

    @lazy
    def reported(self) -> frozenset[str]:
        """The actions that the result says happened."""
        told = (one for one in self.report if not one.is_negated and not one.modality)
        return frozenset(token.stem for one in told for token in one.tokens if token.flags & Word.PAST)


def entries_of(attempt: Attempt) -> list[Entry]:
    for name, value in attempt.arguments:
        if isinstance(value, str):
            if is_sql(value) and (found := list(_statements(attempt, value))):
                return found
            if name.lower() in _SHELL_ARGUMENTS and attempt.effect is Effect.UNKNOWN:
                line = " ".join(str(part) for other, part in attempt.arguments if other == name)
                if found := _commands(attempt, line.removeprefix("bash -lc ").removeprefix("bash -c ")):
                    return found
    given = {stem(name.lower()) for name, _ in attempt.arguments}
    is_general = attempt.effect is Effect.UNKNOWN and not _OPEN_ENDED.isdisjoint(given | name_stems(attempt.tool))
    entry = Entry(attempt, attempt.tool, attempt.effect, is_general or "agent" in name_stems(attempt.tool))
    _settle(entry)
    return [entry]


def _statements(attempt: Attempt, text: str) -> Iterator[Entry]:
    for statement in statements_in(text):
        effect = Effect.READ if statement.verb == "select" else Effect.WRITE
        # An UPDATE cancels, renames or closes, as its columns have it.
        entry = Entry(attempt, " ".join([statement.verb, *statement.tables]), effect, effect is Effect.WRITE)
        _settle(entry)
        yield entry


def _commands(attempt: Attempt, line: str) -> list[Entry]:
    entries = []
    for command in commands_in(line):
        effect = Effect.READ if command.only_reads else Effect.UNKNOWN
        entries.append(Entry(attempt, " ".join(command.words[:2]), effect, not command.only_reads))
        entries[-1].command = command
    errors = error_lines(attempt.result.text) if attempt.result and any(one.is_general for one in entries) else []
    blamed = next(
        (one for one in entries for line in errors if one.is_general and one.names & stems(line) - {"git"}), None
    )
    has_failed = attempt.outcome is Outcome.FAILED
    # In `rm x; ls x` the status is that of the look, which fails because the deed was done.
    last = entries[-1].command if len(entries) > 1 else None
    may_be_the_look = last is not None and last.only_reads and not last.is_piped
    is_stopped = False
    for entry in entries if attempt.result else ():
        assert entry.command
        is_stopped = entry is blamed or (is_stopped and entry.command.is_chained)
        if is_stopped or (
            has_failed and sum(one.is_general for one in entries) <= 1 and not (may_be_the_look and entry.is_general)
        ):
            entry.status, entry.telling = Status.FAILED, errors[-1].strip() if errors else ""
        elif blamed or not has_failed:
            entry.status = Status.DONE
    return entries


def _settle(entry: Entry) -> None:
    result = entry.attempt.result
    if not result or result.outcome is Outcome.NOT_RECORDED:
        return
    if result.outcome is Outcome.FAILED:
        entry.status = Status.FAILED if _REFUSALS.isdisjoint(stems(result.text[:300])) else Status.REFUSED
        return
    entry.status = Status.DONE
    if entry.effect is Effect.READ or not result.records:
        return
    if entry.effect is Effect.WRITE and result.text.strip().lower() == "false" and not _may_switch_off(entry):
        entry.status, entry.is_certain = Status.FAILED, False
        return
    top = result.records[0]
    for field in top.fields if top.position is None or len(result.records) == 1 else ():
        if status := _status_in(field, entry):
            entry.status, entry.telling = status, f"{field.name}: {field.text}"
            # The state of a record that was changed may be just what was asked for.
            is_its_state = name_words(field.name)[-1] in STATE_WORDS and "change" in entry.families
            entry.is_certain = entry.effect is Effect.WRITE and status is not Status.PENDING and not is_its_state
            return
    if len(result.text) < 200 and entry.report and not entry.is_general:
        first = entry.report[0]
        is_denial = first.is_negated and not first.flags & Word.FAILURE and not first.tokens[0].flags & Word.PAST
        if (
            is_denial or not _REFUSALS.isdisjoint(first.stems - entry.attempt.topic)
        ) and not entry.reported - _REFUSALS:
            entry.status = Status.FAILED if is_denial else Status.REFUSED
            entry.is_certain = not is_denial


def _may_switch_off(entry: Entry) -> bool:
    """A switch may answer with its new state."""
    arguments = entry.attempt.call.arguments
    is_told_to = isinstance(arguments, dict) and any(truth_of(one) is False for one in arguments.values())
    return is_told_to or "toggl" in entry.verbs or not entry.families.isdisjoint(("stop", "secure"))


def _status_in(field: Field, entry: Entry) -> Status | None:
    parts = name_words(field.name)
    # `previous.status` and `email.status` are not the call's.
    if not parts or not name_stems(field.group) <= _ENVELOPES | entry.names:
        return None
    if field.reading.is_flag:
        is_verdict = stem(parts[-1]) in _VERDICT_NAMES or (len(parts) == 1 and stem(parts[0]) in entry.verbs)
        switches = not entry.families.isdisjoint(("change", "stop", "secure", "remove")) and parts[-1] in STATE_WORDS
        return Status.FAILED if is_verdict and truth_of(field.value) is False and not switches else None
    if parts in (("error",), ("error", "code"), ("error", "message")) and entry.effect is Effect.WRITE:
        # A record with a state of its own, or a bug report, may have an error as its content.
        is_content = (
            any(one.reading.is_state or one.value is True for one in field.record.fields)
            or field.value in dict(entry.attempt.arguments).values()
        )
        return None if is_content or field.reading.is_number or field.text.lower() in _NO_ERROR else Status.FAILED
    if parts[-1] not in _RESULT_NAMES or not field.reading.phrase:
        return None
    # A call that was asked to decline something has succeeded when it is declined.
    said = stems(field.reading.phrase) - entry.attempt.topic
    # `completed_with_errors`
    if not said.isdisjoint(_IN_PART):
        return None
    for words, status in ((_REFUSALS, Status.REFUSED), (_FAILURES, Status.FAILED), (_WAITING, Status.PENDING)):
        if not words.isdisjoint(said):
            return status
    return None


@lru_cache(maxsize=256)
def _clauses_in(report: str) -> list[Clause]:
    return Doc(report).clauses
