import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.batch.logs import write_mixed_logs
from tests.cli.running import parcel, results, spawned, write_log, write_long_log

pytest.importorskip("fsspec")


def verdicts(*arguments):
    return [report["verdict"] for report in results(spawned("check", *arguments, "--output=jsonl", "--jobs=2"))]


def test_a_folder_behind_a_chain_of_urls():
    logs = write_mixed_logs()
    Path(logs, "notes.png").write_bytes(b"\x89PNG")
    archive = Path(shutil.make_archive("all", "zip", ".", logs)).absolute()
    assert verdicts(f"zip://logs::{archive.as_uri()}") == verdicts(logs) != []


def test_a_pattern():
    for name in ("2027-01/a", "2027-02/b", "2026-12/c"):
        write_log(f"{name}.jsonl", **{name[-1]: parcel(1)})
    done = spawned("check", f"{Path.cwd().as_uri()}/2027-*/*.jsonl", "--output=jsonl")
    assert [report["id"] for report in results(done)] == ["a", "b"]


@pytest.mark.parametrize(
    ("url", "cause"),
    [("file://{}/absent.jsonl", "no such file"), ("file://{}/*.jsonl", "no file matches"), ("odd://a", "not known")],
)
def test_a_url_that_cannot_be_read(url, cause):
    done = spawned("check", url.format(Path.cwd()))
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_web_server_that_gives_no_ranges(tmp_path):
    pytest.importorskip("aiohttp")
    log = write_long_log("log.jsonl")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        done = spawned("check", f"http://ada:hunter2@127.0.0.1:{server.server_port}/{log}", "--output=jsonl")
        server.shutdown()
    assert [report["verdict"] for report in results(done)] == verdicts(log)
    assert "hunter2" not in done.stdout + done.stderr
