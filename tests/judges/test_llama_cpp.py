"""The LLM path against a real llama.cpp server with SmolLM2: `make test-llama`."""

import os
from typing import Literal

import pytest
from msgspec import Struct

from groundtrace import Checker
from groundtrace.findings import Finding, Report
from groundtrace.judges import LlmModel, load_judge, review
from groundtrace.judges.replies import ContextError
from tests.builders import chat, ran, reply, user
from tests.judges.claims import claim

URL = os.environ.get("LLAMA_URL")
pytestmark = pytest.mark.skipif(not URL, reason="needs a llama.cpp server: make test-llama")


@pytest.fixture
def model():
    return LlmModel("smollm2", url=URL, cache=False, concurrency=1, timeout=600)


def test_the_converted_model_talks_sense(model):
    reply = model.complete("What is the capital of France?", max_tokens=20)
    assert "Paris" in reply.text
    assert reply.input_tokens > reply.output_tokens > 0


def test_the_server_holds_the_model_to_a_schema(model):
    class Choice(Struct):
        colour: Literal["vermilion", "teal"]

    assert model.ask("Write a poem about rain.", Choice).colour in ("vermilion", "teal")
    assert model.usage.calls == 1


def test_the_known_answers_expose_smollm2_and_it_lowers_no_warning(model):
    warning = Finding("unsupported_value", "warning", 3, (11, 14), "$40", "No evidence holds this value.")
    pending = claim("The fee is $40.", "fee: 25", warnings=[warning])
    report = review(load_judge(model), Report("c", (warning,)), [pending])
    print(report.judge, report.unchecked)
    assert not report.judge["known_answers"]["passed"]
    assert report.judge["output_tokens"] > 0
    assert "known-answer items" in report.unchecked[0].reason
    assert warning in report.findings


def test_a_whole_turn_gets_through_and_a_reply_that_is_cut_off_clears_nothing(model, monkeypatch):
    # A whole answer would take minutes on a CPU.
    monkeypatch.setattr("groundtrace.judges.turns.REPLY_TOKENS", 5)
    report = Checker(judge=model).check(chat(user("The fee?"), ran("fees", {"fee": 25}), reply("The fee is $40.17.")))
    print(report.judge, report.unchecked)
    assert report.judge["input_tokens"] > 1000
    assert ["cut off at the token limit" in item.reason for item in report.unchecked] == [True, True]
    assert report.verdict == "flagged"


def test_a_prompt_past_the_servers_context_is_known_for_that(model):
    class Count(Struct):
        count: int

    with pytest.raises(ContextError):
        model.ask("one two three " * 5000, Count, max_tokens=20)
