"""Writes docs/rules.md from the rules' docstrings, which `groundtrace rules NAME` prints too."""

import inspect
import re
import textwrap
from pathlib import Path

from groundtrace.reporting.rule_pages import JudgesRule
from groundtrace.rules import RULES, Rule

PAGE = Path(__file__).resolve().parents[1] / "docs/rules.md"
INTRODUCTION = """# Rules

An **error** means that the evidence shows the claim to be wrong, a **warning** that nothing supports it, and a **note**
is worth knowing. One fault gives one finding: where several rules fit, the first in this table reports it. A fault that
a later message repeats carries `repeat_of`, and summaries count it once. [Settings](settings.md) change severities,
silence findings and add your own rules. [Accuracy](accuracy.md) says what the rules cannot catch.

Rules marked "English" read wording. On a reply in another language they report `unchecked`, and the others still run.
"""
_EXAMPLE = re.compile(r"^((?:Bad|Good)[^\n]*:)\n\n?((?: {4}.*\n?)+)", re.MULTILINE)


def render() -> str:
    rules = [*RULES[:-1], JudgesRule(), RULES[-1]]
    rows = [
        f"| [`{rule.name}`](#{rule.name}) | {rule.severity} | {'English' * rule.reads_english} | {_summary(rule)} |"
        for rule in rules
    ]
    table = "\n".join(["| rule | default | reads | finds |", "|---|---|---|---|", *rows])
    return "\n".join([INTRODUCTION, table + "\n", *map(_section, rules)])


def _summary(rule: Rule) -> str:
    return " ".join(inspect.cleandoc(rule.__doc__ or "").split("\n\n")[0].split())


def _section(rule: Rule) -> str:
    text = inspect.cleandoc(rule.__doc__ or "").strip() + "\n"
    fenced = _EXAMPLE.sub(lambda match: f"{match[1]}\n\n```text\n{textwrap.dedent(match[2])}```\n", text)
    return f"## {rule.name}\n\n{fenced}"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
