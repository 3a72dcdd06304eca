"""The stored form of one person's answer to one finding, as the server's buttons write it."""

import json
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from groundtrace.errors import InputError
from groundtrace.findings import JUDGES_RULE, Finding, Report

LABEL_SCHEMA = 1
# The server's database, which holds the labels: SQLite's application id ("GTRC"), and the newest format.
DATABASE_ID, DATABASE_VERSION = 0x47545243, 2

Answer = Literal["correct", "false_alarm"]


class Label(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = LABEL_SCHEMA
    conversation: str
    message: int
    fingerprint: str
    rule: str
    answer: Answer
    labeller: str = ""
    model: str | None = None
    """The agent's model."""
    judge: str | None = None
    """The judge that made the finding, if one did."""
    note: str = ""
    time: float | None = None
    """Seconds since the epoch."""

    @property
    def finding(self) -> tuple[str, int, str, str]:
        """What identifies the finding that was labelled."""
        return self.conversation, self.message, self.rule, self.fingerprint


def judge_of(report: Report, finding: Finding) -> str | None:
    """The name of the judge that made this finding, if one did."""
    return str(report.judge.get("name", "unnamed")) if report.judge and finding.rule == JUDGES_RULE else None


def encode_label(label: Label) -> str:
    """One line of JSON, without its line break."""
    return json.dumps(msgspec.to_builtins(label))


def decode_label(value: Any, file: str | None = None, line: int | None = None) -> Label:
    """A label from decoded JSON. Raises `InputError`."""
    if isinstance(value, dict) and value.get("schema", LABEL_SCHEMA) != LABEL_SCHEMA:
        raise InputError(
            f"label schema {value['schema']!r} is unknown; this groundtrace reads {LABEL_SCHEMA}", file, line
        )
    try:
        return msgspec.convert(value, Label)
    except msgspec.ValidationError as error:
        raise InputError(f"not a label from `groundtrace serve`: {error}", file, line) from None


def latest(labels: Iterable[Label]) -> list[Label]:
    """Each labeller's last word on each finding: people change their minds, and exports overlap."""
    in_order = sorted(labels, key=lambda label: label.time or 0)
    return list({(label.finding, label.labeller): label for label in in_order}.values())
