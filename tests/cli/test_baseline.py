import json
from pathlib import Path

import pytest

from groundtrace.errors import InputError
from groundtrace.reporting.baseline import read_baseline
from tests.cli.running import groundtrace, invented, lookalike, parcel, results, write_log


def test_only_new_findings_fail():
    log = write_log("log.jsonl", old=invented(1))
    assert groundtrace("check", log, "--write-baseline=known.json").returncode == 0
    write_log(log, added=parcel(2), old=invented(1))
    passed = groundtrace("check", log, "--baseline=known.json")
    assert passed.returncode == 0
    assert "Left out: 1 finding in the baseline." in passed.stdout

    write_log(log, new=lookalike(), old=invented(1))
    failed = groundtrace("check", log, "--baseline=known.json", "--output=jsonl")
    assert [(report["verdict"], report.get("baselined")) for report in results(failed)] == [
        ("flagged", None),
        ("clean", 1),
    ]
    assert failed.returncode == 1


def test_the_file_is_the_same_in_any_order_of_input():
    groundtrace("check", write_log("log.jsonl", a=invented(1), b=invented(2)), "--write-baseline=one.json")
    groundtrace("check", write_log("log.jsonl", b=invented(2), a=invented(1)), "--write-baseline=two.json")
    assert Path("one.json").read_text() == Path("two.json").read_text()
    assert [entry["id"] for entry in json.loads(Path("one.json").read_text())["findings"]] == ["a", "b"]


def test_a_log_is_never_replaced_by_a_baseline():
    first, second = write_log("a.jsonl", a=invented(1)), write_log("b.jsonl", b=invented(2))
    before = first.read_text()
    assert groundtrace("check", "--write-baseline", first, second).returncode == 2
    assert first.read_text() == before


def test_a_run_that_could_not_read_everything_keeps_the_baseline():
    log = write_log("log.jsonl", a=invented(1))
    groundtrace("check", log, "--write-baseline=known.json")
    done = groundtrace("check", write_log("other.jsonl", b=parcel(2)), "absent.jsonl", "--write-baseline=known.json")
    assert done.returncode == 2
    assert len(read_baseline(Path("known.json"))) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows(encoding):
    Path("known.json").write_text('{"baseline_version": 1,\r\n"findings": [{"fingerprint": "f1"}]}', encoding)
    assert read_baseline(Path("known.json")) == {"f1"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD", "not JSON"),
        ("[]", "no baseline_version"),
        ('{"baseline_version": 3}', "Upgrade"),
        ('{"baseline_version": 1}', "no list of findings"),
        ('{"baseline_version": 1, "findings": [{}]}', "finding 1 of the baseline has no fingerprint"),
    ],
)
def test_a_bad_baseline(text, cause):
    Path("known.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_baseline(Path("known.json"))
