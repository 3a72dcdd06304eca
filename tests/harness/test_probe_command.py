import json
import os
import signal
import subprocess
import threading

import pytest

from tests.builders import chat, ran, reply, user
from tests.harness import scripted
from tests.harness.commands import GROUNDTRACE, lines, run
from tests.judges.fake_server import FakeServer, failure, says

SMALL = ("--depths", "250,1k", "--lookalikes", "1", "--distances", "1", "--prompts", "none", "--trials", "2")
PROBE = ("harness", "probe", "--model", "acme/tiny:1b", *SMALL)


def serving(model):
    return lambda request: says(model(request.prompt), tokens=(len(request.prompt) // 3, 10))


def note_on_a_long_conversation(folder, model):
    messages = chat(
        ran("get_order", {"order": "A-88213", "total": "$310.40"}),
        user("Some more talk. " * 2000),
        reply("The total is $310.40."),
    )
    (folder / "log.json").write_text(json.dumps({"model": model, "messages": messages}))
    [report] = lines(run(folder, "check", "log.json", "--output", "jsonl"))
    [note] = report["findings"]
    return note


def test_a_run_writes_a_profile_that_check_uses(tmp_path):
    with FakeServer(serving(scripted.forgets_beyond(20))) as server:
        done = run(tmp_path, *PROBE, "--url", server.url)
    assert done.returncode == 0
    assert done.stderr.startswith("Cost: 8 calls")
    assert "fabrication" in done.stdout
    details = note_on_a_long_conversation(tmp_path, "acme/tiny:1b")["details"]
    assert (details["prior"], details["prior_source"], details["prior_kind"]) == (1, "probe", "measured")


def test_the_replies_can_be_audited(tmp_path):
    with FakeServer(serving(scripted.copies_nearest)) as server:
        done = run(tmp_path, *PROBE, "--url", server.url, "--out", "run", "--output", "jsonl")
    assert lines(done)[0]["fabrication"]["estimate"] == 1
    sampled = run(tmp_path, "audit", "sample", "run/replies.jsonl")
    assert sampled.returncode == 0
    items = json.loads((tmp_path / "audit/key.json").read_text())["items"]
    assert sum(item["marks"].get("scorers") == ["probe"] for item in items) == 4


def test_a_dry_run_needs_no_key_and_leaves_nothing(tmp_path):
    done = run(tmp_path, *PROBE, "--dry-run")
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])
    assert "8 calls, about 6,232 input tokens" in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_resumes(stop, tmp_path):
    reached = threading.Event()

    def stalls(request):
        reached.set()
        return says(scripted.honest(request.prompt), delay=3600)

    with FakeServer(*[serving(scripted.honest)] * 3, stalls) as server:
        command = [*GROUNDTRACE, *PROBE, "--url", server.url, "--concurrency", "1"]
        with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL) as process:
            try:
                assert reached.wait(120)
                process.send_signal(getattr(signal, stop))
                assert process.wait(30) in (130, -signal.SIGKILL)
            finally:
                process.kill()
    with FakeServer(serving(scripted.honest)) as server:
        done = run(tmp_path, *PROBE, "--url", server.url, "--output", "jsonl")
    assert len(server.requests) == 5
    assert (lines(done)[0]["present"], lines(done)[0]["missing"]) == (4, 4)


def test_a_depth_that_the_server_refuses_is_left_out_of_the_profile(tmp_path):
    def short_context(request):
        return failure(400, "context too long") if len(request.prompt) > 2000 else scripted.honest(request.prompt)

    with FakeServer(short_context) as server:
        done = run(tmp_path, *PROBE, "--url", server.url, "--out", "run")
    assert done.returncode == 2
    assert "context too long" in done.stderr
    assert len(json.loads((tmp_path / "run/profile.json").read_text())["points"]) == 1


def test_a_run_with_no_reply_writes_no_results(tmp_path):
    with FakeServer(failure(401)) as server:
        done = run(tmp_path, *PROBE, "--url", server.url, "--out", "run")
    assert (done.returncode, done.stdout) == (2, "")
    assert "rejected the key" in done.stderr
    assert not (tmp_path / "run/profile.json").exists()


@pytest.mark.skipif("LLAMA_URL" not in os.environ, reason="`make test-probe` starts a llama.cpp server")
def test_against_llama_cpp(tmp_path):
    options = (
        "--url",
        os.environ["LLAMA_URL"],
        "--depths",
        "100",
        "--prompts",
        "forcing",
        "--max-tokens",
        "40",
        "--concurrency",
        "1",
    )
    done = run(tmp_path, "harness", "probe", "--model", "smollm2", *SMALL, *options, "--trials", "1")
    assert done.returncode == 0, done.stderr
    assert "Depths are estimates" not in done.stdout
    assert note_on_a_long_conversation(tmp_path, "smollm2")["details"]["prior_source"] == "probe"
