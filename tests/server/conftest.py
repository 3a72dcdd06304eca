from contextlib import closing
from functools import partial

import pytest

from groundtrace.server.storage.database import Database
from tests.server.by_hand import Store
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
