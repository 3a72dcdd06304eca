"""The rules described in their own docstrings' words, with the severity that the settings give them."""

import inspect
import textwrap
from collections.abc import Iterable

from groundtrace.config import Settings
from groundtrace.reporting.terminal import Style
from groundtrace.rules import Rule

SEVERITY_WIDTH = len("warning")
NARROWEST_SUMMARY = 30


def rule_list(rules: Iterable[Rule], settings: Settings, style: Style) -> str:
    listed = list(rules)
    name_width = max((len(rule.name) for rule in listed), default=0)
    margin = name_width + SEVERITY_WIDTH + 4
    lines = []
    for rule in listed:
        summary = " ".join(_description(rule).split("\n\n")[0].split())
        wrapped = ("\n" + " " * margin).join(textwrap.wrap(summary, max(style.width - margin, NARROWEST_SUMMARY)))
        name = style.paint(rule.name.ljust(name_width), "strong")
        lines.append(f"{name}  {_severity(rule, settings, style, SEVERITY_WIDTH)}  {wrapped}")
    return "\n".join(lines)


def rule_page(rule: Rule, settings: Settings, style: Style) -> str:
    title = f"{style.paint(rule.name, 'strong')}  {_severity(rule, settings, style)}"
    if settings.rules.get(rule.name, rule.severity) != rule.severity:
        title += f" (by your settings; the default is {rule.severity})"
    parts = [title, _description(rule)]
    if rule.reads_english:
        parts.append("This rule reads English. On a reply in another language it reports `unchecked`.")
    ignores = [f"  {ignore.reason}" for ignore in settings.ignore if ignore.rule == rule.name]
    if ignores:
        parts.append("\n".join(["Your settings ignore some of its findings:", *ignores]))
    return "\n\n".join(parts)


def _description(rule: Rule) -> str:
    docstring = type(rule).__doc__ or ""
    # A dataclass with no docstring is given its signature as one.
    written = docstring and not docstring.startswith(f"{type(rule).__name__}(")
    return inspect.cleandoc(docstring) if written else "(Its class has no docstring.)"


def _severity(rule: Rule, settings: Settings, style: Style, width: int = 0) -> str:
    severity = settings.rules.get(rule.name, rule.severity)
    return style.paint(severity.ljust(width), "faint" if severity == "off" else severity)
