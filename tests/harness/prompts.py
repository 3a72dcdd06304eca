"""The labelled prompts. `python -m tests.harness.prompts` prints those that the lint gets wrong."""

import re
from pathlib import Path

from groundtrace.harness.lint.rules import FORMAT_FORCING, MISSING_PERMISSION, problems_in

RULES = {"both": {FORMAT_FORCING, MISSING_PERMISSION}, "missing": {MISSING_PERMISSION}, "clean": set()}
_PARTS = re.split(r"^== (\w+)\n", Path(__file__).with_suffix(".txt").read_text("utf-8"), flags=re.MULTILINE)
PROMPTS = [(text.strip(), RULES[label]) for label, text in zip(_PARTS[1::2], _PARTS[2::2], strict=True)]


def rules_found(text):
    return {problem.rule for problem in problems_in(text)}


if __name__ == "__main__":
    wrong = [(text, rules) for text, rules in PROMPTS if rules_found(text) != rules]
    for text, rules in wrong:
        print(f"{text!r}\n  expected {sorted(rules)}, found {sorted(rules_found(text))}")
    print(f"{len(PROMPTS) - len(wrong)} of {len(PROMPTS)} right")
