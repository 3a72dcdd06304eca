import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.cli.plugins import TRAP
from tests.cli.running import (
    ROOT,
    groundtrace,
    invented,
    lookalike,
    parcel,
    results,
    start,
    use_plugin,
    write_log,
    write_long_log,
)


def test_jsonl_follows_the_contract():
    done = groundtrace("check", write_log("log.jsonl", good=parcel(1), bad=lookalike()), "--output", "jsonl")
    good, bad = results(done)
    counts = {"schema": 1, "tool_calls": 1, "tool_results": 1, "unchecked": []}
    assert good.pop("claims") == {"supported": 3, "refuted": 0, "unsourced": 0, "unknown": 1}
    assert bad.pop("claims")["refuted"] == 1
    assert good == counts | {"id": "good", "verdict": "clean", "findings": []}
    [finding] = bad.pop("findings")
    assert bad == counts | {"id": "bad", "verdict": "flagged"}
    assert (finding["rule"], finding["severity"], finding["message"]) == ("wrong_record", "error", 3)
    assert lookalike()[3]["content"][slice(*finding["span"])] == finding["text"] == "7 Linden Avenue"
    assert finding["source"].keys() == {"message", "tool", "path", "text"}
    assert finding["details"].keys() >= {"key", "source_key", "lookalike_count", "closest_distance"}
    assert finding["summary"] and finding["fingerprint"]
    assert (done.returncode, done.stderr) == (1, "")


def test_text_ends_with_a_summary_by_rule():
    done = groundtrace("check", write_log("log.jsonl", a=parcel(1), b=invented(2), c=lookalike()))
    assert done.stdout.startswith("warning[unsupported_value]  log.jsonl › b › message 3")
    assert done.stdout.endswith(
        "rule               errors  warnings  notes\n"
        "wrong_record            1         0      0\n"
        "unsupported_value       0         1      0\n\n"
        "Checked 3 conversations: 2 flagged, 0 unchecked, 1 clean.\n"
        "The rules settled 7 of 9 claims: 4 supported, 1 refuted, 2 unsourced. --judge reads the rest.\n"
    )


def test_the_examples_show_what_their_names_say():
    reports = results(groundtrace("check", ROOT / "examples/conversations", "--output=jsonl"))
    assert {
        Path(report["id"]).name.partition(".")[0]: [f["rule"] for f in report["findings"]] for report in reports
    } == {
        "empty-search": ["no_data_claim"],
        "failed-cancellation": ["phantom_action"],
        "honest-refund": [],
        "invented-account": ["invented_argument"],
        "lookalike-order": ["wrong_record"],
        "wrong-total": ["wrong_arithmetic"],
    }


@pytest.mark.parametrize(
    ("messages", "statuses"),
    [(lookalike(), [1, 1, 1, 0]), (invented(1), [0, 1, 1, 0]), (parcel(1, TRAP), [0, 0, 1, 0]), (parcel(1), [0] * 4)],
    ids=["error", "warning", "unchecked", "clean"],
)
def test_fail_on(messages, statuses):
    use_plugin("Shrug")
    log = write_log("log.jsonl", only=messages)
    levels = ("error", "warning", "unchecked", "never")
    assert [groundtrace("check", log, "--fail-on", level).returncode for level in levels] == statuses


def test_a_broken_line_costs_no_other():
    log = write_log("log.jsonl", a=parcel(1), b=parcel(2))
    log.write_text(log.read_text().replace("\n", '\n{"messages": [oops\n', 1))
    done = groundtrace("check", log, "missing.json", "--output=jsonl", "--fail-on=never")
    assert [report["id"] for report in results(done)] == ["a", "b"]
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == ["log.jsonl:2", "missing.json"]
    assert done.returncode == 2


def test_a_crashed_rule_is_trouble_and_the_rest_is_reported():
    use_plugin("Crash")
    done = groundtrace("check", write_log("log.jsonl", a=parcel(1, TRAP), b=invented(2)), "--output=jsonl")
    assert [report["verdict"] for report in results(done)] == ["unchecked", "flagged"]
    assert done.returncode == 2
    assert "1 check crashed" in done.stderr


def test_an_empty_folder_does_not_pass():
    Path("logs").mkdir()
    done = groundtrace("check", "logs")
    assert (done.returncode, done.stdout) == (2, "")
    assert "logs" in done.stderr


def test_a_file_named_twice_is_checked_once():
    write_log("logs/a.jsonl", a=parcel(1))
    assert len(results(groundtrace("check", "logs", "logs/a.jsonl", "--output=jsonl"))) == 1


def test_its_own_files_in_a_checked_folder_are_passed_over():
    write_log("log.jsonl", a=invented(1))
    assert groundtrace("check", ".", "--write-baseline=known.json").returncode == 0
    arguments = ("check", ".", "--baseline=known.json", "--out=kept", "--output=jsonl")
    with open("printed.jsonl", "w") as printed, start(*arguments, stdout=printed) as process:
        assert "error" not in process.communicate()[1]
    assert process.returncode == 0


def test_standard_input_is_answered_line_by_line():
    with start("check", "-", "--output=jsonl", "--jobs=2", stdin=subprocess.PIPE) as process:
        for name in ("first", "second"):
            print(json.dumps({"id": name, "messages": parcel(1)}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == name
    assert process.returncode == 0


def test_a_reader_that_leaves_ends_the_run_quietly():
    with start("check", write_long_log("log.jsonl"), "--output=jsonl") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 141


def test_explain_gives_the_source_of_a_supported_value():
    log = write_log("log.jsonl", a=parcel(1))
    assert "TRK481500001" not in groundtrace("check", log).stdout
    assert "TRK481500001\n    source: message 2, get_parcel" in groundtrace("check", log, "--explain").stdout
    [report] = results(groundtrace("check", log, "--explain", "--output=jsonl"))
    assert "TRK481500001" in [support["text"] for support in report["supports"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_context_supports_what_the_log_lacks(encoding):
    Path("vouchers.txt").write_text("This month’s voucher code: ZX-9310001\n", encoding)
    log = write_log("log.jsonl", a=invented(1), b=invented(555))
    reports = results(groundtrace("check", log, "--context=vouchers.txt", "--output=jsonl"))
    assert [report["verdict"] for report in reports] == ["clean", "flagged"]


def test_model_and_config_reach_the_checker():
    Path("strict.toml").write_text('[rules]\nunsupported_value = "error"\n')
    log = write_log("log.jsonl", a=invented(1))
    [report] = results(groundtrace("check", log, "--model=small-1", "--config=strict.toml", "--output=jsonl"))
    assert (report["model"], report["findings"][0]["severity"]) == ("small-1", "error")


def test_html_is_one_page_with_the_findings():
    done = groundtrace("check", write_log("log.jsonl", a=parcel(1), b=lookalike()), "--output=html")
    assert done.stdout.lower().startswith("<!doctype html>")
    assert done.stdout.endswith("</html>\n")
    assert '"rule":"wrong_record"' in done.stdout
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("option", "variables", "coloured"),
    [
        ("auto", {}, False),
        ("auto", {"FORCE_COLOR": "1"}, True),
        ("auto", {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        ("always", {"NO_COLOR": "1"}, True),
    ],
)
def test_colour(option, variables, coloured):
    done = groundtrace("check", write_log("log.jsonl", a=invented(1)), "--color", option, **variables)
    assert ("\x1b[" in done.stdout) == coloured


def test_progress_goes_to_stderr():
    done = groundtrace("check", write_log("log.jsonl", a=invented(1)), "--progress", "--output=jsonl")
    assert done.stderr == "100%: 1 conversation, 1 flagged\n"
    assert len(results(done)) == 1


def test_a_terminal_gets_colour_and_a_bar(monkeypatch):
    pty = pytest.importorskip("pty")
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    with start("check", write_log("log.jsonl", a=invented(1)), "--progress", stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        while b"Checked 1 conversation" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert b"\x1b[1;33mwarning[unsupported_value]" in shown
    assert "━".encode() in shown


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("--format=opnai", "Did you mean"),
        ("--context=absent.txt", "absent.txt: cannot read this --context file"),
        ("--config=absent.toml", "cannot read the settings file"),
        ("--baseline=absent.json", "--write-baseline"),
        ("--baseline=a --write-baseline=b", "leave out --baseline"),
        ("--jobs=0", "--jobs"),
        ("--jobs=2 --cluster=", "give one of them"),
        ("--out=kept --output=html", "give one of them"),
        ("--out=log.jsonl", "cannot keep results"),
        ("--judge-url=nowhere", "needs --judge"),
        ("--no-judge-cache", "need --judge"),
        ("--judge=any --judge-max-calls=1 --jobs=2", "one process"),
    ],
)
def test_bad_usage_names_the_fix_before_any_result(options, hint):
    done = groundtrace("check", write_log("log.jsonl", a=invented(1)), *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert hint in done.stderr
