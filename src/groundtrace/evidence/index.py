"""Every field of a conversation, findable at a cost that hardly grows with the history."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import filterfalse

from groundtrace.evidence.model import Content, Document, Field, Outcome, Record
from groundtrace.evidence.multimap import Multimap, holders
from groundtrace.evidence.postings import Postings, label_of
from groundtrace.values.value import Value
from groundtrace.values.words import fold, name_stems, stem, stems

# Once there are this many tables of one size they become one, so a look-up visits only a few of each size.
_MERGED_FROM = 24


class Index:
    def __init__(self) -> None:
        self.documents: dict[Content, Document] = {}
        self.names: dict[str, list[Field]] = {}
        """The names of the data's fields, each with its fields in the latest result that has it."""
        self.names_by_stem: dict[str, list[str]] = {}
        self.flags: dict[tuple[str, str], Field] = {}
        self.labels: dict[str, str] = {}
        """The words of each name that a record goes by, with its key."""
        self.label_starts: set[str] = set()
        self._tables: list[Postings] = []
        # Most messages hold no key or no number, and a look-up passes them by.
        self._by_key: list[Multimap[Field]] = []
        self._owners: list[Multimap[Record]] = []
        self._by_number: list[tuple[list[float], list[Field], list[str]]] = []
        self._given_keys: dict[Record, tuple[Value, ...]] = {}
        self._given_owners: dict[str, list[Record]] = {}

    def add(self, document: Document, postings: Postings) -> None:
        self.documents[document.content] = document
        tables = self._tables
        tables.append(postings)
        while len(tables) >= _MERGED_FROM and len(tables[-_MERGED_FROM].contents) == len(tables[-1].contents):
            tables[-_MERGED_FROM:] = [Postings([one for table in tables[-_MERGED_FROM:] for one in table.contents])]
        if tables[-1] is postings:
            self._list(postings)
        else:
            self._by_key, self._owners, self._by_number = [], [], []
            for table in tables:
                self._list(table)
        if by_name := postings.by_name:
            for name in filterfalse(self.names.__contains__, by_name):
                for root in name_stems(name):
                    self.names_by_stem.setdefault(root, []).append(name)
            self.names |= by_name
            self.flags |= postings.flags
            self.labels |= postings.labels
            self.label_starts |= postings.label_starts

    def _list(self, table: Postings) -> None:
        if table.by_key:
            self._by_key.append(table.by_key)
        if table.owners:
            self._owners.append(table.owners)
        if table.by_number[0]:
            self._by_number.append(table.by_number)

    def give_key(self, record: Record, key: Value) -> None:
        """Let a record go by the key that it was fetched by."""
        self._given_keys[record] = (*self._given_keys.get(record, ()), key)
        self._given_owners.setdefault(key.keys[0], []).append(record)
        if label := label_of(key):
            self.labels[label] = key.keys[0]
            self.label_starts.add(label.partition(" ")[0])

    def keys_of(self, record: Record) -> tuple[Value, ...]:
        given = self._given_keys.get(record)
        return record.keys + given if given else record.keys

    def is_capitalised(self, key: str) -> bool:
        return any(one.text[0].isupper() for one in self.keys_of(self.owners(key)[-1]) if one.keys[0] == key)

    def name_of(self, record: Record) -> str:
        """What to call a record in a finding."""
        return next((key.text for one in record.lineage() for key in self.keys_of(one)), record.path)

    def document_of(self, field: Field) -> Document:
        return self.documents[field.record.content]

    def fields(self, key: str) -> list[Field]:
        """The fields that hold a key, oldest first."""
        return holders(self._by_key, key)

    def parts(self, part: str) -> list[Field]:
        """The fields that hold a key of which this is a piece."""
        return holders([table.by_part for table in self._tables], part)

    def named(self, name: str) -> list[Field]:
        return [field for table in self._tables for field in table.by_name.get(name, ())]

    def owners(self, key: str) -> list[Record]:
        """The records that go by a key."""
        found = holders(self._owners, key)
        return found + self._given_owners[key] if key in self._given_owners else found

    def between(self, low: float, high: float) -> Iterator[tuple[float, Field, str]]:
        """The numbers in a range, each with its field and unit. Those of older documents come first."""
        for numbers, fields, units in self._by_number:
            at = bisect_left(numbers, low)
            while at < len(numbers) and numbers[at] <= high:
                yield numbers[at], fields[at], units[at]
                at += 1

    def lookalikes(self, value: Value) -> list[tuple[Value, int]]:
        """The keys of records that are near-duplicates of `value`, closest first."""
        found = {pair[0].keys[0]: pair for table in self._tables for pair in table.lookalikes(value)}
        return sorted(found.values(), key=lambda pair: pair[1])

    def knows(self, word: str) -> bool:
        """Whether a word occurs in the evidence, in any of its forms."""
        root = stem(word)
        for table in self._tables:
            if root in table.vocabulary:
                document = self.documents[table.contents[-1]]
                # An error that repeats the question has not answered it.
                is_echo = document.outcome is not Outcome.DATA and document.call and len(table.contents) == 1
                if not (is_echo and document.call and root in stems(str(document.call.arguments))):
                    return True
        return False

    def written(self, text: str) -> Document | None:
        """The latest document in which `text` stands as a whole, however that document was decoded."""
        wanted = fold(text)
        edge = r"\d" if wanted[-1:].isdigit() else "[a-z0-9]"
        for table in reversed(self._tables):
            for content, folded in zip(reversed(table.contents), reversed(table.folded), strict=True):
                if wanted in folded:
                    document = self.documents[content]
                    is_echo = document.echoes and document.call and wanted in fold(str(document.call.arguments))
                    if not is_echo and re.search(rf"(?:(?<![a-z0-9])|\\[nt]){re.escape(wanted)}(?!{edge})", folded):
                        return document
        return None
