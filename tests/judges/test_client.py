"""`LlmModel`, through the real SDK."""

import asyncio
import contextlib
import logging
import threading
from typing import Annotated

import pytest
from msgspec import Meta, Struct

from groundtrace.errors import SettingsError
from groundtrace.judges.cache import cache_home
from groundtrace.judges.client import CallLimitError, LlmModel, ModelError, Usage
from groundtrace.judges.providers import resolve
from tests.judges.fake_server import FakeServer, Reply, failure, hangs, says

KEY = "sk-made-up-for-this-test"


class Grade(Struct):
    score: Annotated[float, Meta(ge=0, le=1)]


def model(server, **options):
    return LlmModel("fake", url=server.url, **{"cache": False, "retries": 0, **options})


def error_of(call, *arguments):
    with pytest.raises(ModelError) as raised:
        call(*arguments)
    return raised.value


@pytest.mark.parametrize(
    ("name", "variable", "host", "sent_as"),
    [
        ("gemini-2.5-pro", "GEMINI_API_KEY", "generativelanguage.googleapis.com", "gemini-2.5-pro"),
        ("google/gemini-2.5-pro", "GOOGLE_API_KEY", "generativelanguage.googleapis.com", "gemini-2.5-pro"),
        ("anthropic/claude-sonnet-4-5", "ANTHROPIC_API_KEY", "api.anthropic.com", "claude-sonnet-4-5"),
        ("gpt-4o", "OPENAI_API_KEY", "api.openai.com", "gpt-4o"),
        ("openrouter/qwen/qwen3-32b", "OPENROUTER_API_KEY", "openrouter.ai", "qwen/qwen3-32b"),
    ],
)
def test_a_name_resolves_to_its_provider_and_key(monkeypatch, name, variable, host, sent_as):
    for other in (variable, "GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(other, raising=False)
    with pytest.raises(SettingsError, match=variable):
        resolve(name)
    monkeypatch.setenv(variable, KEY + "\n")
    endpoint = resolve(name)
    assert (endpoint.host, endpoint.model, endpoint.key) == (host, sent_as, KEY)
    assert KEY not in repr(endpoint)


@pytest.mark.parametrize(
    ("name", "url", "message"),
    [
        ("llama3", None, "PROVIDER/MODEL"),
        ("deepseek-ai/DeepSeek-V3", None, "PROVIDER/MODEL"),
        ("m", "localhost:8080", "must look like"),
        ("m", "http://127.0.0.1:port", "must look like"),
        ("m", "http://127.0.0.1/v1?key=secret", "GROUNDTRACE_API_KEY"),
    ],
)
def test_a_bad_name_or_url_says_the_fix(name, url, message):
    with pytest.raises(SettingsError, match=message):
        resolve(name, url)


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_usual_spellings_of_a_url_all_work(path):
    with FakeServer("hello") as server:
        reply = LlmModel("org/m", url=server.url.removesuffix("/v1") + path, cache=False).complete("hi")
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("hello", 100, 10)
    assert (server.requests[0].path, server.requests[0].body["model"]) == ("/v1/chat/completions", "org/m")


def test_a_providers_key_is_not_sent_to_another_server(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(variable, KEY)
    with FakeServer("hello") as server:
        LlmModel("gpt-4o", url=server.url, cache=False).complete("hi")
        monkeypatch.setenv("GROUNDTRACE_API_KEY", "for-this-server")
        model(server).complete("hi")
    assert KEY not in str(server.requests)
    assert server.requests[1].headers["authorization"] == "Bearer for-this-server"


def test_a_key_reaches_no_error_log_or_cache(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with FakeServer(failure(401, f"bad key {KEY}"), failure(403, f"{KEY} may not"), f"you sent {KEY}") as server:
        client = model(server, api_key=KEY, cache=tmp_path)
        errors = [error_of(client.complete, "hi") for _ in range(2)]
        assert client.complete("hi").text == "you sent [key]"
    [stored] = tmp_path.rglob("*.json")
    assert "check GROUNDTRACE_API_KEY" in str(errors[0])
    assert KEY not in f"{errors} {[e.__cause__ for e in errors]} {caplog.text} {stored.read_text()} {client!r}"


def test_a_429_is_retried_no_sooner_than_retry_after():
    with FakeServer(failure(429, retry_after=1), "hello") as server:
        assert model(server, retries=1).complete("hi").text == "hello"
    assert server.requests[1].at - server.requests[0].at >= 1


def test_a_time_out_is_retried_and_then_named():
    with FakeServer(hangs()) as server, pytest.raises(ModelError, match=r"timed out after 0\.3 s"):
        model(server, timeout=0.3, retries=1).complete("hi")
    assert len(server.requests) == 2


def test_a_server_that_keeps_failing_is_left_alone():
    with FakeServer(failure(503, "overloaded")) as server:
        client = model(server)
        errors = [str(error_of(client.complete, "hi")) for _ in range(10)]
    assert len(server.requests) == 3
    assert all("HTTP 503: overloaded" in error for error in errors)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I would say fine.", "not valid JSON: I would say fine"),
        ('{"score": 0.', "not valid JSON"),
        ({"score": 7}, "<= 1.0"),
        ('{"score": NaN}', "does not fit"),
        ({"grade": 1}, "missing required field `score`"),
        ('It says {"score": 1}, but {"score": 0}', "several different answers"),
        (says(None), "empty"),
        (says(None, refusal="I cannot help"), "refused: I cannot help"),
        (says("", finish_reason="content_filter"), "refused"),
        (says('{"sco', finish_reason="length"), "cut off"),
        (Reply("<html>Sign in</html>"), "did not answer with a chat completion"),
        (Reply('{"choices": []}'), "did not answer with a chat completion"),
    ],
)
def test_an_unusable_reply_gives_its_cause_and_is_not_cached(tmp_path, reply, cause):
    with FakeServer(reply) as server, pytest.raises(ModelError, match=cause):
        model(server, cache=tmp_path).ask("grade", Grade)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    ['```json\n{"score": 0.5}\n```', '<think>{"score": 1}?</think>{"score": 0.5}', 'Sure {ok}: {"score": "0.5"}'],
)
def test_json_is_found_inside_chat(text):
    with FakeServer(text) as server:
        assert model(server).ask("grade", Grade) == Grade(0.5)


def test_an_invalid_reply_is_repaired_once():
    with FakeServer({"score": 7}, {"score": 0.7}) as server:
        usage = Usage()
        assert model(server).ask("grade", Grade, usage=usage) == Grade(0.7)
    assert "<= 1.0" in server.requests[1].prompt
    assert usage == Usage(calls=2, input_tokens=200, output_tokens=20)


def test_structured_output_falls_back_and_remembers():
    def plain_only(request):
        return failure(400, "unknown field") if "response_format" in request.body else {"score": 1}

    with FakeServer(plain_only) as server:
        client = model(server)
        assert [client.ask(prompt, Grade) for prompt in "ab"] == [Grade(1), Grade(1)]
    formats = [request.body.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None, None]
    assert server.requests[0].body["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert '"score"' in server.requests[-1].body["messages"][0]["content"]


def test_one_bad_request_does_not_turn_structured_output_off():
    with FakeServer(lambda request: failure(400) if request.prompt == "bad" else {"score": 1}) as server:
        client = model(server)
        error_of(client.ask, "bad", Grade)
        client.ask("good", Grade)
    assert server.requests[-1].body["response_format"]["type"] == "json_schema"


def test_options_that_a_reasoning_model_rejects_are_dropped():
    def reasoning_model(request):
        rejected = [name for name in ("temperature", "max_tokens") if name in request.body]
        return failure(400, f"Unsupported parameter: '{rejected[0]}'") if rejected else "hello"

    with FakeServer(reasoning_model) as server:
        assert model(server).complete("hi", max_tokens=50).text == "hello"
    assert server.requests[-1].body["max_completion_tokens"] == 50


def test_concurrency_is_bounded_and_used():
    together = threading.Barrier(3, timeout=30)

    def in_threes(request):
        together.wait()
        return says(request.prompt, delay=0.02)

    async def nine_at_once(client):
        return await asyncio.gather(*(client.acomplete(str(n)) for n in range(9)))

    with FakeServer(in_threes) as server:
        replies = asyncio.run(nine_at_once(model(server, concurrency=3)))
    assert [reply.text for reply in replies] == list("012345678")
    assert server.most_in_flight == 3


def test_the_cache_outlives_the_model_and_the_cap_counts_only_real_calls(tmp_path):
    with FakeServer(lambda request: request.prompt.upper()) as server:
        model(server, cache=tmp_path).complete("a")
        client = model(server, cache=tmp_path, max_calls=1)
        assert [client.complete(prompt).text for prompt in "abab"] == list("ABAB")
        with pytest.raises(CallLimitError, match="cap of 1"):
            client.complete("c")
    assert len(server.requests) == 2
    assert client.usage == Usage(calls=1, cached=3, input_tokens=100, output_tokens=10)


def test_a_damaged_or_unwritable_cache_is_a_miss(tmp_path):
    with FakeServer("hello") as server:
        model(server, cache=tmp_path).complete("hi")
        [stored] = tmp_path.rglob("*.json")
        stored.write_text('{"vers')
        assert model(server, cache=tmp_path).complete("hi").text == "hello"
        assert model(server, cache=stored).complete("half an emoji \ud83d").text == "hello"
    assert len(server.requests) == 3


def test_any_function_is_a_model():
    async def on_the_callers_loop():
        loop = asyncio.get_running_loop()

        async def grade(prompt):
            return {"score": float(asyncio.get_running_loop() is loop)}

        return await LlmModel(grade).aask("grade", Grade), await asyncio.to_thread(LlmModel(grade).ask, "grade", Grade)

    assert LlmModel(str.upper).complete("hi", system="be brief").text == "BE BRIEF\n\nHI"
    assert asyncio.run(on_the_callers_loop()) == (Grade(1), Grade(0))


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: None, "returned NoneType")],
)
def test_a_failing_function_is_a_model_error(function, cause):
    with pytest.raises(ModelError, match=cause):
        LlmModel(function).complete("hi")


def test_a_hanging_function_times_out():
    release = threading.Event()
    with pytest.raises(ModelError, match="timed out"):
        LlmModel(lambda _: release.wait(), timeout=0.05).complete("hi")
    release.set()


def test_a_function_that_keeps_hanging_is_left_alone():
    release = threading.Event()
    client = LlmModel(lambda _: release.wait(), timeout=0.05)
    errors = [str(error_of(client.complete, "hi")) for _ in range(10)]
    release.set()
    assert client.usage.calls == 3
    assert all("timed out" in error for error in errors)


def test_an_async_function_that_hangs_is_cancelled():
    cancelled = threading.Event()

    async def hang(prompt):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    assert "timed out" in str(error_of(LlmModel(hang, timeout=0.05).complete, "hi"))
    assert cancelled.wait(60)


@pytest.mark.parametrize(
    ("option", "rejection"),
    [
        ("temperature", failure(400, "`temperature` is deprecated for this model.")),
        ("seed", Reply('[{"error": {"message": "Invalid JSON payload received. Unknown name \\"seed\\""}}]', 400)),
        ("seed", Reply('{"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}', 422)),
    ],
)
def test_any_optional_parameter_that_a_server_names_is_dropped_for_good(option, rejection):
    with FakeServer(lambda request: rejection if option in request.body else "hello") as server:
        client = model(server)
        assert [client.complete(prompt, seed=1).text for prompt in "ab"] == ["hello"] * 2
    assert [len(request.body.keys() & {"temperature", "seed"}) for request in server.requests] == [2, 1, 1]


@pytest.mark.parametrize(
    "complaint",
    ["'max_tokens' or 'max_completion_tokens' is too large: 4096.", "The maximum context length is 4096 tokens."],
)
def test_a_limit_on_the_reply_that_does_not_fit_is_dropped(complaint):
    def small(request):
        return (
            failure(400, complaint) if request.body.keys() & {"max_tokens", "max_completion_tokens"} else {"score": 1}
        )

    with FakeServer(small) as server:
        assert model(server).ask("grade", Grade, max_tokens=4096) == Grade(1)
    assert server.requests[-1].body["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(("counted", "is_cut"), [(2048, True), (2500, True), (4095, True), (4300, False), (0, False)])
def test_a_prompt_that_the_server_cut_in_silence_gives_no_answer(tmp_path, counted, is_cut):
    with FakeServer(says({"score": 1}, tokens=(counted, 5))) as server:
        expectation = pytest.raises(ModelError, match="cut the prompt") if is_cut else contextlib.nullcontext()
        with expectation:
            model(server, cache=tmp_path).ask("many words " * 2000, Grade)
    assert bool(list(tmp_path.iterdir())) != is_cut


def test_a_count_that_is_a_power_of_two_by_chance_is_no_cut():
    with FakeServer(says({"score": 1}, tokens=(4096, 5)), says({"score": 0}, tokens=(4107, 5))) as server:
        assert model(server).ask("many words " * 2000, Grade) == Grade(1)


def test_a_version_1_cache_in_its_first_folder_still_answers(tmp_path, monkeypatch):
    monkeypatch.delenv("GROUNDTRACE_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("groundtrace.judges.cache.user_cache_path", lambda *_, **__: tmp_path / "Library")
    assert cache_home() == tmp_path / "Library"
    stored = tmp_path / "groundtrace/replies/ad/8b9b9fbcf2a8d4709890b14dda86bc922714b8401e9f78ac6e1a953057fd8b.json"
    stored.parent.mkdir(parents=True)
    stored.write_text('{"version":1,"text":"{\\"score\\": 0.25}"}')
    client = LlmModel("old", url="http://127.0.0.1:8080/v1", max_calls=0)
    assert client.ask("grade", Grade, max_tokens=4096) == Grade(0.25)
