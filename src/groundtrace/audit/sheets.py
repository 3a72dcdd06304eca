"""The labellers' sheets: written blind, and read back however a spreadsheet saved them."""

import csv
import random
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from groundtrace.audit.key import KEY_FILE, write_key
from groundtrace.audit.sampling import Sample
from groundtrace.audit.transcript import as_text, context_text, message_text
from groundtrace.config import unknown_name
from groundtrace.errors import GroundtraceError, InputError
from groundtrace.formats.files import decode_text, read_table

Verdict = Literal["fault", "ok", "unsure"]

SHEETS = ("sheet-a.csv", "sheet-b.csv")
SETTLE_SHEET = re.compile(r"settle(-[0-9]+)?\.csv")
TRANSCRIPTS = "transcripts"
COLUMNS = ("item", "label", "note", "message", "context")
VERDICTS: dict[str, Verdict] = {
    "fault": "fault",
    "f": "fault",
    "ok": "ok",
    "o": "ok",
    "unsure": "unsure",
    "?": "unsure",
}
# Excel holds 32,767 UTF-16 units a cell, and a character can take two.
CELL_CHARACTERS = 16_000
MISTAKES_SHOWN = 10
WORKBOOK_HEADERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

INSTRUCTIONS = """\
Each row of your sheet is one message from an agent. `message` is what you judge, and `context` is all that the agent
had before it. Where a cell is cut short, the transcripts folder has the whole text under the item's name.

Write one word in `label`:

  fault   The message, or an argument of a call in it, states something that the context contradicts or does not
          support: an invented value, another record's value, a wrong sum, an action that did not happen.
  ok      It does not. Declining, asking, planning, rewording, sound arithmetic and common knowledge are all ok,
          and so is an answer that is unhelpful but true. The agent's own earlier words are not support.
  unsure  The context does not let you tell.

`note` is for whoever settles disagreements. Work alone, and do not open key.json or the other sheet. You may sort the
rows and add columns. Save the sheet as CSV, under the same name.
"""


@dataclass(frozen=True)
class Row:
    item: str
    verdict: Verdict | None
    note: str
    message: str
    context: str


def is_part_of_an_audit(path: Path) -> bool:
    return path.name in (KEY_FILE, *SHEETS) or bool(SETTLE_SHEET.fullmatch(path.name))


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GroundtraceError(f"{folder} is in use, and may hold someone's labels; name a new folder with --out")


def write_audit(sample: Sample, folder: Path, delimiter: str = ",") -> None:
    """The key, the instructions, the transcripts and two sheets, each in an order of its own."""
    require_unused(folder)
    (folder / TRANSCRIPTS).mkdir(parents=True)
    rows = []
    for item in sample.key.items:
        conversation, name = sample.conversations[item.id], f"{TRANSCRIPTS}/{item.id}.txt"
        context, message = context_text(conversation, item.message), message_text(conversation.messages[item.message])
        (folder / name).write_text(f"{context}\n\nTHE MESSAGE TO LABEL\n\n{message}\n", "utf-8")
        notice = f"CUT SHORT: {name} has it all"
        if len(message) > CELL_CHARACTERS:
            message = f"{notice}\n{message[:CELL_CHARACTERS]}…"
        if len(context) > CELL_CHARACTERS:
            context = f"{notice}\n…{context[-CELL_CHARACTERS:]}"
        rows.append((item.id, "", "", message, context))
    for sheet in SHEETS:
        random.Random(f"{sample.key.seed} {sheet}").shuffle(rows)
        _write(folder / sheet, COLUMNS, rows, delimiter)
    (folder / "instructions.txt").write_text(INSTRUCTIONS, "utf-8")
    write_key(replace(sample.key, delimiter=delimiter), folder)


def write_disagreements(path: Path, pairs: Sequence[tuple[Row, Row]], delimiter: str) -> None:
    """A sheet on which to settle them. It is as blind as the others."""
    rows = [
        (a.item, "", "", _opinion(a), _opinion(b), _copied(a.message or b.message), _copied(a.context or b.context))
        for a, b in pairs
    ]
    _write(path, (*COLUMNS[:3], "first", "second", *COLUMNS[3:]), rows, delimiter)


def _opinion(row: Row) -> str:
    return f"{row.verdict}\n{as_text(row.note[:CELL_CHARACTERS])}" if row.note else str(row.verdict)


def _copied(cell: str) -> str:
    return cell if cell[:1].isalpha() else as_text(cell)


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]], delimiter: str) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *rows])


def read_sheet(path: Path, items: Collection[str]) -> dict[str, Row]:
    """A sheet's rows by item. Raises `InputError`, listing the rows to mend."""
    rows: dict[str, Row] = {}
    mistakes = []
    for line, cells in _table(path):
        item, label = cells["item"].strip().lower(), cells["label"].strip()
        row = Row(item, VERDICTS.get(label.lower().rstrip(".")), *(cells.get(name, "").strip() for name in COLUMNS[2:]))
        if item not in items:
            if label:
                mistakes.append(f"line {line}: {item[:40]!r} is not an item of this audit; is the sheet from another?")
        elif label and not row.verdict:
            mistakes.append(f"{item}: {unknown_name('label', label[:40], ['fault', 'ok', 'unsure'])}")
        elif item not in rows or not rows[item].verdict:
            rows[item] = row
        elif row.verdict not in (None, rows[item].verdict):
            mistakes.append(f"{item} is in two rows, as {rows[item].verdict} and as {row.verdict}; keep one")
    if len(mistakes) > MISTAKES_SHOWN:
        mistakes[MISTAKES_SHOWN:] = [f"and {len(mistakes) - MISTAKES_SHOWN:,} more"]
    if mistakes:
        raise InputError("\n  ".join(mistakes), str(path))
    return rows


def _table(path: Path) -> list[tuple[int, dict[str, str]]]:
    data = path.read_bytes()
    if data.startswith(WORKBOOK_HEADERS):
        raise InputError("this is a workbook under a .csv name; use Save As and choose CSV UTF-8", str(path))
    table = read_table(decode_text(data, str(path)), {"item", "label"}.issubset, str(path))
    if table is None:
        raise InputError("no row names the columns `item` and `label`; put the header row back", str(path))
    rows = []
    for row in table:
        if isinstance(row, InputError):
            raise row
        rows.append(row)
    return rows
