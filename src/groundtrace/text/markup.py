"""Reasoning, code and emphasis blanked out, letter for letter, so that spans still fit the text."""

import re

_REASONING = re.compile(r"<(think|thinking|reasoning|scratchpad)>.*?(?:</\1>|\Z)|\A.*?</think>", re.DOTALL)
_CODE = re.compile(r"```.*?(?:```|\Z)|<(function|tool_call)[=>].*?(?:</\1>|\Z)", re.DOTALL)
_TIMES = re.compile(r"(?:(?<=[\d)] )|(?<=[\d)]))\*(?=(?: \\?[$€£]?[\d(]|\d))")
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\(?:times|div|approx|text|left|right|[()\[\]]|n(?![a-z]))|\\(?=[$%])")
_LATEX = {"\\n": ".", "\\times": "×", "\\div": "÷", "\\approx": "≈"}
_PLAIN_FORMS = (("*", " "), ("`", " "), ("\u00a0", " "), ("\u202f", " "), ("‑", "-"))


def without_reasoning(text: str) -> str:
    return _REASONING.sub(_blank, text) if "</" in text or "<think" in text else text


def without_markup(text: str) -> str:
    if "```" in text or "<" in text:
        text = _CODE.sub(_blank, text)
    if "\\" in text:
        text = _ESCAPE.sub(lambda match: _LATEX.get(match[0], "").ljust(len(match[0])), text)
    if "*" in text.replace("**", ""):
        text = _TIMES.sub("×", text)
    for mark, plain in _PLAIN_FORMS:
        text = text.replace(mark, plain)
    return text


def _blank(match: re.Match[str]) -> str:
    return "\n".join(" " * len(line) for line in match[0].split("\n"))
