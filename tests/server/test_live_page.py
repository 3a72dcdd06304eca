"""The server's page, in a browser."""

from playwright.sync_api import expect

from tests.server.spans import WRONG, about_order

TOKEN = "a-token-for-this-test"


def test_findings_appear_as_they_are_made(page, serve):
    server = serve()
    page.goto(server.url)
    expect(page.locator("#list")).to_contain_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={server.url}")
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
