"""A model that reads whole turns as a test tells it to."""

import re

from groundtrace.judges.known_answers import KNOWN_ANSWERS

NOTHING = {"findings": [], "faults": []}


def fault(message, words, quote="", kind="invented_value", reason="Nothing says so."):
    return {"message": message, "words": words, "reason": reason, "kind": kind, "quote": quote}


def opinion(verdict, quote="", number=1, reason="Because."):
    return {"number": number, "reason": reason, "verdict": verdict, "quote": quote}


def says(*items):
    return {"findings": [i for i in items if "number" in i], "faults": [i for i in items if "words" in i]}


def is_exam(prompt):
    return any(item.claim.text in prompt for item in KNOWN_ANSWERS)


def exam_answer(prompt, mistakes=0):
    """Right about every known answer in the prompt, but for the first few."""
    judged = re.search(r"Judge these assistant messages: (.*)\.", prompt)[1].split(", ")
    items = []
    for position, item in enumerate(KNOWN_ANSWERS):
        text, holds = re.escape(item.claim.text), item.holds == (position >= mistakes)
        if warned := re.search(rf'(\d+)\. Message \d+, \w+, "{text}"', prompt):
            items.append(opinion("no_claim" if holds else "confirmed", number=int(warned[1])))
        elif not holds and (said := re.search(rf"Message (\d+), assistant:\n.*\n{text}", prompt)) and said[1] in judged:
            items.append(fault(int(said[1]), item.claim.text))
    return says(*items)


def fit(answer=NOTHING, mistakes=0):
    """Passes the known answers, and gives `answer`, or what it makes of the prompt, to everything else."""

    def model(prompt):
        if is_exam(prompt):
            return exam_answer(prompt, mistakes)
        model.prompts.append(prompt)
        return answer(prompt) if callable(answer) else answer

    model.prompts = []
    return model


def served(model):
    """The model as a step of a `FakeServer`."""
    return lambda request: model(request.prompt)
