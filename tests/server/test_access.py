"""Who may ask, and when the server refuses to start."""

import os
import socket
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from groundtrace.config.server import ServerSettings
from groundtrace.errors import SettingsError
from groundtrace.server.web.access import Access
from groundtrace.server.web.refusals import Refusal
from tests.server.process import Server, serve_command
from tests.server.spans import WRONG

TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with closing(Server(tmp_path_factory.mktemp("locked"), token=TOKEN)) as server:
        yield server


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


def test_the_token_covers_every_path_but_health(locked):
    described = locked.http.get("/openapi.json").json()["paths"]
    requests = [(method, path) for path, methods in described.items() for method in methods if path != "/healthz"]
    requests += [("get", path) for path in ("/", "/openapi.json", "/findings/1", "/findings/1/view", "/v1/summary")]
    requests += [("get", "/findings/1/ignore"), ("get", "/unchecked/1/view")]
    for headers in ({}, {"Authorization": "Bearer another-token"}, {"Authorization": "Basic ???"}):
        with httpx.Client(base_url=locked.url, headers=headers) as stranger:
            assert {stranger.request(method, path).status_code for method, path in requests} == {401}
            assert stranger.get("/healthz").status_code == 200


@pytest.mark.parametrize("both", ["", TOKEN])
def test_one_token_only_sends_and_the_other_only_reads(serve, both):
    server = serve(token=both, GROUNDTRACE_SEND_TOKEN="only-to-send", GROUNDTRACE_READ_TOKEN="only-to-read")

    def statuses(token, *requests):
        headers = {"Authorization": f"Bearer {token}"}
        return {server.http.request(method, path, json=WRONG, headers=headers).status_code for method, path in requests}

    reading = [("GET", path) for path in ("/", "/v1/findings", "/v1/conversations", "/v1/labels", "/metrics")]
    sending = ("POST", "/v1/check")
    assert statuses("only-to-send", sending) == statuses("only-to-read", *reading) == {200}
    assert statuses("only-to-send", *reading, ("DELETE", "/v1/findings/1/label")) == {401}
    assert statuses("only-to-read", sending, ("POST", "/v1/traces")) == {401}
    assert statuses(TOKEN, sending, *reading) == {200 if both else 401}
    assert "only sends" in server.http.get("/", headers={"Authorization": "Bearer only-to-send"}).text


def test_a_token_to_send_needs_one_to_read():
    with pytest.raises(SettingsError, match="set GROUNDTRACE_READ_TOKEN too"):
        Access.for_server("127.0.0.1", None, ServerSettings(), send_token=TOKEN)


def test_a_browser_signs_in_with_a_name_that_its_labels_carry(locked):
    locked.http.post("/v1/check", json=WRONG)
    path = f"/v1/findings/{locked.findings()[0]['id']}/label"
    httpx.put(locked.url + path, json={"label": "correct"}, auth=("night shift", TOKEN)).raise_for_status()
    assert locked.http.get("/v1/labels").json()["labeller"] == "night shift"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "elsewhere.example@localhost"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_sites_and_foreign_hosts_are_refused(server, headers):
    for method, path in (("GET", "/"), ("GET", "/v1/findings"), ("POST", "/v1/check")):
        assert server.http.request(method, path, headers=headers, json=WRONG).status_code == 403
    assert server.findings() == []


def test_a_link_in_another_site_may_open_the_page_and_nothing_else(server):
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    page = server.http.get("/", headers=followed)
    assert (page.status_code, page.headers["X-Frame-Options"], page.headers["Cache-Control"]) == (
        200,
        "DENY",
        "no-store",
    )
    assert server.http.get("/v1/conversations", headers=followed).status_code == 403


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "findings.example"])
def test_anything_but_loopback_needs_a_token(host):
    with pytest.raises(SettingsError, match="set GROUNDTRACE_TOKEN"):
        Access.for_server(host, None, ServerSettings())


def test_the_settings_name_the_hosts_that_are_ours():
    settings = ServerSettings(public_url="https://findings.example/live", allowed_hosts=("Inner.example:4318",))
    access = Access.for_server("0.0.0.0", TOKEN, settings)
    headers = {"authorization": f"Bearer {TOKEN}", "origin": "https://findings.example"}
    for host in ("findings.example", "inner.example:80", "192.0.2.1:4318", "[::1]:4318"):
        access.admit("GET", "/", headers | {"host": host})
    with pytest.raises(Refusal, match="allowed_hosts"):
        access.admit("GET", "/", headers | {"host": "elsewhere.example"})


def refusal(command, folder, token=""):
    environment = os.environ | {"GROUNDTRACE_TOKEN": token}
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=90)
    assert (ended.returncode, "Traceback" in ended.stderr) == (2, False)
    return ended.stderr


def test_a_server_that_cannot_start_says_why(tmp_path):
    assert "at least 8" in refusal(serve_command(), tmp_path, token="short")
    assert "give another file with --db" in refusal(serve_command("--db", "."), tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in refusal(serve_command("--port", str(taken.getsockname()[1])), tmp_path)
    without_extra = "import sys; sys.modules['uvicorn'] = None; from groundtrace.cli import main; main()"
    assert "'.[server]'" in refusal([sys.executable, "-c", without_extra, "serve", "--port", "0"], tmp_path)
