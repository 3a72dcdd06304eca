import json
from pathlib import Path

import pytest

from groundtrace.evals import CaseResult, InvocationResult, Metric
from groundtrace.evals.writing import as_json
from groundtrace.findings import Finding, Report, Unchecked
from groundtrace.reporting.jsonl import report_line
from tests.builders import reply
from tests.cli.running import groundtrace, use_plugin, write_log


def fault(text="$5", rule="some_rule", severity="warning", **details):
    return Finding(rule, severity, 1, None, text, "Wrong.", details=details)


def write(name, reports):
    Path(name).write_text("".join(map(report_line, reports)))
    return name


def run(name, flagged, total=200, unchecked=0, rule="some_rule"):
    findings = [(fault(rule=rule),) * (number < flagged) for number in range(total)]
    gaps = [(Unchecked("no content"),) * (number >= total - unchecked) for number in range(total)]
    return write(name, map(Report, map(str, range(total)), findings, gaps))


def eval_run(name, failed, cases=40, runs=1):
    def case(number):
        metric = Metric(0, "Bad.", findings=(fault(),)) if number < failed else Metric(1, "Good.")
        return CaseResult(f"case-{number}", (InvocationResult("Hi", None, "Hello", {"hallucination": metric}),))

    Path(name).write_text(as_json("shop", [case(number) for number in range(cases) for _ in range(runs)], []))
    return name


def compared(old, new):
    return json.loads(groundtrace("compare", old, new, "--output=json").stdout)


@pytest.mark.parametrize(("new", "status", "word"), [(50, 1, "Worse"), (12, 0, "No clear change"), (0, 0, "Better")])
def test_only_a_rise_beyond_noise_fails(new, status, word):
    done = groundtrace("compare", run("old", 10), run("new", new))
    assert (done.returncode, done.stdout.splitlines()[-1].split(":")[0]) == (status, word)


def test_the_text():
    assert groundtrace("compare", run("old", 10), run("new", 50), "--top=1").stdout.splitlines() == [
        "                       old           new  change in points (95%)",
        "flagged      10/200 (5.0%)  50/200 (25%)  +20.0 (+13.2 to +26.8)  rose",
        "  some_rule  10/200 (5.0%)  50/200 (25%)  +20.0 (+13.2 to +26.8)  rose",
        "",
        "new findings",
        "  warning[some_rule]  10: $5",
        "  … and 39 more",
        "",
        "In the 200 ids that both have: 40 new findings, 0 vanished.",
        "Worse: the flagged rate rose from 5.0% (2.7%–9.0%) to 25% (20%–31%), beyond noise.",
    ]


def test_a_rule_that_rose_is_marked_but_the_overall_rate_decides():
    old, new = run("old", 30, rule="one"), run("new", 30, rule="other")
    trends = {rule: change["trend"] for rule, change in compared(old, new)["by_rule"].items()}
    assert (trends, groundtrace("compare", old, new).returncode) == ({"other": "rose", "one": "fell"}, 0)


def test_findings_are_matched_across_rewording_in_folders():
    use_plugin("Marked")
    before = {
        "same": reply("Hello. It is «Lost»."),
        "mended": reply("«late»"),
        "broken": reply("Fine."),
        "gone": reply("«x»"),
    }
    after = {
        "same": reply("Good day! It is «lost»."),
        "mended": reply("Fine «really?»"),
        "broken": reply("«wet!» «wet!»"),
    }
    for name, conversations in (("old", before), ("new", after)):
        groundtrace("check", write_log(f"{name}.jsonl", **conversations), "--out", name)
    found = compared("old", "new")
    listed = {side: [(one["id"], one["text"]) for one in found[side]] for side in ("new", "vanished")}
    assert (found["common_ids"], listed) == (3, {"new": [("broken", "wet!")], "vanished": [("mended", "late")]})


def test_a_reworded_fault_about_the_same_thing_is_not_new():
    old = write("old", [Report("a", (fault("I cancelled it", action="cancel"),))])
    new = write("new", [Report("a", (fault("It is cancelled", action="cancel"), fault("Sent", action="send")))])
    found = compared(old, new)
    assert ([one["text"] for one in found["new"]], found["vanished"]) == (["Sent"], [])


def test_eval_results_count_cases_however_often_each_ran():
    done = groundtrace("compare", eval_run("old", 2), eval_run("new", 15))
    assert done.returncode == 1 and "failed rate rose" in done.stdout and "13 new findings" in done.stdout
    once, often = (compared(eval_run("old", 2, runs=runs), eval_run("new", 5, runs=runs)) for runs in (1, 30))
    assert often["flagged"]["change"] == pytest.approx(once["flagged"]["change"]) and not often["worse"]
    assert often["flagged"]["new"]["count"] == 150


def test_what_would_flatter_the_new_run_is_said():
    done = groundtrace("compare", run("old", 10), run("new", 2, unchecked=150))
    assert "more of new could not be checked" in done.stderr and "\nunchecked " in done.stdout
    Path("new").write_text(json.dumps(Report("a").to_dict() | {"baselined": 4}))
    done = groundtrace("compare", "old", "new")
    assert "a baseline left 4 findings out of new" in done.stderr and "No id is in both" in done.stdout


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "missing", "cannot read this"),
        (lambda: write("new", []), "holds no results"),
        (lambda: eval_run("new", 0, cases=0), "one kind"),
        (lambda: run("new", 0, unchecked=200), "nothing in it could be checked"),
        (lambda: write_log("new", a=reply("Hello.")), "these are not results"),
    ],
)
def test_what_gives_no_rate_never_passes(make, cause):
    done = groundtrace("compare", run("old", 10), make())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_results_that_were_cut_off_are_compared_but_do_not_pass():
    Path("new").write_text(Path(run("old", 10)).read_text()[:-20])
    done = groundtrace("compare", "old", "new")
    assert done.returncode == 2 and "10/199" in done.stdout and "new:200" in done.stderr


def test_a_transcripts_text_cannot_steer_the_terminal():
    old, new = write("old", [Report("\x1b[2J")]), write("new", [Report("\x1b[2J", (fault("\x1b[1A", "\x1b]0;"),))])
    shown = groundtrace("compare", old, new).stdout
    assert "\x1b" not in shown and "\\x1b[1A" in shown
