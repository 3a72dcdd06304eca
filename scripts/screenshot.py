"""Retakes the pictures in docs/images: the server's page, after it has been sent the examples or made-up traffic."""

import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from groundtrace.server.storage.database import Database
from tests.page.browser import launch
from tests.server.by_hand import Store, traffic
from tests.server.process import Server
from tests.server.webhook import Webhook

ROOT = Path(__file__).resolve().parents[1]
HOURS = 7 * 24
# For each agent: its conversations an hour, and each version with the hour of its release and its flagged rate.
AGENTS = {
    "support": (90, [(0, "2.3", 0.04), (112, "2.4", 0.11)]),
    "billing": (70, [(0, "1.8", 0.075), (46, "1.9", 0.015)]),
}


def finding(folder: Path, browser: Browser) -> None:
    with closing(Server(folder, "quiet_seconds = 0")) as server:
        for path in sorted((ROOT / "examples" / "conversations").glob("*.json")):
            body = f'{{"id": "{path.stem}", "messages": {path.read_text("utf-8")}}}'
            server.http.post("/v1/check", content=body).raise_for_status()
        environment = os.environ | {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{server.url}/v1/traces"}
        subprocess.run([sys.executable, ROOT / "examples" / "traced_agent.py"], env=environment, check=True)
        server.settle()
        take(browser, server.url, "finding", ".evidence")


def trend(folder: Path, browser: Browser) -> None:
    chance, start = random.Random(0), time.time() - HOURS * 3600
    with closing(Database(folder / "groundtrace.db")) as database:
        for hour in range(HOURS):
            for agent, (usual, versions) in AGENTS.items():
                _, version, rate = max(release for release in versions if release[0] <= hour)
                count = round(usual * (1 + 0.4 * math.sin(hour * math.tau / 24)))
                flagged = sum(chance.random() < rate for _ in range(count))
                dimensions = {"agent": agent, "version": version, "environment": "production"}
                traffic(Store(database), flagged, count, start + hour * 3600, **dimensions)
    with closing(Webhook()) as hook:
        route = f'routes = [{{name = "releases", url = "{hook.url}", regression = {{}}}}]'
        with closing(Server(folder, route)) as server:
            take(browser, f"{server.url}/#view=trend&by=dimension.agent&period=7d", "trend", "#notices li", height=690)


def take(browser: Browser, address: str, name: str, awaited: str, height: int = 760) -> None:
    with browser.new_context(viewport={"width": 1320, "height": height}, device_scale_factor=1.5) as context:
        page = context.new_page()
        page.goto(address)
        page.locator(awaited).wait_for()
        page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


def main() -> None:
    pictures: list[Callable[[Path, Browser], None]] = [finding, trend]
    with sync_playwright() as playwright, launch(playwright) as browser:
        for picture in pictures:
            with tempfile.TemporaryDirectory() as folder:
                picture(Path(folder), browser)


if __name__ == "__main__":
    main()
