"""The look-up tables of some contents. Each is built when it is first asked for, and never changes."""

from collections.abc import Iterator
from operator import itemgetter

from groundtrace.evidence.model import Content, Field, Record
from groundtrace.evidence.multimap import Multimap, multimap
from groundtrace.evidence.readings import part_keys_of
from groundtrace.values.identifiers import spelling
from groundtrace.values.lazy import lazy
from groundtrace.values.lookalikes import NearIndex
from groundtrace.values.quotations import wording
from groundtrace.values.value import Kind, Value
from groundtrace.values.words import FUNCTION_WORDS, fold, split_words, stem

LONGEST_LABEL = 8


class Postings:
    def __init__(self, contents: list[Content]) -> None:
        self.contents = contents

    def _records(self) -> Iterator[Record]:
        return (record for content in self.contents for record in content.records)

    def _fields(self) -> list[Field]:
        return [field for content in self.contents for record in content.records for field in record.fields]

    @lazy
    def by_key(self) -> Multimap[Field]:
        return multimap((key, field) for field in self._fields() for key in field.reading.keys)

    @lazy
    def by_part(self) -> Multimap[Field]:
        """By the pieces that may stand for a key, such as a card's last digits."""
        return multimap((part, field) for field in self._fields() for part in part_keys_of(field.reading))

    @lazy
    def by_number(self) -> tuple[list[float], list[Field], list[str]]:
        """The numbers in order, with the field and the unit of each."""
        rows = [(number, field, unit) for field in self._fields() for number, unit in field.reading.numbers]
        rows.sort(key=itemgetter(0))
        return [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows]

    @lazy
    def by_name(self) -> dict[str, list[Field]]:
        table: dict[str, list[Field]] = {}
        for record in self._records():
            for field in record.fields if record.is_data else ():
                if field.name in table:
                    table[field.name].append(field)
                else:
                    table[field.name] = [field]
        return table

    @lazy
    def flags(self) -> dict[tuple[str, str], Field]:
        """A yes/no field of each group and name."""
        fields = (field for named in self.by_name.values() for field in named)
        return {(field.group, field.name): field for field in fields if field.reading.is_flag and field.name}

    @lazy
    def owners(self) -> Multimap[Record]:
        return multimap((key.keys[0], record) for record in self._records() if record.is_data for key in record.keys)

    @lazy
    def labels(self) -> dict[str, str]:
        """The words of each name that a record goes by, with its key."""
        keys = (key for record in self._records() if record.is_data for key in record.keys)
        return {label: key.keys[0] for key in keys if (label := label_of(key))}

    @lazy
    def label_starts(self) -> frozenset[str]:
        return frozenset(label.partition(" ")[0] for label in self.labels)

    @lazy
    def spellings(self) -> dict[Kind, NearIndex[Value]]:
        """The records' keys by kind, for finding near-duplicates."""
        table: dict[Kind, dict[str, Value]] = {}
        for record in self._records():
            for key in record.keys if record.is_data else ():
                table.setdefault(key.kind, {})[spelling_of(key)] = key
        return {kind: NearIndex(keys) for kind, keys in table.items()}

    def lookalikes(self, value: Value) -> list[tuple[Value, int]]:
        if value.kind not in self.spellings:
            return []
        return [
            pair for pair in self.spellings[value.kind].near(spelling_of(value)) if pair[0].keys[0] != value.keys[0]
        ]

    @lazy
    def folded(self) -> list[str]:
        """Each content's text, in lower case and without accents."""
        return [fold(content.text) for content in self.contents]

    @lazy
    def vocabulary(self) -> frozenset[str]:
        return frozenset(map(stem, {word for text in self.folded for word in split_words(text.replace("\\n", " "))}))


def spelling_of(key: Value) -> str:
    """The key's own string where the two are equal, so that a large result keeps only one."""
    spelled = key.keys[0] if key.kind is Kind.NAME else spelling(key.kind, key.text)
    return key.keys[0] if spelled == key.keys[0] else spelled


def label_of(key: Value) -> str:
    """How a key is spoken of, if it is made of words: `light.back_porch` is the back porch."""
    if key.kind is not Kind.NAME and not (key.kind is Kind.ID and key.keys[0].isalpha()):
        return ""
    label = wording(key.text.rpartition(".")[2] if key.kind is Kind.ID else key.text)
    return label if label not in FUNCTION_WORDS and label.count(" ") < LONGEST_LABEL else ""
