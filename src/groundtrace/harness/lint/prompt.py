"""A prompt as the model would read it, and the way back from its words to the file."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from groundtrace.findings import Span

ESCAPE = re.compile(r"\\+(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[nrt])")
WORD = re.compile(r"[A-Za-z0-9]+")
NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# How much can stand in the file between two adjacent words of a prompt: indentation, quotes, a template's field.
MAX_GAP = 400
PROMPT_NAMES = frozenset({"prompt", "instruction", "instructions", "system", "persona", "preamble", "backstory"})
# The roles whose messages the prompt's author writes.
AUTHOR_ROLES = frozenset({"system", "developer", "user", "human"})


class Part(NamedTuple):
    """Some of a prompt's text, and the stretch of the file that it was decoded from."""

    text: str
    written: Span | None = None


@dataclass(frozen=True)
class Prompt:
    parts: tuple[Part, ...]
    is_declared: bool
    """Its name, key or role says that it is a prompt. Other text has to read like one."""
    has_tools: bool = False

    @cached_property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    @property
    def stretches(self) -> list[Span]:
        return [part.written for part in self.parts if part.written]

    def place_of(self, offset: int, source: "SourceText") -> int:
        """Where in the file the character at `offset` is written."""
        place = self.stretches[0][0]
        for part in self.parts:
            if part.written:
                place = source.align(part, offset)
            if offset < len(part.text):
                break
            offset -= len(part.text)
        return place


class SourceText:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_and_column(self, place: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, place)
        return line, place - self._line_starts[line - 1] + 1

    def start_of(self, line: int) -> int:
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.text)

    def align(self, part: Part, offset: int) -> int:
        """Quotes, escapes and folding change what lies between words, and leave the words in their order."""
        start, end = part.written or (0, 0)
        if end - start == len(part.text):
            return start + min(offset, len(part.text))
        written, place = blanked(ESCAPE, self.text[start:end]), 0
        for word in WORD.finditer(part.text):
            found = written.find(word[0], place, place + MAX_GAP + len(word[0]))
            if word.end() > offset:
                opening = part.text[offset : word.start()]
                place = max(found, place)
                return start + place - (len(opening) if written.endswith(opening, 0, place) else 0)
            place = found + len(word[0]) if found >= 0 else place
        return start + place


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Without the matches, and with everything else where it was."""
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def name_parts(name: str) -> list[str]:
    return [part.lower() for part in NAME_PART.findall(name)]


def names_a_prompt(name: str) -> bool:
    parts = name_parts(name)
    while len(parts) > 1 and parts[-1] in ("template", "text", "message", "msg", "str", "v"):
        parts.pop()
    return bool(parts) and (parts[-1] in PROMPT_NAMES or parts[0] == "prompt")


def joined(pieces: Iterable[Iterable[Part]], separator: str = "\n\n") -> tuple[Part, ...]:
    return tuple(part for piece in pieces for part in (Part(separator), *piece))[1:]
