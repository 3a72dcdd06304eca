"""Makes a transcript's text safe to print, and measures it as a terminal will draw it.

rich is imported only where it is needed, which keeps it out of the command's start-up.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from groundtrace.findings import Span

ELLIPSIS = "…"
LINE_BREAK = re.compile(r"\r\n|[\n\r]")
# Control, format (direction overrides, zero-width), surrogate, line and paragraph separator.
HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
# Persian, the Indic scripts and emoji are spelt with these.
JOINERS = "\u200c\u200d"

STYLES = {
    "error": "bold red",
    "warning": "bold yellow",
    "note": "bold cyan",
    "unchecked": "bold magenta",
    "supported": "bold green",
    "strong": "bold",
    "faint": "dim",
    "different": "bold reverse",
}


@dataclass(frozen=True)
class Style:
    colour: bool = False
    width: int = 100

    def paint(self, text: str, style: str) -> str:
        if not self.colour:
            return text
        from rich import style as rich_style

        return rich_style.Style.parse(STYLES[style]).render(text)


def printable(text: str) -> str:
    """`text` on one line, with whatever could steer a terminal or hide in it written as an escape."""
    if text.isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character == "\t":
        return " "
    if character not in JOINERS and unicodedata.category(character) in HIDDEN_CATEGORIES:
        return character.encode("unicode_escape").decode("ascii")
    return character


def cells(text: str) -> int:
    """How many columns printable text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _start_within(text: str, width: int) -> str:
    kept = text[: 2 * width]
    while (excess := cells(kept) - width) > 0:
        kept = kept[: -max(1, excess // 2)]
    return kept


def keep_start(text: str, width: int) -> str:
    """Printable `text` in at most `width` columns, cut at its end."""
    text = printable(text[: 4 * width + 1])
    return text if cells(text) <= width else _start_within(text, max(width - 1, 0)) + ELLIPSIS


def keep_end(text: str, width: int) -> str:
    """Printable `text` in at most `width` columns, cut at its start."""
    text = printable(text[-4 * width - 1 :])
    return text if cells(text) <= width else ELLIPSIS + _start_within(text[::-1], max(width - 1, 0))[::-1]


def window(line: str, span: Span, width: int) -> tuple[str, str, str]:
    """What comes before, inside and after `span`, printable and cut to `width` columns around it."""
    before, inside, after = line[: span[0]].lstrip(), line[span[0] : span[1]], line[span[1] :].rstrip()
    inside = keep_start(inside, width - bool(before) - bool(after))
    room = width - cells(inside)
    before = keep_end(before, max(room * 2 // 3, room - cells(keep_start(after, room)), 1))
    return before, inside, keep_start(after, max(room - cells(before), 1))


def lines_under(text: str, span: Span) -> list[tuple[str, Span]]:
    """Each line of `text` that `span` has words on, with the span's part of it."""
    start, end = span
    line_start = max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) + 1
    lines = []
    while line_start < min(end, len(text)):
        line_break = LINE_BREAK.search(text, line_start)
        line = text[line_start : line_break.start() if line_break else None]
        first, last = max(start - line_start, 0), min(end - line_start, len(line))
        if words := line[first:last].strip():
            first = line.index(words, first)
            lines.append((line, (first, first + len(words))))
        line_start = line_break.end() if line_break else len(text)
    return lines


def table(header: Sequence[str], rows: Sequence[Sequence[str]], style: Style) -> list[str]:
    """Aligned lines: names on the left, figures on the right."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    grid = Table.grid(Column(), *(Column(justify="right") for _ in header[1:]), padding=(0, 2))
    for row in (header, *rows):
        grid.add_row(*(Text(keep_start(cell, style.width // 2)) for cell in row))
    # Room for every column at its widest, so that no figure is wrapped or cut.
    console = Console(width=len(header) * style.width, height=1, force_jupyter=False)
    lines = ["".join(piece.text for piece in line).rstrip() for line in console.render_lines(grid, pad=False)]
    return [style.paint(lines[0], "strong"), *lines[1:]]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
