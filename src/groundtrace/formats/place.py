"""Where a decoded value, and each object in it, stands in the input."""

import re
from collections.abc import Iterator
from typing import Any

from groundtrace.conversation import Origin
from groundtrace.errors import InputError

_UP_TO_AN_OBJECT = re.compile(r'(?:[^"{]++|"(?:[^"\\]++|\\.)*+")*+\{', re.DOTALL)


class Place:
    __slots__ = ("_lines", "_position", "origin")

    def __init__(self, origin: Origin | None = None, lines: dict[int, int] | None = None, position: str = "") -> None:
        """`lines` gives the line of each JSON object by its `id()`, so it holds only while the value lives."""
        self.origin, self._lines, self._position = origin, lines, position

    def origin_of(self, item: Any) -> Origin | None:
        if self._lines and self.origin and (line := self._lines.get(id(item))):
            return Origin(self.origin.file, line)
        return self.origin

    def same_as(self, original: Any, rewritten: Any) -> Any:
        """Gives `rewritten`, which now stands where `original` does."""
        if self._lines and (line := self._lines.get(id(original))):
            self._lines[id(rewritten)] = line
        return rewritten

    def of(self, item: Any, number: int) -> "Place":
        """The place of a list's item, counted from 1."""
        origin = self.origin_of(item)
        return Place(origin, self._lines, f"{self._position}#{number}" if origin == self.origin else "")

    @property
    def line(self) -> int | None:
        return self.origin.line if self.origin else None

    @property
    def name(self) -> str:
        """The id of a conversation that has none of its own."""
        parts = (self.origin.file, self.origin.line) if self.origin else ()
        return (":".join(str(part) for part in parts if part is not None) or "conversation") + self._position

    def error(self, problem: InputError | str) -> InputError:
        cause, line = (problem, None) if isinstance(problem, str) else (problem.cause, problem.line)
        if self._position:
            cause = f"item {self._position[1:]}: {cause}"
        origin = self.origin or Origin()
        return InputError(cause, origin.file, line or origin.line)


def object_lines(value: Any, text: str, first_line: int) -> dict[int, int] | None:
    """Objects open in the text in the order in which a walk of the value meets them."""
    lines, line, position = {}, first_line, 0
    for item in _objects(value):
        opening = _UP_TO_AN_OBJECT.match(text, position)
        if opening is None:
            return None
        line += text.count("\n", position, opening.end())
        lines[id(item)], position = line, opening.end()
    # An object left over was hidden by a repeated key, so the two orders differ.
    return None if _UP_TO_AN_OBJECT.match(text, position) else lines


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    stack = [value]
    while stack:
        item = stack.pop()
        if type(item) is dict:
            yield item
            stack += reversed(item.values())
        elif type(item) is list:
            stack += reversed(item)
