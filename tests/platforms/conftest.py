import importlib
import os
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from groundtrace.platforms import retries
from tests.platforms.stand_ins import LangfuseStandIn, LangSmithStandIn

# `make test-platforms` sets this. There a missing SDK is a failure.
ISOLATED = bool(os.environ.get("PLATFORMS_ISOLATED"))


@pytest.fixture(autouse=True)
def own_folder_and_variables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("PHOENIX_", "LANGFUSE_", "LANGSMITH_", "LANGCHAIN_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GROUNDTRACE_CACHE", str(tmp_path / "cache"))
    Path("groundtrace.toml").write_text('plugins = ["tests.cli.plugins:Marked", "tests.cli.plugins:Shrug"]\n')


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a sync would have slept."""
    seconds = []
    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=seconds.append, time=time.time))
    return seconds


@pytest.fixture(scope="session")
def phoenix(tmp_path_factory):
    if not ISOLATED:
        pytest.skip("Phoenix listens on every interface; run `make test-platforms`")
    from tests.platforms.real_phoenix import PhoenixProject, phoenix_server

    with phoenix_server(tmp_path_factory.mktemp("phoenix")):
        yield PhoenixProject


@pytest.fixture
def store(request):
    if request.param == "phoenix":
        kind = request.getfixturevalue("phoenix")
    else:
        (importlib.import_module if ISOLATED else pytest.importorskip)(request.param)
        kind = {"langfuse": LangfuseStandIn, "langsmith": LangSmithStandIn}[request.param]
    if request.param == "langsmith":
        # The SDK reads each variable once a process.
        importlib.import_module("langsmith.utils").get_env_var.cache_clear()
    with closing(kind()) as opened:
        yield opened
