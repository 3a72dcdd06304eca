from contextlib import ExitStack, closing
from functools import partial

import pytest

from groundtrace.server.storage.database import Database
from tests.page.browser import browser, page  # noqa: F401
from tests.server.by_hand import Store
from tests.server.process import Server
from tests.server.webhook import Webhook


@pytest.fixture(autouse=True, scope="package")
def no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "127.0.0.1,localhost")
        yield


@pytest.fixture
def store_with(tmp_path):
    with closing(Database(tmp_path / "by-hand.db")) as database:
        yield partial(Store, database)


@pytest.fixture
def webhook():
    with closing(Webhook()) as hook:
        yield hook


@pytest.fixture
def serve(tmp_path):
    """Starts servers that share one folder, and so one database."""
    with ExitStack() as stack:
        yield lambda *settings, **options: stack.enter_context(closing(Server(tmp_path, *settings, **options)))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """For tests that can share one."""
    with closing(Server(tmp_path_factory.mktemp("server"), "quiet_seconds = 0.2\nmax_body_mb = 1")) as shared:
        yield shared
    assert "Traceback" not in shared.log
