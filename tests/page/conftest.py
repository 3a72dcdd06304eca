import pytest

from groundtrace.reporting.html import write_page
from tests.page.browser import browser, page  # noqa: F401


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    def show(reports, address=""):
        path = tmp_path / "report.html"
        with path.open("w", encoding="ascii") as file:
            write_page(reports, file)
        page.goto("about:blank")
        page.goto(path.as_uri() + address)

    return show
