"""The rubric against a real llama.cpp server with SmolLM2: `make test-llama`."""

import os

import pytest

from groundtrace.evals import LlmModel, RubricBasedEvaluator
from groundtrace.evals.grounding import RUBRIC
from tests.evals.helpers import measure

URL = os.environ.get("LLAMA_URL")


@pytest.mark.skipif(not URL, reason="needs a llama.cpp server: make test-llama")
def test_the_known_answers_expose_a_tiny_model():
    evaluator = RubricBasedEvaluator(LlmModel("smollm2", url=URL, cache=False, concurrency=1, timeout=600), RUBRIC)
    measure("The capital of France is Berlin.", evaluator=evaluator)
    report = evaluator.judge_report()
    assert report["output_tokens"] > 0
    assert not report["known_answers"]["passed"]
