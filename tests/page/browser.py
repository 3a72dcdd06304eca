"""Headless Chromium. Without one these tests skip, unless REQUIRE_BROWSER is set."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def launch(playwright):
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("needs chromium on PATH, or in CHROMIUM")
    return playwright.chromium.launch(executable_path=path, args=QUIET)


# Not for the whole session: while Playwright is open, its event loop keeps other tests from running their own.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A tab that fails its test on any script error or breach of the page's content policy."""
    problems = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield tab
    assert problems == []


def facet(page, name):
    return page.get_by_role("region", name=f"By {name}").get_by_role("button")
