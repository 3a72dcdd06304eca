"""The report file, in a browser."""

from playwright.sync_api import expect

from groundtrace.findings import Report, Unchecked
from tests.page.browser import facet
from tests.page.reports import clean_report, lookalike_report

MARKUP = '</script><img src=x onerror="document.title=1"><b>&amp;'


def mixed():
    return [
        lookalike_report("first"),
        lookalike_report("second", tool="orders", rule="unsupported_value", severity="warning"),
        lookalike_report("third", tool="orders", model="model-b"),
        clean_report(),
        Report("cut", unchecked=(Unchecked("the result was truncated"),)),
    ]


def test_counts_by_rule_tool_and_model(page, show):
    show(mixed())
    expect(page.locator("#totals")).to_have_text("5 conversations · 3 flagged · 1 unchecked · 1 clean")
    expect(facet(page, "rule")).to_have_text(["wrong_record2", "unsupported_value1"])
    expect(facet(page, "tool")).to_have_text(["orders2", "receipts1"])
    expect(facet(page, "model")).to_have_text(["model-a2", "model-b1"])


def test_filters_combine_and_survive_a_reload(page, show):
    show(mixed())
    facet(page, "tool").filter(has_text="orders").click()
    expect(page.locator(".row")).to_have_count(2)
    facet(page, "model").filter(has_text="model-a").click()
    expect(page.locator(".row")).to_contain_text(["second"])
    page.reload()
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator("#detail h2")).to_have_text("warning unsupported_value")
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator(".row")).to_have_count(3)


def test_the_claim_and_its_source_are_marked_and_linked(page, show):
    # The emoji is one character to Python and two to JavaScript.
    show([lookalike_report(lead="📦 ")])
    expect(page.locator("#message-3 #claim")).to_have_text("44 Harrow Lane")
    expect(page.locator("#message-2 #source")).to_have_text("44 Harrow Lane")
    page.locator("#claim").click()
    expect(page.locator("#source")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#claim")).to_be_focused()


def test_the_diagram_shows_keys_distances_and_the_value_copied(page, show):
    show([lookalike_report()])
    diagram = page.locator(".diagram")
    expect(diagram.locator(".node")).to_have_text(["#A-88213", "#A-88218", "44 Harrow Lane", "#A-83213", "#A-88231"])
    expect(diagram.locator(".edge")).to_have_text(["1 edit", "copied", "1 edit", "2 edits"])
    expect(diagram.locator(".differs")).to_have_text(["3", "8", "3", "31"])
    expect(page.locator("#message-2 .differs")).to_have_text(["3", "8", "31"])


def test_it_works_by_keyboard(page, show):
    show(mixed())
    current = page.locator('.row[aria-current="true"]')
    expect(current).to_contain_text("first")
    for key, conversation in (("j", "third"), ("j", "second"), ("k", "third")):
        page.keyboard.press(key)
        expect(page.locator("#detail")).to_contain_text(conversation)
    page.keyboard.press("s")
    expect(page.locator("#source")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("second")
    expect(page.locator(".row")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(current).to_be_focused()
    page.keyboard.press("x")
    expect(page.locator(".row")).to_have_count(3)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next finding")


def test_it_follows_the_system_theme_until_told_otherwise(page, show):
    page.emulate_media(color_scheme="dark")
    show(mixed())
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.get_by_role("button", name="Light").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_transcript_text_stays_text_and_nothing_is_fetched(page, show):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    show([lookalike_report(MARKUP, value=MARKUP, tool=MARKUP, model=MARKUP, summary=MARKUP, lead="\u202e\ud83d ")])
    expect(page.locator("#claim")).to_have_text(MARKUP)
    expect(page.locator("#message-3 .hidden-character")).to_have_text(["U+202E", "U+D83D"])
    expect(page.locator("img")).to_have_count(0)
    assert page.title() == "groundtrace"
    assert [url for url in fetched if not url.startswith(("blob:", "data:"))] == [page.url.partition("#")[0]]


def test_ten_thousand_findings(page, show):
    show(lookalike_report(f"conv-{number}", value=f"{number} Harrow Lane") for number in range(10_000))
    expect(page.locator("#range")).to_have_text("1–100 of 10,000")
    expect(page.locator(".row")).to_have_count(100)
    page.keyboard.press("]")
    expect(page.locator("#claim")).to_have_text("100 Harrow Lane")
    page.get_by_role("searchbox").fill("conv-9999")
    expect(page.locator("#claim")).to_have_text("9999 Harrow Lane")


def test_what_is_far_from_the_finding_is_folded(page, show):
    show([lookalike_report(lead="The very start.\n" + "Filler.\n" * 200)])
    expect(page.locator("#claim")).to_be_visible()
    expect(page.locator("#message-3")).not_to_contain_text("The very start.")
    page.locator("#message-3 .fold").click()
    expect(page.locator("#message-3")).to_contain_text("The very start.")


def test_a_phone_needs_no_sideways_scrolling(page, show):
    page.set_viewport_size({"width": 390, "height": 800})
    show(mixed())
    expect(page.locator("#claim")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_stale_link_says_so(page, show):
    show([clean_report()], "#finding=7")
    expect(page.locator("#range")).to_have_text("0 findings")
    expect(page.locator("#detail")).to_have_text("This report has no such finding.")
