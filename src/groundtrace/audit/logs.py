"""The logs to sample from, with any verdicts that a scorer, such as the probe's, kept beside them."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from groundtrace.audit.sampling import Scores
from groundtrace.conversation import Conversation, Origin
from groundtrace.errors import InputError
from groundtrace.findings import Report
from groundtrace.formats import list_inputs, read_object, read_paths
from groundtrace.formats.files import read_json_values

Entry = tuple[Conversation, Scores] | InputError

# A file of scored replies may open with a header.
LINES_PEEKED = 2


class _Verdict(msgspec.Struct):
    scorer: str
    fault: bool | None


def read_logs(paths: Iterable[str], format: str | None = None) -> Iterator[Entry]:
    for path in list_inputs(paths):
        if isinstance(path, InputError):
            yield path
        elif _holds_verdicts(path):
            yield from _scored_replies(path, format)
        else:
            yield from (item if isinstance(item, InputError) else (item, {}) for item in read_paths([path], format))


def _has_verdict(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("audit"), dict) and "scorer" in value["audit"]


def _holds_verdicts(path: str) -> bool:
    """A pipe cannot be read twice, so it is not looked into."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        first = islice(read_json_values(file), LINES_PEEKED)
        return any(not isinstance(entry, InputError) and _has_verdict(entry[1]) for entry in first)


def _scored_replies(path: str, format: str | None) -> Iterator[Entry]:
    with open(path, "rb") as file:
        for position, entry in enumerate(read_json_values(file, path)):
            if isinstance(entry, InputError):
                yield entry
                continue
            line, value = entry
            if position == 0 and not _has_verdict(value) and not (isinstance(value, dict) and "messages" in value):
                continue
            try:
                verdicts = [msgspec.convert(value["audit"], _Verdict)] if _has_verdict(value) else []
                conversations = read_object(value, format, Origin(path, line))
            except msgspec.ValidationError as error:
                yield InputError(
                    f'{error}; write "audit": {{"scorer": NAME, "fault": true, false or null}}', path, line
                )
            except InputError as error:
                yield error
            else:
                yield from ((each, {verdict.scorer: verdict.fault for verdict in verdicts}) for each in conversations)


class SavedReports:
    """The results of an earlier `check`, so that what is audited is what it said, and no judge is paid twice."""

    def __init__(self, results: Iterable[Report | InputError], name: str) -> None:
        self._name = name
        self._reports: dict[str, list[Report]] = {}
        for result in results:
            if isinstance(result, InputError):
                raise result
            self._reports.setdefault(result.id, []).append(result)

    def report_on(self, conversation: Conversation) -> Report:
        """Conversations that share an id take their reports in order."""
        file, line = (conversation.origin.file, conversation.origin.line) if conversation.origin else (None, None)
        if not (waiting := self._reports.get(conversation.id)):
            raise InputError(f"{self._name} has no result for {conversation.id!r}; check these logs again", file, line)
        report, messages = waiting.pop(0), conversation.messages
        for finding in report.findings:
            text = messages[finding.message].text if 0 <= finding.message < len(messages) else None
            if text is None or (finding.span and text[slice(*finding.span)] != finding.text):
                raise InputError(
                    f"{conversation.id!r} has changed since {self._name} was written; check it again", file, line
                )
        return report
