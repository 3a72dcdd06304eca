"""Every field, findable by key, number, name and wording at a cost that does not grow with the history."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from groundtrace.evidence.model import Document, Field, Outcome, Record
from groundtrace.values.identifiers import spelling
from groundtrace.values.lookalikes import NearIndex
from groundtrace.values.quotations import wording
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import name_stems, name_words, stem, stems, words

# Of a value that occurs more often than this, only the latest occurrences are looked at.
RECENT = 60


class Index:
    def __init__(self) -> None:
        self._by_key: defaultdict[str, list[Field]] = defaultdict(list)
        self._by_number: dict[float, list[tuple[Field, str]]] = {}
        self._numbers: list[float] = []
        self._owners: defaultdict[str, list[Record]] = defaultdict(list)
        self._identities: dict[str, Value] = {}
        self._near: defaultdict[Kind, NearIndex] = defaultdict(NearIndex)
        self._key_by_spelling: defaultdict[Kind, dict[str, str]] = defaultdict(dict)
        self._unspelled: defaultdict[Kind, list[Value]] = defaultdict(list)
        self._vocabulary: set[str] = set()
        self._unread: list[Document] = []
        self.by_name: defaultdict[str, list[Field]] = defaultdict(list)
        """The data's fields, by their name."""
        self.names_by_stem: defaultdict[str, set[str]] = defaultdict(set)
        self.attribute_stems: set[str] = set()
        """The last words of the names of fields that hold a short text."""
        self.labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """The names that records go by: first word, then wording, then key."""
        self.has_codes = False
        """Whether records go by codes of six capitals and digits."""
        self.states: set[str] = set()
        """Every value that a status field has had."""
        self.flags: dict[tuple[str, str], Field] = {}
        """The latest yes/no field of each group and name."""

    def add(self, document: Document) -> None:
        by_key, by_number, by_name = self._by_key, self._by_number, self.by_name
        new_numbers = []
        for record in document.records:
            is_data = record.is_data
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
                if not is_data:
                    continue
                if field.name not in by_name:
                    self._add_name(field)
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

    def _add_name(self, field: Field) -> None:
        for name_stem in name_stems(field.name):
            self.names_by_stem[name_stem].add(field.name)
        if field.reading.phrase and not field.reading.identities:
            self.attribute_stems.update(map(stem, name_words(field.name)[-1:]))

    def add_owner(self, identity: Value, record: Record) -> None:
        key = identity.keys[0]
        self._owners[key].append(record)
        if key not in self._identities:
            self._identities[key] = identity
            self._unspelled[identity.kind].append(identity)
            is_code = identity.kind is Kind.ID and len(identity.text) == 6 and identity.text.isupper()
            self.has_codes = self.has_codes or is_code
            if identity.kind is Kind.NAME or (key.isalpha() and not is_code):
                # `light.back_porch` is spoken of as the back porch.
                phrase = wording(identity.text.rpartition(".")[2] if identity.kind is Kind.ID else identity.text)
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
        keys, near = self._key_by_spelling[value.kind], self._near[value.kind]
        for identity in self._unspelled.pop(value.kind, ()):
            keys[spelled := _spelling(identity)] = identity.keys[0]
            near.add(spelled)
        found = ((self._identities[keys[other]], distance) for other, distance in near.near(_spelling(value)))
        return [(other, distance) for other, distance in found if other.keys[0] != value.keys[0]]

    def knows(self, word: str) -> bool:
        """Whether a word occurs in the evidence, in any of its forms."""
        for document in self._unread:
            found = _vocabulary_of(document.text) if document.role != "system" else _shared_vocabulary_of(document.text)
            if document.outcome is not Outcome.DATA and document.call:
                # An error that repeats the question has not answered it.
                found = found - stems(str(document.call.arguments))
            self._vocabulary |= found
        self._unread.clear()
        return stem(word) in self._vocabulary


def _spelling(value: Value) -> str:
    return value.keys[0] if value.kind is Kind.NAME else spelling(value.kind, value.text)


def _vocabulary_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, set(words(text.replace("\\n", " ")))))


_shared_vocabulary_of = lru_cache(maxsize=16)(_vocabulary_of)
