import gzip
import json
from pathlib import Path

import pytest

from groundtrace.errors import InputError
from groundtrace.findings import Finding, Report, Source
from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.results import read_results
from tests.cli.running import groundtrace, invented, lookalike, parcel, write_log

COPIED = Finding("wrong_record", "error", 3, (0, 4), "Leek", "Not its town.", "f1", Source(2, "find", "", "Leek"))
ABOUT_KEY = Finding("interference_risk", "warning", 5, (0, 3), "A-1", "Absent.", "f2", details={"key": "A-1"})
REPEATED = Finding("interference_risk", "warning", 7, (0, 3), "A-1", "Absent.", "f2", None, {"key": "A-1"}, 5)
LINES = "".join(
    map(
        report_line,
        [
            Report("mild", (ABOUT_KEY, REPEATED), model="small"),
            Report("bad", (COPIED, ABOUT_KEY), model="small"),
            Report("fine", model="large"),
        ],
    )
)


def test_text():
    assert groundtrace("stats", "-", "--examples=1", stdin=LINES).stdout == (
        "Checked 3 conversations: 2 flagged, 0 unchecked, 1 clean.\n"
        "Not counted again: 1 repeat of an earlier fault.\n\n"
        "rule               errors  warnings  notes  conversations\n"
        "interference_risk       0         2      0              2\n"
        "wrong_record            1         0      0              1\n\n"
        "tool  errors  warnings  notes  conversations\n"
        "find       1         0      0              1\n\n"
        "model  errors  warnings  notes  conversations  flagged  share flagged\n"
        "small       1         2      0              2        2         100.0%\n"
        "large       0         0      0              1        0           0.0%\n\n"
        "key  errors  warnings  notes  conversations\n"
        "A-1       0         2      0              2\n\n"
        "worst examples\n\n"
        "error[wrong_record]  bad › message 3\n"
        "  Leek\n"
        "  ^^^^\n"
        "  Not its town.\n"
        "  source: message 2, find\n"
        "    Leek\n"
        "  in this conversation: 1 error, 1 warning\n"
    )


def test_json():
    summary = json.loads(groundtrace("stats", "-", "--output=json", "--top=1", stdin=LINES).stdout)
    assert summary["by_key"] == [{"key": "A-1", "errors": 0, "warnings": 2, "notes": 0, "conversations": 2}]
    assert [row["model"] for row in summary["by_model"]] == ["small"]
    assert [example["id"] for example in summary["worst"]] == ["bad", "mild"]


def test_a_results_folder_and_printed_results_agree():
    log = write_log("log.jsonl", a=parcel(1), b=invented(2), c=lookalike())
    printed = groundtrace("check", log, "--out=kept", "--output=jsonl").stdout
    summary = groundtrace("stats", "kept").stdout
    assert summary == groundtrace("stats", "-", stdin=printed).stdout
    assert "2 flagged" in summary


def test_a_transcript_in_place_of_results_is_refused_once():
    done = groundtrace("stats", write_log("log.jsonl", a=parcel(1), b=parcel(2)))
    assert (done.returncode, done.stdout, done.stderr.count("these are not results")) == (2, "", 1)


@pytest.mark.parametrize(
    "saved",
    [
        LINES.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(list(map(json.loads, LINES.splitlines())), indent=2).encode(),
        LINES.replace('"tool_calls": 0', '"tool_calls": 0.0').encode(),
    ],
    ids=["powershell", "gzip", "list", "dataframe"],
)
def test_results_as_people_save_them(saved):
    Path("saved").write_bytes(saved)
    assert "".join(map(report_line, read_results(["saved"]))) == LINES


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"schema": 2}', "Upgrade"),
        ('{"schema": 1, "id": "x"}', "no findings"),
        ('{"schema": 1, "id": "x", "findings": [{}]}', "not a whole result"),
        ('{"schema": 1, "id', "JSON"),
    ],
)
def test_a_bad_line_costs_no_other(line, cause):
    Path("saved").write_text(f"{LINES}{line}\n{LINES}")
    read = list(read_results(["saved"]))
    [error] = [item for item in read if isinstance(item, InputError)]
    assert (len(read), error.line) == (7, 4)
    assert cause in error.cause
