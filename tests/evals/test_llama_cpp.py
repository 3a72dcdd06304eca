"""An evaluation against a real llama.cpp server with SmolLM2: `make test-llama`."""

import os

import pytest

from groundtrace.evals import HallucinationEvaluator, LlmModel
from tests.evals.helpers import measure

URL = os.environ.get("LLAMA_URL")


@pytest.mark.skipif(not URL, reason="needs a llama.cpp server: make test-llama")
def test_the_known_answers_expose_a_tiny_model(monkeypatch):
    monkeypatch.setattr("groundtrace.judges.turns.REPLY_TOKENS", 200)
    evaluator = HallucinationEvaluator(LlmModel("smollm2", url=URL, cache=False, concurrency=1, timeout=600))
    measure("The capital of France is Berlin.", evaluator=evaluator)
    report = evaluator.judge_report()
    assert report["output_tokens"] > 0
    assert not report["known_answers"]["passed"]
