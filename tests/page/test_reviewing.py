"""Working through a report file's findings."""

import tomllib

from msgspec.structs import replace
from playwright.sync_api import expect

from groundtrace.config import load_settings
from groundtrace.conversation import Origin
from groundtrace.reporting.html.ignores import is_silenced
from tests.page.browser import facet
from tests.page.reports import clean_report, lookalike_report, repeated_report


def numbered(count, **more):
    return [lookalike_report(f"conv-{number}", value=f"{number} Harrow Lane", **more) for number in range(count)]


def test_dimensions_filter_the_findings_and_the_totals(page, show):
    billing, search = {"agent": "billing", "version": "7"}, {"agent": "search"}
    flagged = [lookalike_report(id, dimensions=one) for id, one in (("a", billing), ("b", search), ("c", search))]
    show([*flagged, clean_report(dimensions=billing)])
    expect(facet(page, "version")).to_have_text(["no version2", "71"])
    facet(page, "agent").filter(has_text="billing").click()
    expect(page.locator("#totals")).to_have_text("2 conversations · 1 flagged · 0 unchecked · 1 clean")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator("#detail")).to_contain_text("agent: billing · version: 7")


def test_the_ignore_on_offer_covers_the_repeats_and_says_what_it_matches(page, show):
    report = repeated_report()
    show([report, lookalike_report("same"), lookalike_report("other", value="1 Elm Row")])
    page.get_by_text("A false alarm?").click()
    expect(page.locator(".reach")).to_have_text("It matches 2 findings here.")
    ignores = load_settings(tomllib.loads(page.locator(".ignore pre").inner_text())).ignore
    assert [is_silenced(finding, ignores, {}) for finding in report.findings] == [True, True]


def test_back_returns_to_the_last_finding_and_filter(page, show):
    show(numbered(3))
    page.locator(".row").nth(2).click()
    page.get_by_role("searchbox").press_sequentially("conv-1", delay=200)
    expect(page.locator("#claim")).to_have_text("1 Harrow Lane")
    for claim in ("2 Harrow Lane", "0 Harrow Lane"):
        page.go_back()
        expect(page.locator("#claim")).to_have_text(claim)
    expect(page.locator(".row")).to_have_count(3)
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_a_link_opens_the_same_finding_in_its_list_when_the_report_is_made_again(page, show):
    reports = numbered(150)
    show(reports)
    page.locator(".row").nth(3).click()
    link = "#" + page.url.partition("#")[2]
    # Renamed too, as a conversation that is named by its line is when lines are added.
    show([replace(report, id=f"moved-{report.id}") for report in reversed(reports)], link)
    expect(page.locator("#claim")).to_have_text("3 Harrow Lane")
    expect(page.locator("#range")).to_have_text("101–150 of 150")
    expect(page.locator('.row[aria-current="true"]')).to_be_in_viewport()
    page.keyboard.press("j")
    expect(page.locator("#claim")).to_have_text("2 Harrow Lane")


def test_after_j_the_keyboard_scrolls_the_finding(page, show):
    page.set_viewport_size({"width": 1400, "height": 400})
    show(numbered(3))
    page.locator(".row").first.click()
    page.keyboard.press("j")
    expect(page.locator("#claim")).to_have_text("1 Harrow Lane")
    expect(page.locator("#claim")).not_to_be_in_viewport()
    page.keyboard.press("End")
    expect(page.locator("#claim")).to_be_in_viewport()


def test_in_a_narrow_window_the_next_finding_opens_at_its_top(page, show):
    page.set_viewport_size({"width": 900, "height": 400})
    show(numbered(3))
    page.locator("#claim").scroll_into_view_if_needed()
    page.keyboard.press("j")
    expect(page.locator("#claim")).to_have_text("1 Harrow Lane")
    expect(page.locator("#detail h2")).to_be_in_viewport()


def test_on_a_phone_the_diagram_shows_the_wrong_value(page, show):
    page.set_viewport_size({"width": 390, "height": 800})
    show([lookalike_report()])
    page.locator(".row").click()
    expect(page.locator(".node.value")).to_be_in_viewport(ratio=1)


def test_search_finds_the_claims_sentence_the_file_and_words_apart(page, show):
    report = lookalike_report("sought", lead="Große Freude! ")
    report = replace(report, conversation=replace(report.conversation, origin=Origin("logs/tuesday.jsonl", 3)))
    show([lookalike_report("other"), report])
    for words in ("GROSSE freude", "tuesday.jsonl", "harrow  sought"):
        page.get_by_role("searchbox").fill(words)
        expect(page.locator(".row")).to_have_count(1)
        expect(page.locator(".row")).to_contain_text("sought")
        page.get_by_role("button", name="Clear filters").click()
        expect(page.locator(".row")).to_have_count(2)


def test_a_repeat_is_a_link_and_a_claim_with_no_source_is_not(page, show):
    show([repeated_report(), lookalike_report("unsourced", source=None, value="1 Elm Row")])
    page.get_by_role("link", name="message 5").click()
    expect(page.locator("#message-5 .claim")).to_be_focused()
    page.keyboard.press("j")
    expect(page.locator("#claim")).to_have_text("1 Elm Row")
    expect(page.locator("#transcript a")).to_have_count(0)
