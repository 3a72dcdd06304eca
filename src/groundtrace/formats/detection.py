"""Hands each decoded value to the format that it is in."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from groundtrace.config import unknown_name
from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats import exchanges
from groundtrace.formats.base import DocumentFormat, Item, LogFormat, Record
from groundtrace.formats.limits import TOO_DEEP, require_shallow
from groundtrace.formats.messages import is_message
from groundtrace.formats.messages.results import is_mcp_result
from groundtrace.formats.place import Place
from groundtrace.formats.registry import FORMATS, json_formats
from groundtrace.formats.shapes import Fields, describe, fields, items

_COLLECTION_KEYS = ("conversations", "data", "testcases", "samples", "rows", "items", "results", "sessions", "runs")


def require_known(format: str | None) -> None:
    if format is not None and format not in FORMATS:
        raise InputError(unknown_name("format", format, list(FORMATS)))


def unknown_format(seen: str, format: str | None) -> str:
    if format:
        return f"this is not the {format} format: saw {seen}. Leave the format out to have it detected"
    return f"unknown format: saw {seen}. Supported: {', '.join(FORMATS)}"


class Reader:
    """Reads the values of one input. A document is read at once; a log's records wait for `finish`."""

    def __init__(self, format: str | None, has_documents: bool = False) -> None:
        self._format, self._has_documents = format, has_documents
        self._candidates = json_formats(format)
        self._logs: dict[LogFormat, list[Record]] = {}
        self._asides: list[InputError] = []

    @property
    def is_gathering(self) -> bool:
        return bool(self._logs or self._asides)

    def add(self, value: Any, place: Place) -> Iterator[Item]:
        try:
            require_shallow(value)
        except InputError as error:
            yield place.error(error)
        else:
            yield from self._add(value, place)

    def finish(self) -> Iterator[Item]:
        if not any(log.has_asides for log in self._logs):
            yield from self._asides
        for log, records in self._logs.items():
            yield from _placed(Place(records[0][1].origin), log.read, records)

    def _add(self, value: Any, place: Place) -> Iterator[Item]:
        if isinstance(value, Conversation):
            yield value
        elif not isinstance(value, list | tuple):
            yield from self._add_object(fields(value), value, place)
        elif self._is_message_list(value):
            yield from self._add_object({"messages": value}, value, place)
        elif any(self._format_of(fields(item)) or isinstance(item, list | Conversation) for item in value):
            for number, item in enumerate(value, 1):
                yield from self._add(item, place.of(item, number))
        else:
            seen = f"a list that starts with {describe(value[0])}"
            yield place.error(_not_a_conversation(fields(value[0])) or unknown_format(seen, self._format))

    def _add_object(self, document: Fields, value: Any, place: Place) -> Iterator[Item]:
        format = self._format_of(document)
        if isinstance(format, DocumentFormat):
            self._has_documents = True
            yield from _placed(place, format.read, document, place)
        elif format:
            self._logs.setdefault(format, []).append((value, place))
        elif (inner := self._collection(document)) is not None:
            yield from self._add(inner, place)
        elif "type" in document and (log := next((one for one in self._logs if one.read is exchanges.read_log), None)):
            self._logs[log].append((value, place))
        elif "type" in document and not self._has_documents:
            self._asides.append(place.error(unknown_format(describe(value), self._format)))
        else:
            yield place.error(_not_a_conversation(document) or unknown_format(describe(value), self._format))

    def _collection(self, document: Fields) -> list[Any] | None:
        """The conversations in an object such as `{"conversations": [...]}`."""
        lists = (value for name, value in document.items() if name in _COLLECTION_KEYS and isinstance(value, list))
        return next((one for one in lists if one and isinstance(self._format_of(fields(one[0])), DocumentFormat)), None)

    def _format_of(self, document: Fields) -> DocumentFormat | LogFormat | None:
        return next((format for format in self._candidates if format.matches(document)), None)

    def _is_message_list(self, values: list[Any] | tuple[Any, ...]) -> bool:
        for value in values:
            format = self._format_of(fields(value))
            if format and format.read is not exchanges.read_log:
                return False
            if is_message(value):
                return True
        return not values


def _not_a_conversation(document: Fields) -> str | None:
    if is_mcp_result(document):
        return "this is one MCP result, not a conversation; check a log that holds it and the model's reply"
    if "evalcases" in document or "expectedtooluse" in document or "expectedtooluse" in _first_turn(document):
        return "this is an eval set, which holds what is expected and not what an agent did; see `groundtrace eval`"
    return None


def _first_turn(document: Fields) -> Fields:
    return fields(next(iter(items(document.get("data"))), None))


def _placed(place: Place, read: Callable[..., Iterable[Item]], *arguments: Any) -> Iterator[Item]:
    try:
        yield from read(*arguments)
    except InputError as error:
        yield place.error(error)
    except RecursionError:
        yield place.error(TOO_DEEP)
