"""What the summary says of a run as a whole."""

from pathlib import Path

import pytest

from groundtrace.findings import ClaimCounts, Finding, Report
from groundtrace.reporting.advice import RecurringValues
from groundtrace.reporting.jsonl import report_line
from groundtrace.reporting.results import read_results
from groundtrace.reporting.totals import Totals
from tests.builders import reply
from tests.cli.running import groundtrace, invented, parcel, results, use_plugin, write_log


def unsourced(*values):
    return Report("a", tuple(Finding("unsupported_value", "warning", 1, None, value, "") for value in values))


def advice(reports):
    recurring = RecurringValues()
    for report in reports:
        recurring.add(report)
    return recurring.advice()


def test_a_recurring_value_is_told_once_and_its_context_supplies_it():
    log = write_log("log.jsonl", **{str(n): parcel(n, "Your voucher code is ZX-9310001.") for n in range(6)})
    shown = groundtrace("check", log).stdout
    assert shown.count("has no source in 6 conversations") == shown.count("--context prompt.txt") == 1
    done = groundtrace("check", log, "--output=jsonl")
    assert "--context prompt.txt" in done.stderr and [line["verdict"] for line in results(done)] == ["flagged"] * 6
    Path("prompt.txt").write_text("Every customer's voucher code is ZX-9310001.")
    done = groundtrace("check", log, "--context", "prompt.txt")
    assert done.returncode == 0 and "--context" not in done.stdout


def test_a_value_must_be_in_many_conversations_and_not_by_chance():
    assert advice([unsourced("$5", "$5")] * 4) == []
    assert advice([unsourced("0800 123")] * 5 + [unsourced()] * 600) == []
    lines = advice([unsourced("24 hours", "0800 123")] * 5 + [unsourced()] * 95)
    assert "0800 123" in lines[0] and "24 hours" not in str(lines)
    assert (
        advice([unsourced("0800 123"), unsourced("0800123")] * 3)[0] == '"0800 123" has no source in 6 conversations.'
    )
    assert advice([unsourced(*"abcde")] * 5)[3] == "… and 2 more."


def test_a_recurring_value_outlasts_any_number_of_rare_ones(monkeypatch):
    monkeypatch.setattr("groundtrace.reporting.advice.MAX_VALUES", 50)
    lines = advice(unsourced(f"id-{number}", *["$5"] * (number % 10 == 0)) for number in range(1000))
    assert lines[0] == '"$5" has no source in 100 conversations.' and len(lines) == 3


def test_an_ignore_that_matched_nothing_is_reported_also_after_resuming():
    use_plugin("Marked")
    scopes = [
        'rule = "marked"',
        'pattern = "late"',
        'pattern = "never"',
        'tool = "get_*"',
        'dimensions = {plan = "pro"}',
    ]
    with open("groundtrace.toml", "a") as settings:
        for scope in [*scopes, 'rule = "unsupported_claim"']:
            settings.write(f'[[ignore]]\nreason = "Known."\n{scope}\n')
    log = write_log("log.jsonl", a=reply("«late»"), b=invented(1))
    for _ in range(2):
        notes = [line for line in groundtrace("check", log, "--out=kept").stderr.splitlines() if "nothing" in line]
        assert notes == [
            'note: ignore 3 ("Known.") matched nothing.',
            'note: ignore 4 ("Known.") matched nothing. An unsupported value comes from no tool;'
            " use `pattern` or `field` in place of `tool`.",
            'note: ignore 5 ("Known.") matched nothing. No conversation has the dimension plan.',
        ]


@pytest.mark.parametrize(
    ("unknown", "judge", "ending"), [(3, None, " --judge reads the rest."), (0, None, ""), (3, {"name": "local"}, "")]
)
def test_stored_claims_add_up_to_one_line(unknown, judge, ending):
    report = Report("a", claims=ClaimCounts(9, 1, 2, unknown), judge=judge, dimensions={"agent": "b"})
    Path("results.jsonl").write_text(report_line(report) * 2)
    assert [(one.claims, one.dimensions) for one in read_results(["results.jsonl"])] == [
        (report.claims, {"agent": "b"})
    ] * 2
    line = f"The rules settled 24 of {24 + 2 * unknown} claims: 18 supported, 2 refuted, 4 unsourced.{ending}"
    assert line in groundtrace("stats", "results.jsonl").stdout.splitlines()


def test_a_judge_that_was_given_nothing_to_read_is_not_suggested():
    totals = Totals(judged=True)
    totals.add(Report("a", claims=ClaimCounts(unknown=1)))
    assert totals.closing()[1] == "The rules settled 0 of 1 claim: 0 supported, 0 refuted, 0 unsourced."
