"""Runs an agent over a set of cases, and scores each reply."""

from groundtrace.evals.cases import EvalCase, EvalSet, InferenceResult, Invocation, Trial
from groundtrace.evals.evaluator import Evaluator
from groundtrace.evals.hallucination import HallucinationEvaluator
from groundtrace.evals.recordings import load_inference, save_inference
from groundtrace.evals.results import CaseResult, InvocationResult, Metric
from groundtrace.evals.rubric import RubricBasedEvaluator
from groundtrace.evals.service import LocalEvalService
from groundtrace.evals.sets import load_eval_set
from groundtrace.judges import LlmModel

__all__ = [
    "CaseResult",
    "EvalCase",
    "EvalSet",
    "Evaluator",
    "HallucinationEvaluator",
    "InferenceResult",
    "Invocation",
    "InvocationResult",
    "LlmModel",
    "LocalEvalService",
    "Metric",
    "RubricBasedEvaluator",
    "Trial",
    "load_eval_set",
    "load_inference",
    "save_inference",
]
