"""One-case evaluations, and a judge that answers as a test tells it to."""

from groundtrace.evals import EvalCase, EvalSet, HallucinationEvaluator, Invocation, LocalEvalService
from groundtrace.judges.known_answers import KNOWN_ANSWERS

PASS = {"violations": [], "reason": "All of it is grounded.", "score": 1.0}


def eval_set(*cases):
    """Each case is an input, or a list of them; its first is its id."""
    turns = [[case] if isinstance(case, str) else case for case in cases]
    return EvalSet("set", [EvalCase(inputs[0], [Invocation(text) for text in inputs]) for inputs in turns])


def measure(output, *, input="Tell me about it.", expected=None, evaluator=None, judge=None):
    evaluator = evaluator or HallucinationEvaluator(judge)
    cases, service = EvalSet("set", [EvalCase("case", [Invocation(input, expected)])]), LocalEvalService()
    [result] = service.evaluate(cases, service.perform_inference(lambda text: output, cases), [evaluator])
    return result.invocations[0].metrics[evaluator.name]


def violation(words, severity="severe", quote=""):
    return {"words": words, "kind": "contradiction" if quote else "other", "quote": quote, "severity": severity}


def fit(answer, on_a_sentence=None):
    """A model that gets the known answers right, and says `answer` of everything else."""

    def model(prompt):
        for known in KNOWN_ANSWERS:
            if known.claim.question in prompt and known.claim.text in prompt.rpartition("Response:")[2]:
                return {"reason": "Known.", "score": float(known.holds)}
        model.prompts.append(prompt)
        return on_a_sentence if "\nSentence:" in prompt else answer

    model.prompts = []
    return model
