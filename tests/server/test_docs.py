import json
import re
import tomllib
from pathlib import Path

import pytest

from groundtrace.config import load_settings
from groundtrace.config.server import JudgeSettings, Route, ServerSettings
from tests.page.reports import lookalike_report
from tests.server.by_hand import route

DOCS = Path(__file__).parents[2] / "docs"


def text(page):
    return (DOCS / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def test_the_defaults_shown_are_the_defaults():
    defaults, judge = blocks("server.md", "toml")
    assert load_settings(tomllib.loads(defaults)).server == ServerSettings()
    assert [name for name in ServerSettings.__struct_fields__ if f"{name} = " not in defaults] == ["routes", "judge"]
    assert load_settings(tomllib.loads(judge)).server.judge
    assert [name for name in JudgeSettings.__struct_fields__ if name not in judge] == []


@pytest.mark.parametrize("example", blocks("alerts.md", "toml"))
def test_each_example_is_a_valid_route(example):
    assert load_settings(tomllib.loads(example)).server.routes


def test_every_setting_of_a_route_is_described():
    assert [name for name in Route.__struct_fields__ if f"`{name}`" not in text("alerts.md")] == []


def test_the_alert_shown_is_the_alert_sent(store_with):
    store = store_with(routes=[route(name="orders")])
    store.record(lookalike_report(tool="recent_receipts"))
    [sent], [shown] = store.alerts(10), map(json.loads, blocks("alerts.md", "json"))
    assert shown["findings"][0].items() <= sent["findings"][0].items()
    assert shown | {name: sent[name] for name in ("id", "time", "url", "findings")} == sent


def test_every_metric_is_described(server):
    names = re.findall(r"# TYPE groundtrace_(\w+)", server.http.get("/metrics").text)
    described = [name for name in names if name.endswith("_created") or f"`{name}`" in text("server.md")]
    assert described == names != []
