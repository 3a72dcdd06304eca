import os
import subprocess
import sys
from pathlib import Path

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from tests.server.process import eventually

AGENT = Path(__file__).parents[2] / "examples" / "traced_agent.py"
TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_an_instrumented_agents_mistake_reaches_the_webhook(serve, webhook, compression):
    routes = "".join(
        f'[[server.routes]]\nname = "{form}"\nformat = "{form}"\nurl = "{webhook.url}/{form}"\n'
        "min_lookalikes = 1\ngroup_wait_seconds = 0\n"
        for form in ("json", "slack", "otlp")
    )
    server = serve(f"quiet_seconds = 0.2\n{routes}", token=TOKEN)
    exporter = {"ENDPOINT": server.url, "HEADERS": f"Authorization=Bearer%20{TOKEN}", "COMPRESSION": compression}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    environment |= {f"OTEL_EXPORTER_OTLP_{name}": value for name, value in exporter.items()}
    subprocess.run([sys.executable, AGENT], env=environment, check=True, timeout=120)

    eventually(lambda: len(webhook.taken) == 3)
    [alert], [slack] = webhook.alerts("/json"), webhook.alerts("/slack")
    [finding] = alert["findings"]
    assert alert["title"] == "The agent answered for #A-88218 when asked about #A-88213"
    assert (finding["text"], finding["tool"], finding["model"]) == ("44 Harrow Lane", "recent_receipts", "scripted")
    assert finding["source"]["text"] == "Order #A-88218 shipped to 44 Harrow Lane"
    assert slack["text"] == f"[slack] {alert['title']}"
    assert server.http.get(alert["url"], follow_redirects=True).text.startswith("<!doctype html>")

    [logs] = [ExportLogsServiceRequest.FromString(sent.body) for sent in webhook.taken if sent.path == "/otlp"]
    [event] = logs.resource_logs[0].scope_logs[0].log_records
    assert server.rows(f"spans WHERE trace = '{event.trace_id.hex()}' AND id = '{event.span_id.hex()}'") == 1
