"""The rules described in their own docstrings' words, with the severity that the settings give them."""

import inspect
import textwrap
from collections.abc import Iterable

from groundtrace.config import Settings
from groundtrace.findings import JUDGES_RULE, Finding
from groundtrace.reporting.terminal import Style
from groundtrace.rules import Rule, Turn

SEVERITY_WIDTH = len("warning")
NARROWEST_SUMMARY = 30


class JudgesRule(Rule):
    """A claim that a judge finds no support for. Needs --judge.

    The judge reads only what the other rules could not settle, such as an invented policy.

    Bad:
        system: Unused items can be returned.
        user: Can I return the kettle?
        assistant: Yes, and we collect it from your home free of charge.

    Good:
        system: Unused items can be returned.
        user: Can I return the kettle?
        assistant: Yes, if it is unused.
    """

    name = JUDGES_RULE

    def check(self, turn: Turn) -> Iterable[Finding]:
        """A judge reports under this name, in a pass of its own; the class only describes it."""
        return ()


def rule_list(rules: Iterable[Rule], settings: Settings, style: Style) -> str:
    listed = list(rules)
    name_width = max((len(rule.name) for rule in listed), default=0)
    margin = name_width + SEVERITY_WIDTH + 4
    lines = []
    for rule in listed:
        summary = rule_summary(rule)
        wrapped = ("\n" + " " * margin).join(textwrap.wrap(summary, max(style.width - margin, NARROWEST_SUMMARY)))
        name = style.paint(rule.name.ljust(name_width), "strong")
        lines.append(f"{name}  {_severity(rule, settings, style, SEVERITY_WIDTH)}  {wrapped}")
    return "\n".join(lines)


def rule_page(rule: Rule, settings: Settings, style: Style) -> str:
    title = f"{style.paint(rule.name, 'strong')}  {_severity(rule, settings, style)}"
    if settings.rules.get(rule.name, rule.severity) != rule.severity:
        title += f" (by your settings; the default is {rule.severity})"
    parts = [title, rule_description(rule)]
    if rule.reads_english:
        parts.append("This rule reads English. On a reply in another language it reports `unchecked`.")
    ignores = [f"  {ignore.reason}" for ignore in settings.ignore if ignore.rule == rule.name]
    if ignores:
        parts.append("\n".join(["Your settings ignore some of its findings:", *ignores]))
    return "\n\n".join(parts)


def rule_summary(rule: Rule) -> str:
    return " ".join(rule_description(rule).split("\n\n")[0].split())


def rule_description(rule: Rule) -> str:
    docstring = type(rule).__doc__ or ""
    # A dataclass with no docstring is given its signature as one.
    written = docstring and not docstring.startswith(f"{type(rule).__name__}(")
    return inspect.cleandoc(docstring) if written else "(Its class has no docstring.)"


def _severity(rule: Rule, settings: Settings, style: Style, width: int = 0) -> str:
    severity = settings.rules.get(rule.name, rule.severity)
    return style.paint(severity.ljust(width), "faint" if severity == "off" else severity)
