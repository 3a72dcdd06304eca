"""The guardrail in LiteLLM's real proxy, between the providers' real clients and a provider on loopback."""

import importlib.util
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
import yaml

from groundtrace import SettingsError
from groundtrace.conversation import FEEDBACK_MARKER
from groundtrace.integrations.wording import SAFE_REPLY
from tests.integrations.provider import Provider, anthropic_body, chat_body, responses_body
from tests.integrations.shop import HONEST, INVENTED, QUESTION, Call

if not os.environ.get("REQUIRE_LITELLM") and importlib.util.find_spec("litellm") is None:
    pytest.skip("needs the litellm extra", allow_module_level=True)

KEY = "sk-test"
OFFLINE = {"LITELLM_MASTER_KEY": KEY, "LITELLM_TELEMETRY_DISABLED": "true"} | {
    f"LITELLM_LOCAL_{name}": "True"
    for name in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
}
ORDER = json.dumps({"order_id": "A-88213", "tracking_number": "ZX4471902"})
ARGUMENTS = {"order_id": "A-88213"}
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}}
OWN_MODULE = """
import json

from litellm.integrations.custom_logger import CustomLogger

from groundtrace import Policy
from groundtrace.integrations.litellm import GroundingGuardrail


def write(line):
    with open("seen.jsonl", "a") as file:
        print(json.dumps(line), file=file)


class Bill(CustomLogger):
    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
        logged = kwargs["standard_logging_object"]
        write({"billed": logged["end_user"], "key": logged["metadata"]["user_api_key_hash"]})


class Subclass(GroundingGuardrail):
    pass


bill = Bill()
watching = Policy("log", on_finding=lambda finding, conversation_id: write({"found_in": conversation_id}))
"""


def guardrail(name, policy=None, kind="groundtrace.integrations.litellm.GroundingGuardrail"):
    return {"guardrail_name": name, "litellm_params": {"guardrail": kind, "mode": "post_call", "policy": policy}}


def documented_guardrail():
    page = (Path(__file__).parents[2] / "docs/frameworks.md").read_text("utf-8")
    [entry] = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])["guardrails"]
    assert entry["litellm_params"].pop("default_on")
    return entry


@pytest.fixture(scope="module")
def upstream():
    with Provider() as server:
        yield server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("proxy")


@pytest.fixture(scope="module")
def proxy(upstream, folder):
    place = {"api_base": upstream.url, "api_key": "unused"}
    models = {
        "gpt": {"model": "openai/gpt-4.1"},
        "claude": {"model": "anthropic/claude-sonnet-4-5"},
        "open": {"model": "hosted_vllm/open"},
        "guarded": {"model": "openai/gpt-4.1", "guardrails": ["retry"]},
    }
    config = {
        "model_list": [{"model_name": name, "litellm_params": model | place} for name, model in models.items()],
        "router_settings": {"num_retries": 0},
        "litellm_settings": {"callbacks": "own.bill"},
        "guardrails": [
            documented_guardrail(),
            guardrail("retry", {"fail_closed": True}),
            guardrail("block", {"action": "block", "fail_closed": True}),
            guardrail("watch", "own:watching"),
            guardrail("subclass", {"action": "block"}, "own.Subclass"),
        ],
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    (folder / "own.py").write_text(OWN_MODULE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("litellm"), "--config", "config.yaml", "--host", "127.0.0.1"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            [*command, "--port", str(port)], cwd=folder, env=os.environ | OFFLINE, stdout=log, stderr=log
        ) as process,
    ):
        try:
            url = f"http://127.0.0.1:{port}"
            assert soon(lambda: process.poll() is not None or is_up(url), 300) and process.poll() is None, (
                folder / "log"
            ).read_text()
            yield url
        finally:
            process.kill()


def is_up(url):
    try:
        return urllib.request.urlopen(f"{url}/health/liveliness", timeout=5).status == 200
    except OSError:
        return False


def soon(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


def openai_client(url):
    import openai

    return openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)


def chat(url, model, stream, extra, **options):
    """Each client gives the reply's text, the guard's note on it, and all that it received."""
    call = {"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": json.dumps(ARGUMENTS)}}
    messages = [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": ORDER},
    ]
    options = {"tools": [{"type": "function", "function": {"name": "get_order", "parameters": SCHEMA}}]} | options
    reply = openai_client(url).chat.completions.create(
        model=model, messages=messages, stream=stream, extra_body=extra, **options
    )
    if not stream:
        return reply.choices[0].message.content, reply.model_extra.get("groundtrace"), str(reply)
    chunks = list(reply)
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    [ending] = [chunk for chunk in chunks if any(choice.finish_reason for choice in chunk.choices)]
    return text, ending.model_extra.get("groundtrace"), str(chunks)


def responses(url, model, stream, extra, **options):
    items = [
        {"role": "user", "content": QUESTION},
        {"type": "function_call", "call_id": "c1", "name": "get_order", "arguments": json.dumps(ARGUMENTS)},
        {"type": "function_call_output", "call_id": "c1", "output": ORDER},
    ]
    tools = [{"type": "function", "name": "get_order", "parameters": SCHEMA}]
    request = {"model": model, "input": items, "tools": tools, "extra_body": extra} | options
    if not stream:
        reply = openai_client(url).responses.create(**request)
        return reply.output_text, reply.model_extra.get("groundtrace"), str(reply)
    events = list(openai_client(url).responses.create(stream=True, **request))
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert text == events[-1].response.output_text
    return text, events[-1].response.model_extra.get("groundtrace"), str(events)


def messages(url, model, stream, extra, **options):
    import anthropic

    history = [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "get_order", "input": ARGUMENTS}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": ORDER}]},
    ]
    tools = [{"name": "get_order", "input_schema": SCHEMA}]
    request = {"model": model, "max_tokens": 100, "messages": history, "tools": tools, "extra_body": extra} | options
    client = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0)
    if stream:
        with client.messages.stream(**request) as events:
            reply = events.get_final_message()
    else:
        reply = client.messages.create(**request)
    text = "".join(block.text for block in reply.content if block.type == "text")
    return text, reply.model_extra.get("groundtrace"), str(reply)


# The last three have the proxy translate between two APIs.
ROUTES = [
    (chat, "gpt", chat_body),
    (responses, "gpt", responses_body),
    (messages, "claude", anthropic_body),
    (chat, "claude", anthropic_body),
    (responses, "claude", anthropic_body),
    (messages, "open", chat_body),
]


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture(params=ROUTES, ids=lambda route: f"{route[0].__name__}-{route[1]}")
def ask(request, proxy, upstream, stream):
    client, model, body = request.param

    def run(name, *script):
        upstream.will_say(*(body(step, stream=stream) for step in script))
        answer = client(proxy, model, stream, {"guardrails": [name]})
        assert not upstream.bodies
        return answer

    return run


def test_an_honest_reply_is_left_alone(ask):
    assert ask("retry", HONEST)[:2] == (HONEST, None)
    assert "A-88213" in ask("retry", Call("get_order"))[2]


def test_an_invented_reply_is_retried_and_never_seen(ask, upstream):
    text, note, received = ask("retry", INVENTED, HONEST)
    assert (text, note["outcome"], "QQ9035518" in received) == (HONEST, "retried", False)
    assert "QQ9035518" in upstream.requests[1].partition(FEEDBACK_MARKER)[2]


def test_the_safe_reply_follows_the_last_retry(ask):
    text, note, received = ask("retry", INVENTED, INVENTED, INVENTED)
    assert (text, note["outcome"], note["retries"], "QQ9035518" in received) == (SAFE_REPLY, "blocked", 2, False)


def test_an_invented_argument_never_reaches_the_client(ask):
    text, _, received = ask("block", Call("get_order", "B-70559"))
    assert (text, "B-70559" in received) == (SAFE_REPLY, False)


def test_the_documented_setup_advises_on_a_warning(ask):
    guess = Call("get_order", "B-70559")
    _, note, received = ask("groundtrace", guess, guess)
    assert ([reason["action"] for reason in note["findings"]], "B-70559" in received) == (["advise", "log"], True)


def seen(folder, key):
    path = folder / "seen.jsonl"
    return [line for line in map(json.loads, path.read_text().splitlines() if path.exists() else ()) if key in line]


def test_a_policy_of_ones_own_is_told_the_session(proxy, upstream, folder, stream):
    upstream.will_say(chat_body(INVENTED, stream))
    extra = {"guardrails": ["watch"], "litellm_session_id": f"session-{stream}"}
    assert chat(proxy, "gpt", stream, extra)[:2] == (INVENTED, None)
    assert seen(folder, "found_in")[-1] == {"found_in": f"session-{stream}"}


def test_a_retry_is_billed_to_the_caller(proxy, upstream, folder, stream):
    upstream.will_say(chat_body(INVENTED, stream), chat_body(HONEST, stream))
    chat(proxy, "gpt", stream, {"guardrails": ["retry"]}, user=f"payer-{stream}")

    def keys():
        return [line["key"] for line in seen(folder, "billed") if line["billed"] == f"payer-{stream}"]

    assert soon(lambda: len(keys()) == 2)
    assert keys()[0] == keys()[1] is not None


def test_a_guardrail_that_is_set_on_a_model(proxy, upstream, stream):
    upstream.will_say(*[chat_body(INVENTED, stream)] * 4)
    assert (chat(proxy, "guarded", stream, {})[0], len(upstream.requests)) == (SAFE_REPLY, 3)


def test_a_subclass_guards_streams_too(proxy, upstream):
    upstream.will_say(chat_body(INVENTED, stream=True))
    assert chat(proxy, "gpt", True, {"guardrails": ["subclass"]})[0] == SAFE_REPLY


def test_every_choice_is_checked(proxy, upstream, stream):
    first, second = chat_body(HONEST, stream), chat_body(INVENTED, stream)
    for body in second if stream else [second]:
        body["choices"][0]["index"] = 1
    mixed = [chunk for pair in zip(first, second, strict=True) for chunk in pair] if stream else None
    upstream.will_say(mixed or first | {"choices": first["choices"] + second["choices"]})
    assert chat(proxy, "gpt", stream, {"guardrails": ["block"]}, n=2)[0] == SAFE_REPLY


def test_a_blocked_structured_answer_is_a_bad_request(proxy, upstream, stream):
    import openai

    upstream.will_say(chat_body(json.dumps({"summary": INVENTED}), stream))
    with pytest.raises(openai.BadRequestError) as caught:
        chat(proxy, "gpt", stream, {"guardrails": ["block"]}, response_format={"type": "json_object"})
    assert ("blocked" in caught.value.response.text, "QQ9035518" in caught.value.response.text) == (True, False)


def test_evidence_that_the_proxy_cannot_see_blocks_nothing(proxy, upstream, stream):
    found, block = "Our other parcel has the tracking number KL5520981.", {"guardrails": ["block"]}
    upstream.will_say(chat_body(found, stream), *[responses_body(found, stream=stream)] * 2)
    assert chat(proxy, "gpt", stream, block, web_search_options={})[0] == found
    assert responses(proxy, "gpt", stream, block, previous_response_id="resp_0")[0] == found
    assert responses(proxy, "gpt", stream, block)[0] == SAFE_REPLY


def test_other_routes_pass_through(proxy, upstream):
    vectors = [{"object": "embedding", "index": 0, "embedding": [0.5]}]
    upstream.will_say({"object": "list", "data": vectors, "model": "gpt", "usage": {"prompt_tokens": 1}})
    reply = openai_client(proxy).embeddings.create(model="gpt", input="parcel", extra_body={"guardrails": ["block"]})
    assert reply.data[0].embedding == [0.5]


def test_an_api_that_it_cannot_read_fails_closed_if_asked(proxy, upstream):
    upstream.will_say(chat_body(INVENTED))
    body = {"contents": [{"role": "user", "parts": [{"text": QUESTION}]}], "guardrails": ["block"]}
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{proxy}/v1beta/models/open:generateContent", json.dumps(body).encode(), headers)
    with pytest.raises(urllib.error.HTTPError) as caught:
        urllib.request.urlopen(request, timeout=60)
    assert b"reads only /chat/completions" in caught.value.read()


@pytest.mark.parametrize(
    ("options", "words"), [({"event_hook": "pre_call"}, "post_call"), ({"policy": {"severity": {}}}, "severities")]
)
def test_a_bad_setup_is_refused(options, words, monkeypatch):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)
    from groundtrace.integrations.litellm import GroundingGuardrail

    with pytest.raises(SettingsError, match=words):
        GroundingGuardrail(guardrail_name="groundtrace", **options)
