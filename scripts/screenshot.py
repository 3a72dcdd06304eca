"""Retakes docs/images/finding.png: the server's page, after it has been sent the examples."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.page.browser import launch
from tests.server.process import Server

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder), "quiet_seconds = 0")) as server:
        for path in sorted((ROOT / "examples" / "conversations").glob("*.json")):
            body = f'{{"id": "{path.stem}", "messages": {path.read_text("utf-8")}}}'
            server.http.post("/v1/check", content=body).raise_for_status()
        environment = os.environ | {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{server.url}/v1/traces"}
        subprocess.run([sys.executable, ROOT / "examples" / "traced_agent.py"], env=environment, check=True)
        server.settle()
        with sync_playwright() as playwright, launch(playwright) as browser:
            page = browser.new_page(viewport={"width": 1320, "height": 760}, device_scale_factor=1.5)
            page.goto(server.url)
            page.locator(".diagram").wait_for()
            page.screenshot(path=ROOT / "docs" / "images" / "finding.png")


if __name__ == "__main__":
    main()
