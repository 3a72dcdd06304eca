"""What a conversation knows of now."""

import re
from datetime import date
from functools import lru_cache

from groundtrace.evidence.model import Document, Field
from groundtrace.values.dates import as_date, from_epoch
from groundtrace.values.value import Kind
from groundtrace.values.words import name_words, word_set

_PRESENT = re.compile(
    r"today|current[ _]?(?:\w+ )?(?:date|time|day)|\bnow\b|\b(?:date|time) is\b|\bit(?:'s| is) [^.]*$|^date\W*$"
    r"|\bhoy\b|fecha actual|\bheute\b|aujourd|今天|当前|오늘|현재",
    re.IGNORECASE,
)
_OF_TIME = word_set("time date day datetime timestamp clock now today")
_OF_NOW = word_set("current now today clock system")
_PLAIN = _OF_TIME | _OF_NOW | word_set("get fetch read check local utc mcp tool")
_LONGEST_ANSWER = 400
_YEAR = re.compile(r"20\d\d")


class Clock:
    def __init__(self) -> None:
        self.today: date | None = None
        self.source: Field | None = None
        self.is_certain = False
        """False where the date is only when some response was sent."""

    def read(self, document: Document) -> None:
        if document.role == "tool":
            is_clock = len(document.text) < _LONGEST_ANSWER and _is_a_clock(document)
            top = document.records[0].fields[:8] if document.records and not self.is_certain else []
            fields = [field for record in document.records for field in record.fields] if is_clock else top
            for field in fields:
                is_stamp = field.name == "timestamp" and field.record.position is None and not field.record.keys
                if (is_clock or is_stamp or _names_now(field.name)) and (day := _day_in(field)):
                    self.today, self.source, self.is_certain = day, field, is_clock or not is_stamp
                    return
        elif _YEAR.search(document.text) and not (self.is_certain and document.role == "system"):
            self._read_statement(document)

    def _read_statement(self, document: Document) -> None:
        for field in (field for record in document.records for field in record.fields):
            for value in field.reading.values:
                if value.kind is Kind.DATE and (day := as_date(value.keys[0])):
                    lead = f"{field.name} {field.text[max(0, value.start - 45) : value.start]}"
                    if _PRESENT.search(lead.rpartition(". ")[2]) and not (self.is_certain and document.role == "user"):
                        self.today, self.source, self.is_certain = day, field, document.role != "user"
                        return


@lru_cache(maxsize=4096)
def _names_now(name: str) -> bool:
    parts = set(name_words(name))
    return not _OF_TIME.isdisjoint(parts) and not _OF_NOW.isdisjoint(parts) and parts <= _PLAIN


def _is_a_clock(document: Document) -> bool:
    arguments = document.call.arguments if document.call else None
    given = list(arguments.values()) if isinstance(arguments, dict) else []
    for name in (document.tool or "", *(one for one in given if isinstance(one, str) and len(one) < 40)):
        parts = set(name_words(name))
        if not _OF_TIME.isdisjoint(parts) and (not _OF_NOW.isdisjoint(parts) or parts <= _PLAIN):
            return True
    return False


def _day_in(field: Field) -> date | None:
    if field.reading.is_number:
        moment = from_epoch(field.reading.numbers[0][0]) if field.reading.numbers else None
        return moment.date() if moment else None
    return next((as_date(value.keys[0]) for value in field.reading.values if value.kind is Kind.DATE), None)
