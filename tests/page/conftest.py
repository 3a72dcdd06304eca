from tests.page.browser import browser, page  # noqa: F401
