"""The key: what the checkers said of each sampled message, which the labellers must not see."""

import json
from pathlib import Path
from typing import Literal

import msgspec

from groundtrace.conversation import Origin
from groundtrace.errors import InputError
from groundtrace.formats.files import decode_text

KEY_FILE = "key.json"
KEY_SCHEMA = 1
UNKNOWN_MODEL = "(unknown model)"


class Marks(msgspec.Struct, frozen=True, order=True, omit_defaults=True):
    """All that is known of a message without reading it."""

    model: str
    rules: tuple[str, ...] = ()
    """The rules that gave it an error or a warning."""
    judges: tuple[str, ...] = ()
    scorers: tuple[str, ...] = ()
    """The outside scorers, such as the probe's, that called it faulty."""
    scored_by: tuple[str, ...] = ()
    """The outside scorers that gave any verdict."""
    lowered: bool = False
    """A judge lowered a warning on it."""
    unchecked: bool = False

    @property
    def flagged(self) -> bool:
        return bool(self.rules or self.judges)

    @property
    def flaggers(self) -> list[str]:
        return [*self.rules, *(f"judge {name}" for name in self.judges), *(f"scorer {name}" for name in self.scorers)]


class Cell(msgspec.Struct, frozen=True):
    """How many messages in the logs have these marks."""

    marks: Marks
    messages: int


class Item(msgspec.Struct, frozen=True):
    """One sampled message."""

    id: str
    conversation: str
    message: int
    marks: Marks
    stratum: str = ""
    weight: float = 1.0
    """How many messages of the logs it stands for."""
    origin: Origin | None = None


class Key(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = KEY_SCHEMA
    seed: int
    delimiter: Literal[",", ";"] = ","
    items: tuple[Item, ...]
    population: tuple[Cell, ...]

    def __post_init__(self) -> None:
        counted = {cell.marks for cell in self.population if cell.messages > 0}
        if not self.items or not all(item.marks in counted and item.weight >= 1 for item in self.items):
            raise ValueError("its items do not fit its population")

    @property
    def messages(self) -> int:
        return sum(cell.messages for cell in self.population)


def write_key(key: Key, folder: Path) -> None:
    (folder / KEY_FILE).write_text(json.dumps(msgspec.to_builtins(key), indent=1) + "\n", "utf-8")


def read_key(folder: Path) -> Key:
    path = folder / KEY_FILE
    if not path.is_file():
        raise InputError(f"there is no {KEY_FILE} here; give the folder that `audit sample` wrote", str(folder))
    try:
        plain = json.loads(decode_text(path.read_bytes(), str(path)))
        if isinstance(plain, dict) and plain.get("schema") != KEY_SCHEMA:
            raise InputError(
                f"key schema {plain.get('schema')!r} is unknown; this groundtrace reads {KEY_SCHEMA}", str(path)
            )
        return msgspec.convert(plain, Key)
    except (ValueError, RecursionError) as error:
        fix = "Draw the sample again into a new folder, with the same logs and options, and copy its key here."
        raise InputError(f"the key is damaged: {error}. {fix}", str(path)) from None
