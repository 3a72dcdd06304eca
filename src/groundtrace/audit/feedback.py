"""What the answers to the server's buttons show: precision alone, for nobody saw the unflagged messages."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import BinaryIO

from msgspec import Struct

from groundtrace.audit.labels import DATABASE_ID, DATABASE_VERSION, Label, decode_label, latest
from groundtrace.audit.statistics import cohen_kappa
from groundtrace.errors import InputError
from groundtrace.formats.files import read_json_values
from groundtrace.support.intervals import Interval, wilson

SQLITE_HEADER = b"SQLite format 3\0"


class Precision(Struct, frozen=True):
    checker: str
    answered: int
    precision: Interval | None


class Dispute(Struct, frozen=True):
    conversation: str
    message: int
    rule: str
    answers: dict[str, str]
    """By labeller."""


class FeedbackScore(Struct, frozen=True):
    answered: int
    answered_twice: int
    kappa: Interval | None
    checkers: tuple[Precision, ...]
    to_settle: tuple[Dispute, ...]


def read_labels(path: Path) -> list[Label]:
    """The labels in the server's database, or in JSON Lines exported from it."""
    with path.open("rb") as file:
        is_database = file.peek(len(SQLITE_HEADER)).startswith(SQLITE_HEADER)
        labels = list(_in_database(path) if is_database else _in_json(file, str(path)))
    if not labels:
        raise InputError("there are no labels here yet; answer some findings on the server's pages first", str(path))
    return labels


def _in_json(file: BinaryIO, name: str) -> Iterator[Label]:
    for entry in read_json_values(file, name):
        if isinstance(entry, InputError):
            raise entry
        line, value = entry
        yield from (decode_label(each, name, line) for each in (value if isinstance(value, list) else [value]))


def _in_database(path: Path) -> Iterator[Label]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            [[program]], [[version]] = (database.execute(f"PRAGMA {of}") for of in ("application_id", "user_version"))
            if program != DATABASE_ID:
                raise ValueError("it is another program's")
            if version > DATABASE_VERSION:
                raise ValueError(f"it has format {version}, and this groundtrace reads {DATABASE_VERSION}. Upgrade it")
            for (text,) in database.execute("SELECT label FROM labels"):
                yield decode_label(json.loads(text), str(path))
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise InputError(f"cannot read it as a database of `groundtrace serve`: {error}", str(path)) from None


def score_feedback(labels: Iterable[Label]) -> FeedbackScore:
    by_finding = defaultdict(list)
    for label in sorted(latest(labels), key=lambda label: (label.finding, label.labeller)):
        by_finding[label.finding].append(label)
    correctness = defaultdict(list)
    disputes = []
    for (conversation, message, rule, _), answers in by_finding.items():
        checker = f"judge {answers[0].judge}" if answers[0].judge else rule
        correctness[checker].append(fmean(label.answer == "correct" for label in answers))
        if len({label.answer for label in answers}) > 1:
            disputes.append(Dispute(conversation, message, rule, {label.labeller: label.answer for label in answers}))
    pairs = [(answers[0].answer, answers[1].answer) for answers in by_finding.values() if len(answers) > 1]
    checkers = [Precision(name, len(each), wilson(sum(each), len(each))) for name, each in sorted(correctness.items())]
    return FeedbackScore(len(by_finding), len(pairs), cohen_kappa(pairs), tuple(checkers), tuple(disputes))
