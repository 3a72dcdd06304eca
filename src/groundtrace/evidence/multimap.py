"""Tables from a key to its holders. Most keys have one, and a list for it would be larger than the holder."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
Multimap = dict[str, T | list[T]]


def multimap(pairs: Iterable[tuple[str, T]]) -> Multimap[T]:
    table: Multimap[T] = {}
    for key, holder in pairs:
        held = table.setdefault(key, holder)
        if isinstance(held, list):
            held.append(holder)
        elif held is not holder:
            table[key] = [held, holder]
    return table


def holders(tables: Iterable[Multimap[T]], key: str) -> list[T]:
    """The result may be a table's own list, and must not be changed."""
    found: list[T] = []
    for table in tables:
        if key in table:
            held = table[key]
            more = held if isinstance(held, list) else [held]
            found = found + more if found else more
    return found
