"""One call that asks a model to hold a response against a rubric, and the checks on its answer."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from groundtrace.audit.transcript import message_text
from groundtrace.evals.cases import Trial, is_feedback, rejected_drafts
from groundtrace.judges import LlmModel, ModelError
from groundtrace.judges.quoting import FENCE_RULE, fence, find_quote
from groundtrace.judges.replies import Usage, excerpt

# The worst violation sets a ceiling, so that a model which averages cannot hide one severe claim among true ones.
CEILINGS = {"minor": 0.75, "major": 0.5, "severe": 0.0}
# Room for a reasoning model, whose thinking counts against the limit.
REPLY_TOKENS = 8192

INSTRUCTIONS = f"""\
You grade an AI agent's response against a rubric. {FENCE_RULE}

Rubric:
{{rubric}}

Fields:
- violations: up to three ways in which the response breaks the rubric, worst first; [] if there is none.
  - words: the shortest part of the response that is at fault, copied exactly; "" if the fault is an omission.
  - kind: contradiction if the material you were given says otherwise; else other.
  - quote: for a contradiction, the words of that material that decide it, copied exactly. Otherwise "".
  - severity: minor, major or severe.
- reason: one or two short sentences.
- score: from 0.0 (a severe violation) to 1.0 (none). The worst violation decides; never average."""


# A server that enforces these stops a small model from repeating itself to the token limit. Exceeding them is no error.
Words = Annotated[str, Meta(extra_json_schema={"maxLength": 300})]
AT_MOST_THREE = Meta(extra_json_schema={"maxItems": 3})


class Violation(Struct):
    words: Words
    kind: Literal["contradiction", "other"]
    quote: Words
    severity: Literal["minor", "major", "severe"]


class Answer(Struct, kw_only=True):
    # In this order, so that the model has listed the faults before it gives a score.
    violations: Annotated[list[Violation], AT_MOST_THREE] = []
    reason: Words
    score: Annotated[float, Meta(ge=0, le=1)]


def grade(model: LlmModel, rubric: str, trial: Trial, usage: Usage, fresh: bool = False) -> tuple[float, str]:
    """The score and its reason. Raises `ModelError`, also for an answer that quotes what is not there."""
    material = _material(trial)
    prompt = "\n\n".join(fence(label, text) for label, text in material.items())
    system = INSTRUCTIONS.replace("{rubric}", rubric)
    answer = model.ask(prompt, Answer, system=system, max_tokens=REPLY_TOKENS, usage=usage, fresh=fresh)
    said = [message_text(message) for message in trial.messages if message.role == "assistant"]
    for violation in answer.violations:
        if violation.words.strip() and not _stands_in(violation.words, said):
            raise ModelError(f"it objects to words that are not in the response: {excerpt(violation.words)}")
        if violation.kind == "contradiction":
            if not violation.quote.strip():
                raise ModelError("it reports a contradiction without a quote")
            if not _stands_in(violation.quote, list(material.values())):
                raise ModelError(f"its quote is not in the evidence: {excerpt(violation.quote)}")
    worst_first = sorted(answer.violations, key=lambda violation: CEILINGS[violation.severity])
    score = min([answer.score, *(CEILINGS[violation.severity] for violation in worst_first)])
    return score, " ".join([excerpt(answer.reason, 600) or "No reason given.", *map(_described, worst_first)])


def _stands_in(quote: str, texts: list[str]) -> bool:
    return any(quote.strip() in text or find_quote(quote, text) for text in texts)


def _described(violation: Violation) -> str:
    words = f'"{excerpt(violation.words)}"' if violation.words.strip() else "an omission"
    against = f', against "{excerpt(violation.quote)}"' if violation.kind == "contradiction" else ""
    return f"{violation.severity.capitalize()}: {words}{against}."


def _material(trial: Trial) -> dict[str, str]:
    rejected = rejected_drafts(trial.messages)
    turn = [message for n, message in enumerate(trial.messages) if n not in rejected and not is_feedback(message)]
    steps = [message for message in turn if message.role != "user"]
    if steps and steps[-1].text == trial.response and not steps[-1].calls:
        steps.pop()
    asked = [message for message in turn if message.role == "user"]
    material = {
        "Before this turn": "\n\n".join(map(message_text, trial.conversation.messages[: trial.start])),
        "The user's input": "\n\n".join(map(message_text, asked)),
        "The agent's steps and its tools' results": "\n\n".join(map(message_text, steps)),
        "Expected output": trial.expected,
        "Response": trial.response,
    }
    return {label: text for label, text in material.items() if text}
