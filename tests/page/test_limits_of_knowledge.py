"""The report file says no more than it knows."""

import json
import subprocess
import sys

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from groundtrace.findings import ClaimCounts
from tests.page.browser import facet
from tests.page.reports import clean_report, lookalike_report, unchecked_report
from tests.server.spans import HONEST, WRONG


@pytest.fixture
def check(page, tmp_path):
    def check(*arguments, cut=None):
        command = [sys.executable, "-m", "groundtrace", "check", *arguments, "--output", "html"]
        (tmp_path / "report.html").write_bytes(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout[:cut])
        page.goto((tmp_path / "report.html").as_uri())

    for name, messages in (("honest", HONEST), ("wrong", WRONG)):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": name, "messages": messages}) + "\n")
    return check


def test_an_input_that_is_cut_off_or_missing(page, check, tmp_path):
    (tmp_path / "cut.jsonl").write_text((tmp_path / "honest.jsonl").read_text() + json.dumps({"messages": WRONG})[:-50])
    check("cut.jsonl")
    expect(page.locator("#notices")).to_contain_text("cut.jsonl:2")
    expect(page.locator("#nothing h2")).to_have_text("No findings in 1 conversation that could be read.")
    check("missing.jsonl")
    expect(page.locator("#notices")).to_contain_text("missing.jsonl")
    expect(page.locator("#nothing")).to_have_text("No conversation was checked.")


def test_a_report_that_is_itself_cut_off(page, check):
    check("wrong.jsonl", cut=-100)
    expect(page.locator("#unfinished")).to_contain_text("cut short")


def test_findings_that_a_baseline_left_out(page, check):
    check("wrong.jsonl", "--write-baseline", "known.json")
    check("wrong.jsonl", "--baseline", "known.json")
    expect(page.locator("#notices")).to_have_text("Left out: 1 finding in the baseline.")
    expect(page.locator("#nothing h2")).to_have_text("No new findings in 1 conversation.")


def test_no_findings_says_how_much_was_read(page, show):
    show([replace(clean_report(id), claims=ClaimCounts(supported=4, unknown=1)) for id in "ab"])
    expect(page.locator("#nothing")).to_contain_text("read 10 claims: 8 supported, 2 that they could not settle.")


def test_an_unchecked_conversation_is_listed_and_opens_with_its_rules_message_and_fix(page, show):
    show([clean_report(), unchecked_report()])
    page.get_by_role("link", name="1 could not be checked in full.").click()
    expect(page.locator(".row")).to_contain_text(["foreign"])
    expect(facet(page, "reason")).to_contain_text(["not in English"])
    expect(page.locator(".cause dd")).to_contain_text(
        ["not in English", "message 1", "phantom_action, false_absence", "--judge"]
    )
    page.get_by_role("link", name="message 1").click()
    expect(page.locator("#message-1")).to_be_focused()
    expect(page.locator("#message-1")).to_contain_text("Lo he cancelado.")


@pytest.mark.parametrize(
    ("rule", "details", "labels"),
    [
        ("interference_risk", {}, []),
        ("interference_risk", {"asked": True}, ["Asked for"]),
        ("wrong_record", {}, ["copied"]),
        ("wrong_record", {"asked": True, "copied": False}, ["Asked for"]),
    ],
)
def test_the_diagram_says_asked_for_and_copied_only_when_they_were(page, show, rule, details, labels):
    keys = {"key": "#A-88213", "source_key": "#A-88218", "lookalikes": [{"key": "#A-88218", "distance": 1}]}
    show([lookalike_report(rule=rule, details=keys | details)])
    expect(page.locator(".diagram")).to_contain_text("#A-88218")
    said = page.locator(".diagram").text_content() + page.locator(".diagram").get_attribute("aria-label")
    assert [label for label in ("Asked for", "copied") if label in said] == labels
