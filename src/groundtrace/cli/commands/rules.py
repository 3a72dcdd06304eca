"""`groundtrace rules`."""

from pathlib import Path
from typing import Annotated

import typer

from groundtrace.cli.console import Colour, ColourOption, stdout_style


def command(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The rule to explain.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings. Default: the nearest groundtrace.toml.")
    ] = None,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """List the rules, or explain one with a bad and a good example."""
    from groundtrace.checker import Checker
    from groundtrace.config import unknown_name
    from groundtrace.errors import GroundtraceError
    from groundtrace.reporting.rule_pages import JudgesRule, rule_list, rule_page

    checker, style = Checker(config), stdout_style(colour)
    rules = {rule.name: rule for rule in (*checker.rules, JudgesRule())}
    if name is None:
        print(rule_list(rules.values(), checker.settings, style))
        print("\nFor a rule's examples: groundtrace rules NAME")
    elif rule := rules.get(name) or rules.get(name.lower().replace("-", "_")):
        print(rule_page(rule, checker.settings, style))
    else:
        raise GroundtraceError(unknown_name("rule", name, list(rules)))
