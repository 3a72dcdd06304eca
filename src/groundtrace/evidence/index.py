"""Every field, findable by key, number, name and wording at a cost that does not grow with the history."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator

from groundtrace.evidence.model import Document, Field, Outcome, Record
from groundtrace.values.identifiers import spelling
from groundtrace.values.lookalikes import NearIndex
from groundtrace.values.names import name_key
from groundtrace.values.quotations import wording
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, stem, words

# Of a value that occurs more often than this, only the latest occurrences are looked at.
RECENT = 60


class Index:
    def __init__(self) -> None:
        self._by_key: defaultdict[str, list[Field]] = defaultdict(list)
        self._by_number: dict[float, list[tuple[Field, str]]] = {}
        self._numbers: list[float] = []
        self._owners: defaultdict[str, list[Record]] = defaultdict(list)
        self._identities: dict[str, Value] = {}
        self._near = NearIndex()
        self._key_by_spelling: dict[str, str] = {}
        self._unspelled: list[Value] = []
        self._vocabulary: set[str] = set()
        self._unread: list[Document] = []
        self.by_name: defaultdict[str, list[Field]] = defaultdict(list)
        """The data's fields, by their name."""
        self.names_by_stem: defaultdict[str, set[str]] = defaultdict(set)
        self.labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """The names that records go by: first word, then wording, then key."""
        self.states: set[str] = set()
        """Every value that a status field has had."""
        self.flags: dict[tuple[str, str], Field] = {}
        """The latest yes/no field of each group and name."""

    def add(self, document: Document) -> None:
        by_key, by_number, by_name = self._by_key, self._by_number, self.by_name
        new_numbers = []
        for record in document.records:
            for field in record.fields:
                reading = field.reading
                for key in reading.keys:
                    by_key[key].append(field)
                for number, unit in reading.numbers:
                    if number in by_number:
                        by_number[number].append((field, unit))
                    else:
                        by_number[number] = [(field, unit)]
                        new_numbers.append(number)
                if not record.is_data:
                    continue
                if field.name not in by_name:
                    for name_stem in name_stems(field.name):
                        self.names_by_stem[name_stem].add(field.name)
                by_name[field.name].append(field)
                for identity in reading.identities:
                    self.add_owner(identity, record)
                if reading.is_state:
                    self.states.add(reading.phrase)
                elif reading.is_flag:
                    self.flags[field.group, field.name] = field
        if len(new_numbers) > 200:
            self._numbers = sorted(self._numbers + new_numbers)
        else:
            for number in new_numbers:
                insort(self._numbers, number)
        self._unread.append(document)

    def add_owner(self, identity: Value, record: Record) -> None:
        key = identity.keys[0]
        self._owners[key].append(record)
        if key not in self._identities:
            self._identities[key] = identity
            self._unspelled.append(identity)
            if identity.kind is Kind.NAME or key.isalpha():
                phrase = wording(identity.text)
                self.labels[phrase.partition(" ")[0]][phrase] = key

    def fields(self, key: str) -> list[Field]:
        """The fields that hold a key, oldest first."""
        found = self._by_key.get(key)
        return found[-RECENT:] if found else []

    def owners(self, key: str) -> list[Record]:
        """The records that go by a key, oldest first."""
        found = self._owners.get(key)
        return found[-RECENT:] if found else []

    def identity(self, key: str) -> Value:
        return self._identities[key]

    def between(self, low: float, high: float) -> Iterator[tuple[float, Field, str]]:
        """The numbers in a range, each with its field and unit."""
        first = bisect_left(self._numbers, low)
        for number in self._numbers[first : min(first + RECENT, bisect_right(self._numbers, high, first))]:
            for field, unit in self._by_number[number][-RECENT:]:
                yield number, field, unit

    def lookalikes(self, value: Value) -> list[tuple[Value, int]]:
        """The keys of records that are near-duplicates of `value`, closest first."""
        for identity in self._unspelled:
            self._key_by_spelling[_spelling(identity)] = identity.keys[0]
            self._near.add(_spelling(identity))
        self._unspelled.clear()
        near = ((self._identities[self._key_by_spelling[other]], n) for other, n in self._near.near(_spelling(value)))
        return [(other, n) for other, n in near if other.kind is value.kind and other.keys[0] != value.keys[0]]

    def knows(self, word: str) -> bool:
        """Whether a word occurs in the evidence, in any of its forms."""
        for document in self._unread:
            found = set(words(document.text.replace("\\n", " ")))
            if document.outcome is not Outcome.DATA and document.call:
                # An error that repeats the question has not answered it.
                found.difference_update(words(str(document.call.arguments)))
            self._vocabulary.update(map(stem, found))
        self._unread.clear()
        return stem(word) in self._vocabulary


def _spelling(value: Value) -> str:
    return name_key(value.text) if value.kind is Kind.NAME else spelling(value.kind, value.text)
