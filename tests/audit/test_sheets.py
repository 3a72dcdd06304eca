import csv
import io

import pytest

from groundtrace import GroundtraceError, InputError
from groundtrace.audit.sheets import SHEETS, read_sheet, write_audit
from tests.audit.logs import draw, fill, logged, rows_of, traffic, true_labels, truth

SAMPLE = draw(traffic((10, False, None, "model-x"), (10, True, "wrong_record", "model-y")), 20)
ITEMS = {item.id for item in SAMPLE.key.items}
FIRST = min(ITEMS)


@pytest.fixture
def sheet(tmp_path):
    write_audit(SAMPLE, tmp_path)
    return tmp_path / SHEETS[0]


def test_the_sheets_are_blind_and_each_has_its_own_order(sheet):
    first, second = (rows_of(sheet.with_name(name)) for name in SHEETS)
    assert first != second
    assert {row["item"] for row in first} == {row["item"] for row in second} == ITEMS
    handed_out = "".join(path.read_text("utf-8") for path in (sheet, *sheet.parent.glob("transcripts/*")))
    for secret in ("wrong_record", "unflagged", "model-x", "model-y", "So the checker says"):
        assert secret not in handed_out


@pytest.mark.parametrize("guessed", [",", ";", "\t"])
@pytest.mark.parametrize("text", ["=1+1", "+44 20", "-5", "@SUM(A1)", "a;=1+1", 'a,"=1+1', "a\t=1", "a\n=1", "\r=1"])
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_guesses(tmp_path, text, guessed):
    write_audit(draw([logged("a", text)], 1), tmp_path)
    content = (tmp_path / SHEETS[0]).read_text("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(content), delimiter=guessed) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_long_message_fits_a_cell_and_is_whole_in_its_transcript(tmp_path):
    text = "😀" * 40_000 + "\ud83d\x1b[2J the end"
    write_audit(draw([logged("a", text)], 1), tmp_path)
    [row] = rows_of(tmp_path / SHEETS[0])
    assert len(row["message"].encode("utf-16-le")) // 2 <= 32_767
    assert row["message"].startswith(f"CUT SHORT: transcripts/{row['item']}.txt")
    assert (tmp_path / f"transcripts/{row['item']}.txt").read_text("utf-8").endswith("\\ud83d\\x1b[2J the end\n")


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_sheet_is_read_however_it_was_saved(sheet, delimiter, encoding):
    fill(sheet, lambda message: f" {truth(message).upper()} ", delimiter, encoding)
    assert {item: row.verdict for item, row in read_sheet(sheet, ITEMS).items()} == true_labels(SAMPLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"item,label\n{FIRST},falt\n", "falt"),
        (f"item,label\n{FIRST},ok\n{FIRST},fault\n", "in two rows"),
        ("item,label\nitem-0000000000,ok\n", "line 2: 'item-0000000000' is not an item"),
        (f"{FIRST},ok\n", "put the header row back"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_a_damaged_sheet_says_what_to_mend(sheet, content, cause):
    sheet.write_text(content)
    with pytest.raises(InputError, match=cause):
        read_sheet(sheet, ITEMS)


def test_labels_are_never_overwritten(sheet):
    with pytest.raises(GroundtraceError, match="in use"):
        write_audit(SAMPLE, sheet.parent)
