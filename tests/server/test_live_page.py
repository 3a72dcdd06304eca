"""The server's page, in a browser."""

import os
import re
import subprocess
import time
from contextlib import closing

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from groundtrace.server.storage import results
from groundtrace.server.storage.database import Database
from tests.page.reports import lookalike_report
from tests.server.by_hand import Store, traffic
from tests.server.spans import WRONG, about_order, request_of, span

TOKEN = "a-token-for-this-test"


@pytest.fixture
def seeded(serve, tmp_path):
    """Starts a server on a database that `history` has filled."""

    def start(history, settings=""):
        with closing(Database(tmp_path / "groundtrace.db")) as database:
            history(Store(database))
        return serve(settings)

    return start


def test_findings_appear_as_they_are_made(page, serve):
    server = serve()
    page.goto(server.url)
    expect(page.locator("#nothing")).to_contain_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={server.url}")
    markup = "<img src=x onerror=alert(1)>"
    server.http.post("/v1/check", json={"id": markup, "messages": WRONG})
    expect(page.locator("#claim")).to_have_text("44 Harrow Lane")
    expect(page.locator("#source")).to_have_text("44 Harrow Lane")
    expect(page.locator(".row")).to_contain_text(markup)
    server.close()
    expect(page.locator("#connection")).to_have_text("Cannot reach the server")


def test_a_false_alarm_is_stored_and_the_ignore_on_offer_silences_it(page, serve):
    server = serve()
    server.http.post("/v1/check", json=WRONG)
    page.goto(server.url)
    page.get_by_role("button", name="Correct").click()
    expect(page.locator(".row .tag")).to_have_text("correct")
    page.keyboard.press("n")
    expect(page.locator(".row .tag")).to_have_text("false alarm")
    assert server.http.get("/v1/labels").json()["answer"] == "false_alarm"
    setting = page.locator(".ignore pre").inner_text()
    server.close()
    server = serve(setting)
    assert server.http.post("/v1/check", json=WRONG).json()["findings"] == []
    assert server.http.post("/v1/check", json=about_order("#A-88213", "another_tool")).json()["verdict"] == "flagged"


def test_an_alerts_link_opens_its_finding_from_another_site_after_signing_in(browser, serve, tmp_path):
    server = serve(token=TOKEN)
    for id in ("linked", "newer"):
        server.http.post("/v1/check", json={"id": id, "messages": WRONG})
    chat = tmp_path / "chat.html"
    chat.write_text(f'<a href="{server.findings(conversation="linked")[0]["url"]}">Open the finding</a>')
    with browser.new_context(http_credentials={"username": "on call", "password": TOKEN}) as context:
        page = context.new_page()
        page.goto(chat.as_uri())
        page.get_by_role("link").click()
        expect(page.locator("#detail")).to_contain_text("linked")
        expect(page.locator(".row")).to_have_count(2)


def test_the_empty_page_gives_a_whole_command_that_works(browser, serve):
    tokens = {"GROUNDTRACE_SEND_TOKEN": "only-to-send", "GROUNDTRACE_READ_TOKEN": TOKEN}
    server, signed_in = serve(**tokens), {"username": "on call", "password": TOKEN}
    with browser.new_context(http_credentials=signed_in, viewport={"width": 390, "height": 800}) as context:
        page = context.new_page()
        page.goto(server.url)
        command = page.locator("#nothing pre", has_text="curl")
        assert command.evaluate("box => box.scrollWidth <= box.clientWidth && box.getBoundingClientRect().right <= 390")
        assert "only-to-send" not in page.content()
        subprocess.run(["sh", "-c", command.inner_text()], env=os.environ | tokens, capture_output=True, check=True)
        expect(page.locator(".row")).to_have_count(1)


def test_traces_with_no_agent_or_no_content_are_accounted_for(page, serve):
    server = serve("quiet_seconds = 0")
    server.export(request_of([span(b"a" * 16, 0, "GET /cart", {})]))
    page.goto(server.url)
    expect(page.locator("#nothing")).to_contain_text("1 trace arrived with no model or tool call")
    expect(page.locator("#nothing")).not_to_contain_text("Nothing has arrived")
    server.export(request_of([span(b"b" * 16, 0, "chat", {"gen_ai.operation.name": "chat"})]))
    page.get_by_role("link", name="1 could not be checked in full.").click()
    expect(page.locator(".row")).to_contain_text([(b"b" * 16).hex()])
    expect(page.locator(".cause").first).to_contain_text(re.compile("not recorded.*message .*CAPTURE_MESSAGE_CONTENT"))
    expect(page.locator("#transcript")).to_be_visible()


def test_a_finding_that_an_ignore_removed_says_so(page, seeded):
    def history(store):
        store.record(lookalike_report("c"), now=time.time())
        ids.append(store.findings()[0]["id"])
        ignoring = Store(store.database, ignore=[{"rule": "wrong_record", "reason": "test data"}])
        ignoring.record(replace(lookalike_report("c"), findings=()), now=time.time())

    ids = []
    page.goto(f"{seeded(history).url}/findings/{ids[0]}")
    expect(page.locator("#detail")).to_contain_text("Withdrawn: an ignore in the settings now matches it (test data)")


def many(count, **more):
    def history(store):
        reports = [lookalike_report(f"conv-{number}", **more) for number in range(count)]
        with store.database.writing() as db:
            for report in reports:
                results.record(db, report.id, [report], store.all_settings, time.time())

    return history


def test_two_reviewers_each_have_an_answer_and_the_ignore_warns_of_true_findings(page, seeded):
    server = seeded(many(3))
    newest, older, _ = server.findings()
    for finding, label in ((newest, "false_alarm"), (older, "correct")):
        server.http.put(f"/v1/findings/{finding['id']}/label", json={"label": label, "labeller": "day shift"})
    page.goto(server.url)
    page.get_by_label("Your name").fill("night shift")
    answers = page.get_by_role("list", name="Answers").get_by_role("listitem")
    for button, mine in (("Correct", ["correct"]), ("False alarm", ["false alarm"]), ("False alarm", [])):
        page.locator(".labels").get_by_role("button", name=button).click()
        expect(answers).to_have_text(["day shift: false alarm", *(f"night shift (you): {one}" for one in mine)])
    expect(page.locator(".reach")).to_have_text("It matches 3 findings here, of which 1 is marked correct.")


def test_a_link_past_the_first_page_keeps_its_list_and_labelling_goes_on_from_there(page, seeded):
    server = seeded(many(250))
    page.goto(f"{server.url}/#label=&finding={server.findings(conversation='conv-120')[0]['id']}")
    expect(page.locator("#range")).to_have_text("101–200 of 250")
    for left, number in ((249, 120), (248, 119)):
        expect(page.locator("#detail")).to_contain_text(f"conv-{number}")
        page.keyboard.press("y")
        expect(page.locator("#range")).to_have_text(f"101–200 of {left}")
        page.keyboard.press("j")
    expect(page.locator('.row[aria-current="true"]')).to_contain_text("conv-118")
    page.keyboard.press("[")
    expect(page.locator("#range")).to_have_text("1–100 of 248")
    page.get_by_role("searchbox").fill("ships conv-249")
    expect(page.locator(".row")).to_have_count(1)


def test_the_trend_by_dimension_and_period_with_what_is_firing_and_failing(page, seeded, webhook):
    def history(store):
        for hours_ago, flagged, agent, version in (
            (50, 2, "billing", "1"),
            (3, 30, "billing", "2"),
            (3, 0, "search", "1"),
        ):
            traffic(store, flagged, 60, time.time() - hours_ago * 3600, agent=agent, version=version)

    webhook.status = 503
    server = seeded(history, f'routes = [{{name = "releases", url = "{webhook.url}", regression = {{}}}}]')
    page.goto(server.url)
    expect(page.locator("#notices li")).to_contain_text(["Version 2 of billing is worse than 1", "answered 503"])
    page.get_by_role("link", name="Trend").click()
    page.locator("#trend").get_by_role("button", name="agent").click()
    expect(page.locator("tbody tr")).to_contain_text(["billing1203226.7%", "search6000%"])
    expect(page.locator(".change text")).to_have_text(["billing 2"])
    expect(page.locator("#period option:checked")).to_have_text("Last 30 days (all)")
    page.get_by_label("Period").select_option("Last 24 hours")
    expect(page.locator("#totals")).to_contain_text("120 conversations · 30 flagged")
    page.go_back()
    expect(page.locator(".series circle")).to_have_count(3)
    page.locator(".series circle").first.click()
    expect(page.locator("#range")).to_have_text("2 findings")
