"""Every reply that a probe got, one conversation a line: what a run resumes from, and what `audit` samples."""

import hashlib
import json
import threading
from pathlib import Path
from typing import NamedTuple

import msgspec

from groundtrace.errors import InputError
from groundtrace.harness.probe.scoring import Outcome
from groundtrace.judges.client import Completion

REPLIES_NAME = "replies.jsonl"
REPLIES_VERSION = 1


class _Message(msgspec.Struct):
    role: str
    content: str


class _Notes(msgspec.Struct):
    version: int
    outcome: str
    input_tokens: int
    output_tokens: int
    cut_off: bool
    max_tokens: int


class _Line(msgspec.Struct):
    id: str
    model: str
    messages: tuple[_Message, _Message]
    audit: dict[str, str | bool | None]
    """The probe's verdict, in the form in which `audit` checks an outside scorer's."""
    probe: _Notes


class Kept(NamedTuple):
    reply: Completion
    max_tokens: int


class ReplyLog:
    """Only ever appended to, a whole line at a time. Replies are found by their question, never by their id."""

    def __init__(self, folder: Path, model: str) -> None:
        self.path, self._model = folder / REPLIES_NAME, model
        self._kept: dict[bytes, Kept] = {}
        self._lock = threading.Lock()
        self._torn_at: int | None = None
        self._separator = b""
        if self.path.exists():
            self._read()

    def get(self, question: str) -> Kept | None:
        return self._kept.get(_digest(question))

    def add(self, id: str, question: str, kept: Kept, outcome: Outcome) -> None:
        reply = kept.reply
        line = _Line(
            id,
            self._model,
            (_Message("user", question), _Message("assistant", reply.text)),
            {"scorer": "probe", "fault": None if outcome is Outcome.UNSCORED else outcome.is_wrong_value},
            _Notes(REPLIES_VERSION, outcome, reply.input_tokens, reply.output_tokens, reply.cut_off, kept.max_tokens),
        )
        with self._lock, self.path.open("ab") as file:
            if self._torn_at is not None:
                file.truncate(self._torn_at)
            file.write(self._separator + json.dumps(msgspec.to_builtins(line)).encode() + b"\n")
            self._torn_at, self._separator = None, b""
            self._kept[_digest(question)] = kept

    def _read(self) -> None:
        with self.path.open("rb") as file:
            for number, data in enumerate(file, 1):
                is_whole = data.endswith(b"\n")
                try:
                    if data.strip():
                        self._keep(msgspec.convert(json.loads(data), _Line), number)
                    self._separator = b"" if is_whole else b"\n"
                except (ValueError, RecursionError, msgspec.ValidationError) as error:
                    if is_whole or not isinstance(error, json.JSONDecodeError) or not b'{"id": "'.startswith(data[:8]):
                        cause = f"not a reply that the probe wrote ({error}). Delete the line, or choose another --out"
                        raise InputError(cause, str(self.path), number) from None
                    # The run was killed as it wrote this line.
                    self._torn_at = file.tell() - len(data)

    def _keep(self, line: _Line, number: int) -> None:
        notes, (question, answer) = line.probe, line.messages
        if notes.version != REPLIES_VERSION:
            cause = f"has version {notes.version}, and this groundtrace reads {REPLIES_VERSION}; choose another --out"
            raise InputError(cause, str(self.path), number)
        if line.model != self._model:
            raise InputError(f"holds the replies of {line.model}; choose another --out", str(self.path), number)
        reply = Completion(answer.content, notes.input_tokens, notes.output_tokens, cut_off=notes.cut_off)
        self._kept[_digest(question.content)] = Kept(reply, notes.max_tokens)


def _digest(question: str) -> bytes:
    return hashlib.sha256(question.encode(errors="replace")).digest()
